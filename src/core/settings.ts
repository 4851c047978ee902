// Every setting, defined once. docs/settings.md and .env.example are generated from this schema.
import * as z from 'zod';

const text = z.string().optional();

const url = z
  .url({ protocol: /^https?$/, error: 'must be an http:// or https:// address' })
  .transform((address) => address.replace(/\/+$/, ''))
  .optional();
const list = z
  .string()
  .transform((items) => items.split(',').flatMap((item) => item.trim() || []))
  .default([]);
const flag = z.stringbool({ error: 'must be true or false (or yes or no)' });
const seconds = z.coerce.number({ error: 'must be a number of seconds' }).min(0).max(604_800);
const timeout = seconds.min(0.01);
const port = z.coerce.number({ error: 'must be a port number' }).int().min(0).max(65_535);

function oneOf<const Choice extends string>(...choices: [Choice, ...Choice[]]): z.ZodType<Choice> {
  return z
    .string()
    .toLowerCase()
    .pipe(z.enum(choices, { error: `must be one of ${choices.join(', ')}` }));
}

export const SETTING_GROUPS = {
  Server: {
    ARGUS_TRANSPORT: oneOf('stdio', 'sse', 'http')
      .default('stdio')
      .describe('`stdio`, `sse` or `http`. The last two serve the same routes.'),
    ARGUS_SSE_HOST: z.string().default('127.0.0.1').describe('Address to listen on.'),
    ARGUS_SSE_PORT: port.default(8000).describe('Port to listen on; 0 picks a free one.'),
    ARGUS_LOG_LEVEL: z
      .preprocess(
        (level) => String(level).replace(/^warn$/i, 'warning'),
        oneOf('debug', 'info', 'warning', 'error', 'critical'),
      )
      .default('info')
      .describe('`debug`, `info`, `warning`, `error` or `critical`.'),
    ARGUS_LOG_JSON: flag.default(true).describe('Log JSON lines; otherwise plain ones.'),
    ARGUS_STATE_DIR: text.describe(
      "Folder for the audit log, job records and `server.json`. Default: the user's state directory.",
    ),
    ARGUS_REDIS_URL: z
      .url({ protocol: /^rediss?$/, error: 'must be a redis:// or rediss:// address' })
      .optional()
      .describe('Redis or Valkey, through which replicas share confirmations, locks and jobs.'),
    ARGUS_TOOLSETS: list.describe('Comma list of the toolsets to offer. Default: all.'),
  },
  'Writes and access': {
    ARGUS_READ_ONLY: flag.default(false).describe('Remove and refuse every write tool.'),
    ARGUS_CONFIRM_WRITES: oneOf('header', 'always', 'ask')
      .default('header')
      .describe('`header`: when the client asks for it. `always`: two steps for all. `ask`: ask the person.'),
    ARGUS_SITE_FILE: text.describe('YAML file with device types and the write policy.'),
    ARGUS_PROCEDURES_PATH: text.describe('Folder of procedure files.'),
    ARGUS_AUTH: oneOf('auto', 'none')
      .default('auto')
      .describe('`none` lets anyone in, for a network that is trusted.'),
    ARGUS_API_KEYS: list.describe('Comma list of bearer keys: `key`, `name:key` or `name:key:role+role`.'),
    ARGUS_OIDC_ISSUER: z
      .url({ protocol: /^https?$/ })
      .optional()
      .describe('Issuer whose tokens are verified and accepted.'),
    ARGUS_OIDC_AUDIENCE: list.describe('Comma list of audiences, one of which a token must name.'),
    ARGUS_ALLOWED_HOSTS: list.describe('Comma list of the `host` or `host:port` names of this server.'),
  },
  EPICS: {
    EPICS_CA_ADDR_LIST: text.describe('Where to search for Channel Access PVs: `host` or `host:port`.'),
    EPICS_CA_AUTO_ADDR_LIST: flag.default(false).describe('Also broadcast searches on every interface.'),
    EPICS_CA_NAME_SERVERS: text.describe('Servers to search over TCP.'),
    EPICS_CA_SERVER_PORT: port.default(5064).describe('Port for entries that name none.'),
    EPICS_CA_CONN_TMO: timeout.default(30).describe('Seconds of silence before a connection is tested.'),
    EPICS_PVA_ADDR_LIST: text.describe('Where to search for pvAccess PVs: `host` or `host:port`.'),
    EPICS_PVA_AUTO_ADDR_LIST: flag.default(false).describe('Also broadcast searches on every interface.'),
    EPICS_PVA_NAME_SERVERS: text.describe('Servers to search over TCP.'),
    EPICS_PVA_BROADCAST_PORT: port.default(5076).describe('Port for search addresses that name none.'),
    EPICS_PVA_SERVER_PORT: port.default(5075).describe('Port for name servers that name none.'),
    EPICS_PVA_CONN_TMO: timeout.default(30).describe('Seconds of silence before a connection is tested.'),
    ARGUS_PV_ENCODING: z.string().default('utf-8').describe('Encoding of strings, units and enum labels.'),
  },
  Devices: {
    CHANNELFINDER_BASE_URL: url.describe('ChannelFinder, without `/ChannelFinder`.'),
    CHANNELFINDER_USERNAME: text.describe('Basic authentication, with the password.'),
    CHANNELFINDER_PASSWORD: text.describe('Password for ChannelFinder.'),
    INVENTORY_BACKEND: oneOf('yaml', 'knowledge_hub').default('yaml').describe('`yaml` or `knowledge_hub`.'),
    ARGUS_INVENTORY_PATH: text.describe('An epik8s beamline YAML, or an epics-containers services folder.'),
  },
  History: {
    ARCHIVER_BASE_URL: url.describe('Archiver Appliance, without `/retrieval`.'),
    ARCHIVER_MGMT_URL: url.describe('Its management side, without `/mgmt`. Default: the same address.'),
    ALARM_LOGGER_BASE_URL: url.describe('Phoebus alarm logger.'),
  },
  Cluster: {
    KUBECONFIG: text.describe('Kubeconfig file. Without it, Kubernetes is used only inside a cluster.'),
    KUBERNETES_SERVICE_HOST: text.describe('Set by Kubernetes inside a pod.'),
    KUBERNETES_SERVICE_PORT: port.default(443).describe('Set by Kubernetes inside a pod.'),
    K8S_NAMESPACE_DEFAULT: z.string().default('default').describe('Namespace when none is known.'),
    K8S_IOC_LABEL_SELECTOR_TEMPLATE: z
      .string()
      .default('app=ioc,device={ioc_name}')
      .describe("Finds an IOC's pod, before the epik8s and epics-containers conventions are tried."),
    ARGOCD_SERVER_URL: url.describe('Argo CD. Without it, applications are read through Kubernetes.'),
    ARGOCD_AUTH_TOKEN: text.describe('Bearer token for Argo CD.'),
    ARGOCD_NAMESPACE: z.string().default('argocd').describe('Namespace of the Argo CD applications.'),
    PROMETHEUS_BASE_URL: url.describe('Prometheus with node-exporter and cAdvisor metrics.'),
    PROMETHEUS_TIMEOUT_SECONDS: timeout.default(10).describe('Limit for one query.'),
  },
  Logs: {
    LOKI_BASE_URL: url.describe('Loki, with the labels `namespace`, `pod` and `container`.'),
    LOKI_DEFAULT_LIMIT: z.coerce.number().int().min(1).default(200).describe('Lines when no limit is given.'),
    ELASTIC_URL: url.describe('Elasticsearch or OpenSearch.'),
    ELASTIC_API_KEY: text.describe('API key for Elasticsearch.'),
    ELASTIC_DEFAULT_INDEX: z.string().default('argus-logs').describe('Index that `get_logs` searches.'),
  },
  'Logbook and snapshots': {
    LOGBOOK_BACKEND: oneOf('olog', 'knowledge_hub')
      .default('olog')
      .describe('`olog`, or `knowledge_hub` for searches.'),
    LOGBOOK_BASE_URL: url.describe('Phoebus Olog, without `/Olog`.'),
    LOGBOOK_USERNAME: text.describe("Account for writes that carry no user's token."),
    LOGBOOK_PASSWORD: text.describe('Password of that account.'),
    SAVERESTORE_BASE_URL: url.describe('Phoebus save-and-restore, including `/save-restore`.'),
    SAVERESTORE_USERNAME: text.describe("Account for writes that carry no user's token."),
    SAVERESTORE_PASSWORD: text.describe('Password of that account.'),
  },
  Knowledge: {
    DOCUMENTATION_BACKEND: oneOf('local', 'ragflow', 'knowledge_hub')
      .default('local')
      .describe('`local`, `ragflow` or `knowledge_hub`.'),
    DOCS_PATH: text.describe('Folder of manuals: Markdown, text, reStructuredText, HTML and PDF.'),
    RAGFLOW_BASE_URL: url.describe('RAGFlow.'),
    RAGFLOW_API_KEY: text.describe('API key for RAGFlow.'),
    RAGFLOW_DATASET_IDS: list.describe('Comma list of dataset ids.'),
    RAGFLOW_DATASET_NAMES: list.describe('Comma list of fragments of dataset names.'),
    RAGFLOW_TIMEOUT_SECONDS: timeout.default(20).describe('Limit for one request.'),
    KNOWLEDGE_HUB_URL: url.describe('MCP endpoint of the Knowledge Hub, ending in `/mcp`.'),
    KNOWLEDGE_HUB_TOKEN: text.describe('Access token for the hub.'),
    KNOWLEDGE_HUB_WORKSPACES: list.describe('Comma list of workspace ids. Default: all that are readable.'),
    KNOWLEDGE_HUB_TIMEOUT_SECONDS: timeout.default(20).describe('Limit for one request.'),
    KNOWLEDGE_HUB_AS_CALLER: flag.default(false).describe("Ask the hub with the caller's own token."),
    GIT_DEFAULT_REPOS: list.describe("Comma list of the git URLs that may be read; the beamline's first."),
    GIT_DEFAULT_REF: z.string().default('HEAD').describe('Branch to read when none is given.'),
    GITHUB_BASE_URL: url.default('https://api.github.com').describe('GitHub API.'),
    GITHUB_TOKEN: text.describe('Token for GitHub.'),
    GITLAB_BASE_URL: url.describe('GitLab host.'),
    GITLAB_TOKEN: text.describe('Token for GitLab.'),
  },
  'Caches and proxies': {
    CACHE_DEVICE_TTL_SECONDS: seconds.default(300).describe('How long devices and the inventory are kept.'),
    CACHE_CHANNELFINDER_TTL_SECONDS: seconds.default(120).describe('How long channel searches are kept.'),
    CACHE_KUBERNETES_TTL_SECONDS: seconds
      .default(30)
      .describe("How long it is remembered which pod and application are an IOC's."),
    CACHE_KNOWLEDGE_TTL_SECONDS: seconds.default(600).describe('How long git files and history are kept.'),
    HTTP_PROXY: text.describe('Proxy for http:// backends.'),
    HTTPS_PROXY: text.describe('Proxy for https:// backends.'),
    NO_PROXY: text.describe('Comma list of hosts that are reached directly.'),
  },
};

type Groups = (typeof SETTING_GROUPS)[keyof typeof SETTING_GROUPS];
type Merged<Union> = (Union extends unknown ? (part: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;

export const SETTING_SCHEMAS: Merged<Groups> = Object.assign({}, ...Object.values(SETTING_GROUPS));

export type Settings = { [Name in keyof Merged<Groups>]: z.output<Merged<Groups>[Name]> };

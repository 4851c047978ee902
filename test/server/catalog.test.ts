// The tool list as a whole: what it promises to callers of the Python server, to models, and about writes.
import { describe, expect, onTestFinished, test } from 'vitest';
import { SETTING_SCHEMAS } from '../../src/core/settings.js';
import { HttpConnections } from '../../src/providers/http/connections.js';
import { RestClient } from '../../src/providers/http/rest-client.js';
import { serveHttp } from '../../src/simulator/http-service.js';
import { TOOLS } from '../../src/tools/index.js';
import { scratchFolder, startArgus } from '../support/argus.js';

const FILE = 'file_text path repo ref';

/** The Python server's tools and their arguments; `*` marks those that it requires. */
const PYTHON_TOOLS = {
  list_beamline_devices: 'devgroup devfunc zone repo path ref workspace',
  get_pv: 'pv_name pv_names pattern',
  set_pv: 'pv_name* value*',
  get_pv_info: 'pv_name*',
  get_pv_value: 'pv_name*',
  set_pv_value: 'pv_name* pv_value*',
  get_device: 'device_name*',
  device_status: 'device_name*',
  diagnose_device: 'device_name*',
  beamline_status: 'beamline*',
  get_history: 'pv_name* start end max_points compare_with',
  plot_pv_history: 'pvs* kind start end bins title',
  get_alarm_history: 'device_name*',
  create_logbook_entry: 'title* text* logbooks* tags',
  get_logbook_entry: 'entry_id*',
  update_logbook_entry: 'entry_id* title text logbooks tags',
  search_pvs: 'query* limit',
  list_iocs: 'namespace',
  restart_ioc: 'pod_name* namespace*',
  machine_summary: 'namespace',
  execute_procedure: 'name* params',
  get_logs: 'query* index limit',
  search_pod_logs: 'namespace pod container query since_minutes limit',
  inspect_pod: 'pod ioc namespace window_minutes',
  inspect_node: 'node* window_minutes',
  check_connectivity: 'ioc hosts port namespace vantage count',
  find_leftover_iocs: 'namespace',
  remove_leftover_ioc: 'name* kind namespace action',
  search_documentation: 'query* device top_k',
  search_knowledge_base: 'query* repos state',
  get_config_history: 'repo path limit commit_sha ref',
  search_snapshots: 'configuration node_id query',
  get_snapshot: 'node_id*',
  create_saverestore_configuration: 'name* folder* devices include_readbacks pvs description',
  take_saverestore_snapshot: 'configuration* name comment',
  restore_saverestore_snapshot: 'snapshot* configuration',
  check_magnet_file: FILE,
  create_magnet_set: `${FILE} name* folder* create_folders comment`,
  apply_magnet_set: 'action* snapshot configuration steps_left magnets tolerance zero_tolerance timeout_s',
  archive_pvs: `${FILE} pv_names patterns configuration include_readbacks include_not_answering`,
  list_knowledge_hub_workspaces: '',
};
const ALWAYS_CONFIRMED = ['apply_magnet_set', 'remove_leftover_ioc', 'restore_saverestore_snapshot'];
const CONFIRMED = [
  ...ALWAYS_CONFIRMED,
  ...[
    'set_pv',
    'set_pv_value',
    'restart_ioc',
    'execute_procedure',
    'create_logbook_entry',
    'update_logbook_entry',
  ],
  ...['create_saverestore_configuration', 'take_saverestore_snapshot', 'create_magnet_set', 'archive_pvs'],
].sort();

// Listing tools contacts nothing, so these addresses are never used.
const EPICS_ONLY = { EPICS_CA_ADDR_LIST: '127.0.0.1:1' };
const EVERYTHING = {
  ...EPICS_ONLY,
  ...Object.fromEntries(
    Object.keys(SETTING_SCHEMAS).flatMap((name) =>
      /(?<!REDIS)_URL$/.test(name) ? [[name, 'http://127.0.0.1:1']] : [],
    ),
  ),
  KUBECONFIG: 'kubeconfig',
  KNOWLEDGE_HUB_TOKEN: 'token',
  GIT_DEFAULT_REPOS: 'http://127.0.0.1:1/site/beamline.git',
  ARGUS_PROCEDURES_PATH: scratchFolder(),
};
const CONFIRMING = { headers: { 'x-argus-confirm-writes': '1' } };

async function start(env, options = {}) {
  const argus = await startArgus(env, options);
  onTestFinished(argus.close);
  return { ...argus, tools: (await argus.client.listTools()).tools };
}
const twoStep = (tools) =>
  tools.flatMap(({ name, inputSchema }) => (inputSchema.properties.confirmation_id ? name : [])).sort();

test("has the Python server's 41 tools, takes their arguments, and requires no more", async () => {
  const { tools } = await start(EVERYTHING);
  expect(Object.keys(PYTHON_TOOLS)).toHaveLength(41);
  for (const [name, text] of Object.entries(PYTHON_TOOLS)) {
    const { properties, required = [] } = tools.find((tool) => tool.name === name).inputSchema;
    const theirs = text.split(' ').filter(Boolean);
    expect(Object.keys(properties), name).toEqual(
      expect.arrayContaining(theirs.map((one) => one.replace('*', ''))),
    );
    expect(theirs, name).toEqual(expect.arrayContaining(required.map((one) => `${one}*`)));
  }
});

test('the legacy schemas are exact', async () => {
  const { tools } = await start({});
  const schemaOf = (name) => tools.find((tool) => tool.name === name).inputSchema;
  const pv_name = { type: 'string', description: 'The name of the PV variable provided by the user.' };
  const pv_value = { type: 'string', description: 'The new PV value provided by the user.' };
  expect(schemaOf('get_pv_value')).toEqual({
    type: 'object',
    properties: { pv_name },
    required: ['pv_name'],
  });
  expect(schemaOf('get_pv_info')).toEqual(schemaOf('get_pv_value'));
  expect(schemaOf('set_pv_value')).toEqual({
    type: 'object',
    properties: { pv_name, pv_value },
    required: ['pv_name', 'pv_value'],
  });
});

test.each([
  ['only EPICS', EPICS_ONLY, 24_000],
  ['everything', EVERYTHING, 45_000],
])('tools/list with %s configured fits its budget', async (what, env, budget) => {
  const { tools } = await start(env, CONFIRMING);
  const bytes = Buffer.byteLength(JSON.stringify({ tools }));
  process.stdout.write(`tools/list with ${what}: ${tools.length} tools, ${bytes} bytes of ${budget}\n`);
  expect(bytes).toBeLessThanOrEqual(budget);
});

test('every schema is flat and every tool is annotated', async () => {
  const { tools } = await start(EVERYTHING);
  expect(tools).toHaveLength(TOOLS.length);
  for (const { name, inputSchema, annotations, description } of tools) {
    expect(JSON.stringify(inputSchema), name).not.toMatch(
      /"(\$schema|\$ref|anyOf|oneOf|allOf|const|exclusive\w+)"|"type":\[/,
    );
    expect(annotations.readOnlyHint, name).toBe(![...CONFIRMED, 'cancel_job'].includes(name));
    expect(description.length, name).toBeGreaterThan(40);
  }
});

test('a specialist tool is unlisted without its backend, and says so if called', async () => {
  const argus = await start(EPICS_ONLY);
  expect(argus.tools.map(({ name }) => name)).not.toContain('plot_pv_history');
  const answer = await argus.raw('plot_pv_history', { pvs: ['X'] });
  expect(answer).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('archiver_unconfigured') }],
  });
});

test('ARGUS_TOOLSETS narrows the list', async () => {
  const argus = await start({ ...EVERYTHING, ARGUS_TOOLSETS: 'PVs' });
  expect(argus.tools.map(({ name }) => name)).toEqual([
    'get_pv',
    'set_pv',
    'get_pv_info',
    'get_pv_value',
    'set_pv_value',
  ]);
  expect((await argus.call('list_iocs')).message).toContain('Add "cluster" to ARGUS_TOOLSETS');
  await expect(startArgus({ ARGUS_TOOLSETS: 'pv' })).rejects.toThrow('Choose from pvs');
});

describe('no write tool can bypass the pipeline', () => {
  test('exactly the writing tools are confirmed', async () => {
    expect(twoStep((await start(EVERYTHING)).tools)).toEqual(ALWAYS_CONFIRMED);
    expect(twoStep((await start(EVERYTHING, CONFIRMING)).tools)).toEqual(CONFIRMED);
  });

  test.each(TOOLS.filter(({ kind }) => kind === 'write').map(({ name }) => name))(
    'read-only mode removes and refuses %s',
    async (name) => {
      const argus = await start({ ...EVERYTHING, ARGUS_READ_ONLY: 'true' });
      expect(argus.tools.map((tool) => tool.name)).not.toContain(name);
      expect((await argus.call(name)).code).toBe('read_only');
    },
  );

  test('a backend takes no change without a permit from the pipeline', async () => {
    const service = await serveHttp(() => ({}));
    const connections = new HttpConnections({});
    onTestFinished(() => Promise.all([service.close(), connections.close()]));
    const rest = new RestClient(connections, {
      backend: { code: 'x', label: 'X', setting: 'X' },
      baseUrl: service.url,
    });
    for (const permit of [undefined, { id: 'home-made', record: async () => {} }]) {
      await expect(rest.send({ method: 'PUT', path: '/', permit })).rejects.toThrow(
        'outside the write pipeline',
      );
    }
    expect(service.requestCount).toBe(0);
  });
});

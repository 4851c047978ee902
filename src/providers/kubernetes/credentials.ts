// From a kubeconfig, or a pod's service account, to an address and credentials.
// Only these small modules of the official client are imported. Its `KubeConfig` class pulls in the whole
// generated API, which blocks the process for a third of a second and doubles its memory.
import { readFile } from 'node:fs/promises';
import type { RequestOptions } from 'node:https';
import { isIPv6 } from 'node:net';
import { delimiter, dirname, resolve } from 'node:path';
import type { Authenticator } from '@kubernetes/client-node/dist/auth.js';
import {
  type Cluster,
  newClusters,
  newContexts,
  newUsers,
  type User,
} from '@kubernetes/client-node/dist/config_types.js';
import { ExecAuth } from '@kubernetes/client-node/dist/exec_auth.js';
import { FileAuth } from '@kubernetes/client-node/dist/file_auth.js';
import * as z from 'zod';
import { MEGABYTE, readTextFile } from '../../core/files.js';
import type { Settings } from '../../core/settings.js';
import { checkYaml, parseYaml } from '../../core/yaml.js';
import type { TlsOptions } from '../http/connections.js';
import { basicAuth, bearerAuth } from '../http/requests.js';

const MAX_KUBECONFIG_BYTES = 4 * MEGABYTE;

export interface ClusterSettings
  extends Pick<Settings, 'KUBECONFIG' | 'KUBERNETES_SERVICE_HOST' | 'KUBERNETES_SERVICE_PORT'> {
  serviceAccountFolder: string;
}

export interface Credentials {
  server: string;
  tls: TlsOptions;
  headers: Record<string, string | undefined>;
}

interface Account {
  cluster: Cluster;
  user: User;
}

const entries = z.array(z.looseObject({ name: z.coerce.string() })).nullish();
const kubeconfigSchema = z.object({
  'current-context': z.coerce.string().optional(),
  contexts: entries,
  clusters: entries,
  users: z
    .array(
      z.object({
        name: z.coerce.string(),
        user: z.looseObject({ tokenFile: z.string().optional() }).nullish(),
      }),
    )
    .nullish(),
});

/** Reads the files again, and runs the user's credential plugin, each time it is called. */
export async function loadCredentials(settings: ClusterSettings): Promise<Credentials> {
  const { cluster, user } = settings.KUBECONFIG
    ? await fromKubeconfig(settings.KUBECONFIG)
    : inCluster(settings);
  const headers: Record<string, string> = {};
  const granted: RequestOptions = { headers };
  await (await authenticatorOf(user))?.applyAuthentication(user, granted);
  return {
    server: cluster.server,
    tls: {
      ca: await pem(cluster.caFile, cluster.caData),
      cert: granted.cert ?? (await pem(user.certFile, user.certData)),
      key: granted.key ?? (await pem(user.keyFile, user.keyData)),
      rejectUnauthorized: !cluster.skipTLSVerify,
      servername: cluster.tlsServerName,
    },
    headers: {
      authorization: (
        headers.Authorization ??
        bearerAuth(user.token) ??
        basicAuth(user.username, user.password)
      )?.trim(),
      'impersonate-user': user.impersonateUser ?? undefined,
    },
  };
}

function inCluster({
  KUBERNETES_SERVICE_HOST: host = '',
  KUBERNETES_SERVICE_PORT: port,
  serviceAccountFolder: folder,
}: ClusterSettings): Account {
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  return {
    cluster: { name: 'in-cluster', server, caFile: resolve(folder, 'ca.crt'), skipTLSVerify: false },
    user: { name: 'service-account', authProvider: tokenFrom(resolve(folder, 'token')) },
  };
}

function tokenFrom(tokenFile: string): object {
  return { name: 'tokenFile', config: { tokenFile } };
}

/** Of several files, the first to define a name wins, as in kubectl. */
async function fromKubeconfig(paths: string): Promise<Account> {
  const files = await Promise.all(paths.split(delimiter).filter(Boolean).map(readKubeconfig));
  const current = files.find((file) => file.current)?.current;
  const context = files.flatMap((file) => file.contexts).find(({ name }) => name === current);
  const cluster = files.flatMap((file) => file.clusters).find(({ name }) => name === context?.cluster);
  if (!cluster || !URL.canParse(cluster.server)) {
    throw new Error('its current-context names no cluster address');
  }
  const user = files.flatMap((file) => file.users).find(({ name }) => name === context?.user);
  return { cluster, user: user ?? { name: 'anonymous' } };
}

async function readKubeconfig(path: string): Promise<{
  current?: string;
  contexts: ReturnType<typeof newContexts>;
  clusters: Cluster[];
  users: User[];
}> {
  const file = checkYaml(
    await parseYaml(await readTextFile(path, MAX_KUBECONFIG_BYTES), path),
    kubeconfigSchema,
  );
  const beside = (name: string | undefined): string | undefined => name && resolve(dirname(path), name);
  return {
    current: file['current-context'],
    contexts: newContexts(file.contexts),
    clusters: newClusters(file.clusters).map((cluster) => ({ ...cluster, caFile: beside(cluster.caFile) })),
    users: newUsers(file.users).map((user, index) => {
      const tokenFile = beside(file.users?.[index]?.user?.tokenFile);
      const authProvider = tokenFile ? tokenFrom(tokenFile) : user.authProvider;
      return { ...user, authProvider, certFile: beside(user.certFile), keyFile: beside(user.keyFile) };
    }),
  };
}

async function authenticatorOf(user: User): Promise<Authenticator | undefined> {
  if (user.authProvider?.name === 'oidc') {
    const { OpenIDConnectAuth } = await import('@kubernetes/client-node/dist/oidc_auth.js');
    return new OpenIDConnectAuth();
  }
  return [new ExecAuth(), new FileAuth()].find((authenticator) => authenticator.isAuthProvider(user));
}

async function pem(file: string | undefined, base64: string | undefined): Promise<string | undefined> {
  if (file) return readFile(file, 'utf8');
  return base64 ? Buffer.from(base64, 'base64').toString() : undefined;
}

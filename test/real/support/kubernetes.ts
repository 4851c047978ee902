// A real Kubernetes API on loopback: etcd, kube-apiserver and the controller manager. No container ever
// runs, so tests set a pod's status themselves, and a small stand-in for the kubelet serves logs and exec.
import { execFile } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { Agent, request } from 'undici';
import { vi } from 'vitest';
import { WebSocketServer } from 'ws';
import { buildCluster, USUAL_NAMESPACE } from '../../../src/simulator/kubernetes/charts.js';
import { kubeconfig } from '../../../src/simulator/kubernetes/index.js';
import type { ClusterSpec } from '../../../src/simulator/kubernetes/spec.js';
import { scratchFolder } from '../../support/argus.js';
import { freePort, installed, startProgram } from './programs.js';

const PATIENCE = { timeout: 120_000, interval: 200 };

const APPLICATION_CRD = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'applications.argoproj.io' },
  spec: {
    group: 'argoproj.io',
    scope: 'Namespaced',
    names: { kind: 'Application', plural: 'applications', singular: 'application' },
    versions: [
      {
        name: 'v1alpha1',
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
      },
    ],
  },
};

export type RealKubernetes = Awaited<ReturnType<typeof startRealKubernetes>>;

/** Each of `users` gets a token with no rights, until `grant` gives it some. */
export async function startRealKubernetes({ users = [] as string[] } = {}) {
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const tokens = [
    'admin-token,admin,admin,system:masters',
    ...users.map((user) => `${user}-token,${user},${user}`),
  ];
  const folder = scratchFolder({
    'accounts.key': privateKey.export({ type: 'pkcs1', format: 'pem' }),
    'tokens.csv': tokens.join('\n'),
  });
  const inFolder = (name: string) => join(folder, name);
  const [etcdUrl, peerUrl, port] = [
    `http://127.0.0.1:${await freePort()}`,
    `http://127.0.0.1:${await freePort()}`,
    await freePort(),
  ];
  const server = `https://127.0.0.1:${port}`;
  const stops = [];
  async function close() {
    for (const stop of stops.splice(0).reverse()) await stop();
  }
  async function run(program: string, flags: Record<string, string | number | boolean>) {
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    stops.push((await startProgram(installed('kubernetes', 'bin', program), args)).stop);
  }

  let dispatcher: Agent;
  /** One request as the administrator. Any status but 2xx throws. */
  async function api(method: string, path: string, body?: object) {
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const headers = { authorization: 'Bearer admin-token', 'content-type': type };
    const reply = await request(server + path, {
      method,
      headers,
      body: body && JSON.stringify(body),
      dispatcher,
    });
    const text = await reply.body.text();
    if (reply.statusCode >= 300) throw new Error(`${method} ${path}: ${reply.statusCode} ${text}`);
    return text.startsWith('{') ? JSON.parse(text) : text;
  }

  /** The settings with which ARGUS acts as `user`. */
  function envOf(user: string, namespace = USUAL_NAMESPACE) {
    const cluster = { server, 'certificate-authority': 'apiserver.crt' };
    writeFileSync(inFolder(`${user}.kubeconfig`), kubeconfig(cluster, { token: `${user}-token` }));
    return { KUBECONFIG: inFolder(`${user}.kubeconfig`), K8S_NAMESPACE_DEFAULT: namespace };
  }

  const namespaces = new Set(['default', undefined]);
  /** Creates an object, with its namespace if that is new. */
  async function create(manifest) {
    const {
      uid: _uid,
      creationTimestamp: _created,
      deletionTimestamp: _deleted,
      ...metadata
    } = manifest.metadata;
    if (!namespaces.has(metadata.namespace)) {
      namespaces.add(metadata.namespace);
      await api('POST', '/api/v1/namespaces', { metadata: { name: metadata.namespace } });
    }
    return api('POST', collectionOf(manifest), { ...manifest, metadata });
  }
  const get = (manifest) => api('GET', pathOf(manifest));
  const patchStatus = (manifest, status: object) => api('PATCH', `${pathOf(manifest)}/status`, { status });
  /** With no kubelet to confirm it, a pod on a node goes only when it is deleted this way. */
  const remove = (manifest) => api('DELETE', pathOf(manifest), { gracePeriodSeconds: 0 });

  /** Timestamped lines under `namespace/pod/container`, with `/previous` added for the run before. */
  const logs = new Map<string, string[]>();
  let kubeletPort: number;

  /** Creates what the simulator would hold for the same spec. */
  async function deploy(spec: ClusterSpec) {
    const cluster = buildCluster(spec);
    for (const [key, lines] of cluster.logs) logs.set(key, lines);
    // Pods go first, without an owner, and their StatefulSets adopt them: that keeps their node and init containers.
    const pods = cluster.objects.filter(({ kind }) => kind === 'Pod');
    const uids = new Map();
    for (const pod of pods) {
      const made = await create({ ...pod, metadata: { ...pod.metadata, ownerReferences: undefined } });
      uids.set(pod.metadata.uid, made.metadata.uid);
      await patchStatus(pod, pod.status);
    }
    for (const object of cluster.objects.filter(({ kind }) => kind !== 'Pod')) {
      if (object.kind === 'Node') await putNode(object);
      else await create(withRealIds(object, uids));
    }
    for (const pod of pods.filter(({ metadata }) => metadata.ownerReferences)) {
      await vi.waitUntil(async () => (await get(pod)).metadata.ownerReferences, PATIENCE);
      if (pod.metadata.deletionTimestamp) await api('DELETE', pathOf(pod));
    }
  }

  async function putNode(node) {
    await get(node).catch(() => create(node));
    await patchStatus(node, { ...node.status, daemonEndpoints: { kubeletEndpoint: { Port: kubeletPort } } });
  }

  /** Gives `user` these rules in one namespace or, without one, everywhere. */
  async function grant(user: string, rules: object[], namespace?: string) {
    const kind = namespace ? 'Role' : 'ClusterRole';
    const base = {
      apiVersion: 'rbac.authorization.k8s.io/v1',
      metadata: { name: `argus-${user}`, namespace },
    };
    await create({ ...base, kind, rules });
    const roleRef = { apiGroup: 'rbac.authorization.k8s.io', kind, name: base.metadata.name };
    await create({ ...base, kind: `${kind}Binding`, roleRef, subjects: [{ kind: 'User', name: user }] });
  }

  try {
    await run('etcd', {
      'data-dir': inFolder('etcd'),
      'listen-client-urls': etcdUrl,
      'advertise-client-urls': etcdUrl,
      'listen-peer-urls': peerUrl,
      'unsafe-no-fsync': true,
    });
    await run('kube-apiserver', {
      'etcd-servers': etcdUrl,
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'secure-port': port,
      'cert-dir': folder,
      'endpoint-reconciler-type': 'none',
      'service-cluster-ip-range': '10.0.0.0/24',
      'service-account-key-file': inFolder('accounts.key'),
      'service-account-signing-key-file': inFolder('accounts.key'),
      'service-account-issuer': server,
      'token-auth-file': inFolder('tokens.csv'),
      'authorization-mode': 'RBAC',
      'disable-admission-plugins': 'ServiceAccount',
      'kubelet-preferred-address-types': 'InternalIP',
    });
    const key = await vi.waitFor(() => readFileSync(inFolder('apiserver.key')), PATIENCE);
    const cert = readFileSync(inFolder('apiserver.crt'));
    dispatcher = new Agent({ connect: { ca: cert } });
    stops.push(() => dispatcher.destroy());
    await vi.waitFor(() => api('GET', '/readyz'), PATIENCE);
    await create(APPLICATION_CRD);
    await vi.waitFor(() => api('GET', '/apis/argoproj.io/v1alpha1/applications'), PATIENCE);
    await run('kube-controller-manager', {
      kubeconfig: envOf('admin').KUBECONFIG,
      'secure-port': 0,
      'leader-elect': false,
      controllers: 'statefulset,deployment,replicaset,garbagecollector',
    });
    const kubelet = await startKubelet({ cert, key }, logs);
    kubeletPort = kubelet.port;
    stops.push(kubelet.close);
  } catch (error) {
    await close();
    throw error;
  }
  const caFile = inFolder('apiserver.crt');
  return {
    env: envOf('admin'),
    port,
    caFile,
    envOf,
    api,
    create,
    get,
    patchStatus,
    remove,
    deploy,
    grant,
    logs,
    close,
  };
}

/** Enough of a manifest to name a pod. */
export function podNamed(name: string, namespace = USUAL_NAMESPACE) {
  return { apiVersion: 'v1', kind: 'Pod', metadata: { name, namespace } };
}

function collectionOf({ apiVersion, kind, metadata: { namespace } }) {
  const scope = namespace ? `/namespaces/${namespace}` : '';
  return `/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}${scope}/${kind.toLowerCase()}s`;
}

function pathOf(manifest) {
  return `${collectionOf(manifest)}/${manifest.metadata.name}`;
}

function withRealIds(object, podUids: Map<string, string>) {
  const { kind, involvedObject, spec } = object;
  if (kind === 'Event')
    return { ...object, involvedObject: { ...involvedObject, uid: podUids.get(involvedObject.uid) } };
  // Otherwise the controller would replace the adopted pod, which has no revision label.
  return kind === 'StatefulSet'
    ? { ...object, spec: { ...spec, updateStrategy: { type: 'OnDelete' } } }
    : object;
}

/** Serves `logs`. A command for a pod runs on this machine instead. */
async function startKubelet(tls: { cert: Buffer; key: Buffer }, logs: Map<string, string[]>) {
  const server = createServer(tls, (incoming, response) => {
    const { pathname, searchParams: query } = new URL(incoming.url, 'https://127.0.0.1');
    const isPrevious = query.get('previous') === 'true';
    const lines = logs.get(pathname.replace('/containerLogs/', '') + (isPrevious ? '/previous' : ''));
    if (lines) response.end(`${lines.slice(-Number(query.get('tailLines'))).join('\n')}\n`);
    else
      response
        .writeHead(400)
        .end(isPrevious ? 'previous terminated container not found' : 'container is waiting to start');
  });
  new WebSocketServer({ server }).on('connection', (socket, incoming) => {
    const [command, ...args] = new URL(incoming.url, 'https://127.0.0.1').searchParams.getAll('command');
    execFile(command, args, (error, stdout) => {
      const causes = [{ reason: 'ExitCode', message: String(error?.code) }];
      const status = error ? { status: 'Failure', details: { causes } } : { status: 'Success' };
      socket.send(Buffer.from(`\x01${stdout}`));
      socket.send(Buffer.from(`\x03${JSON.stringify(status)}`));
      socket.close();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    port: (server.address() as { port: number }).port,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

// The cluster tools against a real API server and its controller manager, under the documented role.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { parseSettings } from '../../src/core/environment.js';
import { HttpConnections } from '../../src/providers/http/connections.js';
import { createKubernetes } from '../../src/providers/kubernetes/index.js';
import { barePod, hardware, open } from '../cluster/support.js';
import { scratchFolder } from '../support/argus.js';
import { permit } from '../support/permit.js';
import { startIoc } from './support/ioc.js';
import { podNamed, type RealKubernetes, startRealKubernetes } from './support/kubernetes.js';

const rule = (group: string, resources: string[], verbs: string[]) => ({
  apiGroups: [group],
  resources,
  verbs,
});
const READ = [
  rule('', ['pods', 'events', 'configmaps'], ['get', 'list']),
  rule('', ['pods/log'], ['get']),
  rule('apps', ['statefulsets', 'deployments'], ['get', 'list']),
];
const WRITE = [
  rule('', ['pods'], ['delete']),
  rule('apps', ['replicasets', 'daemonsets'], ['get']),
  rule('apps', ['statefulsets/scale', 'deployments/scale'], ['patch']),
  rule('apps', ['statefulsets', 'deployments'], ['delete']),
  rule('', ['pods/exec'], ['get', 'create']),
];
const READY = barePod('', {}).status;
const PATIENCE = { timeout: 30_000, interval: 100 };

let cluster: RealKubernetes;

beforeAll(async () => {
  cluster = await startRealKubernetes({ users: ['reader', 'engineer'] });
  await cluster.deploy({
    iocs: [
      { name: 'Mag' },
      { name: 'Quad' },
      { name: 'stuck' },
      { name: 'vac', pod: { restarts: 1, startedAt: Date.now() - 60_000 } },
      { name: 'old-mag', application: false },
      { name: 'older-mag', application: false },
      { name: 'cam', node: 'node-2' },
    ],
    nodes: [{ name: 'node-2', ready: false }],
  });
  await cluster.grant('reader', READ, 'beamline');
  await cluster.grant('engineer', [...READ, ...WRITE], 'beamline');
  await cluster.grant('engineer', [rule('argoproj.io', ['applications'], ['get', 'list'])], 'argocd');
  await cluster.grant('engineer', [rule('', ['nodes'], ['get', 'list'])]);
});

afterAll(() => cluster?.close());

const as = async (user: string, spec = {}) => (await open(spec, cluster.envOf(user))).argus;

test("restart_ioc waits for the StatefulSet's new pod and a real IOC's PVs", async () => {
  const ioc = await startIoc({
    db: 'record(ao, "SR:QF1:CURRENT_SP") {}\nrecord(ai, "SR:QF1:CURRENT_RB") {}',
  });
  onTestFinished(ioc.close);
  await ioc.caput('SR:QF1:CURRENT_SP', '12');
  const inventory = {
    iocs: [{ name: 'Quad', iocprefix: 'SR', devgroup: 'mag', devices: [{ name: 'QF1' }] }],
  };
  const { argus } = await open({ inventory }, { ...cluster.envOf('engineer'), ...ioc.env });
  const pod = podNamed('quad-0');
  const { uid } = (await cluster.get(pod)).metadata;
  const restart = argus.call('restart_ioc', { pod_name: 'quad-0', namespace: 'beamline' });
  // The kubelet's part: to confirm the deletion, and to start the new pod.
  await vi.waitUntil(async () => (await cluster.get(pod)).metadata.deletionTimestamp, PATIENCE);
  await ioc.stop();
  await cluster.remove(pod);
  await vi.waitFor(() => cluster.patchStatus(pod, READY), PATIENCE);
  await ioc.restart();
  expect(await restart).toMatchObject({
    restarted: true,
    verified: true,
    new_pod: { name: 'quad-0', ready: true },
    pvs: { answering: 2 },
    setpoints_changed: [{ pv: 'SR:QF1:CURRENT_SP', before: 12, after: 0 }],
  });
  expect((await cluster.get(pod)).metadata.uid).not.toBe(uid);
});

test("restart_ioc follows a Deployment's pod to its new name", async () => {
  const labels = { app: 'ioc', device: 'bpm' };
  const template = { metadata: { labels }, spec: barePod('', {}).spec };
  const metadata = { name: 'bpm', namespace: 'beamline' };
  await cluster.create({
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata,
    spec: { selector: { matchLabels: labels }, template },
  });
  const podOtherThan = (known?: string) =>
    vi.waitUntil(async () => {
      const { items } = await cluster.api('GET', '/api/v1/namespaces/beamline/pods?labelSelector=device=bpm');
      return items.map((item) => item.metadata.name).find((name) => name !== known);
    }, PATIENCE);
  const first = await podOtherThan();
  const restart = (await as('engineer')).call('restart_ioc', { pod_name: first, namespace: 'beamline' });
  const second = await podOtherThan(first);
  await cluster.patchStatus(podNamed(second), READY);
  expect(await restart).toMatchObject({ verified: true, new_pod: { name: second } });
});

test('restart_ioc gives up on a pod that stays Terminating, and on a new one that is never ready', async () => {
  const argus = await as('engineer');
  const restart = () =>
    argus.call('restart_ioc', { pod_name: 'stuck-0', namespace: 'beamline', timeout_s: 4 });
  const unverified = (words) => ({ restarted: true, verified: false, message: expect.stringMatching(words) });
  expect(await restart()).toMatchObject(unverified(/still terminating.*Stopped waiting/));
  await cluster.remove(podNamed('stuck-0'));
  await vi.waitFor(() => cluster.get(podNamed('stuck-0')), PATIENCE);
  expect(await restart()).toMatchObject(unverified(/not ready yet.*Stopped waiting/));
});

test("inside a cluster, the pod's service account is used", async () => {
  const accounts = '/api/v1/namespaces/beamline/serviceaccounts';
  await cluster.api('POST', accounts, { metadata: { name: 'argus' } });
  const { token } = (await cluster.api('POST', `${accounts}/argus/token`, { spec: {} })).status;
  await cluster.grant('system:serviceaccount:beamline:argus', READ, 'beamline');
  const settings = parseSettings({
    KUBERNETES_SERVICE_HOST: '127.0.0.1',
    KUBERNETES_SERVICE_PORT: String(cluster.port),
  });
  const http = new HttpConnections(settings);
  onTestFinished(() => http.close());
  const podsWith = (files, namespace = 'beamline') =>
    createKubernetes({ settings, http }, scratchFolder(files)).pods({ namespace }, {});
  const mounted = { token, 'ca.crt': readFileSync(cluster.caFile) };
  expect(await podsWith(mounted)).toContainEqual(expect.objectContaining({ name: 'mag-0' }));
  await expect(podsWith(mounted, 'argocd')).rejects.toThrow('system:serviceaccount:beamline:argus');
  await expect(podsWith({})).rejects.toThrow("The pod's service account cannot be used");
});

test("what_changed orders a real pod's restart, a write and the alarm that it raised on a real IOC", async () => {
  const ioc = await startIoc({
    db: `record(ao, "SR:QF2:CURRENT_SP") { field(FLNK, "SR:QF2:CURRENT_RB") }
      record(ai, "SR:QF2:CURRENT_RB") { field(INP, "SR:QF2:CURRENT_SP") field(HIHI, 50) field(HHSV, MAJOR) }`,
  });
  onTestFinished(ioc.close);
  const inventory = { iocs: [{ name: 'vac', iocprefix: 'SR', devgroup: 'mag', devices: [{ name: 'QF2' }] }] };
  const { argus } = await open({ inventory }, { ...cluster.envOf('engineer'), ...ioc.env });
  await argus.call('set_pv', { pv_name: 'SR:QF2:CURRENT_SP', value: 60 });
  const { timeline } = await argus.call('what_changed', { device_name: 'QF2' });
  const [first, second, ...rest] = timeline.map(({ source, kind }) => `${source} ${kind}`);
  expect([first, second]).toEqual(['kubernetes restart', 'argus write']);
  // The IOC may stamp these two within one millisecond.
  expect(rest.sort()).toEqual(['epics alarm', 'epics setpoint']);
});

test('the API refuses a change to an object with another UID', async () => {
  const settings = parseSettings(cluster.env);
  const http = new HttpConnections(settings);
  onTestFinished(() => http.close());
  const kubernetes = createKubernetes({ settings, http });
  const stale = { namespace: 'beamline', uid: '00000000-0000-0000-0000-000000000000' };
  const workload = { ...stale, kind: 'StatefulSet', name: 'mag' };
  expect(await kubernetes.deletePod({ ...stale, name: 'mag-0' }, permit)).toBe(false);
  expect(await kubernetes.scale(workload, 0, permit)).toBe(false);
  expect(await kubernetes.deleteWorkload(workload, permit)).toBe(false);
  expect(await kubernetes.workload(workload, {})).toMatchObject({ replicas: 1 });
});

test('a pod on a lost node is blamed on the node', async () => {
  const argus = await as('engineer');
  expect((await argus.call('inspect_pod', { ioc: 'cam' })).findings[0]).toMatchObject({ cause: 'node_down' });
  expect(await argus.call('inspect_node', { node: 'node-2' })).toMatchObject({
    node: { ready: false },
    pods: { total: 1 },
  });
});

test('a role for one namespace gives what it can, and says what it cannot', async () => {
  const argus = await as('reader');
  const forbidden = expect.stringContaining('forbidden');
  expect((await argus.call('list_iocs')).iocs.map(({ ioc }) => ioc)).toContain('mag');
  expect(await argus.call('inspect_pod', { ioc: 'Mag' })).toMatchObject({
    pod: { ready: true },
    sources: { events: 'ok', node: forbidden },
  });
  expect((await argus.call('inspect_node', { node: 'node-1' })).sources).toMatchObject({
    node: forbidden,
    pods: expect.stringContaining('partial'),
  });
  const { leftovers, sources } = await argus.call('find_leftover_iocs');
  expect(sources.argocd).toEqual(forbidden);
  expect(new Set(leftovers.map(({ state }) => state))).toEqual(new Set(['suspected']));
  expect(await argus.call('restart_ioc', { pod_name: 'mag-0', namespace: 'beamline' })).toMatchObject({
    code: 'kubernetes_error',
    message: forbidden,
  });
});

test('leftovers are found, scaled to zero and deleted', async () => {
  const argus = await as('engineer');
  const { leftovers } = await argus.call('find_leftover_iocs');
  expect(leftovers.filter(({ removable }) => removable).map(({ name }) => name)).toEqual([
    'old-mag',
    'older-mag',
  ]);
  expect((await argus.confirmed('remove_leftover_ioc', { name: 'old-mag' })).verified).toBe(true);
  expect(
    (await argus.confirmed('remove_leftover_ioc', { name: 'older-mag', action: 'delete' })).verified,
  ).toBe(true);
  const path = '/apis/apps/v1/namespaces/beamline/statefulsets';
  expect((await cluster.api('GET', `${path}/old-mag`)).spec.replicas).toBe(0);
  await expect(cluster.api('GET', `${path}/older-mag`)).rejects.toThrow('404');
});

test("check_connectivity probes from the IOC's pod where the role allows it", async () => {
  const [idle, held, dead] = [await hardware(), await hardware(), await hardware()];
  dead.switchOff();
  const client = connect(held.port, '127.0.0.1');
  onTestFinished(() => void client.destroy());
  await once(client, 'connect');
  const camera = await startCamera();
  const devices = [
    ...[idle, held, dead].map(({ port }, index) => ({ name: `PS${index}`, ip: 'localhost', port })),
    { name: 'CAM', id: '127.0.0.1' },
  ];
  const spec = { inventory: { iocs: [{ name: 'Mag', iocprefix: 'SR', devices }] } };
  const check = async (user) => (await as(user, spec)).call('check_connectivity', { ioc: 'Mag', count: 1 });

  const result = await check('engineer');
  expect(result.vantages).toEqual({ ioc: 'ok', argus: 'ok' });
  expect(result.targets).toMatchObject([
    {
      verdict: 'reachable',
      from_ioc: { ip: '127.0.0.1', ping: 'ok', tcp: 'open' },
      from_argus: { ping: 'ok', tcp: 'open' },
    },
    { verdict: 'in_use_by_ioc' },
    { verdict: 'host_up_port_closed', from_ioc: { tcp: 'refused' } },
    { verdict: 'in_use_by_ioc', from_ioc: { gvcp: 'controlled' }, from_argus: { gvcp: 'controlled' } },
  ]);
  expect(held.connections).toBe(1);

  camera.privilege = '00000000';
  const limited = await check('reader');
  expect(limited.vantages.ioc).toContain('forbidden');
  expect(limited.targets[3].verdict).toBe('camera_not_controlled');
});

/** Answers only a whole READREG of the privilege register. */
async function startCamera() {
  const camera = { privilege: '00000002' };
  const socket = createSocket('udp4', (request, { port, address }) => {
    if (!/^420100800004....00000a00$/.test(request.toString('hex'))) return;
    socket.send(
      Buffer.from(`000000810004${request.toString('hex', 6, 8)}${camera.privilege}`, 'hex'),
      port,
      address,
    );
  });
  await once(socket.bind(3956, '127.0.0.1'), 'listening');
  onTestFinished(() => void socket.close());
  return camera;
}

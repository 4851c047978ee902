import { afterAll, beforeAll, expect, test } from 'vitest';
import type { Iocs } from '../../src/services/cluster/types.js';
import { startArgus } from '../support/argus.js';
import { type RealKubernetes, startRealKubernetes } from './support/kubernetes.js';

let cluster: RealKubernetes;
let argus: Awaited<ReturnType<typeof startArgus>>;
let iocs: Iocs;

beforeAll(async () => {
  cluster = await startRealKubernetes();
  await cluster.deploy({
    iocs: [
      { name: 'Mag-PS01', beamline: 'BTF' },
      { name: 'bl01-mo-01', convention: 'epics-containers' },
      { name: 'bl01-ea-02', convention: 'epics-containers', stopped: true },
      { name: 'untracked', tracked: false },
      {
        name: 'crashing',
        pod: {
          waiting: 'CrashLoopBackOff',
          restarts: 7,
          lastTermination: { reason: 'OOMKilled', exitCode: 137, finishedAt: Date.now() - 60_000 },
          previousLog: ['password: hunter2', '\u001b[31mFailed to load\u001b[0m'],
          init: { log: ['Cloning'] },
          events: [{ reason: 'BackOff', message: 'Back-off restarting failed container' }],
        },
      },
    ],
  });
  argus = await startArgus(cluster.env);
  iocs = argus.runtime.services.iocs;
});

afterAll(async () => {
  await argus?.close();
  await cluster?.close();
});

test.each([
  ['Mag-PS01', 'mag-ps01-0', 'btf-mag-ps01-ioc'],
  ['bl01-mo-01', 'bl01-mo-01-0', 'bl01-mo-01'],
  ['untracked', 'untracked-0', 'beamline-untracked-ioc'],
])('the name %s alone leads to its pod and application', async (name, pod, application) => {
  expect(await iocs.pod({ name }, {})).toMatchObject({ name: pod, ready: true, node: 'node-1' });
  expect(await iocs.application({ name }, {})).toMatchObject({ name: application, syncStatus: 'Synced' });
});

test('a stopped IOC has no pod, and zero replicas', async () => {
  const ioc = { name: 'bl01-ea-02' };
  expect(await iocs.pod(ioc, {})).toBeUndefined();
  expect(await iocs.workload(ioc, {})).toMatchObject({ kind: 'StatefulSet', replicas: 0 });
  expect((await iocs.application(ioc, {})).labels).toEqual({ STOPPED: '1' });
});

test("a crashing pod's state, events and three logs are read", async () => {
  const pod = await iocs.pod({ name: 'crashing' }, {});
  expect(pod.containers[0]).toMatchObject({ reason: 'CrashLoopBackOff', lastTermination: { exitCode: 137 } });
  const texts = async (query) => (await iocs.logs(pod, query, {})).map(({ text }) => text);
  expect(await texts({})).toEqual([]);
  expect(await texts({ previous: true })).toEqual(['password: [redacted]', 'Failed to load']);
  expect(await texts({ container: 'init-container-git' })).toEqual(['Cloning']);
  expect(await iocs.events(pod, {})).toMatchObject([{ reason: 'BackOff', object: { uid: pod.uid } }]);
});

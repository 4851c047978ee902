import { expect, test } from 'vitest';
import { open } from './support.js';

const lastTermination = { reason: 'OOMKilled', exitCode: 137, finishedAt: Date.now() - 60_000 };
const kubernetes = {
  iocs: [
    { name: 'Mag' },
    { name: 'stopped', convention: 'epics-containers', stopped: true },
    {
      name: 'cam',
      node: 'node-2',
      pod: {
        waiting: 'CrashLoopBackOff',
        restarts: 4,
        lastTermination,
        events: [{ reason: 'BackOff', message: 'token=abcdef' }],
      },
    },
  ],
  nodes: [
    { name: 'node-2', pressure: ['MemoryPressure'] },
    { name: 'node-3', ready: false },
  ],
} as const;
const prometheus = {
  nodes: [
    { name: 'node-1' },
    { name: 'node-2', udpDropsPerS: 50, rxBitsPerS: 9.7e8, busyPercent: 90, memoryAvailablePercent: 2 },
  ],
  pods: [{ namespace: 'beamline', name: 'mag-0' }],
};

test('a healthy pod and node have figures and no findings', async () => {
  const { argus } = await open({ kubernetes, prometheus });
  expect(await argus.call('inspect_pod', { ioc: 'MAG', window_minutes: 500 })).toMatchObject({
    window_minutes: 60,
    findings: [],
    pod: { name: 'mag-0', owner: 'StatefulSet/mag' },
    pod_network: { interfaces: [{ device: 'eth0', rx_bits_per_s: 2e6 }] },
    sources: { pod: 'ok', events: 'ok', node: 'ok', pod_network: 'ok' },
  });
  expect(await argus.call('inspect_node', { node: 'node-1' })).toMatchObject({
    findings: [],
    pods: { total: 1 },
    cpu: { busy_percent: 10 },
  });
});

test("a pod's findings are those of the diagnosis, and a part without data says why", async () => {
  const { argus } = await open({ kubernetes, prometheus });
  const result = await argus.call('inspect_pod', { pod: 'cam-0' });
  expect(result.findings).toMatchObject([
    { cause: 'ioc_out_of_memory', severity: 'critical', source: 'pod' },
    { source: 'node' },
  ]);
  expect(result.pod.containers[0].last_termination).toMatchObject({ reason: 'OOMKilled', exit_code: 137 });
  expect(result.events).toMatchObject([{ message: 'token=[redacted]' }]);
  expect(result.sources.pod_network).toContain('no figures');
});

test("a node's findings name what hurts EPICS, worst first", async () => {
  const { argus } = await open({ kubernetes, prometheus });
  const { findings } = await argus.call('inspect_node', { node: 'node-2' });
  const expected = [
    /critical.*50 UDP/,
    /critical.*saturated: 97%/,
    /critical.*98% of its memory/,
    /warning.*MemoryPressure/,
    /warning.*not ready: cam/,
    /warning.*90% busy/,
  ];
  expect(findings.map(({ severity, message }) => `${severity} ${message}`)).toEqual(
    expected.map((pattern) => expect.stringMatching(pattern)),
  );
  expect((await argus.call('inspect_node', { node: 'node-3' })).findings).toMatchObject([
    { cause: 'node_down' },
  ]);
});

test('what could not be read never looks healthy', async () => {
  const { argus, facility } = await open({ kubernetes, prometheus });
  facility.kubernetes.service.fault = 'error';
  const result = await argus.call('inspect_pod', { pod: 'mag-0' });
  expect(result).toMatchObject({ findings: [{ severity: 'warning' }], pod_network: { pod: 'mag-0' } });
  expect(result.sources.pod).toMatch(/^unavailable/);
});

test('with only Prometheus, and that failing, the findings are not empty', async () => {
  const { argus, facility } = await open({ prometheus });
  expect((await argus.call('inspect_node', { node: 'node-1' })).findings).toEqual([]);
  facility.prometheus.service.fault = 'error';
  const findings = [{ severity: 'warning', message: expect.stringContaining('Nothing could be read') }];
  expect(await argus.call('inspect_node', { node: 'node-1' })).toMatchObject({ findings });
  expect(await argus.call('inspect_pod', { pod: 'mag-0' })).toMatchObject({ findings });
});

test('hung backends share one deadline, which leaves time for the figures', async () => {
  async function inspectWithHung(...backends: string[]) {
    const { argus, facility } = await open({ kubernetes, prometheus });
    for (const backend of backends) facility[backend].service.fault = 'hang';
    const started = performance.now();
    const [pod, node] = await Promise.all([
      argus.call('inspect_pod', { pod: 'mag-0' }),
      argus.call('inspect_node', { node: 'node-1' }),
    ]);
    expect(performance.now() - started).toBeLessThan(12_000);
    return { ...pod.sources, ...node.sources };
  }
  const [one, both] = await Promise.all([
    inspectWithHung('kubernetes'),
    inspectWithHung('kubernetes', 'prometheus'),
  ]);
  const late = expect.stringMatching(/^timeout/);
  expect(one).toMatchObject({ pod: late, node: late, pods: late, pod_network: 'ok', cpu: 'ok' });
  expect(both).toMatchObject({ pod: late, node: late, pod_network: late, network: late, cpu: late });
}, 30_000);

test.each([
  ['inspect_pod', {}, 'exactly one'],
  ['inspect_pod', { ioc: 'stopped' }, 'scaled to zero'],
  ['inspect_pod', { pod: '../nodes/x"},y=z' }, 'has no pod'],
  ['inspect_node', { node: 'a,b="\\' }, 'Its nodes are node-1'],
])('%s with %o says "%s"', async (tool, args, words) => {
  const { argus } = await open({ kubernetes, prometheus });
  expect(await argus.call(tool, args)).toMatchObject({
    status: 'error',
    message: expect.stringContaining(words),
  });
});

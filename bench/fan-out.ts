// What a diagnosis adds to its backends' own time, and a summary of a whole machine.
import assert from 'node:assert/strict';
import { forkFacility, replay, type Traffic } from './support/facility.js';
import { median, type Row, repeated, timed } from './support/measure.js';
import { onStdio } from './support/servers.js';

const LATENCY_MS = 40;
const ROUNDS = 25;
const COLD_STARTS = 3;

export async function benchFanOut(): Promise<Row[]> {
  return [
    ...(await diagnosis('healthyRing', 'a healthy device', undefined)),
    ...(await diagnosis('trippedRing', 'a tripped device', 'interlock')),
    ...(await summaries()),
  ];
}

async function diagnosis(ring: 'healthyRing' | 'trippedRing', what: string, cause?: string): Promise<Row[]> {
  await using facility = await forkFacility(ring);
  await using argus = await onStdio(facility.env);
  async function diagnose() {
    const { findings, not_checked } = await argus.call('diagnose_device', { device_name: 'QF12' });
    assert.equal(findings.find(({ severity }) => severity !== 'info')?.cause, cause);
    assert.deepEqual(not_checked, []);
  }
  await repeated(ROUNDS, diagnose);
  await facility.set({ latencyMs: LATENCY_MS });
  await facility.traffic();
  await diagnose();
  const chain = podThenLog(await facility.traffic());
  const ours = median(await repeated(ROUNDS, diagnose));
  const bare = median(await repeated(ROUNDS, chain));
  return [
    { what: `Diagnosis of ${what}`, ours, unit: 'ms', baseline: { name: 'its slowest chain', value: bare } },
    { what: 'What it adds to that chain', ours: ours - bare, unit: 'ms', atMost: 15 },
  ];
}

/** The longest chain that no diagnosis can avoid: a pod's log can be asked for only once the pod is known. */
function podThenLog(traffic: Traffic[]): () => Promise<void> {
  const { url, requests } = traffic.find(({ backend }) => backend === 'kubernetes');
  const chain = [/\/pods(\/[^/]+)?\?/, /\/log\?/].map((kind) => requests.find(({ path }) => kind.test(path)));
  return async () => {
    for (const request of chain) await replay(url, request);
  };
}

async function summaries(): Promise<Row[]> {
  const [few, many] = [await coldSummary(2), await coldSummary(20)];
  const name = '200 devices on as many IOCs';
  return [
    { what: '`machine_summary` of 2,000 devices on 100 IOCs, cold', ours: many.ms, unit: 'ms', atMost: 2000 },
    {
      what: 'Its backend requests',
      ours: many.requests,
      unit: 'requests',
      baseline: { name, value: few.requests },
      atMost: 3,
    },
  ];
}

/** Each time the first call of a new process. */
async function coldSummary(devicesPerIoc: number): Promise<{ ms: number; requests: number }> {
  await using facility = await forkFacility('machine', 100, devicesPerIoc);
  const durations: number[] = [];
  for (let round = 0; round < COLD_STARTS; round++) {
    await using argus = await onStdio(facility.env);
    const summarise = async () => {
      const { devices_by_health, healthy_iocs } = await argus.call('machine_summary');
      assert.deepEqual([devices_by_health.healthy, healthy_iocs], [100 * devicesPerIoc, 100]);
    };
    durations.push(await timed(summarise));
  }
  const requests = (await facility.traffic()).reduce((sum, { count }) => sum + count, 0) / COLD_STARTS;
  return { ms: median(durations), requests };
}

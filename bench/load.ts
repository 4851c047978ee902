// A hundred SSE clients, each diagnosing a device of its own as fast as it is answered.
import assert from 'node:assert/strict';
import { SECOND } from '../src/core/time.js';
import { forkFacility } from './support/facility.js';
import { percentile, type Row, timed } from './support/measure.js';
import { cpuMsOf } from './support/processes.js';
import { onHttp } from './support/servers.js';

const IOCS = 20;
const CLIENTS = 100;
const WARM_UP_MS = 5 * SECOND;
const MEASURED_MS = 10 * SECOND;

export async function benchLoad(): Promise<Row[]> {
  await using facility = await forkFacility('machine', IOCS, CLIENTS / IOCS);
  await using server = await onHttp(facility.env);
  const clients = await Promise.all(Array.from({ length: CLIENTS }, () => server.connect('sse')));

  async function keepBusy(forMs: number): Promise<{ durations: number[]; perSecond: number }> {
    const durations: number[] = [];
    const start = performance.now();
    const loops = clients.map(async (client, index) => {
      while (performance.now() < start + forMs)
        durations.push(await timed(() => diagnose(client, index + 1)));
    });
    await Promise.all(loops);
    return { durations, perSecond: (durations.length * SECOND) / (performance.now() - start) };
  }

  // One at a time at first, which finds each device and connects its PVs.
  for (const [index, client] of clients.entries()) await diagnose(client, index + 1);
  await keepBusy(WARM_UP_MS);
  const pids = [server.pid, facility.pid, process.pid];
  const cpuBefore = pids.map(cpuMsOf);
  const { durations, perSecond } = await keepBusy(MEASURED_MS);
  const [own, backends, generator] = pids.map((pid, at) => (cpuMsOf(pid) - cpuBefore[at]) / durations.length);
  return [
    {
      what: `Diagnoses for ${CLIENTS} SSE clients, all right`,
      ours: perSecond,
      unit: 'a second',
      atLeast: 300,
    },
    { what: 'Their 99th percentile', ours: percentile(durations, 0.99), unit: 'ms' },
    {
      what: 'Processor time for each',
      ours: own,
      unit: 'ms',
      baseline: { name: 'the clients and backends', value: backends + generator },
    },
  ];
}

async function diagnose(client, number: number): Promise<void> {
  const { verdict, device, degraded_providers } = await client.call('diagnose_device', {
    device_name: `Q${number}`,
  });
  assert.deepEqual([verdict?.health, device?.name, degraded_providers], ['healthy', `Q${number}`, []]);
}

// One PV of a real IOC is read again and again, while the same server does something slow.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { startIoc } from '../test/real/support/ioc.js';
import { FAST_PV } from './support/facilities.js';
import { forkFacility } from './support/facility.js';
import { percentile, type Row, repeated, timed } from './support/measure.js';
import { closing } from './support/processes.js';
import { onStdio, type StdioServer } from './support/servers.js';

const PV = 'SR:QF12:CURRENT_RB';
const READ_INTERVAL_MS = 5;

/** It has no target, because it happens once: Node cannot answer while it loads code. */
const FIRST_USE = 'the first diagnosis and HTTP request';

const DISTURBANCES: Record<string, (argus: StdioServer) => Promise<unknown>> = {
  'nothing else': () => sleep(2000),
  'dead PVs': (argus) =>
    repeated(2, async (round) => {
      assert.equal((await argus.call('get_pv', { pv_name: `SR:DEAD${round}` })).code, 'epics_timeout');
    }),
  // Before the diagnosis, which also searches the manuals.
  async 'the indexing of 10,000 passages'(argus) {
    const { results } = await argus.call('search_documentation', { query: 'Q9999' });
    assert.match(results[0].source_path, /Q9999/);
  },
  [FIRST_USE]: (argus) => diagnoseWithoutLogbook(argus, 1),
  'a hung backend': (argus) => diagnoseWithoutLogbook(argus, 2),
  plots: (argus) =>
    repeated(15, async () => {
      const { content } = await argus.raw('plot_pv_history', { pvs: [FAST_PV], start: '-1h' });
      assert.equal(content.at(-1).type, 'image');
    }),
};

async function diagnoseWithoutLogbook(argus: StdioServer, timeout_s: number): Promise<void> {
  const { logbook } = await argus.call('diagnose_device', { device_name: PV, timeout_s });
  assert.equal(logbook.status, 'timeout');
}

export async function benchResponsiveness(): Promise<Row[]> {
  await using ioc = closing(
    await startIoc({ db: `record(ai, "${PV}") { field(VAL, 120) field(PINI, YES) }` }),
  );
  await using facility = await forkFacility('disturbances');
  await facility.set({ fault: 'hang' }, 'olog');
  await using argus = await onStdio({ ...facility.env, ...ioc.env });
  const read = async () => assert.equal((await argus.call('get_pv', { pv_name: PV })).value, 120);
  await repeated(200, read);

  const rows: Row[] = [];
  for (const [name, disturb] of Object.entries(DISTURBANCES)) {
    const durations = await durationsDuring(disturb(argus), read);
    const what = `99th percentile beside ${name} (${durations.length} reads)`;
    rows.push({
      what,
      ours: percentile(durations, 0.99),
      unit: 'ms',
      atMost: name === FIRST_USE ? undefined : 20,
    });
  }
  return rows;
}

/** Reads start on a schedule. Were each to wait for the last, a long stall would count as one slow read. */
async function durationsDuring(work: Promise<unknown>, read: () => Promise<void>): Promise<number[]> {
  const reads: Promise<number>[] = [];
  const schedule = setInterval(() => reads.push(timed(read)), READ_INTERVAL_MS);
  await work.finally(() => clearInterval(schedule));
  assert.ok(reads.length >= 50, 'The other work ended too soon for a percentile.');
  return Promise.all(reads);
}

// Writes to a real IOC: one PV, and a whole snapshot.
import assert from 'node:assert/strict';
import { closeSync, fdatasyncSync, openSync, readFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { type RealIoc, startIoc } from '../test/real/support/ioc.js';
import { RESTORED_PVS } from './support/facilities.js';
import { forkFacility } from './support/facility.js';
import { median, type Row, repeated, timed } from './support/measure.js';
import { closing } from './support/processes.js';
import { onStdio, type StdioServer } from './support/servers.js';

const PV = 'SR:QF12:CURRENT_SP';
const WRITES = 200;
const RESTORES = 4;

export async function benchWrites(): Promise<Row[]> {
  const records = [PV, ...RESTORED_PVS].map(
    (name) => `record(ao, "${name}") { field(DRVL, -5000) field(DRVH, 5000) field(PINI, YES) }`,
  );
  await using ioc = closing(await startIoc({ db: records.join('\n') }));
  await using facility = await forkFacility('snapshots');
  await using argus = await onStdio({ ...facility.env, ...ioc.env });
  return [...(await singleWrites(argus, ioc)), ...(await restores(argus, ioc))];
}

async function singleWrites(argus: StdioServer, ioc: RealIoc): Promise<Row[]> {
  async function write(value: number) {
    const { verified, readback } = await argus.call('set_pv', { pv_name: PV, value });
    assert.deepEqual([verified, readback], [true, value]);
  }
  const ours = median(await repeated(WRITES, write));
  assert.equal(Number(await ioc.caget(PV)), WRITES - 1);
  const flush = await flushTime(argus.stateFolder);
  const caput = median(await repeated(10, (value) => ioc.caput('-c', PV, String(value))));
  return [
    {
      what: '`set_pv`, checked, audited and read back',
      ours,
      unit: 'ms',
      baseline: { name: 'caput', value: caput },
    },
    { what: 'The same without its flushes to disk', ours: ours - flush, unit: 'ms', atMost: 5 },
  ];
}

/** How long the disk takes to flush the two audit records of one write. */
async function flushTime(stateFolder: string): Promise<number> {
  const records = readFileSync(join(stateFolder, 'audit.jsonl'), 'utf8').trim().split('\n');
  assert.equal(records.length, 2 * WRITES);
  const file = openSync(join(stateFolder, 'flushed.jsonl'), 'a');
  const durations = await repeated(WRITES, async (round) => {
    for (const record of records.slice(2 * round, 2 * round + 2)) {
      writeSync(file, record);
      fdatasyncSync(file);
    }
  });
  closeSync(file);
  return median(durations);
}

/** Two snapshots take turns, so that every PV changes every time. */
async function restores(argus: StdioServer, ioc: RealIoc): Promise<Row[]> {
  const durations: number[] = [];
  for (let round = 0; round < RESTORES; round++) {
    const number = 1 + (round % 2);
    const restore = async () => {
      const args = { configuration: '/Ring/Settings', snapshot: `set ${number}` };
      const { verified, pvs_written } = await argus.confirmed('restore_saverestore_snapshot', args);
      assert.deepEqual([verified, pvs_written], [true, RESTORED_PVS.length]);
    };
    durations.push(await timed(restore));
    const onIoc = (await ioc.caget('-f2', ...RESTORED_PVS)).split('\n').map(Number);
    assert.ok(RESTORED_PVS.every((_, index) => onIoc[index] === index + number / 4));
  }
  const [first, ...later] = durations;
  return [
    { what: 'Preview and verified restore of 2,000 new PVs', ours: first, unit: 'ms', atMost: 1000 },
    { what: 'The same once they are connected', ours: median(later), unit: 'ms', atMost: 1000 },
  ];
}

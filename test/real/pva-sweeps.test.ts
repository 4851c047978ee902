// Reads of thousands of PVs over pvAccess, where every open channel costs the IOC memory.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { megabytesOf } from '../../bench/support/processes.js';
import { epicsFor } from '../epics/support.js';
import { permit } from '../support/permit.js';
import { type RealIoc, startIoc } from './support/ioc.js';

const NAMES = Array.from({ length: 10_000 }, (_, index) => `PS${index}:CURRENT`);
const LAST = NAMES.at(-1);
/** Holding all of them would take 280. */
const MAX_GROWTH_MB = 80;

let ioc: RealIoc;
beforeAll(async () => {
  const records = NAMES.map(
    (name, index) => `record(ao, "${name}") { field(VAL, ${index}) field(PINI, YES) }`,
  );
  ioc = await startIoc({ db: records.join('\n'), pva: true });
});
afterAll(() => ioc.close());

const valuesOf = (results) => results.map((result) => result.value ?? result.state);

test('every value arrives, again and again, and the IOC stays small', async () => {
  const epics = epicsFor(ioc.pvaEnv);
  const before = megabytesOf(ioc.pid());
  const expected = NAMES.map((_name, index) => index);
  expect(valuesOf(await epics.read(NAMES))).toEqual(expected);
  for (const results of await Promise.all([epics.read(NAMES), epics.describe(NAMES)]))
    expect(valuesOf(results)).toEqual(expected);
  expect(megabytesOf(ioc.pid(), 'VmHWM') - before).toBeLessThan(MAX_GROWTH_MB);
});

test('a PV is checked, written and read back while sweeps pass over it', async () => {
  const epics = epicsFor(ioc.pvaEnv);
  const sweep = epics.read(NAMES);
  expect(await epics.describe([LAST], { fresh: true })).toMatchObject([{ state: 'ok' }]);
  await sweep;
  const [outcome] = await Promise.all([epics.put(LAST, -1, permit, 5000), epics.read(NAMES)]);
  expect(outcome).toEqual({ state: 'completed' });
  expect((await epics.read(NAMES)).at(-1)).toMatchObject({ value: -1 });
  await epics.put(LAST, NAMES.length - 1, permit, 5000);
});

test('an IOC that freezes gives no stale value, and is read whole once it thaws', async () => {
  const epics = epicsFor(ioc.pvaEnv);
  await epics.read(NAMES);
  ioc.freeze();
  const frozen = await epics.read(NAMES).finally(ioc.thaw);
  expect(frozen.filter(({ state }) => state === 'ok')).toEqual([]);
  const unread = async () => (await epics.read(NAMES)).filter(({ state }) => state !== 'ok').length;
  await expect.poll(unread, { timeout: 15_000 }).toBe(0);
});

// Large reads at a site that lists each IOC's address.
import { expect, test } from 'vitest';
import { epicsFor, simulatedIocs } from './support.js';

const IOCS = Array.from({ length: 20 }, (_, index) => `ioc${index}`);
const NAMES = Array.from({ length: 4000 }, (_, index) => `PV${index}`);

async function site(iocOf: (index: number) => number) {
  const recordsOf = (ioc: number) =>
    Object.fromEntries(NAMES.flatMap((name, index) => (iocOf(index) === ioc ? [[name, index]] : [])));
  const iocs = await simulatedIocs(...IOCS.map((name, ioc) => ({ name, records: recordsOf(ioc) })));
  const epics = epicsFor(iocs.env);
  const read = async () => (await epics.read(NAMES)).map((result) => result.value ?? result.state);
  return { iocs, read };
}

const inRuns = (index: number) => Math.floor(index / 200);

test('an IOC is mostly asked for its own names', async () => {
  const { iocs, read } = await site(inRuns);
  expect(await read()).toEqual([...NAMES.keys()]);
  const searches = IOCS.reduce((sum, name) => sum + iocs.ioc(name).counts.searches, 0);
  expect(searches).toBeLessThan(0.75 * IOCS.length * NAMES.length);
});

test('names are found when their order says nothing of their IOC', async () => {
  const { read } = await site((index) => (index * 7) % IOCS.length);
  expect(await read()).toEqual([...NAMES.keys()]);
});

test('a stopped IOC costs only its own PVs', async () => {
  const { iocs, read } = await site(inRuns);
  await iocs.ioc('ioc3').stop();
  expect(await read()).toEqual(NAMES.map((_name, index) => (inRuns(index) === 3 ? 'silent' : index)));
});

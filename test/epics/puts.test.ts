import { expect, test } from 'vitest';
import { permit } from '../support/permit.js';
import { EVENTUALLY, oneIoc } from './support.js';

const WAIT = 5000;

test('a put completes, is clipped by the IOC, and runs the record', async () => {
  const { epics, ioc } = await oneIoc({
    SP: { value: 0, fields: { DRVH: 20 }, onPut: (value, iocs) => iocs.set('RB', value) },
    RB: 0,
    TEXT: '',
    WAVE: { value: [1, 2], capacity: 5000 },
  });
  const wave = Array.from({ length: 5000 }, (_, index) => index);
  for (const [name, value] of Object.entries({ SP: 25, TEXT: 'µ', WAVE: wave })) {
    expect(await epics.put(name, value, permit, WAIT)).toEqual({ state: 'completed' });
  }
  expect([ioc.get('RB'), ioc.get('TEXT'), ioc.get('WAVE')]).toEqual([20, 'µ', wave]);
});

test('a put needs a permit from the pipeline', async () => {
  const { epics, ioc } = await oneIoc({ A: 0 });
  await expect(epics.put('A', 1, { ...permit }, WAIT)).rejects.toThrow(/outside the write pipeline/);
  expect(ioc.puts).toEqual([]);
});

test.each([
  ['READ_ONLY', 1, /denies write access/],
  ['SHORT', 40_000, /outside the range/],
  ['SHORT', 1.5, /whole number/],
  ['DOUBLE', '12 A', /takes a number/],
  ['DOUBLE', [1, 2], /at most 1 /],
  ['TEXT', 'µ'.repeat(20), /longer than 39 bytes/],
  ['NOBODY', 1, /not connected/],
])('%s = %j is refused before anything is sent', async (name, value, message) => {
  const { epics, ioc } = await oneIoc({
    READ_ONLY: { value: 0, readOnly: true },
    SHORT: { value: 0, type: 'int16' },
    DOUBLE: 0,
    TEXT: '',
  });
  expect(await epics.put(name, value, permit, WAIT)).toEqual({
    state: 'refused',
    message: expect.stringMatching(message),
  });
  expect(ioc.puts).toEqual([]);
});

test.each([WAIT, 0])("the IOC's refusal is reported, with a wait of %i ms", async (waitMs) => {
  const { epics } = await oneIoc({ A: { value: 0, fields: { DISP: 1 } } });
  expect(await epics.put('A', 1, permit, waitMs)).toMatchObject({ state: 'refused' });
});

test('during a move, further puts to the record are plain, and reads go on', async () => {
  let arrive: () => void;
  const moving = new Promise<void>((resolve) => {
    arrive = resolve;
  });
  const { epics, ioc } = await oneIoc({
    M: { value: 0, onPut: () => moving, fields: { STOP: 0 } },
    OTHER: 7,
  });
  expect(await epics.put('M', 1, permit, 500)).toEqual({ state: 'in_progress' });
  expect(await epics.put('M', 2, permit, WAIT)).toEqual({ state: 'sent' });
  expect(await epics.put('ca://M.STOP', 1, permit, WAIT)).toEqual({ state: 'sent' });
  expect(await epics.read(['M', 'OTHER'])).toMatchObject([{ value: 2 }, { value: 7 }]);
  expect(ioc.puts.map(({ completion }) => completion)).toEqual([true, false, false]);
  arrive();
  await expect.poll(() => epics.put('M', 3, permit, WAIT), EVENTUALLY).toEqual({ state: 'completed' });
});

test('a put cut off by a restart is unknown, and is never sent again', async () => {
  const { epics, ioc } = await oneIoc({ A: { value: 0, onPut: () => ioc.stop() } });
  expect(await epics.put('A', 1, permit, WAIT)).toMatchObject({ state: 'unknown' });
  expect(await epics.put('A', 2, permit, WAIT)).toMatchObject({ state: 'refused' });
  await ioc.start();
  expect(await epics.read(['A'], { fresh: true })).toMatchObject([{ value: 1 }]);
  expect(ioc.puts).toHaveLength(1);
});

test('a put into a freeze is unknown, and the next is not queued behind it', async () => {
  const { epics, ioc } = await oneIoc({ A: 0, B: 0 });
  await epics.read(['A', 'B']);
  ioc.freeze();
  expect(await epics.put('A', 1, permit, 200)).toMatchObject({ state: 'unknown' });
  expect(await epics.put('B', 1, permit, 200)).toMatchObject({ state: 'refused' });
  await ioc.start();
  expect(await epics.read(['A', 'B'], { fresh: true })).toMatchObject([{ value: 1 }, { value: 0 }]);
});

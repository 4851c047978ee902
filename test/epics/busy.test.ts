// The time that ARGUS spends on other work must not count as an IOC's silence.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { oneIoc } from './support.js';

function blockFor(milliseconds: number) {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
}

test('a read outlasts a busy spell that is longer than its patience', async () => {
  const { epics } = await oneIoc({ A: 1 });
  await epics.read(['A']);
  await nextTurn();
  const reading = epics.read(['A'], { patienceMs: 300 });
  blockFor(500);
  expect(await reading).toMatchObject([{ state: 'ok', value: 1 }]);
});

test('a deadline that was lost to other work blames ARGUS, and the PV is read the next time', async () => {
  const { epics } = await oneIoc({ A: 1 });
  const reading = epics.read(['A'], { deadlineMs: 100 });
  blockFor(400);
  expect(await reading).toMatchObject([{ state: 'failed', message: expect.stringContaining('too busy') }]);
  expect(await epics.read(['A'])).toMatchObject([{ state: 'ok', value: 1 }]);
});

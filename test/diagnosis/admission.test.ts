import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Admission } from '../../src/services/diagnosis/admission.js';

test('work that keeps the process busy takes turns', async () => {
  const admission = new Admission();
  let [running, most] = [0, 0];
  async function busy() {
    most = Math.max(most, ++running);
    for (let step = 0; step < 5; step++) {
      const end = performance.now() + 0.5;
      while (performance.now() < end);
      await nextTurn();
    }
    running--;
  }
  await Promise.all(Array.from({ length: 100 }, () => admission.run(busy)));
  expect(most).toBe(32);
});

test('work that only waits holds nobody up, and a failure reaches its caller', async () => {
  const admission = new Admission();
  for (let count = 0; count < 100; count++) void admission.run(() => new Promise(() => {}));
  await expect(admission.run(() => Promise.reject(new Error('its own')))).rejects.toThrow('its own');
});

import * as fc from 'fast-check';
import picomatch from 'picomatch';
import { expect, test } from 'vitest';
import { indexByPattern } from '../../src/services/writes/pattern-index.js';

const textOf = (...units: string[]) =>
  fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 4 });
const name = textOf('a', 'A', 'b', ':', '-', '+');
const pattern = textOf('a', 'A', 'b', ':', '-', '+', '*', '?', '|', '{a,b}', '{,a}', '[ab]', '?(a)', '+(b)');

test('finds the same patterns as trying each in turn', async () => {
  const options = { bash: true, dot: true, nocase: true, nonegate: true };
  await fc.assert(
    fc.property(fc.uniqueArray(pattern, { minLength: 30 }), fc.array(name), async (patterns, names) => {
      const fitting = await indexByPattern(patterns, (one) => [one]);
      const expected = patterns.filter((one) => names.some((text) => picomatch(one, options)(text)));
      expect(fitting(...names)).toEqual(expected);
    }),
  );
});

test('twenty thousand PVs each find their own rule', async () => {
  const pvs = Array.from({ length: 20_000 }, (_, index) => `SR:Q${index}:CURRENT_SP`);
  const fitting = await indexByPattern(pvs, (pv) => [pv]);
  expect(pvs.flatMap((pv) => fitting(pv))).toEqual(pvs);
});

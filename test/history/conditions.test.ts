import { expect, test } from 'vitest';
import { checkCondition, holds } from '../../src/services/history/conditions.js';

const reading = (value, more = {}) => ({ state: 'ok', name: 'PV', value, severity: 'NO_ALARM', ...more });
const on = reading('ON', { index: 1, choices: ['OFF', 'ON'] });
const gain = (index, choices = ['1.0', '2.0', '100']) => reading(choices[index], { index, choices });

test.each([
  [{ comparison: 'within', target: 12, tolerance: 0.1 }, reading(11.9), true],
  [{ comparison: 'within', target: 1, tolerance: 0.1 }, reading(1.1), true],
  [{ comparison: 'within', target: '12', tolerance: 0.1 }, reading(12.11), false],
  [{ comparison: 'equals', target: 0.1 }, reading(Math.fround(0.1)), true],
  [{ comparison: 'equals', target: 'on' }, on, true],
  [{ comparison: 'equals', target: 1 }, on, true],
  [{ comparison: 'not_equals', target: 'OFF' }, on, true],
  [{ comparison: 'equals', target: '9007199254740993' }, reading(9007199254740992n), false],
  [{ comparison: 'equals', target: '9007199254740993' }, reading(9007199254740993n), true],
  [{ comparison: 'equals', target: 1 }, gain(0), true],
  [{ comparison: 'equals', target: 1 }, gain(1), false],
  [{ comparison: 'not_equals', target: '2' }, gain(2), true],
  [{ comparison: 'below', target: 100 }, gain(2), false],
  [{ comparison: 'above', target: 5 }, reading(5), false],
  [{ comparison: 'below', target: 5 }, reading(4n), true],
  [{ comparison: 'not_equals', target: 0 }, reading([1, 2]), false],
])('%o on %o: %s', (condition, result, expected) => {
  expect(holds(condition, result)).toBe(expected);
});

test.each([reading(0, { severity: 'INVALID' }), reading(Number.NaN), { state: 'unresponsive', name: 'PV' }])(
  '%o satisfies nothing',
  (result) => {
    for (const comparison of ['not_equals', 'below'])
      expect(holds({ comparison, target: 1 }, result)).toBe(false);
  },
);

test.each([
  [{ comparison: 'within', target: 1 }, undefined, /needs a tolerance/],
  [{ comparison: 'above', target: 'ON' }, undefined, /must be a number/],
  [{ comparison: 'not_equals', target: 'OF' }, on, /OFF, ON/],
  [{ comparison: 'not_equals', target: 0.5 }, on, /OFF, ON/],
  [{ comparison: 'not_equals', target: 0 }, gain(0), /no state "0"/],
  [{ comparison: 'equals', target: 2 }, gain(0, ['2', '4', 'Auto']), /could mean 2, Auto/],
  [{ comparison: 'equals', target: 'ON' }, reading(1), /is a number/],
  [{ comparison: 'equals', target: 1 }, reading([1, 2]), /not one value/],
])('%o is refused', (condition, pv, message) => {
  expect(() => checkCondition(condition, pv)).toThrow(message);
});

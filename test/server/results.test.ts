import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { toJson } from '../../src/core/json.js';
import { parseTime } from '../../src/core/time.js';
import { encodeWithin } from '../../src/server/results.js';

test('numbers that JSON cannot hold become strings', () => {
  const values = [Number.NaN, Infinity, -Infinity, 2n ** 53n + 1n, 5n, 0.1 + 0.2];
  expect(toJson(values)).toBe('["NaN","Infinity","-Infinity","9007199254740993",5,0.30000000000000004]');
});

test('a cut keeps the leading keys, and says what went and how to get it', () => {
  const rows = Array.from({ length: 5000 }, (_, index) => ({ name: `PV:${index}` }));
  const cut = JSON.parse(encodeWithin({ status: 'success', count: 5000, rows }, 24_000, 'Narrow it.'));
  expect(cut).toMatchObject({ status: 'success', count: 5000 });
  expect(cut.rows).toEqual(rows.slice(0, cut.rows.length));
  expect(cut.truncated).toBe(`Cut to fit: rows to ${cut.rows.length} of 5000. Narrow it.`);
});

test('any result is cut to its limit', async () => {
  const text = fc.string({ unit: 'grapheme', maxLength: 2000, size: 'max' });
  const row = fc.record({ text, numbers: fc.array(fc.double(), { maxLength: 300, size: 'max' }) });
  const result = fc.record({
    text,
    rows: fc.array(row),
    table: fc.dictionary(fc.uuid(), fc.nat(), { maxKeys: 200, size: 'max' }),
  });
  await fc.assert(
    fc.property(result, (value) => Buffer.byteLength(encodeWithin(value, 4000, 'Ask for less.')) <= 4000),
    { numRuns: 30 },
  );
});

const NOW = Date.parse('2026-03-10T12:00:00Z');

test.each([
  ['now', '2026-03-10T12:00:00Z'],
  ['-2h', '2026-03-10T10:00:00Z'],
  ['now-1h30m', '2026-03-10T10:30:00Z'],
  ['3 days ago', '2026-03-07T12:00:00Z'],
  ['2026-01-05', '2026-01-05T00:00:00Z'],
  ['2026-01-05 09:30', '2026-01-05T09:30:00Z'],
  ['2026-01-05T09:30:00.250+01:00', '2026-01-05T08:30:00.250Z'],
])('the time %s', (text, meant) => {
  expect(parseTime(text, 'start', NOW)).toBe(Date.parse(meant));
});

test.each(['2026-02-30', '05/01/2026', '-2 fortnights', '2h', '2026-01-05T25:00', '-99999w', ''])(
  '%j is no time',
  (text) => {
    expect(() => parseTime(text, 'start', NOW)).toThrow(/ISO 8601/);
  },
);

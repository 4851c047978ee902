import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { digestLog } from '../../src/services/diagnosis/log-digest.js';

const digest = (...lines: string[]) => digestLog(lines.map((text) => ({ text })));
const kinds = (...lines: string[]) => digest(...lines).notes.map(({ kind }) => kind);

test.for([
  ["2027/01/02 03:12:00.123 PS1 Can't connect to 10.0.0.5:4001: Connection refused", 'link_lost'],
  ['2027/01/02 03:12:00.123 PS1 QF12:I: No reply within 1000 ms to "I?"', 'no_reply'],
  ['QF12:I: Input "abc" mismatch after 0 bytes', 'garbled'],
  ['QF12:I: 3 bytes surplus input "xyz"', 'garbled'],
  ["dbScan warning from '1 second' scan thread:", 'overloaded'],
  ['\tOver-runs have now happened 10 times in a row.', 'overloaded'],
  ['QF12:I: @init handler failed', 'record_failed'],
  ['## failed to connect to moxa1:4003', 'probe_failed'],
  ["save_restore:write_it - unable to open file '/autosave/a.sav'", 'save_failed'],
  ['  Error: syntax error', 'load_failed'],
])('%s is %s', ([line, kind]) => {
  expect(kinds(line)).toEqual([kind]);
});

test.for([
  '    description: "No reply within the interlock time is an error"',
  '- name: failed to load',
  '  "comment": "ring buffer full",',
  '# Failed to load is what it says without this',
  'dbLoadRecords("error.db", "DESC=write access denied")',
  'Total connection failures: 0',
  'Warning: unable to contact CA repeater',
])('%s says nothing', (line) => {
  expect(kinds(line)).toEqual([]);
});

test('folds repeats that differ only in times, and keeps devices apart', () => {
  const { notes } = digest(
    '03:12:01 QF12:I: No reply',
    '03:12:02 QF13:I: No reply',
    '03:12:03 QF12:I: No reply',
  );
  expect(notes.map(({ text, count }) => [text, count])).toEqual([
    ['03:12:02 QF13:I: No reply', 1],
    ['03:12:03 QF12:I: No reply', 2],
  ]);
});

test('a recovery ends the errors before it, and not those after', () => {
  expect(kinds("Can't connect to a:1", 'queueRequest status returned to normal', 'No reply')).toEqual([
    'recovered',
    'no_reply',
  ]);
});

test('only the last run counts as booted', () => {
  expect(digest('All initialization complete', 'Failed to load x.db').hasBooted).toBe(false);
  expect(digest('Failed to load x.db', 'All initialization complete').hasBooted).toBe(true);
});

test('repeating a log changes only the counts', async () => {
  const line = fc
    .tuple(fc.constantFrom('No reply', 'error', 'ring buffer full', 'ok'), fc.string())
    .map((parts) => parts.join(' '));
  await fc.assert(
    fc.property(fc.array(line), (lines) => {
      const doubled = digest(...lines).notes.map((note) => ({ ...note, count: 2 * note.count }));
      expect(digest(...lines, ...lines).notes).toEqual(doubled);
    }),
  );
});

import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ELEMENT_TYPES, RawDecoder } from '../../src/providers/archiver/raw-format.js';
import { MAX_LINE_BYTES } from '../../src/providers/archiver/raw-lines.js';
import { UTF8 } from '../../src/providers/epics/text.js';
import { ALARM_STATUSES, SEVERITIES } from '../../src/providers/epics/types.js';
import { RawWriter } from '../../src/simulator/archiver/raw-writer.js';

const ELEMENTS = {
  string: fc.string({ unit: fc.constantFrom('a', ' ', 'µ', '\n', '\r', '\x1b', '\x02', '🧲') }),
  short: fc.integer({ min: -32768, max: 32767 }),
  float: fc.float(),
  enum: fc.integer({ min: 0, max: 15 }),
  byte: fc.integer({ min: -128, max: 127 }),
  int: fc.integer(),
  double: fc.double(),
};

const reply = fc.tuple(fc.constantFrom(...ELEMENT_TYPES), fc.boolean()).chain(([element, isWaveform]) => {
  // A leading control character keeps a byte waveform from reading as text.
  const lead = element === 'byte' ? [1] : [];
  const waveform = fc.array(ELEMENTS[element], { maxLength: 60 }).map((elements) => [...lead, ...elements]);
  const sample = fc.record({
    time: fc.integer({ min: Date.UTC(2020), max: Date.UTC(2026) }),
    value: isWaveform ? waveform : ELEMENTS[element],
    severity: fc.constantFrom(...SEVERITIES),
    status: fc.constantFrom(...ALARM_STATUSES),
  });
  return fc.array(sample, { minLength: 1 }).map((samples) => {
    const writer = new RawWriter('PV', element, isWaveform);
    writer.header(samples[0].time, { EGU: 'µA\n' });
    for (const one of samples) writer.sample(one);
    return { samples, bytes: writer.finish() };
  });
});

function decode(bytes: Uint8Array, cuts: number[] = [], samples = []) {
  const decoder = new RawDecoder((sample) => samples.push(sample) > 0, UTF8);
  const edges = [0, ...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
  for (let n = 1; n < edges.length; n++) decoder.push(bytes.subarray(edges[n - 1], edges[n]));
  decoder.end();
  return { samples, metadata: decoder.metadata };
}

test('every type survives a round trip, wherever the reply is cut into pieces', async () => {
  await fc.assert(
    fc.property(reply, fc.array(fc.nat(), { maxLength: 300, size: 'max' }), ({ samples, bytes }, cuts) => {
      const decoded = decode(bytes, cuts);
      expect(decoded.metadata.units).toBe('µA\n');
      expect(
        decoded.samples.map(({ time, value, severity, status }) => ({
          time,
          value,
          severity: SEVERITIES[severity],
          status: ALARM_STATUSES[status],
        })),
      ).toEqual(samples);
    }),
  );
});

test('mutated input gives an error or usable samples, with at most one element or character per byte', async () => {
  const insertion = fc.oneof(
    fc.uint8Array({ maxLength: 4 }).map((bytes) => [...bytes]),
    fc.constantFrom([0x0a], [0x1b], [0x1a, 0xff, 0xff, 0xff, 0xff, 0x07], Array(12).fill(0xff)),
  );
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(3), insertion), { minLength: 1 });
  await fc.assert(
    fc.property(reply, edits, ({ bytes }, changes) => {
      const mutated = [...bytes];
      for (const [place, removed, inserted] of changes)
        mutated.splice(place % bytes.length, removed, ...inserted);
      const samples = [];
      try {
        decode(Uint8Array.from(mutated), [], samples);
      } catch (error) {
        expect(error).toBeInstanceOf(Error);
      }
      const size = samples.reduce((sum, { value }) => sum + (value?.length ?? 1), 0);
      expect(size).toBeLessThanOrEqual(mutated.length);
      for (const { time } of samples) expect(new Date(time).toJSON()).not.toBeNull();
    }),
  );
});

describe('bytes written out from the protobuf definition', () => {
  const hex = (text: string) => Buffer.from(text.replaceAll(' ', ''), 'hex');
  const header = (type: string) => `08 ${type} 12 01 58 18 e9 0f 0a`;

  test.each([
    ['a double', '06', '19 00 00 00 00 00 00 f8 3f', 1.5],
    ['a short, in zigzag', '01', '18 03', -2],
    ['an int, fixed and escaped', '05', '1d 1b 02 00 00 00', 10],
    ['a negative int', '05', '1d fe ff ff ff', -2],
    ['a signed byte', '04', '1a 01 ff', -1],
    ['packed enums', '1b 02', '1a 02 02 04', [1, 2]],
    ['text in a byte waveform', '0b', '1a 04 6f 6b 00 78', 'ok'],
    ['a structure', '0e', '1a 02 01 02', null],
  ])('%s', (_what, type, field, value) => {
    const { samples } = decode(hex(`${header(type)} 08 3c 10 05 ${field} 20 02 28 03 30 01 40 00 0a`));
    expect(samples).toMatchObject([
      { time: Date.UTC(2025, 0, 1, 0, 1), nanos: 5, value, severity: 2, status: 3 },
    ]);
  });

  test('each chunk has its own type, and the last line may lack its newline', () => {
    const { samples } = decode(
      hex(`${header('01')} 08 01 10 00 18 02 0a 0a ${header('00')} 08 02 10 00 1a 01 41`),
    );
    expect(samples.map(({ value }) => value)).toEqual([1, 'A']);
  });

  test.each([
    ['a length of 2 GB', '08 01 10 00 1a ff ff ff ff 07 0a', /longer than its line/],
    ['a sample cut short', '08 01 10', /damaged/],
    ['an unknown escape', '1b 07', /escape/],
  ])('%s is refused', (_what, line, message) => {
    expect(() => decode(hex(`${header('1b 03')} ${line}`))).toThrow(message);
  });

  test('an endless line is refused at the limit', () => {
    expect(() => decode(new Uint8Array(MAX_LINE_BYTES + 1))).toThrow(/limit/);
  });
});

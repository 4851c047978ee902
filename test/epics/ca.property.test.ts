import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ByteSink } from '../../src/providers/epics/bytes.js';
import { decodeProperties, decodeReading, Form } from '../../src/providers/epics/ca/dbr.js';
import { Command, readMessages, writeMessage } from '../../src/providers/epics/ca/messages.js';
import { decodeReplies, encodeSearch } from '../../src/providers/epics/ca/search.js';
import { UTF8 } from '../../src/providers/epics/text.js';
import { shortestFloat32 } from '../../src/providers/epics/values.js';
import { writeValue } from '../../src/simulator/iocs/payloads.js';
import { Pv } from '../../src/simulator/iocs/records.js';
import { chunkSizes, deliver, mutated, mutations, survives } from './arbitraries.js';

const ELEMENTS = {
  string: fc.string({ unit: fc.constantFrom(...'aZ 9µΩ'), maxLength: 19 }),
  int16: fc.integer({ min: -32_768, max: 32_767 }),
  float32: fc.float().map(shortestFloat32),
  enum: fc.nat(65_535),
  uint8: fc.nat(255),
  int32: fc.integer(),
  float64: fc.double(),
};

const records = fc.constantFrom(...Object.keys(ELEMENTS)).chain((type) =>
  fc.record({
    type: fc.constant(type),
    value: fc.oneof(ELEMENTS[type], fc.array(ELEMENTS[type], { maxLength: 40 })),
    timestamp: fc.integer({ min: 700_000_000_000, max: 4_000_000_000_000 }),
    severity: fc.constantFrom('MINOR', 'INVALID'),
    status: fc.constantFrom('COMM', 'HIHI'),
  }),
);

function replyFor(spec, form: number) {
  const pv = new Pv('X', { ...spec }, Date.now);
  const out = new ByteSink();
  writeValue(
    out,
    { command: Command.readNotify, type: form + pv.native.code, count: 0, parameter2: 2 },
    { pv, asBytes: false },
  );
  return out.take();
}

test('messages survive any packet boundaries, with plain and extended headers', async () => {
  const uint32 = fc.nat(2 ** 32 - 1);
  const size = fc.oneof(
    { weight: 9, arbitrary: fc.nat(8) },
    { weight: 1, arbitrary: fc.integer({ min: 2044, max: 2050 }) },
  );
  const message = fc.tuple(
    fc.nat(27),
    fc.nat(65_535),
    fc.oneof(fc.nat(9), uint32),
    uint32,
    uint32,
    size,
    fc.nat(255),
  );
  await fc.assert(
    fc.property(fc.array(message), chunkSizes, (messages, sizes) => {
      const out = new ByteSink();
      for (const [command, type, count, one, two, words, filler] of messages) {
        const start = writeMessage(out, command, type, count, one, two, words * 8);
        out.bytes.fill(filler, start, out.length);
      }
      const received = [];
      const stream = deliver(out.take(), sizes, (chunk) =>
        readMessages(chunk, ({ command, type, count, parameter1, parameter2, bytes, start, size }) => {
          received.push([
            command,
            type,
            count,
            parameter1,
            parameter2,
            bytes.toString('hex', start, start + size),
          ]);
        }),
      );
      const payloadOf = ([words, filler]) => Buffer.alloc(words * 8, filler).toString('hex');
      expect(received).toEqual(messages.map((sent) => [...sent.slice(0, 5), payloadOf(sent.slice(5))]));
      expect(stream.isInsideMessage).toBe(false);
    }),
  );
});

test('every native type comes back as it was sent', async () => {
  await fc.assert(
    fc.property(records, chunkSizes, (spec, sizes) => {
      const { type: _type, ...expected } = spec;
      const readings = [];
      deliver(replyFor(spec, Form.time), sizes, (chunk) =>
        readMessages(chunk, (message) =>
          readings.push(decodeReading(message, 'X', Array.isArray(spec.value), UTF8)),
        ),
      );
      expect(readings).toMatchObject([expected]);
    }),
  );
});

test('mutated replies are read or refused, within bounded memory', async () => {
  await fc.assert(
    fc.property(
      records,
      fc.constantFrom(Form.time, Form.control),
      mutations,
      chunkSizes,
      (spec, form, changes, sizes) => {
        const bytes = mutated(replyFor(spec, form), changes);
        // A circuit, too, looks at the type before it chooses a decoder.
        const decode = (message) => {
          if (message.type >= Form.control) decodeProperties(message, UTF8, true);
          else if (message.type >= Form.time) decodeReading(message, 'X', true, UTF8);
        };
        return (
          survives(() => deliver(bytes, sizes, (chunk) => readMessages(chunk, decode))) &&
          survives(() => decodeReplies(bytes, { host: '127.0.0.1', port: 1 }))
        );
      },
    ),
  );
});

test('a float32 becomes a shortest decimal that is the same float32', async () => {
  const digitsOf = (number: number) => number.toExponential().replace(/e.*|\D/g, '').length;
  await fc.assert(
    fc.property(fc.float({ noNaN: true, noDefaultInfinity: true }), (value) => {
      fc.pre(Math.abs(value) > 1.2e-38);
      const decimal = shortestFloat32(value);
      const fewest = [1, 2, 3, 4, 5, 6, 7, 8, 9].find(
        (digits) => Math.fround(Number(value.toPrecision(digits))) === value,
      );
      expect([Math.fround(decimal), digitsOf(decimal)]).toEqual([value, fewest]);
    }),
  );
});

test('a search that comes back to its sender is no reply', () => {
  const search = encodeSearch([{ id: 7, name: 'A', nameBytes: 1 }]);
  expect(decodeReplies(search, { host: '127.0.0.1', port: 5064 })).toEqual([]);
});

import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ByteSink, WireError } from '../../src/providers/epics/bytes.js';
import { DataReader, hasBit } from '../../src/providers/epics/pva/data.js';
import { TypeCache } from '../../src/providers/epics/pva/field-types.js';
import { MessageReader } from '../../src/providers/epics/pva/messages.js';
import { resultOf } from '../../src/providers/epics/pva/normative.js';
import { encodePut } from '../../src/providers/epics/pva/requests.js';
import { decodeReplies } from '../../src/providers/epics/pva/search.js';
import { Decoder, Encoder } from '../../src/providers/epics/pva/wire.js';
import { UTF8 } from '../../src/providers/epics/text.js';
import { shortestFloat32 } from '../../src/providers/epics/values.js';
import { chunkSizes, deliver, mutated, mutations, survives } from './arbitraries.js';
import { peerEncoding } from './pva-peer.js';

const signed = (bits: number) => fc.integer({ min: -(2 ** (bits - 1)), max: 2 ** (bits - 1) - 1 });
const SCALARS = {
  boolean: fc.boolean(),
  string: fc.oneof(fc.string({ unit: 'grapheme' }), fc.constant('µ'.repeat(127))),
  int8: signed(8),
  int16: signed(16),
  int32: signed(32),
  int64: fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
  uint8: fc.nat(2 ** 8 - 1),
  uint16: fc.nat(2 ** 16 - 1),
  uint32: fc.nat(2 ** 32 - 1),
  uint64: fc.bigInt(0n, 2n ** 64n - 1n),
  float32: fc.float().map(shortestFloat32),
  float64: fc.double(),
};
const scalarTypes = fc.constantFrom(...Object.keys(SCALARS));
const scalarOrArray = fc.oneof(
  scalarTypes,
  scalarTypes.map((array) => ({ array })),
);

function membersOf(depth: number, names = ['a', 'b', 'c', 'ü']) {
  return fc.dictionary(fc.constantFrom(...names), typesOf(depth), { minKeys: 1, maxKeys: 4 });
}

function typesOf(depth: number) {
  if (depth === 0) return scalarOrArray;
  const composite = fc.oneof(
    fc.record({ fields: membersOf(depth - 1) }),
    fc.record({ union: membersOf(depth - 1) }),
  );
  const twice = composite.map((type) => ({ fields: { first: type, again: type } }));
  return fc.oneof(
    scalarOrArray,
    fc.constant('any'),
    composite,
    twice,
    composite.map((array) => ({ array })),
  );
}

function valuesOf(type) {
  const tagged = (tag, member) => valuesOf(member).map((value) => [tag, value]);
  if (type === 'any') return fc.option(scalarOrArray.chain((actual) => tagged(actual, actual)));
  if (typeof type === 'string') return SCALARS[type];
  if (type.union)
    return fc.option(fc.oneof(...Object.entries(type.union).map(([name, member]) => tagged(name, member))));
  if (type.fields)
    return fc.record(
      Object.fromEntries(Object.entries(type.fields).map(([name, field]) => [name, valuesOf(field)])),
    );
  return fc.array(typeof type.array === 'string' ? SCALARS[type.array] : fc.option(valuesOf(type.array)), {
    maxLength: 4,
  });
}

/** The value without the tags of its unions. */
function untagged(type, value) {
  if (value === null) return null;
  if (type === 'any') return untagged(value[0], value[1]);
  if (type.union) return untagged(type.union[value[0]], value[1]);
  if (type.array) return value.map((element) => untagged(type.array, element));
  if (!type.fields) return value;
  return Object.fromEntries(
    Object.entries(type.fields).map(([name, field]) => [name, untagged(field, value[name])]),
  );
}

const messagesOf = (structures) =>
  structures.chain((type) =>
    fc.record({
      type: fc.constant(type),
      value: valuesOf(type),
      isLittleEndian: fc.boolean(),
      segmentBytes: fc.integer({ min: 1, max: 400 }),
    }),
  );

function encoded({ type, value, isLittleEndian, segmentBytes }) {
  const wire = peerEncoding(isLittleEndian);
  return wire.message(10, [...wire.describe(type), 1, 1, ...wire.data(type, value)], segmentBytes);
}

function decoded(bytes: Buffer, sizes: number[]) {
  const types = new TypeCache();
  const results = [];
  const onMessage = (_command, payload) => {
    const type = types.required(payload);
    if (type.kind !== 'structure') return;
    const data = new DataReader(payload, types).changes(type, payload.bitSet(), undefined);
    results.push(resultOf(type, data, 'everything', { name: 'X', server: '', text: UTF8 }));
  };
  const reader = new MessageReader({ onMessage }, UTF8);
  deliver(bytes, sizes, (chunk) => reader.read(chunk));
  return results;
}

const decoderOf = (bytes, isLittleEndian = true) =>
  new Decoder(Buffer.from(bytes), 0, bytes.length, isLittleEndian, UTF8);

test('any structure survives both byte orders, segments and any packet boundaries', async () => {
  await fc.assert(
    fc.property(messagesOf(fc.record({ fields: membersOf(2) })), chunkSizes, (message, sizes) => {
      expect(decoded(encoded(message), sizes).map(({ value }) => value)).toEqual([
        untagged(message.type, message.value),
      ]);
    }),
  );
});

test("a put's bytes are those of the specification", async () => {
  const structures = scalarOrArray.map((value) => ({ fields: { before: 'int8', value } }));
  await fc.assert(
    fc.property(messagesOf(structures), ({ type, value: { value }, isLittleEndian }) => {
      const wire = peerEncoding(isLittleEndian);
      const described = new TypeCache().required(decoderOf(wire.describe(type), isLittleEndian));
      const expected = [1, 0b100, ...wire.data(type.fields.value, value)];
      const read = (bytes) => {
        const decoder = decoderOf(bytes, isLittleEndian);
        return new DataReader(decoder, new TypeCache()).changes(described, decoder.bitSet(), undefined);
      };
      // Read back rather than compared, because true and NaN each have many spellings.
      const put = encodePut(described, value, UTF8, isLittleEndian);
      expect([put.length, read(put)]).toEqual([expected.length, read(expected)]);
    }),
  );
});

test('a bit keeps its place in both byte orders', async () => {
  await fc.assert(
    fc.property(fc.nat(300), fc.boolean(), (bit, isLittleEndian) => {
      const bytes = new Encoder(new ByteSink(), isLittleEndian).bit(bit).out.take();
      return hasBit(decoderOf(bytes, isLittleEndian).bitSet(), bit);
    }),
  );
  expect(hasBit(decoderOf([9, 0, 0, 0, 0, 0, 0, 0, 2, 0], false).bitSet(), 1)).toBe(true);
});

test('mutated and oddly typed messages are read or refused, within bounded memory', async () => {
  const structures = fc.record({
    id: fc.constantFrom('', 'epics:nt/NTScalar:1.0', 'epics:nt/NTEnum:1.0', 'epics:nt/NTNDArray:1.0'),
    fields: membersOf(2, ['value', 'alarm', 'timeStamp', 'display', 'dimension']),
  });
  await fc.assert(
    fc.property(messagesOf(structures), mutations, chunkSizes, (message, changes, sizes) => {
      const bytes = mutated(encoded(message), changes);
      return (
        survives(() => decoded(encoded(message), sizes)) &&
        survives(() => decoded(bytes, sizes)) &&
        survives(() => decodeReplies(bytes, { host: '127.0.0.1', port: 1 }))
      );
    }),
  );
});

test('a few bytes cannot describe a huge value', () => {
  const doubled = (times: number) => {
    const half = times > 0 && doubled(times - 1);
    return { fields: half ? { left: half, right: half } : {} };
  };
  const wire = peerEncoding(true);
  expect(() => new TypeCache().required(decoderOf(wire.describe(doubled(30))))).toThrow(WireError);

  const many = peerEncoding(true);
  const payload = [
    ...many.describe({ fields: { all: { array: doubled(12) } } }),
    1,
    1,
    200,
    ...Array(200).fill(1),
  ];
  expect(() => decoded(many.message(10, payload), [999])).toThrow(/too (large|long)/);
});

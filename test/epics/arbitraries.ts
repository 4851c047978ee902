import * as fc from 'fast-check';
import { type ReadMessages, Reassembler, WireError } from '../../src/providers/epics/bytes.js';

export const chunkSizes = fc.array(fc.integer({ min: 1, max: 300 }), { minLength: 1, maxLength: 8 });

/** Delivers the bytes in chunks of the given sizes, over and over. */
export function deliver(bytes: Buffer, sizes: number[], readMessages: ReadMessages) {
  const stream = new Reassembler(readMessages);
  for (let offset = 0, turn = 0; offset < bytes.length; turn++) {
    const chunk = Buffer.from(bytes.subarray(offset, offset + sizes[turn % sizes.length]));
    stream.push(chunk);
    offset += chunk.length;
    // A circuit reuses its receive buffer.
    chunk.fill(0xee);
  }
  return stream;
}

export const mutations = fc.array(
  fc.tuple(
    fc.nat(),
    fc.oneof(fc.constantFrom(0, 0x7f, 0x80, 0xfd, 0xfe, 0xff), fc.nat(255)),
    fc.integer({ min: 1, max: 4 }),
  ),
  { minLength: 1, maxLength: 6 },
);

export function mutated(bytes: Buffer, changes: [position: number, byte: number, length: number][]) {
  const copy = Buffer.from(bytes);
  for (const [position, byte, length] of changes) {
    const start = position % copy.length;
    copy.fill(byte, start, Math.min(start + length, copy.length));
  }
  return copy;
}

/** The most that decoding a few kilobytes may allocate, whatever sizes they claim. */
const MAX_ALLOCATED_BYTES = 32 * 1024 * 1024;

/** Decoding may refuse the input with a `WireError`, and may do nothing worse. */
export function survives(decode: () => void) {
  const used = () => {
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    return heapUsed + arrayBuffers;
  };
  const before = used();
  try {
    decode();
  } catch (error) {
    if (!(error instanceof WireError)) throw error;
  }
  return used() - before < MAX_ALLOCATED_BYTES;
}

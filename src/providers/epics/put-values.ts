// The last check before a value becomes bytes: no encoder may wrap, round or cut it.
import type { TextCodec } from './text.js';
import type { ElementType, PvScalar } from './types.js';

const INTEGER_BITS: Partial<Record<ElementType, number>> = {
  boolean: 1,
  int8: 8,
  uint8: 8,
  enum: 16,
  int16: 16,
  uint16: 16,
  int32: 32,
  uint32: 32,
  int64: 64,
  uint64: 64,
};

/** The value does not fit the PV, so nothing is sent. */
export class UnfitValue extends Error {}

export function textBytes(value: PvScalar, text: TextCodec, maxBytes: number): Buffer {
  const bytes = text.encode(String(value));
  if (!bytes || bytes.includes(0)) throw new UnfitValue('The text has a character that the PV cannot hold.');
  if (bytes.length > maxBytes) throw new UnfitValue(`The text is longer than ${maxBytes} bytes.`);
  return bytes;
}

export function floatOf(value: PvScalar): number {
  if (typeof value === 'string') throw new UnfitValue('The PV takes a number.');
  return Number(value);
}

export function integerOf(value: PvScalar, type: ElementType): number | bigint {
  if (typeof value === 'string' || (typeof value === 'number' && !Number.isInteger(value))) {
    throw new UnfitValue('The PV takes a whole number.');
  }
  const bits = INTEGER_BITS[type] ?? 0;
  // Servers disagree on whether a byte has a sign, and text needs all eight bits.
  const isSigned = type.startsWith('int');
  const lowest = isSigned || bits === 8 ? -(2 ** (bits - 1)) : 0;
  const limit = isSigned && bits > 8 ? 2 ** (bits - 1) : 2 ** bits;
  const integer = typeof value === 'boolean' ? Number(value) : value;
  if (integer < lowest || integer >= limit)
    throw new UnfitValue(`${value} is outside the range of the PV's type, ${type}.`);
  return integer;
}

// The primitives of pvAccess, in either byte order.
import { endianness } from 'node:os';
import { type ByteSink, viewOf, WireError } from '../bytes.js';
import type { TextCodec } from '../text.js';

const NULL_SIZE = 255;
const LONG_SIZE = 254;
/** More than any accepted type has fields. */
const MAX_BIT_SET_BYTES = 4096;

const NUMBER_ARRAYS = {
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  float32: Float32Array,
  float64: Float64Array,
};

export type NumberType = keyof typeof NUMBER_ARRAYS;
export type NumberArray = InstanceType<(typeof NUMBER_ARRAYS)[NumberType]>;

/** Reads one message's payload, and throws `WireError` rather than go past its end. */
export class Decoder {
  constructor(
    readonly bytes: Buffer,
    private offset: number,
    private readonly end: number,
    readonly isLittleEndian: boolean,
    private readonly text: TextCodec,
    private readonly view: DataView = viewOf(bytes),
  ) {}

  get remaining(): number {
    return this.end - this.offset;
  }

  /** Moves past `size` bytes, and returns their offset. */
  skip(size: number): number {
    const start = this.offset;
    if (size > this.end - start) throw new WireError('The message ends too early.');
    this.offset = start + size;
    return start;
  }

  uint8(): number {
    return this.view.getUint8(this.skip(1));
  }

  uint16(): number {
    return this.view.getUint16(this.skip(2), this.isLittleEndian);
  }

  uint32(): number {
    return this.view.getUint32(this.skip(4), this.isLittleEndian);
  }

  /** -1 stands for null. */
  nullableSize(): number {
    const first = this.uint8();
    if (first === NULL_SIZE) return -1;
    return first === LONG_SIZE ? this.uint32() : first;
  }

  size(): number {
    return Math.max(0, this.nullableSize());
  }

  string(): string {
    const size = this.size();
    const start = this.skip(size);
    return size === 0 ? '' : this.text.decode(this.bytes, start, start + size);
  }

  number(type: NumberType): number | bigint {
    const { view, isLittleEndian } = this;
    switch (type) {
      case 'float64':
        return view.getFloat64(this.skip(8), isLittleEndian);
      case 'int32':
        return view.getInt32(this.skip(4), isLittleEndian);
      case 'int64':
        return view.getBigInt64(this.skip(8), isLittleEndian);
      case 'int8':
        return view.getInt8(this.skip(1));
      case 'int16':
        return view.getInt16(this.skip(2), isLittleEndian);
      case 'float32':
        return view.getFloat32(this.skip(4), isLittleEndian);
      case 'uint8':
        return this.uint8();
      case 'uint16':
        return this.uint16();
      case 'uint32':
        return this.uint32();
      case 'uint64':
        return view.getBigUint64(this.skip(8), isLittleEndian);
    }
  }

  numbers(type: NumberType, count: number): NumberArray {
    const width = NUMBER_ARRAYS[type].BYTES_PER_ELEMENT;
    const start = this.skip(count * width);
    const numbers = new NUMBER_ARRAYS[type](count);
    const copy = Buffer.from(numbers.buffer);
    this.bytes.copy(copy, 0, start, this.offset);
    toByteOrder(copy, width, this.isLittleEndian);
    return numbers;
  }

  /** Eight bits to the byte, the lowest first. */
  bitSet(): number[] {
    const size = this.size();
    const start = this.skip(size);
    const bits: number[] = [];
    // Whole 64-bit words follow the byte order. The bytes after them do not.
    const swapped = this.isLittleEndian ? 0 : size & ~7;
    for (let index = 0; index < Math.min(size, MAX_BIT_SET_BYTES); index++) {
      bits.push(this.view.getUint8(start + (index < swapped ? index ^ 7 : index)));
    }
    return bits;
  }

  /** The error, or undefined for success and for a warning. */
  status(): string | undefined {
    const type = this.uint8();
    if (type === 0xff) return undefined;
    const message = this.string();
    this.skip(this.size());
    return type >= 2 ? message.trim() || 'The server reported an error.' : undefined;
  }
}

/** Converts between this machine's byte order and the given one, in place. */
function toByteOrder(bytes: Buffer, width: number, isLittleEndian: boolean): void {
  if (isLittleEndian === (endianness() === 'LE')) return;
  if (width === 2) bytes.swap16();
  if (width === 4) bytes.swap32();
  if (width === 8) bytes.swap64();
}

export class Encoder {
  constructor(
    readonly out: ByteSink,
    public isLittleEndian: boolean,
  ) {}

  uint8(value: number): this {
    const offset = this.out.reserve(1);
    this.out.view.setUint8(offset, value);
    return this;
  }

  uint16(value: number): this {
    const offset = this.out.reserve(2);
    this.out.view.setUint16(offset, value, this.isLittleEndian);
    return this;
  }

  uint32(value: number): this {
    const offset = this.out.reserve(4);
    this.out.view.setUint32(offset, value, this.isLittleEndian);
    return this;
  }

  size(size: number): this {
    return size < LONG_SIZE ? this.uint8(size) : this.uint8(LONG_SIZE).uint32(size);
  }

  raw(bytes: Uint8Array): this {
    this.out.append(bytes);
    return this;
  }

  /** For the protocol's own strings and PV names, which are always UTF-8. */
  string(text: string): this {
    const size = Buffer.byteLength(text);
    const offset = this.size(size).out.reserve(size);
    this.out.bytes.write(text, offset);
    return this;
  }

  numbers(type: NumberType, values: readonly (number | bigint)[]): this {
    const numbers = new NUMBER_ARRAYS[type](values.length);
    const convert = type.endsWith('int64') ? BigInt : Number;
    values.forEach((value, index) => {
      numbers[index] = convert(value);
    });
    const bytes = Buffer.from(numbers.buffer);
    toByteOrder(bytes, numbers.BYTES_PER_ELEMENT, this.isLittleEndian);
    return this.raw(bytes);
  }

  /** A bit set that holds one bit. */
  bit(bit: number): this {
    const size = (bit >> 3) + 1;
    const start = this.size(size).out.reserve(size);
    const isSwapped = !this.isLittleEndian && size % 8 === 0;
    this.out.view.setUint8(start + (isSwapped ? size - 8 : size - 1), 1 << (bit & 7));
    return this;
  }
}

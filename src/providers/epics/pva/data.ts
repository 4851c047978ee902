// Values of any pvAccess type, whole or as the fields that changed.
import { WireError } from '../bytes.js';
import { shortestFloat32 } from '../values.js';
import {
  type Composite,
  type Field,
  type FieldType,
  MAX_FIELDS,
  type ScalarType,
  type TypeCache,
} from './field-types.js';
import type { Decoder, NumberArray } from './wire.js';

/** Per message, and in proportion to its size, because an empty structure takes no byte on the wire. */
const MAX_VALUES = 2_000_000;
const VALUES_PER_BYTE = 4;
/** What an array of numbers counts as. Its elements take no more memory than on the wire. */
const VALUES_PER_ARRAY = 4;
const MAX_DEPTH = 64;

/** Arrays of numbers stay packed, so that an image can be summarised without being spelled out. */
export type Data = number | bigint | string | boolean | null | NumberArray | Data[] | Structure;
export interface Structure {
  [field: string]: Data;
}

/** Reads the data in one message. */
export class DataReader {
  private valuesLeft: number;

  constructor(
    private readonly decoder: Decoder,
    private readonly types: TypeCache,
  ) {
    this.valuesLeft = Math.min(MAX_VALUES, MAX_FIELDS + VALUES_PER_BYTE * decoder.remaining);
  }

  /** A structure that was sent whole, or only its leading fields. */
  fields(fields: readonly Field[], depth = 0): Structure {
    const structure: Structure = {};
    for (const field of fields) structure[field.name] = this.value(field.type, depth + 1);
    return structure;
  }

  /** Lays the fields that `bits` marks over `previous`, which is left as it was. */
  changes(
    type: Composite,
    bits: readonly number[],
    previous: Structure | undefined,
    firstBit = 0,
  ): Structure {
    if (hasBit(bits, firstBit)) return this.fields(type.fields);
    const structure: Structure = {};
    let bit = firstBit + 1;
    for (const { name, type: field } of type.fields) {
      const before = previous?.[name];
      if (field.kind === 'structure')
        structure[name] = this.changes(field, bits, before as Structure | undefined, bit);
      else structure[name] = hasBit(bits, bit) ? this.value(field) : (before ?? blankOf(field));
      bit += field.bits;
    }
    return structure;
  }

  value(type: FieldType, depth = 0): Data {
    if (--this.valuesLeft < 0 || depth > MAX_DEPTH)
      throw new WireError('The value is too large or nested too deeply.');
    switch (type.kind) {
      case 'scalar':
        return this.scalar(type.scalar);
      case 'structure':
        return this.fields(type.fields, depth);
      case 'array':
        return this.array(type.element, type.isFixed ? (type.bound ?? 0) : this.decoder.size(), depth);
      case 'union':
        return this.union(type, depth);
      case 'any': {
        const actual = this.types.read(this.decoder);
        return actual ? this.value(actual, depth + 1) : null;
      }
    }
  }

  private scalar(type: ScalarType): Data {
    if (type === 'string') return this.decoder.string();
    if (type === 'boolean') return this.decoder.uint8() !== 0;
    const number = this.decoder.number(type);
    return type === 'float32' ? shortestFloat32(Number(number)) : number;
  }

  private union({ fields }: Composite, depth: number): Data {
    const selector = this.decoder.nullableSize();
    if (selector < 0) return null;
    const selected = fields[selector];
    if (!selected) throw new WireError('A union selects a field that it lacks.');
    return this.value(selected.type, depth + 1);
  }

  private array(element: FieldType, count: number, depth: number): Data {
    if (element.kind === 'scalar' && element.scalar !== 'string' && element.scalar !== 'boolean') {
      this.valuesLeft -= VALUES_PER_ARRAY - 1;
      return this.decoder.numbers(element.scalar, count);
    }
    if (count > Math.min(this.decoder.remaining, this.valuesLeft))
      throw new WireError('An array is too long.');
    return Array.from({ length: count }, () => {
      if (element.kind === 'scalar' || this.decoder.uint8() !== 0) return this.value(element, depth + 1);
      this.valuesLeft--;
      return null;
    });
  }
}

export function hasBit(bits: readonly number[], bit: number): boolean {
  return ((bits[bit >> 3] ?? 0) & (1 << (bit & 7))) !== 0;
}

/** What a field holds that the server has never sent. */
function blankOf(type: FieldType): Data {
  if (type.kind === 'array') return [];
  if (type.kind !== 'scalar') return null;
  if (type.scalar === 'string') return '';
  return type.scalar === 'boolean' ? false : 0;
}

export function isStructure(data: Data | undefined): data is Structure {
  return typeof data === 'object' && data !== null && !Array.isArray(data) && !ArrayBuffer.isView(data);
}

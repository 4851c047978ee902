// Type descriptions, and the cache in which a server refers to them by id.
import { WireError } from '../bytes.js';
import type { Decoder, NumberType } from './wire.js';

/** Through the cache, a few bytes can describe a huge or very deep type. */
export const MAX_FIELDS = 20_000;
const MAX_DEPTH = 32;
const MAX_REMEMBERED_FIELDS = 500_000;

export type ScalarType = NumberType | 'boolean' | 'string';

interface Measured {
  /** Equal only for equal types on one circuit. */
  readonly key: string;
  /** How many bits of a bit set it takes: one, and those of a structure's fields. */
  readonly bits: number;
  readonly depth: number;
}

export interface Field {
  readonly name: string;
  readonly type: FieldType;
}

export interface Composite extends Measured {
  readonly kind: 'structure' | 'union';
  readonly id: string;
  readonly fields: readonly Field[];
}

export type FieldType =
  | Composite
  | (Measured & { readonly kind: 'scalar'; readonly scalar: ScalarType; readonly maxBytes?: number })
  | (Measured & { readonly kind: 'any' })
  | (Measured & {
      readonly kind: 'array';
      readonly element: FieldType;
      readonly bound?: number;
      readonly isFixed: boolean;
    });

export const TypeCode = {
  boolean: 0x00,
  string: 0x60,
  structure: 0x80,
  union: 0x81,
  any: 0x82,
  tagged: 0xfc,
  defined: 0xfd,
  cached: 0xfe,
  none: 0xff,
} as const;
/** The specification gives both codes. */
const BOUNDED_STRING_CODES = [0x83, 0x86];
const ARRAY_BITS = 0x18;
const VARIABLE_ARRAY = 0x08;
const FIXED_ARRAY = 0x18;

const SCALAR_CODES: Record<ScalarType, number> = {
  boolean: TypeCode.boolean,
  int8: 0x20,
  int16: 0x21,
  int32: 0x22,
  int64: 0x23,
  uint8: 0x24,
  uint16: 0x25,
  uint32: 0x26,
  uint64: 0x27,
  float32: 0x42,
  float64: 0x43,
  string: TypeCode.string,
};

const SIMPLE_TYPES = new Map<number, FieldType>([
  [TypeCode.any, { kind: 'any', key: 'any', bits: 1, depth: 1 }],
]);
for (const [scalar, code] of Object.entries(SCALAR_CODES) as [ScalarType, number][]) {
  SIMPLE_TYPES.set(code, { kind: 'scalar', scalar, key: scalar, bits: 1, depth: 1 });
}

export function fieldOf(type: FieldType | undefined, name: string): FieldType | undefined {
  return type?.kind === 'structure' ? type.fields.find((field) => field.name === name)?.type : undefined;
}

/** One circuit's types. Equal structures become one object, since some servers spell one out for every channel. */
export class TypeCache {
  private readonly byId = new Map<number, FieldType>();
  private readonly composites = new Map<string, Composite>();
  private rememberedFields = 0;

  /** Undefined for the null type. */
  read(decoder: Decoder, depth = 0): FieldType | undefined {
    const code = decoder.uint8();
    if (code === TypeCode.none) return undefined;
    if (code < TypeCode.tagged) return this.describe(decoder, code, depth);
    const id = decoder.uint16();
    if (code === TypeCode.tagged) decoder.skip(4);
    if (code !== TypeCode.cached) this.byId.set(id, this.describe(decoder, decoder.uint8(), depth));
    const type = this.byId.get(id);
    if (!type) throw new WireError(`Type ${id} was never defined.`);
    return type;
  }

  required(decoder: Decoder, depth = 0): FieldType {
    const type = this.read(decoder, depth);
    if (!type) throw new WireError('A type is missing.');
    return type;
  }

  private describe(decoder: Decoder, code: number, depth: number): FieldType {
    if (depth > MAX_DEPTH) throw new WireError('A type is nested too deeply.');
    if (code & ARRAY_BITS) return this.describeArray(decoder, code, depth);
    if (code === TypeCode.structure) return this.describeComposite(decoder, 'structure', depth);
    if (code === TypeCode.union) return this.describeComposite(decoder, 'union', depth);
    const simple = SIMPLE_TYPES.get(code);
    if (simple) return simple;
    if (!BOUNDED_STRING_CODES.includes(code)) throw new WireError(`Type code ${code} is not known.`);
    const maxBytes = decoder.size();
    return { kind: 'scalar', scalar: 'string', maxBytes, key: `string(${maxBytes})`, bits: 1, depth: 1 };
  }

  private describeArray(decoder: Decoder, code: number, depth: number): FieldType {
    const shape = code & ARRAY_BITS;
    const bound = shape === VARIABLE_ARRAY ? undefined : decoder.size();
    const elementCode = code & ~ARRAY_BITS;
    const isComposite = elementCode === TypeCode.structure || elementCode === TypeCode.union;
    const element = isComposite
      ? this.required(decoder, depth + 1)
      : this.describe(decoder, elementCode, depth);
    if (element.kind === 'array') throw new WireError('An array cannot hold arrays.');
    const key = `${element.key}[${shape} ${bound}]`;
    return {
      kind: 'array',
      element,
      bound,
      isFixed: shape === FIXED_ARRAY,
      key,
      bits: 1,
      depth: element.depth + 1,
    };
  }

  private describeComposite(decoder: Decoder, kind: Composite['kind'], depth: number): Composite {
    const id = decoder.string();
    const count = decoder.size();
    if (count > MAX_FIELDS) throw new WireError('A type has too many fields.');
    const fields = Array.from(
      { length: count },
      (): Field => ({
        name: decoder.string(),
        type: this.required(decoder, depth + 1),
      }),
    );
    const signature = JSON.stringify([kind, id, fields.map(({ name, type }) => [name, type.key])]);
    return this.composites.get(signature) ?? this.remember(signature, kind, id, fields);
  }

  private remember(signature: string, kind: Composite['kind'], id: string, fields: Field[]): Composite {
    const bits = kind === 'union' ? 1 : fields.reduce((sum, { type }) => sum + type.bits, 1);
    const depth = fields.reduce((deepest, { type }) => Math.max(deepest, type.depth + 1), 1);
    // Long names count as several fields, so that the bound holds for bytes too.
    this.rememberedFields += fields.length + signature.length / 64;
    if (bits > MAX_FIELDS || depth > MAX_DEPTH || this.rememberedFields > MAX_REMEMBERED_FIELDS) {
      throw new WireError('The types are too large or nested too deeply.');
    }
    if (fields.some(({ name }) => name === '__proto__')) throw new WireError('A field has a reserved name.');
    const composite = { kind, id, fields, key: `#${this.composites.size}`, bits, depth };
    this.composites.set(signature, composite);
    return composite;
  }
}

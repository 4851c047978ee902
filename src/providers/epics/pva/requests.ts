// The structures that a client sends: who it is, what it asks for, and the value of a put.
import { ByteSink } from '../bytes.js';
import { floatOf, integerOf, textBytes, UnfitValue } from '../put-values.js';
import type { TextCodec } from '../text.js';
import type { PvScalar } from '../types.js';
import { type Composite, type FieldType, TypeCode } from './field-types.js';
import { isEnum } from './normative.js';
import { Encoder } from './wire.js';

interface Options {
  [name: string]: string | Options;
}

export const READ_EVERYTHING: Options = { field: {} };
export const PLAIN_PUT: Options = { field: { value: {} } };
export const PUT_WITH_COMPLETION: Options = { ...PLAIN_PUT, record: { _options: { block: 'true' } } };

/** A structure of strings: its type, then its values. */
export function encodeOptions(options: Options, isLittleEndian: boolean): Buffer {
  const encoder = new Encoder(new ByteSink(), isLittleEndian);
  const values: string[] = [];
  const describe = (structure: Options): void => {
    encoder.uint8(TypeCode.structure).string('').size(Object.keys(structure).length);
    for (const [name, member] of Object.entries(structure)) {
      encoder.string(name);
      if (typeof member !== 'string') describe(member);
      else {
        encoder.uint8(TypeCode.string);
        values.push(member);
      }
    }
  };
  describe(options);
  for (const value of values) encoder.string(value);
  return encoder.out.take();
}

/** A field, and its number in a bit set. */
function locate(structure: Composite, firstBit: number, name: string): { type: FieldType; bit: number } {
  let bit = firstBit + 1;
  for (const field of structure.fields) {
    if (field.name === name) return { type: field.type, bit };
    bit += field.type.bits;
  }
  throw new UnfitValue('The PV is a structure without a single value to write.');
}

/** The bit set and the data that change only `value`, or an enum's index. Throws `UnfitValue`. */
export function encodePut(
  type: Composite,
  value: PvScalar | PvScalar[],
  text: TextCodec,
  isLittleEndian: boolean,
): Buffer {
  const outer = locate(type, 0, 'value');
  const target =
    outer.type.kind === 'structure' && isEnum(outer.type) ? locate(outer.type, outer.bit, 'index') : outer;
  const array = target.type.kind === 'array' ? target.type : undefined;
  const element = array?.element ?? target.type;
  if (element.kind !== 'scalar')
    throw new UnfitValue('The PV is a structure without a single value to write.');

  const elements = Array.isArray(value) ? value : [value];
  const most = array ? (array.bound ?? Infinity) : 1;
  const isExact = !array || array.isFixed;
  if (elements.length > most || (isExact && elements.length < most)) {
    throw new UnfitValue(`The PV holds ${isExact ? 'exactly' : 'at most'} ${most} element(s).`);
  }
  const encoder = new Encoder(new ByteSink(), isLittleEndian).bit(target.bit);
  if (!isExact) encoder.size(elements.length);
  const { scalar, maxBytes = Infinity } = element;
  if (scalar === 'string') {
    for (const bytes of elements.map((item) => textBytes(item, text, maxBytes)))
      encoder.size(bytes.length).raw(bytes);
  } else {
    const numbers = elements.map((item) =>
      scalar.startsWith('float') ? floatOf(item) : integerOf(item, scalar),
    );
    encoder.numbers(scalar === 'boolean' ? 'uint8' : scalar, numbers);
  }
  return encoder.out.take();
}

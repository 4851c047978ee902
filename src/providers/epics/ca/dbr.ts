// The DBR payloads of Channel Access: a native type, in one of five forms that add metadata before the value.
import { type ByteSink, WireError } from '../bytes.js';
import { type TextCodec, terminatedText, textOfBytes } from '../text.js';
import { ALARM_STATUSES, type PvDescription, type PvReading, SEVERITIES } from '../types.js';
import { EPICS_EPOCH_SECONDS, shortestFloat32, timestampOf } from '../values.js';
import type { Message } from './messages.js';

/** A DBR type is a form plus the code of a native type. */
export const Form = { plain: 0, status: 7, time: 14, graphic: 21, control: 28 } as const;

export const STRING_BYTES = 40;
export const UNITS_BYTES = 8;
export const CHOICE_BYTES = 26;
export const MAX_CHOICES = 16;
export const CHOICES_OFFSET = 6;

export interface Native {
  code: number;
  name: 'string' | 'int16' | 'float32' | 'enum' | 'uint8' | 'int32' | 'float64';
  size: number;
  /** Where the value starts in each form, padding included. */
  valueOffsets: readonly number[];
  /** Where the units start in the graphic and control forms. The limits follow them. */
  unitsOffset?: number;
  get(view: DataView, offset: number): number;
  set(view: DataView, offset: number, value: number): void;
}

export const NATIVES: readonly Native[] = [
  {
    code: 0,
    name: 'string',
    size: STRING_BYTES,
    valueOffsets: [0, 4, 12, 4, 4],
    get: () => 0,
    set: () => {},
  },
  {
    code: 1,
    name: 'int16',
    size: 2,
    valueOffsets: [0, 4, 14, 24, 28],
    unitsOffset: 4,
    get: (view, offset) => view.getInt16(offset),
    set: (view, offset, value) => view.setInt16(offset, value),
  },
  {
    code: 2,
    name: 'float32',
    size: 4,
    valueOffsets: [0, 4, 12, 40, 48],
    unitsOffset: 8,
    get: (view, offset) => shortestFloat32(view.getFloat32(offset)),
    set: (view, offset, value) => view.setFloat32(offset, value),
  },
  {
    code: 3,
    name: 'enum',
    size: 2,
    valueOffsets: [0, 4, 14, 422, 422],
    get: (view, offset) => view.getUint16(offset),
    set: (view, offset, value) => view.setUint16(offset, value),
  },
  {
    code: 4,
    name: 'uint8',
    size: 1,
    valueOffsets: [0, 5, 15, 19, 21],
    unitsOffset: 4,
    get: (view, offset) => view.getUint8(offset),
    set: (view, offset, value) => view.setUint8(offset, value),
  },
  {
    code: 5,
    name: 'int32',
    size: 4,
    valueOffsets: [0, 4, 12, 36, 44],
    unitsOffset: 4,
    get: (view, offset) => view.getInt32(offset),
    set: (view, offset, value) => view.setInt32(offset, value),
  },
  {
    code: 6,
    name: 'float64',
    size: 8,
    valueOffsets: [0, 8, 16, 64, 80],
    unitsOffset: 8,
    get: (view, offset) => view.getFloat64(offset),
    set: (view, offset, value) => view.setFloat64(offset, value),
  },
];

export function nativeOf(type: number): Native {
  const native = NATIVES[type % NATIVES.length];
  if (!native || type >= Form.control + NATIVES.length) throw new WireError(`DBR type ${type} is not known.`);
  return native;
}

export function valueOffsetOf(type: number): number {
  return nativeOf(type).valueOffsets[Math.floor(type / NATIVES.length)] ?? 0;
}

/** Checks that the payload holds `count` elements, and returns the offset of the first. */
function startOfValue(message: Message, native: Native, count: number): number {
  const offset = valueOffsetOf(message.type);
  // A single string may end at its NUL.
  const needed = native.name === 'string' && count === 1 ? 1 : count * native.size;
  if (offset + needed > message.size)
    throw new WireError('The reply is too short for its value.', message.parameter2);
  return message.start + offset;
}

function elementAt(message: Message, native: Native, offset: number, text: TextCodec): number | string {
  if (native.name !== 'string') return native.get(message.view, offset);
  return terminatedText(
    text,
    message.bytes,
    offset,
    Math.min(STRING_BYTES, message.start + message.size - offset),
  );
}

export function readElements(message: Message, text: TextCodec): (number | string)[] {
  const native = nativeOf(message.type);
  const start = startOfValue(message, native, message.count);
  const elements = new Array<number | string>(message.count);
  for (let index = 0; index < elements.length; index++) {
    elements[index] = elementAt(message, native, start + index * native.size, text);
  }
  return elements;
}

/** Strings come as their bytes, and must leave room for a NUL. */
export function writeElements(
  out: ByteSink,
  start: number,
  native: Native,
  elements: readonly (number | Uint8Array)[],
): void {
  elements.forEach((element, index) => {
    const offset = start + index * native.size;
    if (typeof element === 'number') native.set(out.view, offset, element);
    else out.bytes.set(element, offset);
  });
}

/** Reads the time form. An enum is still its index here. */
export function decodeReading(message: Message, name: string, isArray: boolean, text: TextCodec): PvReading {
  const { view, start, count } = message;
  const native = nativeOf(message.type);
  const valueStart = startOfValue(message, native, count);
  const isScalar = count === 1 && !isArray;
  const status = view.getUint16(start);
  const reading: PvReading = {
    state: 'ok',
    name,
    protocol: 'ca',
    value: isScalar ? elementAt(message, native, valueStart, text) : readElements(message, text),
    timestamp: timestampOf(view.getUint32(start + 4) + EPICS_EPOCH_SECONDS, view.getUint32(start + 8)),
    severity: SEVERITIES[view.getUint16(start + 2)] ?? 'INVALID',
    status: ALARM_STATUSES[status] ?? String(status),
  };
  // An empty lsi, lso or printf record sends no element at all.
  if (count === 0 && !isArray && native.name === 'string') reading.value = '';
  if (!isScalar && native.name === 'uint8') {
    const asText = textOfBytes(text, message.bytes.subarray(valueStart, valueStart + count), name);
    if (asText !== undefined) reading.text = asText;
  }
  return reading;
}

export type Properties = Pick<
  PvDescription,
  'units' | 'precision' | 'choices' | 'displayLimits' | 'controlLimits' | 'warningLimits' | 'alarmLimits'
>;

/** Reads the control form, without its value. */
export function decodeProperties(message: Message, text: TextCodec, withLimits: boolean): Properties {
  const { bytes, view, start } = message;
  const native = nativeOf(message.type);
  startOfValue(message, native, 0);
  if (native.name === 'enum') {
    const choiceAt = (index: number): string =>
      terminatedText(text, bytes, start + CHOICES_OFFSET + index * CHOICE_BYTES, CHOICE_BYTES);
    const length = Math.min(view.getUint16(start + 4), MAX_CHOICES);
    return { choices: Array.from({ length }, (_, index) => choiceAt(index)) };
  }
  if (native.unitsOffset === undefined) return {};
  const unitsStart = start + native.unitsOffset;
  const units = terminatedText(text, bytes, unitsStart, UNITS_BYTES);
  const properties: Properties = units ? { units } : {};
  if (!withLimits) return properties;
  const limit = (index: number): number => native.get(view, unitsStart + UNITS_BYTES + index * native.size);
  properties.displayLimits = [limit(1), limit(0)];
  properties.alarmLimits = [limit(5), limit(2)];
  properties.warningLimits = [limit(4), limit(3)];
  properties.controlLimits = [limit(7), limit(6)];
  if (native.name.startsWith('float')) properties.precision = view.getInt16(start + 4);
  return properties;
}

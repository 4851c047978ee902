// From what a caller sent to a value in the PV's own type. Whatever the IOC would change silently is refused.
import { toJson } from '../../core/json.js';
import { parseDecimal } from '../../core/numbers.js';
import { shorten } from '../../core/text.js';
import type { ElementType, Epics, PvScalar, PvValue } from '../../providers/epics/types.js';
import { Rejection } from './rejection.js';

const UNLABELLED_STATES = 16;

/** What a PV can hold. */
export interface ValueShape {
  elementType: ElementType;
  isArray: boolean;
  /** An array record. With room for only one element, it is served as a scalar. */
  isWaveform?: boolean;
  capacity?: number;
  maxStringBytes?: number;
  choices?: string[];
  /** Channel Access carries a 64-bit integer as a double, which is exact only up to 2^53. */
  travelsAsDouble?: boolean;
}

export interface TypedValue {
  /** What is put: an enum's index, a text's bytes. */
  wire: PvScalar | PvScalar[];
  /** What a read gives once it has arrived: an enum's label, the text. */
  value: PvScalar | PvScalar[];
}

export function toTypedValue(sent: unknown, shape: ValueShape, encode: Epics['encodeText']): TypedValue {
  if (shape.isArray || (shape.isWaveform && Array.isArray(sent))) return toArray(sent, shape, encode);
  const wire = toElement(sent, shape, encode);
  const label = shape.elementType === 'enum' ? shape.choices?.[Number(wire)] : undefined;
  return { wire, value: label || wire };
}

/** A value in a sentence: `12 A`, `"ON"`, `[1,2,3]`. */
export function shown(value: unknown, units?: string): string {
  if (typeof value === 'number' || typeof value === 'bigint') {
    return units ? `${value} ${units}` : String(value);
  }
  if (Array.isArray(value) && value.length > 8) {
    return `${toJson(value.slice(0, 8)).slice(0, -1)},…] (${value.length} elements)`;
  }
  return shorten(toJson(value ?? null), 200);
}

/** Whether a reading holds the value that was written. */
export function isSameValue(read: PvValue, written: PvValue, elementType: ElementType): boolean {
  if (Array.isArray(read) || Array.isArray(written)) {
    const [held, sent] = [asList(read), asList(written)];
    return (
      held.length === sent.length &&
      held.every((element, index) => isSameValue(element, sent[index] ?? null, elementType))
    );
  }
  if (typeof read === 'string' || typeof written === 'string') return read === written;
  if (elementType === 'float32') return Math.fround(Number(read)) === Math.fround(Number(written));
  // Channel Access does not tell a signed byte from an unsigned one.
  if (isByte(elementType)) return (Number(read) & 0xff) === (Number(written) & 0xff);
  return typeof read === typeof written ? read === written : String(read) === String(written);
}

export function asList<Element>(value: Element | Element[]): Element[] {
  return Array.isArray(value) ? value : [value];
}

function isByte(elementType: ElementType): boolean {
  return elementType === 'int8' || elementType === 'uint8';
}

function toArray(sent: unknown, shape: ValueShape, encode: Epics['encodeText']): TypedValue {
  const { capacity = Infinity } = shape;
  if (typeof sent === 'string' && isByte(shape.elementType)) {
    return { wire: [...encodedText(sent, capacity - 1, encode), 0], value: sent };
  }
  const elements = elementsOf(sent);
  if (elements.length > capacity) {
    throw new Rejection(`it holds at most ${capacity} elements, and ${elements.length} would be cut.`);
  }
  const wire = elements.map((element) => toElement(element, shape, encode));
  return { wire, value: wire };
}

/** The legacy tool can send an array only as text. */
function elementsOf(sent: unknown): unknown[] {
  if (typeof sent !== 'string' || !sent.trimStart().startsWith('[')) return asList(sent);
  try {
    return JSON.parse(sent);
  } catch {
    throw new Rejection(`${shown(sent)} is not an array. Write one like [1, 2.5, 3].`);
  }
}

function toElement(sent: unknown, shape: ValueShape, encode: Epics['encodeText']): PvScalar {
  switch (shape.elementType) {
    case 'structure':
      throw new Rejection('it is a structure. Only numbers, text, enums and arrays of them can be written.');
    case 'enum':
      return toState(sent, shape.choices ?? []);
    case 'boolean':
      return toState(sent, ['false', 'true']) === 1;
    case 'string':
      return toText(sent, shape.maxStringBytes ?? Infinity, encode);
    case 'float32':
    case 'float64':
      return toFloat(sent, shape.elementType);
    default:
      return toInteger(sent, shape);
  }
}

/** A label sent as text wins. A number that is one state's label (1 for "1.0") and another's index is refused. */
function toState(sent: unknown, choices: readonly string[]): number {
  const states = statesOf(choices);
  const text = typeof sent === 'string' || typeof sent === 'number' ? String(sent).trim() : '';
  const number = parseDecimal(text);
  const byLabel = stateLabelled(text, choices);
  if (byLabel !== undefined && typeof sent === 'string') return byLabel;
  const byNumber = states.find(
    (state) => number !== undefined && parseDecimal(choices[state] ?? '') === number,
  );
  const index = typeof sent === 'boolean' && states.length === 2 ? Number(sent) : number;
  const byIndex = states.find((state) => state === index);

  const allowed = states
    .map((state) => (choices[state] ? `${state} = "${choices[state]}"` : state))
    .join(', ');
  const state = byLabel ?? byNumber ?? byIndex;
  if (state === undefined) throw new Rejection(`${shown(sent)} is not one of its states: ${allowed}.`);
  if (byIndex !== undefined && byIndex !== state) {
    throw new Rejection(
      `${sent} is both a label and another state's index. Send the exact label as text: ${allowed}.`,
    );
  }
  return state;
}

/** In its exact case, else in any case if only one label fits. */
function stateLabelled(text: string, choices: readonly string[]): number | undefined {
  if (!text) return undefined;
  if (choices.includes(text)) return choices.indexOf(text);
  const fitting = [...choices.keys()].filter(
    (state) => choices[state]?.trim().toLowerCase() === text.toLowerCase(),
  );
  return fitting.length === 1 ? fitting[0] : undefined;
}

/** A binary record has two states, labelled or not. In a longer list, a state without a label is unused. */
function statesOf(choices: readonly string[]): number[] {
  if (choices.length > 2) {
    return [...choices.keys()].filter((state) => choices[state] || !choices.some(Boolean));
  }
  return [...Array(choices.length === 0 ? UNLABELLED_STATES : 2).keys()];
}

function toText(sent: unknown, maxBytes: number, encode: Epics['encodeText']): string {
  if (typeof sent !== 'string' && typeof sent !== 'number') {
    throw new Rejection(`it takes text, not ${shown(sent)}.`);
  }
  encodedText(String(sent), maxBytes, encode);
  return String(sent);
}

function encodedText(text: string, maxBytes: number, encode: Epics['encodeText']): Uint8Array {
  const bytes = encode(text);
  if (!bytes) {
    throw new Rejection('the text has characters that ARGUS_PV_ENCODING cannot hold. Leave them out.');
  }
  if (bytes.includes(0)) throw new Rejection('the text would be cut at its NUL character. Leave that out.');
  if (bytes.length > maxBytes) {
    throw new Rejection(
      `it holds at most ${maxBytes} bytes of text, and these ${bytes.length} would be cut.`,
    );
  }
  return bytes;
}

function toFloat(sent: unknown, elementType: ElementType): number {
  const number = typeof sent === 'string' ? parseDecimal(sent) : sent;
  if ((typeof number !== 'number' && typeof number !== 'bigint') || !Number.isFinite(Number(number))) {
    throw new Rejection(`${shown(sent)} is not a finite number. Send one like 12.5: decimal point, no unit.`);
  }
  if (elementType === 'float32' && !Number.isFinite(Math.fround(Number(number)))) {
    throw new Rejection(`${shown(sent)} overflows a 32-bit float, which holds -3.4e38 to 3.4e38.`);
  }
  return Number(number);
}

function rangeOf({ elementType, isArray, travelsAsDouble }: ValueShape): [low: bigint, high: bigint] {
  // Channel Access and saved snapshots do not agree on the sign of the same bytes.
  if (isArray && isByte(elementType)) return [-128n, 255n];
  const isSigned = elementType.startsWith('int');
  if (travelsAsDouble && elementType.endsWith('64')) {
    const exactUpTo = BigInt(Number.MAX_SAFE_INTEGER);
    return [isSigned ? -exactUpTo : 0n, exactUpTo];
  }
  const count = 2n ** BigInt(elementType.replace(/\D/g, ''));
  return isSigned ? [-count / 2n, count / 2n - 1n] : [0n, count - 1n];
}

function toInteger(sent: unknown, shape: ValueShape): number | bigint {
  const [low, high] = rangeOf(shape);
  const isLong = shape.elementType.endsWith('64');
  const whole = wholeNumberOf(sent);
  if (whole === undefined || whole < low || whole > high) {
    const hint = isLong ? ' Beyond 2^53, send the digits as text, over pvAccess.' : '';
    throw new Rejection(
      `it takes a whole number (an integer) from ${low} to ${high}, not ${shown(sent)}.${hint}`,
    );
  }
  return isLong && !shape.travelsAsDouble ? whole : Number(whole);
}

function wholeNumberOf(sent: unknown): bigint | undefined {
  if (typeof sent === 'bigint') return sent;
  if (typeof sent === 'string' && /^\s*[+-]?\d{1,30}\s*$/.test(sent)) return BigInt(sent);
  const number = typeof sent === 'string' ? parseDecimal(sent) : sent;
  return Number.isSafeInteger(number) ? BigInt(Number(number)) : undefined;
}

// A procedure's parameters, and the `${name}` and `${device.SUFFIX}` placeholders that they fill.
import { invalid } from '../../../core/errors.js';
import { parseDecimal } from '../../../core/numbers.js';
import { listed } from '../../../core/text.js';
import type { YamlFile } from '../../../core/yaml.js';
import type { Device } from '../../devices/types.js';
import { shown } from '../../writes/values.js';
import type { Parameter } from './format.js';

const PLACEHOLDER = /\$\{([^{}]*)\}/g;
const ONLY_PLACEHOLDER = /^\$\{([^{}]*)\}$/;
/** With any YAML aliases written out. */
const MAX_VALUES = 100_000;

export interface Argument {
  value: number | string;
  /** For a device: its PV that ends in `suffix`. */
  pv?(suffix: string): string;
}

type Arguments = ReadonlyMap<string, Argument>;
/** Makes an error that names the file and the line. */
type Fault = (message: string) => Error;

/** Holds a given or default value to the parameter's type and bounds. */
export function checkedValue(name: string, parameter: Parameter, given: unknown): number | string {
  const found = given === undefined ? 'and is missing' : `not ${shown(given)}`;
  const refuse = (allowed: string): Error => invalid(`The parameter ${name} must be ${allowed}, ${found}.`);
  const text = typeof given === 'string' || typeof given === 'number' ? String(given).trim() : '';
  if (parameter.type === 'device') {
    if (!text || text.length > 500 || /\p{Cc}/u.test(text)) throw refuse("a device's name");
    return text;
  }
  if (parameter.type === 'choice') {
    const { choices } = parameter;
    const choice = choices.includes(text)
      ? text
      : choices.find((option) => option.toLowerCase() === text.toLowerCase());
    if (choice === undefined) throw refuse(`one of ${listed(choices, 40)}`);
    return choice;
  }
  const { type, min, max, units } = parameter;
  const number = parseDecimal(text);
  const isWhole = type === 'integer';
  const isInRange = number !== undefined && number >= min && number <= max;
  if (isInRange && (!isWhole || Number.isInteger(number))) return number;
  throw refuse(`${isWhole ? 'a whole number' : 'a number'} from ${min} to ${shown(max, units)}`);
}

/** Stands in for a caller's value, so that a file can be checked before anyone runs it. */
export function sampleOf(name: string, parameter: Parameter): Argument {
  if (parameter.type === 'device') return { value: name, pv: (suffix) => `${name}:${suffix}` };
  const usual = parameter.type === 'choice' ? parameter.choices[0] : parameter.min;
  return { value: checkedValue(name, parameter, parameter.default ?? usual) };
}

export function deviceArgument({ name, pvs, keyPvs }: Device): Argument {
  const pv = (suffix: string): string => {
    const names = pvs.map((candidate) => candidate.name);
    const fitting = Object.hasOwn(keyPvs, suffix)
      ? [keyPvs[suffix]]
      : names.filter((each) => each.endsWith(`:${suffix}`));
    if (fitting[0] && fitting.length === 1) return fitting[0];
    throw invalid(
      `${name} has ${fitting.length || 'no'} PVs that end in :${suffix}. Its PVs are ${listed(names) || 'unknown'}.`,
    );
  };
  return { value: name, pv };
}

/**
 * The file's steps with their placeholders filled in. What is filled in is never searched again.
 * @param spelled the same document with every scalar as text
 */
export function filledIn(file: YamlFile, spelled: unknown, args: Arguments): YamlFile {
  let count = 0;
  const fill = (value: unknown, path: PropertyKey[]): unknown => {
    const fault: Fault = (message) => invalid(`${file.source}, line ${file.lineOf(path)}: ${message}`);
    if (++count > MAX_VALUES) throw fault('the steps are too large.');
    if (typeof value === 'string') return filledText(value, args, fault);
    if (typeof value === 'number' && path.includes('value')) return asSpelled(value, path, spelled);
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map((item, index) => fill(item, [...path, index]));
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, fill(item, [...path, key])]));
  };
  const { preconditions, steps, on_abort } = file.value as Record<string, unknown>;
  return { ...file, value: fill({ preconditions, steps, on_abort }, []) };
}

/** `007` and `1.10` stay text, since only the PV's type tells whether they are numbers. */
function asSpelled(number: number, path: PropertyKey[], spelled: unknown): number | string {
  const text = String(path.reduce((parent, key) => Reflect.get(Object(parent), key), spelled));
  return text === String(number) || parseDecimal(text) === undefined ? number : text;
}

function filledText(text: string, args: Arguments, fault: Fault): number | string {
  if (text.replace(PLACEHOLDER, '').includes('${')) throw fault('a placeholder lacks its closing brace.');
  // Alone, a placeholder keeps its type, so that it can stand for a number.
  const only = ONLY_PLACEHOLDER.exec(text)?.[1];
  if (only !== undefined) return lookUp(only, args, fault);
  return text.replace(PLACEHOLDER, (_, inner) => String(lookUp(inner, args, fault)));
}

function lookUp(placeholder: string, args: Arguments, fault: Fault): number | string {
  const [name = '', suffix] = placeholder.trim().split(/\.(.*)/s);
  const argument = args.get(name);
  if (!argument) throw fault(`"${name}" is no parameter. There are: ${listed([...args.keys()]) || 'none'}.`);
  if (suffix === undefined) return argument.value;
  if (!argument.pv) throw fault(`${name} is not a device, so it has no PV "${suffix}".`);
  return argument.pv(suffix);
}

// Beamline files are written by hand and checked by nothing, so each field is read for what it can be.
import { unique } from '../../core/collections.js';
import { parseYaml } from '../../core/yaml.js';

export type Fields = Record<string, unknown>;

export const EVERY_ZONE = 'ALL';

/** Values are kept as they were typed, so that a device named 001 does not become 1. */
export async function parseFields(text: string, source: string): Promise<Fields> {
  const options = { repeatedKeys: true, asText: true };
  return fieldsOf((await parseYaml(text, source, options)).value);
}

function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function fieldsOf(value: unknown): Fields {
  return isFields(value) ? value : {};
}

export function textOf(value: unknown): string | undefined {
  const text = typeof value === 'object' || value === undefined ? '' : String(value).trim();
  return text === '' || text === '~' || text === 'null' ? undefined : text;
}

/** A list, or one text with commas. */
export function textsOf(value: unknown): string[] {
  if (value === undefined) return [];
  const items = [value].flat().flatMap((item) => textOf(item)?.split(',') ?? []);
  return unique(items.flatMap((item) => item.trim() || []));
}

/** A position such as 12, or a place such as "hall B". */
export function geoOf(value: unknown): string | number | undefined {
  const text = textOf(value);
  return String(Number(text)) === text ? Number(text) : text;
}

/** Helm reads YAML 1.1, in which `yes` and `on` are true. */
export function flagOf(value: unknown): boolean | undefined {
  const text = textOf(value) ?? '';
  if (/^(true|yes|y|on|1)$/i.test(text)) return true;
  return /^(false|no|n|off|0)$/i.test(text) ? false : undefined;
}

export function isDisabled(fields: Fields): boolean {
  return flagOf(fields.disable) || flagOf(fields.disabled) || flagOf(fields.enabled) === false;
}

/** A list of named things, or a map keyed by their names. */
export function entriesOf(value: unknown): Fields[] {
  if (Array.isArray(value)) return value.map((item) => (isFields(item) ? item : { name: item }));
  return Object.entries(fieldsOf(value)).map(([key, item]) => ({
    ...fieldsOf(item),
    name: textOf(fieldsOf(item).name) ?? key,
  }));
}

export function withoutFinalColon(prefix: string): string {
  return prefix.replace(/:$/, '');
}

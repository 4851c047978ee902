// From what a model sent to a tool's typed arguments: forgiving where the meaning is certain.
import * as z from 'zod';
import { invalid } from '../core/errors.js';
import { parseDecimal } from '../core/numbers.js';
import { listed, shorten } from '../core/text.js';
import type { Tool } from '../tools/tool.js';
import { inputSchemaOf, type PropertySchema } from './schemas.js';

const MAX_DEPTH = 8;
const MAX_REPORTED_ISSUES = 5;

const validators = new WeakMap<Tool, z.ZodObject>();

/** Drops nulls, reads `"5"` as 5 where a number belongs, and refuses unknown names. */
export function tidyArguments(tool: Tool, sent: Record<string, unknown>): Record<string, unknown> {
  const { properties } = inputSchemaOf(tool);
  const tidied: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(sent)) {
    if (value === null) continue;
    if (!Object.hasOwn(properties, name)) {
      if (tool.legacy) continue;
      const valid = listed(Object.keys(properties), Infinity) || 'no arguments';
      throw invalid(`Unknown argument "${shorten(name, 80)}". ${tool.name} takes: ${valid}.`);
    }
    assertPlain(name, value, 0);
    tidied[name] = asPublishedType(value, properties[name]);
  }
  return tidied;
}

export function parseArguments(tool: Tool, args: Record<string, unknown>): Record<string, unknown> {
  const validator = validators.getOrInsertComputed(tool, () => z.compile(z.object(tool.input)));
  const parsed = validator.safeParse(args);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.slice(0, MAX_REPORTED_ISSUES).map(({ path, message }) => {
    const name = path.join('.');
    return path.length === 1 && !(name in args) ? `${name} is required` : `${name}: ${message}`;
  });
  throw invalid(`Correct the arguments of ${tool.name}. ${problems.join('; ')}.`);
}

function asPublishedType(value: unknown, schema: PropertySchema = {}): unknown {
  const { type } = schema;
  if (type === 'array' && Array.isArray(value))
    return value.map((item) => asPublishedType(item, schema.items));
  if (type === 'string' && typeof value === 'number') {
    // JSON parsing has already rounded a larger integer.
    return Number.isInteger(value) && !Number.isSafeInteger(value) ? value : String(value);
  }
  if (typeof value !== 'string') return value;
  if (type === 'number' || type === 'integer') return parseDecimal(value) ?? value;
  if (type === 'boolean' && /^(true|false)$/i.test(value)) return value.toLowerCase() === 'true';
  return value;
}

function assertPlain(name: string, value: unknown, depth: number): void {
  if (typeof value === 'string' && !value.isWellFormed()) {
    throw invalid(`${name} holds half of a Unicode surrogate pair. Send whole characters.`);
  }
  if (typeof value !== 'object' || value === null) return;
  if (depth === MAX_DEPTH) throw invalid(`${name} is nested more than ${MAX_DEPTH} levels deep. Flatten it.`);
  for (const item of Object.values(value)) assertPlain(name, item, depth + 1);
}

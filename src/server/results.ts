// One text block of compact JSON per result, with the size limit and the secrets dealt with once.
import { jsonBytes, toJson } from '../core/json.js';
import { shorten } from '../core/text.js';

export const USUAL_MAX_BYTES = 24_000;
/** Below the 10 MB at which the SDK's stdio client drops the connection. */
export const VOLUME_MAX_BYTES = 9_000_000;

const NOTICE_BYTES = 800;
const MAX_CUTS = 200;
const MAX_REPORTED_CUTS = 5;
/** An object with more keys than this is a table, which may lose rows, and not a record. */
const TABLE_KEYS = 40;

type Json = null | boolean | number | string | Json[] | { [key: string]: Json };
type Container = Record<string, Json>;

interface Part {
  holder: Container;
  key: string;
  path: string;
  bytes: number;
}

/** Serialises a result. If it is too large, its largest lists lose their ends and `truncated` says so. */
export function encodeWithin(result: object, maxBytes: number, advice: string): string {
  const json = toJson(result);
  if (Buffer.byteLength(json) <= maxBytes) return json;

  const tree: Container = JSON.parse(json);
  const cuts = new Map<string, { kept: number; of: number }>();
  for (let round = 0; round < MAX_CUTS; round++) {
    const excess = jsonBytes(tree) + NOTICE_BYTES - maxBytes;
    const part = excess > 0 ? largestPart(tree, '') : undefined;
    if (!part) break;
    const value = part.holder[part.key] ?? null;
    const length = lengthOf(value);
    // At most half goes in one round, so that several large lists share the loss.
    const kept = Math.floor(length * Math.max(0.5, 1 - excess / part.bytes));
    part.holder[part.key] = firstOf(value, kept);
    cuts.set(part.path, { kept, of: cuts.get(part.path)?.of ?? length });
  }
  const described = [...cuts].map(([path, { kept, of }]) => `${shorten(path, 60)} to ${kept} of ${of}`);
  const more = described.length > MAX_REPORTED_CUTS ? ', and more' : '';
  const notice = `Cut to fit: ${described.slice(0, MAX_REPORTED_CUTS).join(', ')}${more}. ${advice}`;
  tree.truncated = typeof tree.truncated === 'string' ? `${tree.truncated} ${notice}` : notice;
  return JSON.stringify(tree);
}

/** The list, table or text that takes the most room. A list that is mostly one item gives way to that item. */
function largestPart(holder: Container, prefix: string): Part | undefined {
  const [largest] = Object.entries(holder)
    .map(([key, value]) => ({ holder, key, path: prefix + key, bytes: jsonBytes(value) }))
    .sort((a, b) => b.bytes - a.bytes);
  const value = largest && holder[largest.key];
  if (!largest || typeof value === 'string') return largest;
  if (typeof value !== 'object' || value === null) return undefined;
  const canLoseRows = lengthOf(value) > (Array.isArray(value) ? 1 : TABLE_KEYS);
  const isMostlyOne = (): boolean => Object.values(value).some((item) => jsonBytes(item) > largest.bytes / 2);
  if (canLoseRows && !isMostlyOne()) return largest;
  return largestPart(value as Container, `${largest.path}.`) ?? largest;
}

function lengthOf(value: Json): number {
  return typeof value === 'string' || Array.isArray(value) ? value.length : Object.keys(value ?? {}).length;
}

function firstOf(value: Json, count: number): Json {
  if (typeof value === 'string') return shorten(value, Math.max(1, count));
  if (Array.isArray(value)) return value.slice(0, count);
  return Object.fromEntries(Object.entries(value ?? {}).slice(0, count));
}

import type { ReadOptions } from '../../core/call.js';
import { invalid } from '../../core/errors.js';
import type { WritePermit } from '../../core/permit.js';

type QueryValue = string | number | boolean;

export type RequestHeaders = Record<string, string | undefined>;

export interface RestRequest extends ReadOptions {
  method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** Appended to the base URL. Build it with `route` when it holds outside text. */
  path: string;
  /** An array repeats the key; undefined leaves it out. */
  query?: Record<string, QueryValue | readonly QueryValue[] | undefined>;
  /** Lower-case names. They replace the client's own. */
  headers?: RequestHeaders;
  /** Sent as JSON. */
  body?: unknown;
  /** Makes this a write: never shared, redirected or repeated. Any method but GET needs it or `onlyReads`. */
  permit?: WritePermit;
  /** Marks a POST that changes nothing, such as a search. */
  onlyReads?: boolean;
  /** Statuses besides 2xx that the caller will interpret. Any other throws. */
  expect?: readonly number[];
  timeoutMs?: number;
  maxBytes?: number;
}

/** A template tag for paths, in which each inserted value stays one segment. */
export function route(fixed: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw({ raw: fixed }, ...values.map(segment));
}

function segment(value: string | number): string {
  if (value === '' || value === '.' || value === '..') throw invalid(`"${value}" is not a usable name.`);
  return encodeURIComponent(value);
}

export function queryString(query: RestRequest['query'] = {}): string {
  const pairs: string[] = [];
  for (const [key, given = []] of Object.entries(query)) {
    const values = typeof given === 'object' ? given : [given];
    for (const value of values) pairs.push(`${encodeURIComponent(key)}=${encodeURIComponent(value)}`);
  }
  return pairs.length > 0 ? `?${pairs.join('&')}` : '';
}

export function basicAuth(username: string | undefined, password: string | undefined): string | undefined {
  return username && password
    ? `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`
    : undefined;
}

export function bearerAuth(token: string | undefined): string | undefined {
  return token ? `Bearer ${token}` : undefined;
}

// Log documents, whichever shipper gave them their field names.
import type { ReadOptions } from '../../core/call.js';
import { REDACTED, redactText } from '../../core/redaction.js';
import { toIso } from '../../core/time.js';
import type { Elasticsearch, LogHit, LogSearch } from '../../providers/elasticsearch/index.js';
import { withoutTerminalCodes } from '../../providers/log-lines.js';
import type { IndexedLog, IndexedLogs } from './types.js';

/** Where plain JSON loggers, the Elastic Common Schema, Fluent Bit and OpenTelemetry put each value. */
const FIELDS = {
  timestamp: ['@timestamp', 'timestamp', 'time'],
  source: ['source', 'kubernetes.pod.name', 'kubernetes.pod_name', 'service.name', 'host.name', 'host'],
  message: ['message', 'log', 'msg', 'body'],
  level: ['level', 'log.level', 'severity', 'severityText'],
};

export async function indexedLogs(
  elasticsearch: Elasticsearch,
  search: LogSearch,
  read: ReadOptions,
): Promise<IndexedLogs> {
  const { limit } = search;
  const { hits, gap } = await elasticsearch.search({ ...search, limit: limit + 1 }, read);
  const advice = `Only the newest ${limit} matches are shown. Raise limit, or narrow the query.`;
  return {
    logs: hits.slice(0, limit).map(present),
    truncated: hits.length > limit ? advice : undefined,
    note: gap && `Matches may be missing, because ${gap}.`,
  };
}

function present({ index, document }: LogHit): IndexedLog {
  const raw: LogHit['document'] = JSON.parse(JSON.stringify(document, withoutSecret));
  const field = (paths: string[]): string | number | undefined =>
    paths.map((path) => scalarAt(raw, path)).find((value) => value !== undefined);
  return {
    timestamp: timeOf(field(FIELDS.timestamp)),
    source: field(FIELDS.source)?.toString() ?? index ?? null,
    message: field(FIELDS.message)?.toString() ?? '',
    level: field(FIELDS.level)?.toString() ?? null,
    raw,
  };
}

/** A replacer for `JSON.stringify`. In `{name: "DB_PASSWORD", value: …}` the name stands beside the value. */
function withoutSecret(this: { name?: unknown }, key: string, value: unknown): unknown {
  const name = key === 'value' && typeof this.name === 'string' ? this.name : key;
  const asSetting = `${name}: value`;
  if (redactText(asSetting) !== asSetting) return REDACTED;
  return typeof value === 'string' ? redactText(withoutTerminalCodes(value).trimEnd()) : value;
}

/** A dotted name may be one key, or a path through objects. */
function scalarAt(document: LogHit['document'], path: string): string | number | undefined {
  let nested: unknown = document;
  for (const key of path.split('.')) nested = (nested as LogHit['document'] | undefined)?.[key];
  const value = document[path] ?? nested;
  return typeof value === 'string' || typeof value === 'number' ? value : undefined;
}

/** A time without a zone is UTC to Elasticsearch, and stays as written. */
function timeOf(value: string | number | undefined): string | null {
  if (value === undefined) return null;
  const isAbsolute = typeof value === 'number' || /T.*(Z|[+-]\d\d:?\d\d)$/.test(value);
  const time = isAbsolute ? new Date(value).getTime() : Number.NaN;
  return Number.isNaN(time) ? String(value) : toIso(time);
}

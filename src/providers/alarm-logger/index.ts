// The Phoebus alarm logger. It holds the history of alarms, not their present state.
import * as z from 'zod';
import type { ReadOptions } from '../../core/call.js';
import { BackendError } from '../../core/errors.js';
import type { Settings } from '../../core/settings.js';
import { toIso } from '../../core/time.js';
import type { HttpConnections } from '../http/connections.js';
import { RestClient } from '../http/rest-client.js';
import { asGlob, windowAsAges } from '../phoebus.js';
import {
  ALARM_LOGGER,
  type AlarmChange,
  type AlarmChanges,
  type AlarmLogger,
  type AlarmSearch,
} from './types.js';

/** The logger's own cap. It gives no total, so only a shorter page is the last. */
const FULL_PAGE = 1000;
const MAX_PAGES = 5;

const rowSchema = z.lazy(() => {
  const text = z.string().nullish();
  return z.object({
    /** `state:`, `config:` or `command:`, and then the path in the alarm tree. */
    config: z.string(),
    message_time: z.iso.datetime({ offset: true }),
    time: text,
    severity: text,
    current_severity: text,
    message: text,
    value: text,
    enabled: z.boolean().nullish(),
  });
});
type Row = z.output<typeof rowSchema>;

/** The logger itself gives null for a row that it cannot decode. */
const pageReply = z.lazy(() => z.array(rowSchema.nullable()));

const infoReply = z.lazy(() =>
  z.object({ version: z.string().optional(), elastic: z.object({ status: z.string() }).optional() }),
);

export function createAlarmLogger(needs: {
  settings: Pick<Settings, 'ALARM_LOGGER_BASE_URL'>;
  http: HttpConnections;
}): AlarmLogger | undefined {
  const baseUrl = needs.settings.ALARM_LOGGER_BASE_URL;
  if (!baseUrl) return undefined;
  return new AlarmLoggerClient(new RestClient(needs.http, { backend: ALARM_LOGGER, baseUrl }));
}

class AlarmLoggerClient implements AlarmLogger {
  constructor(private readonly rest: RestClient) {}

  async changes(search: AlarmSearch, { signal, fresh }: ReadOptions): Promise<AlarmChanges> {
    const { containing, accepts, window, enough } = search;
    const found = new Map<string, AlarmChange>();
    const query = { pv: containing && asGlob(containing), ...windowAsAges(window), size: FULL_PAGE };
    let reached = Infinity;
    for (let pages = 1; ; pages++) {
      const page = await this.rest.json({ path: '/search/alarm', query, signal, fresh }, pageReply);
      // A logger without its database answers every search with an empty list.
      if (page.length === 0) await this.check({ signal, fresh });
      const rows = page.filter((row) => row !== null);
      if (rows.length === 0 && page.length > 0) throw this.rest.garbled('it could decode none of its rows');
      for (const change of rows.flatMap((row) => changeOf(row) ?? [])) {
        const isWanted = change.time >= window.start && change.time <= window.end && accepts(change.pv);
        // Rows have no id, and each page repeats the last instant of the one before.
        if (isWanted) found.set(JSON.stringify(change), change);
      }
      const changes = [...found.values()].sort((a, b) => b.time - a.time);
      const oldest = Math.min(window.end, ...rows.map((row) => Date.parse(row.message_time)));
      if (page.length < FULL_PAGE || oldest < window.start) return { changes };
      // Before 4.7.2 the ISO `end` is read as now, and the same page comes again.
      const isStuck = oldest >= reached;
      if (isStuck || pages === MAX_PAGES || changes.length > enough) return { changes, readBackTo: oldest };
      reached = oldest;
      query.end = toIso(oldest);
    }
  }

  async check({ signal, fresh }: ReadOptions): Promise<string> {
    const { version, elastic } = await this.rest.json({ path: '/', signal, fresh }, infoReply);
    if (!elastic || /^connected$/i.test(elastic.status)) return `version ${version ?? 'unknown'}`;
    const message =
      'The alarm logger has lost its Elasticsearch, so it can show no alarms. Check that database.';
    throw new BackendError(ALARM_LOGGER, 'unavailable', message);
  }
}

function changeOf(row: Row): AlarmChange | undefined {
  const where = { time: Date.parse(row.message_time), pv: row.config.slice(row.config.lastIndexOf('/') + 1) };
  // `enabled` means something on configuration rows only. It is false on all others.
  if (row.config.startsWith('config:') && row.enabled === false) return { ...where, change: 'disabled' };
  if (!row.config.startsWith('state:') || !row.severity) return undefined;
  return {
    ...where,
    change: stateChange(row.severity, row.current_severity),
    raisedAt: Date.parse(row.time ?? '') || undefined,
    severity: row.severity.replace(/_ACK$/, ''),
    currentSeverity: row.current_severity ?? undefined,
    message: row.message ?? undefined,
    value: row.value || undefined,
  };
}

function stateChange(severity: string, currentSeverity: Row['current_severity']): AlarmChange['change'] {
  if (severity === 'OK') return 'cleared';
  if (severity.endsWith('_ACK')) return 'acknowledged';
  return currentSeverity === 'OK' ? 'latched' : 'alarm';
}

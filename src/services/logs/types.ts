import type { ReadOptions } from '../../core/call.js';
import type { TimeWindow } from '../../core/time.js';
import type { AlarmChange } from '../../providers/alarm-logger/types.js';
import type { LogSearch } from '../../providers/elasticsearch/index.js';
import type { Entry } from '../logbook/types.js';

/** One line of a pod's log, redacted and without colour codes. */
export interface LogLine {
  /** ISO 8601 UTC. */
  timestamp: string | null;
  namespace: string | null;
  pod: string | null;
  container: string | null;
  line: string;
}

interface PodLogQuery {
  namespace?: string;
  pod?: string;
  container?: string;
  /** A substring, in the same case. */
  text?: string;
  window: TimeWindow;
  /** Default: LOKI_DEFAULT_LIMIT. */
  limit?: number;
}

export interface PodLogLines {
  source: 'loki' | 'kubernetes';
  /** Newest first. */
  logs: LogLine[];
  truncated?: string;
  note?: string;
}

export interface IndexedLog {
  timestamp: string | null;
  source: string | null;
  message: string;
  level: string | null;
  /** The whole document, redacted. */
  raw: Record<string, unknown>;
}

export interface IndexedLogs {
  /** Newest first. */
  logs: IndexedLog[];
  truncated?: string;
  note?: string;
}

export interface AlarmRecord extends Omit<AlarmChange, 'time' | 'raisedAt' | 'currentSeverity'> {
  time: string;
  since?: string;
  current_severity?: string;
}

export interface AlarmHistory {
  device: string;
  start: string;
  end: string;
  /** Both newest first, and null when their source could not be asked. */
  alarms: AlarmRecord[] | null;
  entries: Entry[] | null;
  not_checked: string[];
  truncated?: string;
  notes?: string[];
}

export interface Logs {
  readonly hasLoki: boolean;
  /** From Loki, else (unset, failing, or holding nothing of that pod) from the pod's own log. */
  podLines(query: PodLogQuery, options: ReadOptions): Promise<PodLogLines>;
  indexed(search: LogSearch, options: ReadOptions): Promise<IndexedLogs>;
  /** Throws only when neither the alarm logger nor the logbook can answer. */
  alarmHistory(
    query: { name: string; window: TimeWindow; limit: number },
    options: ReadOptions,
  ): Promise<AlarmHistory>;
}

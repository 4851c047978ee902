import type { ReadOptions } from '../../core/call.js';
import type { TimeWindow } from '../../core/time.js';

/** One line of a pod's log, redacted and without colour codes. */
export interface LogLine {
  /** ISO 8601 UTC. */
  timestamp: string | null;
  namespace: string | null;
  pod: string | null;
  container: string | null;
  line: string;
}

export interface PodLogQuery {
  namespace?: string;
  pod?: string;
  container?: string;
  /** A substring, in any case. */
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

export interface Logs {
  readonly hasLoki: boolean;
  /** From Loki, else (unset, failing, or holding nothing of that pod) from the pod's own log. */
  podLines(query: PodLogQuery, options: ReadOptions): Promise<PodLogLines>;
}

import type { Checkable, ReadOptions } from '../../core/call.js';
import type { Backend } from '../../core/errors.js';
import type { TimeWindow } from '../../core/time.js';

export const ALARM_LOGGER: Backend = {
  code: 'alarm_logger',
  label: 'The alarm logger',
  setting: 'ALARM_LOGGER_BASE_URL',
};

export interface AlarmChange {
  /** When the alarm server published it. */
  time: number;
  /** The alarm state's own timestamp, which can be much older. */
  raisedAt?: number;
  pv: string;
  /** `latched`: the PV is normal again, but its alarm awaits acknowledgement. */
  change: 'alarm' | 'latched' | 'acknowledged' | 'cleared' | 'disabled';
  /** The alarm's, which may be latched: `MINOR`, `MAJOR`, `INVALID`, `UNDEFINED` or `OK`. */
  severity?: string;
  /** The PV's own at that moment. */
  currentSeverity?: string;
  /** Such as `HIHI_ALARM` or `Disconnected`. */
  message?: string;
  value?: string;
}

export interface AlarmSearch {
  /** Narrows the search to paths that hold this text, in the same case. */
  containing?: string;
  accepts(pv: string): boolean;
  window: TimeWindow;
  /** Paging stops once more than this many are found. */
  enough: number;
}

export interface AlarmChanges {
  /** Newest first. */
  changes: AlarmChange[];
  /** Set when what came before this time was not read. */
  readBackTo?: number;
}

export interface AlarmLogger extends Checkable {
  changes(search: AlarmSearch, options: ReadOptions): Promise<AlarmChanges>;
}

import type { ReadOptions } from '../../core/call.js';
import type { TimeWindow } from '../../core/time.js';
import type { AlarmLogger } from '../../providers/alarm-logger/types.js';
import type { Iocs } from '../cluster/types.js';
import type { Devices } from '../devices/types.js';
import type { PresentedEvent } from '../diagnosis/events.js';
import type { TimelineEvent } from '../diagnosis/findings.js';
import type { Diagnosis, FaultGroup } from '../diagnosis/types.js';
import type { History } from '../history/types.js';
import type { Repositories } from '../knowledge/types.js';
import type { Logbook } from '../logbook/types.js';
import type { PvServices } from '../pvs/index.js';
import type { WriteServices } from '../writes/index.js';

export interface Needs {
  alarmLogger: AlarmLogger | undefined;
  devices: Devices;
  pvs: PvServices['pvs'];
  audit: WriteServices['audit'];
  history: History;
  iocs: Iocs;
  logbook: Logbook;
  repositories: Repositories;
  diagnosis: Diagnosis;
}

/** At most one of these. None is the whole machine. */
export interface Subject {
  device?: string;
  ioc?: string;
  zone?: string;
}

export interface Period {
  window: TimeWindow;
  /** How long the backends are awaited. */
  timeoutMs: number;
}

export interface Change extends TimelineEvent {
  /** The IOC whose clock stamped it. Otherwise the clock is that of `source`. */
  ioc?: string;
  /** Set when `time` is only approximate: the rest of a sentence that says why. */
  vague?: string;
  /** For the first start of a pod that has run since, as after a rollout. It is a change, and no fault. */
  isCleanStart?: boolean;
}

/** By IOC: how far its timestamps are ahead of our clock, where that was seen. */
export type ClockOffsets = ReadonlyMap<string, number>;

export interface WhatChanged {
  summary: string;
  /** The earliest change to the machine, and the earliest alarm, disconnect, restart or node problem. */
  first: PresentedEvent | null;
  first_fault: PresentedEvent | null;
  /** Why the order may not be the true one. */
  order_uncertain: string[];
  scope: string;
  start: string;
  end: string;
  event_count: number;
  /** Oldest first. */
  timeline: PresentedEvent[];
  not_checked: string[];
  truncated?: string;
}

export interface ShiftReport {
  title: string;
  /** Markdown. */
  text: string;
  start: string;
  end: string;
  /** Null when the machine's present state could not be read. */
  still_open: Pick<FaultGroup, 'cause' | 'severity' | 'message'>[] | null;
  not_checked: string[];
  next_step: string;
}

export interface Shift {
  whatChanged(subject: Subject, period: Period, read: ReadOptions): Promise<WhatChanged>;
  report(period: Period, read: ReadOptions): Promise<ShiftReport>;
}

// What one streaming pass over a PV's archive finds. Times are Unix milliseconds.
import type { ReadOptions } from '../../core/call.js';
import type { Failure } from '../../core/errors.js';
import type { TimeWindow } from '../../core/time.js';
import type { ArchivedSample, ArchivingStatus, ValueKind } from '../../providers/archiver/types.js';
import type { Severity } from '../../providers/epics/types.js';

/** Stands for a waveform that is too long to list. */
export type WaveformOutline = {
  array_length: number;
  first: (number | string)[];
  min?: number;
  max?: number;
};

/** An enum is its label (its index if it has none). Null is a pvAccess structure, which is not decoded. */
export type HistoryValue = number | string | number[] | string[] | WaveformOutline | null;

export interface Sample {
  time: number;
  value: HistoryValue;
  /** Of an enum. */
  index?: number;
  severity: Severity;
  /** An alarm status name, such as `HIHI`. */
  status: string;
}

/** One sample, or a bin of them: then the time of its first, the worst severity, and the mean or last value. */
export interface Point extends Omit<Sample, 'status'> {
  /** Null unless there are finite numbers. */
  min: number | null;
  max: number | null;
  count: number;
  /** A bin's last sample, whose value holds until the next point. */
  closing?: Pick<Sample, 'time' | 'value' | 'index'>;
  /** The different states or texts in a bin, so that a brief one shows. */
  seen?: HistoryValue[];
}

/** A time for which the archive says nothing about the PV. It may reach beyond the window. */
export interface Gap {
  start: number;
  /** Null while it goes on. */
  end: number | null;
  /** From when the value is known again, which may be later than `end`. */
  resumesAt: number | null;
  /** Only `disconnected` says anything about the IOC. */
  reason: 'disconnected' | 'archiver_restart' | 'paused' | 'appliance_down';
  /** False when `start` is only the last sample before the gap, and the loss came at some time after it. */
  startKnown: boolean;
}

/** A change of value between samples that are not INVALID. A quick ramp is one step. */
export interface Step {
  /** The first sample that differs. */
  time: number;
  /** The ramp's last sample; else the same as `time`. */
  until: number;
  from: number | string;
  to: number | string;
  /** Far beyond the PV's other changes, or one of very few. On a readback, the others are noise. */
  standsOut: boolean;
  /** The value changed at some time during a gap, and `time` is when that was seen. */
  acrossGap: boolean;
}

/** A sample whose severity or alarm status differs from the one before it. */
export interface AlarmChange extends Sample {
  previousSeverity: Severity;
}

/** Of the finite numbers in the window, each sample counting once. Not rounded. */
export interface Statistics {
  count: number;
  min: number;
  max: number;
  mean: number;
  std: number;
}

/** What happened to one PV in a window. Lists are oldest first and bounded; the counts are complete. */
export interface PvEvents {
  pv: string;
  units?: string;
  /** Absent when no sample was found. */
  kind?: ValueKind;
  archiving: ArchivingStatus;
  /** Samples inside the window. */
  sampleCount: number;
  /** The latest sample before the window, however old. It does not prove that the PV was alive since. */
  before?: Sample;
  /** The latest sample up to the window's end, which may be `before`. */
  last?: Sample;
  /** When the value last differed from the sample before. Absent if it never did in the window. */
  lastChangeAt?: number;
  /** The archive's only sample is the blank one of a record that had never been processed. */
  neverProcessed: boolean;
  /** Up to 1000: the earliest and the latest. */
  gaps: Gap[];
  gapCount: number;
  /** Up to 50: the largest, or for states and texts the latest. */
  steps: Step[];
  stepCount: number;
  /** Up to 50: the earliest and the latest. */
  alarmChanges: AlarmChange[];
  alarmChangeCount: number;
}

export interface Trend extends PvEvents {
  binned: boolean;
  /** Only from samples inside the window: nothing is filled in. */
  points: Point[];
  /** Of an enum, by index. */
  labels: readonly (string | undefined)[];
  first?: Sample;
  statistics?: Statistics;
  /** The first 50 samples in alarm. */
  inAlarm: Sample[];
  alarmCount: number;
  invalidCount: number;
  /** The first 10 samples that are NaN or infinite. */
  nonFinite: Sample[];
  nonFiniteCount: number;
}

export interface TrendOptions extends ReadOptions {
  /** More samples than this are binned. Default 60. */
  maxPoints?: number;
  /** Default: as many as `maxPoints`. */
  bins?: number;
  /** Sees each sample inside the window, whole. */
  observe?(sample: ArchivedSample): void;
}

export interface EventsOfMany {
  /** In the order asked. A PV that is not archived is here too, with `archiving.state` saying so. */
  read: PvEvents[];
  /** PVs whose archive failed, or was not reached by the deadline. */
  unread: { pv: string; failure: Failure; message: string }[];
}

/** Each method throws `archiver_unconfigured` when there is no archiver. */
export interface History {
  readonly configured: boolean;
  /** One PV's bounded trend, events and archiving status: one round trip when the window ends now. */
  trend(pv: string, window: TimeWindow, options: TrendOptions): Promise<Trend>;
  /** The events of many PVs, a few at a time and in the order given. It ends by `deadlineMs` (default 10 s). */
  events(
    pvs: readonly string[],
    window: TimeWindow,
    options: ReadOptions & { deadlineMs?: number },
  ): Promise<EventsOfMany>;
  /** Whether the archiver receives these PVs now, in few requests. */
  archivingStatus(pvs: readonly string[], options: ReadOptions): Promise<ArchivingStatus[]>;
}

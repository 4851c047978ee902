// What the simulated archiver holds. Times are Unix milliseconds.
import type { Severity } from '../../providers/epics/types.js';

export type SimulatedValue = number | string | number[] | string[];

export interface SimulatedSample {
  time: number;
  /** An enum is its index or one of its `labels`. */
  value: SimulatedValue;
  severity?: Severity;
  /** An alarm status name, such as `HIHI`. */
  status?: string;
}

/** Samples inside it are withheld, and the first one after it carries the archiver's markers. */
export interface SimulatedGap {
  start: number;
  /** Absent while it goes on: the PV then reads as disconnected. */
  end?: number;
  /** The archiver itself restarted, and does not know when it lost the PV. */
  startup?: boolean;
}

export interface ArchivedPv {
  /** Oldest first; or a function that is sampled every `periodMs` until now, where undefined is no sample. */
  samples?:
    | SimulatedSample[]
    | ((time: number) => SimulatedValue | Omit<SimulatedSample, 'time'> | undefined);
  /** Default 10 s. */
  periodMs?: number;
  /** Default: `enum` with `labels`, else `string` or `double` by the value. Arrays are waveforms of it. */
  type?: 'string' | 'short' | 'float' | 'enum' | 'byte' | 'int' | 'double';
  units?: string;
  labels?: string[];
  gaps?: SimulatedGap[];
  /** Paused since then: later samples are withheld. */
  pausedAt?: number;
  /** Overrides what the management side says. */
  status?: 'Initial sampling' | 'Appliance assigned' | 'Appliance Down';
}

export interface ArchiverSpec {
  /** Any other name is not archived. */
  pvs: Record<string, ArchivedPv>;
  /** The management side answers 404, as where a site hides it. */
  hidesManagement?: boolean;
  /** Leaves out the sample before the window, as some versions do. */
  omitsEarlierSample?: boolean;
}

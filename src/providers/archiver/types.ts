// What the rest of ARGUS knows of the EPICS Archiver Appliance.
import type { Checkable, ReadOptions } from '../../core/call.js';
import type { Backend } from '../../core/errors.js';
import type { WritePermit } from '../../core/permit.js';
import type { TimeWindow } from '../../core/time.js';

export const ARCHIVER: Backend = { code: 'archiver', label: 'The archiver', setting: 'ARCHIVER_BASE_URL' };

export type ValueKind = 'number' | 'enum' | 'string' | 'waveform' | 'structure';

/** An enum is its index. A pvAccess structure is not decoded, and is null. */
export type ArchivedValue = number | string | number[] | string[] | null;

/** What the first sample after an outage says about it. */
export interface Reconnection {
  /** Absent when the archiver does not know, as after its own restart. */
  lostAt?: number;
  regainedAt: number;
  /** The archiver restarted or resumed the PV, so the IOC may have been up all along. */
  afterStartup: boolean;
}

export interface ArchivedSample {
  /** Whole Unix milliseconds, by the IOC's clock. */
  time: number;
  /** Nanoseconds into the second. */
  nanos: number;
  kind: ValueKind;
  value: ArchivedValue;
  /** EPICS codes. */
  severity: number;
  status: number;
  reconnection?: Reconnection;
}

/** What a reply says besides its samples. */
export interface ArchivedMetadata {
  units?: string;
  /** Today's labels of an enum, by index. */
  labels: (string | undefined)[];
  /** When an outage that is still going on began. */
  lostAt?: number;
}

/** Takes samples oldest first, and returns false once it has had enough. */
export type SampleConsumer = (sample: ArchivedSample) => boolean;

export interface ArchivingStatus {
  pv: string;
  /**
   * `disconnected`: set up, but the archiver cannot reach the PV now. `pending`: requested, not yet sampled.
   * `known`: the management side is hidden, and retrieval only tells that the PV is set up, perhaps paused.
   * `unknown`: neither side told.
   */
  state:
    | 'archiving'
    | 'disconnected'
    | 'paused'
    | 'pending'
    | 'appliance_down'
    | 'not_archived'
    | 'known'
    | 'unknown';
  /** The archiver's own words, such as "Initial sampling", or why the state is unknown. */
  detail: string;
}

/** All that can be said of a PV without the management side. */
export function retrievalTells(pv: string, isKnown: boolean): ArchivingStatus {
  return isKnown
    ? { pv, state: 'known', detail: 'Set up for archiving; the management side did not say if it is paused' }
    : { pv, state: 'not_archived', detail: 'Not being archived' };
}

export interface ArchiveAnswer {
  pv: string;
  /** `unknown`: the request may have arrived, but no answer did. */
  outcome: 'submitted' | 'already_submitted' | 'refused' | 'not_sent' | 'unknown';
  /** The archiver's own words, such as "Archive request submitted", or what went wrong. */
  answer: string;
}

export interface Archiver extends Checkable {
  /**
   * Streams the window's samples, usually after the latest one before it, however old.
   * Undefined if the archiver does not know the PV.
   */
  samples(
    pv: string,
    window: TimeWindow,
    consume: SampleConsumer,
    options: ReadOptions,
  ): Promise<ArchivedMetadata | undefined>;
  /** One status per name, in order, in few requests. Throws if the archiver does not answer at all. */
  status(pvs: readonly string[], options: ReadOptions): Promise<ArchivingStatus[]>;
  /** Like `status`, but throws when the management side does not answer, instead of asking retrieval. */
  managementStatus(pvs: readonly string[], options: ReadOptions): Promise<ArchivingStatus[]>;
  /** Asks once for each PV to be archived. One answer per name; throws only if nothing can have arrived. */
  requestArchiving(pvs: readonly string[], permit: WritePermit): Promise<ArchiveAnswer[]>;
  /** The archiver's own plot of these PVs, for a browser. */
  viewerUrl(pvs: readonly string[], window: TimeWindow): string;
}

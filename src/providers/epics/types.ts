// What the rest of ARGUS knows of EPICS. Channel Access and pvAccess both sit behind it.
import type { Checkable, ReadOptions } from '../../core/call.js';
import type { Backend } from '../../core/errors.js';
import type { WritePermit } from '../../core/permit.js';

export const EPICS: Backend = {
  code: 'epics',
  label: 'EPICS',
  setting: 'EPICS_CA_ADDR_LIST or EPICS_PVA_ADDR_LIST',
  endings: { unavailable: 'connection_error' },
};

export type Protocol = 'ca' | 'pva';

/** Indexed by EPICS severity code. */
export const SEVERITIES = ['NO_ALARM', 'MINOR', 'MAJOR', 'INVALID'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** Indexed by EPICS alarm status code. */
export const ALARM_STATUSES = (
  'NO_ALARM READ WRITE HIHI HIGH LOLO LOW STATE COS COMM TIMEOUT HWLIMIT CALC SCAN LINK SOFT ' +
  'BAD_SUB UDF DISABLE SIMM READ_ACCESS WRITE_ACCESS'
).split(' ');

/** 64-bit integers are bigints, so that they stay exact. */
export type PvScalar = number | bigint | string | boolean;
export type PvValue = PvScalar | null | PvValue[] | { [field: string]: PvValue };

export interface PvReading {
  state: 'ok';
  name: string;
  protocol: Protocol;
  /** An enum is its label here (its index if it has no label), and its number in `index`. */
  value: PvValue;
  index?: number;
  /** A byte array read as text, up to its first NUL. Absent when it does not look like text. */
  text?: string;
  /** By the IOC's clock. Null for a record that was never processed. */
  timestamp: number | null;
  severity: Severity;
  /** An alarm status name, such as `HIHI`. */
  status: string;
  /** Present when `withUnits` was asked for, and the PV has some. */
  units?: string;
}

export interface PvFailure {
  /**
   * `silent`: no server claims the name. `unresponsive`: its server is known but does not answer.
   * `denied`: no read access. `failed`: the server answered with an error.
   */
  state: 'silent' | 'unresponsive' | 'denied' | 'failed';
  name: string;
  message?: string;
}

export type PvResult = PvReading | PvFailure;

export type Limits = readonly [low: number, high: number];

export type ElementType =
  | 'string'
  | 'enum'
  | 'boolean'
  | 'float32'
  | 'float64'
  | `${'int' | 'uint'}${8 | 16 | 32 | 64}`
  | 'structure';

/** A reading together with everything that the server says about the PV, read at the same time. */
export interface PvDescription extends PvReading {
  elementType: ElementType;
  isArray: boolean;
  /** The most elements it can hold. pvAccess does not tell. */
  capacity?: number;
  /** The most bytes a string can hold, where the protocol tells. */
  maxStringBytes?: number;
  /** `host:port` of the server. */
  server: string;
  /** Undefined over pvAccess, where only a put tells. */
  writable?: boolean;
  precision?: number;
  description?: string;
  choices?: string[];
  alarmMessage?: string;
  /** As reported: 0 and 0, or NaN, mean that there are none. */
  displayLimits?: Limits;
  controlLimits?: Limits;
  warningLimits?: Limits;
  alarmLimits?: Limits;
  /** pvAccess only: the structure without its value. */
  details?: Record<string, PvValue>;
}

export interface PvReadOptions extends ReadOptions {
  /**
   * How long a silent PV is awaited after the batch's last search reply. When given, or with `fresh`,
   * it holds in full. Otherwise it is 1 s, or 150 ms for a PV that stayed silent the last time.
   */
  patienceMs?: number;
  /** The whole read ends by then, with what it has. */
  deadlineMs?: number;
  withUnits?: boolean;
  /** A byte array gets `text` whatever it holds. Long strings are always read whole. */
  asText?: boolean;
}

export type PutOutcome =
  /** The server reported that processing finished. */
  | { state: 'completed' }
  /** Sent, and still processing when the wait ended. */
  | { state: 'in_progress' }
  /**
   * Accepted without asking for completion: an earlier put on the record is pending, `waitMs` was 0,
   * or it went over pvAccess to a field that starts no processing.
   */
  | { state: 'sent' }
  /** Certainly not written: never sent, or refused by the server. */
  | { state: 'refused'; message: string }
  /** Sent, but the connection was lost, or the server froze, before any answer. */
  | { state: 'unknown'; message: string };

/** Names may start with `ca://` or `pva://`. Results keep the order and the spelling of the names. */
export interface Epics extends Checkable {
  readonly protocols: readonly Protocol[];
  /** One result per name. A PV's failure never rejects the batch; only cancellation does. */
  read(names: readonly string[], options?: PvReadOptions): Promise<PvResult[]>;
  describe(names: readonly string[], options?: PvReadOptions): Promise<(PvDescription | PvFailure)[]>;
  /** Reads the PV from every server that answers a search within `windowMs`, to find duplicates. */
  readFromEveryServer(name: string, windowMs: number, options?: ReadOptions): Promise<PvDescription[]>;
  /**
   * Writes once, over the protocol that the PV is connected by, and waits up to `waitMs` for completion.
   * The value is already in the PV's own type: an enum's index, an array's elements.
   * An IOC holds a put-with-completion back while another client's is pending on the record, so a stop
   * command passes a `waitMs` of 0, which makes it a plain put.
   */
  put(name: string, value: PvScalar | PvScalar[], permit: WritePermit, waitMs: number): Promise<PutOutcome>;
  /** Reports the present value, then each change and disconnection, until the returned function is called. */
  monitor(name: string, listener: (result: PvResult) => void): () => void;
  /** Text as the bytes that would be sent. Undefined if the configured encoding cannot hold it. */
  encodeText(text: string): Uint8Array | undefined;
  close(): Promise<void>;
}

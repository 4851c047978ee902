// What the simulated IOCs hold, and the handles that change them while they run.
import type { Limits, Severity } from '../../providers/epics/types.js';
import type { SimulatedBackend } from '../backend.js';

/** The seven native types of Channel Access. */
export type NativeType = 'string' | 'int16' | 'float32' | 'enum' | 'uint8' | 'int32' | 'float64';

/** An enum takes its index or its label. A `uint8` array also takes text. */
export type RecordValue = number | string | number[] | string[];

export interface RecordSpec {
  value: RecordValue;
  /** Default: `enum` with `choices`, `string` for text, else `float64`. */
  type?: NativeType;
  /** The most elements that an array holds. Default: its length. */
  capacity?: number;
  choices?: string[];
  units?: string;
  precision?: number;
  displayLimits?: Limits;
  /** Default: the fields `DRVL` and `DRVH`, else `displayLimits`. */
  controlLimits?: Limits;
  /** LOW and HIGH. A value at or beyond them is MINOR, unless `severity` is given. */
  warningLimits?: Limits;
  /** LOLO and HIHI. A value at or beyond them is MAJOR, unless `severity` is given. */
  alarmLimits?: Limits;
  severity?: Severity;
  /** An alarm status name, such as `COMM`. */
  status?: string;
  /**
   * Unix milliseconds; null for a record that was never processed; `advancing` for one that is scanned
   * all the time. Default: the IOC's clock at the start and at each change.
   */
  timestamp?: number | null | 'advancing';
  /** Access security denies writes, or with `unreadable` reads too. */
  readOnly?: boolean;
  unreadable?: boolean;
  /**
   * Further fields, served as `NAME.FIELD`: `{ DRVH: 20, SCAN: '1 second', HLS: { value: 1, type: 'int16' } }`.
   * Puts are clipped to `DRVL` and `DRVH`, and refused while `DISP` is 1. `NAME`, `RTYP`, `DESC`, `SCAN`, `DISP`,
   * `EGU`, `SEVR`, `STAT` and an output's drive limits exist without being listed. A string field is also served in full as `NAME.FIELD$`.
   */
  fields?: Record<string, RecordValue | RecordSpec>;
  aliases?: string[];
  /** Runs after a client's value is stored. The put completes when it settles, and fails if it throws. */
  onPut?(value: RecordValue, iocs: RecordAccess): void | Promise<void>;
}

export interface IocSpec {
  name: string;
  /** By record name. A record that is only a value may be given as that value. */
  records: Record<string, RecordSpec | RecordValue>;
  /** How far the IOC's clock is ahead. Fixed timestamps are not shifted. */
  clockOffsetMs?: number;
  /** Default: `running`. */
  state?: IocState;
  /** Like a gateway, it leaves this many searches for each name unanswered. */
  ignoredSearches?: number;
}

/** A `frozen` IOC keeps its connections open and answers nothing, as after SIGSTOP. A `hung` one still answers searches. */
export type IocState = 'running' | 'stopped' | 'frozen' | 'hung';

/** Names are those of records, aliases or fields (`NAME.DRVH`). An unknown one throws. */
export interface RecordAccess {
  /** An enum is its index. */
  get(name: string): RecordValue;
  /** Changes the value, or any other parts, and tells monitors. It neither clips nor runs `onPut`. */
  set(name: string, change: RecordValue | Partial<RecordSpec>): void;
}

export interface SimulatedIoc extends RecordAccess {
  readonly name: string;
  /** `127.0.0.1:port`, for searches (UDP) and circuits (TCP) alike. It survives a restart. */
  readonly address: string;
  readonly state: IocState;
  /** Every put that a client made, oldest first, with the value as sent. */
  readonly puts: { name: string; value: RecordValue; completion: boolean }[];
  /** Searched names and reads so far; channels and subscriptions that are open now. */
  readonly counts: { searches: number; reads: number; channels: number; subscriptions: number };
  add(name: string, record: RecordSpec | RecordValue): void;
  stop(): Promise<void>;
  freeze(state?: 'frozen' | 'hung'): void;
  /** Ends a stop or a freeze. Records keep their values. */
  start(): Promise<void>;
}

/** `get` and `set` reach the first IOC that has the name. */
export interface SimulatedIocs extends SimulatedBackend, RecordAccess {
  /** Throws for an unknown name. */
  ioc(name: string): SimulatedIoc;
}

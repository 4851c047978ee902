// The records of one simulated IOC, and their fields.
import { NATIVES, type Native } from '../../providers/epics/ca/dbr.js';
import { ALARM_STATUSES, type Limits, SEVERITIES, type Severity } from '../../providers/epics/types.js';
import type { NativeType, RecordSpec, RecordValue } from './spec.js';

const LONG_STRING_BYTES = 256;

export function specOf<Spec extends Partial<RecordSpec>>(given: RecordValue | Spec): Spec | RecordSpec {
  return typeof given === 'object' && !Array.isArray(given) ? { ...given } : { value: given };
}

function typeOf({ type, choices, value }: RecordSpec): NativeType {
  if (type) return type;
  if (choices) return 'enum';
  return typeof (Array.isArray(value) ? value[0] : value) === 'string' ? 'string' : 'float64';
}

export function bytesOf(text: string): number[] {
  return [...Buffer.from(text), 0];
}

/** A record's value, or one of its fields. */
export class Pv {
  readonly native: Native;
  readonly capacity: number;
  readonly record: Pv;
  /** Settles when the last put-with-completion on the record has. */
  processing: Promise<unknown> | undefined;
  private fields: Map<string, Pv> | undefined;
  private watchers: Set<(isProperty: boolean) => void> | undefined;
  private changedAt: number;

  constructor(
    readonly name: string,
    readonly spec: RecordSpec,
    private readonly clock: () => number,
    record?: Pv,
  ) {
    const type = typeOf(spec);
    this.native = NATIVES.find(({ name }) => name === type) as Native;
    this.record = record ?? this;
    spec.value = this.stored(spec.value);
    this.capacity = spec.capacity ?? (Array.isArray(spec.value) ? Math.max(spec.value.length, 2) : 1);
    this.changedAt = clock();
  }

  get timestamp(): number | null {
    const { timestamp = this.record.changedAt } = this.record.spec;
    return timestamp === 'advancing' ? this.clock() : timestamp;
  }

  get alarm(): { severity: Severity; status: string } {
    const { severity, status, timestamp, value, alarmLimits, warningLimits } = this.record.spec;
    if (severity || status) return { severity: severity ?? 'NO_ALARM', status: status ?? 'NO_ALARM' };
    if (timestamp === null) return { severity: 'INVALID', status: 'UDF' };
    const level = typeof value === 'number' ? value : Number.NaN;
    if (alarmLimits && level >= alarmLimits[1]) return { severity: 'MAJOR', status: 'HIHI' };
    if (alarmLimits && level <= alarmLimits[0]) return { severity: 'MAJOR', status: 'LOLO' };
    if (warningLimits && level >= warningLimits[1]) return { severity: 'MINOR', status: 'HIGH' };
    if (warningLimits && level <= warningLimits[0]) return { severity: 'MINOR', status: 'LOW' };
    return { severity: 'NO_ALARM', status: 'NO_ALARM' };
  }

  get driveLimits(): Limits | undefined {
    const limits = [Number(this.field('DRVL')?.spec.value), Number(this.field('DRVH')?.spec.value)] as const;
    return limits[1] > limits[0] ? limits : undefined;
  }

  get isLocked(): boolean {
    return this !== this.record.field('DISP') && Number(this.record.field('DISP')?.spec.value) === 1;
  }

  /** The capacity under `NAME.FIELD$`. */
  get longStringCapacity(): number {
    return Math.max(LONG_STRING_BYTES, Buffer.byteLength(String(this.spec.value)) + 1);
  }

  field(name: string): Pv | undefined {
    if (this.record !== this) return undefined;
    if (name === 'VAL' || name === '') return this;
    const known = this.fields?.get(name);
    if (known) return known;
    const given = this.spec.fields?.[name] ?? this.standardField(name);
    if (given === undefined) return undefined;
    const field = new Pv(`${this.name}.${name}`, specOf(given), this.clock, this);
    this.fields ??= new Map();
    this.fields.set(name, field);
    return field;
  }

  change(parts: Partial<RecordSpec>): void {
    const { fields, value, ...rest } = parts;
    Object.assign(this.spec, rest);
    if (value !== undefined) {
      this.spec.value = this.stored(value);
      this.changedAt = this.clock();
      if (this.spec.timestamp === null && !('timestamp' in parts)) this.spec.timestamp = undefined;
    }
    if (fields) this.spec.fields = { ...this.spec.fields, ...fields };
    for (const [name, field] of Object.entries(fields ?? {})) this.field(name)?.change(specOf(field));
    for (const name of ['SEVR', 'STAT', 'EGU']) {
      const derived = this.spec.fields?.[name] === undefined && this.fields?.get(name);
      if (derived) derived.change(specOf(this.standardField(name) ?? ''));
    }
    const isProperty = 'choices' in parts || 'units' in parts;
    for (const watcher of this.watchers ?? []) watcher(isProperty);
  }

  watch(watcher: (isProperty: boolean) => void): () => void {
    this.watchers ??= new Set();
    this.watchers.add(watcher);
    return () => this.watchers?.delete(watcher);
  }

  private stored(value: RecordValue): RecordValue {
    if (typeof value !== 'string' || this.native.name === 'string') return value;
    if (this.native.name === 'uint8') return bytesOf(value);
    const number = this.spec.choices?.includes(value) ? this.spec.choices.indexOf(value) : Number(value);
    if (Number.isNaN(number)) throw new Error(`${this.name} cannot hold "${value}"`);
    return number;
  }

  private standardField(name: string): RecordSpec | RecordValue | undefined {
    switch (name) {
      case 'NAME':
        return { value: this.name, readOnly: true };
      case 'RTYP':
        return { value: this.recordType(), readOnly: true };
      case 'DESC':
        return '';
      case 'SCAN':
        return this.spec.timestamp === 'advancing' ? '1 second' : 'Passive';
      case 'DISP':
        return { value: 0, type: 'uint8' };
      case 'DRVL':
      case 'DRVH':
        return ['ao', 'longout'].includes(String(this.field('RTYP')?.spec.value)) ? 0 : undefined;
      case 'EGU':
        return this.spec.units ?? '';
      case 'SEVR':
        return { value: this.alarm.severity, choices: [...SEVERITIES], readOnly: true };
      case 'STAT':
        return { value: this.alarm.status, choices: ALARM_STATUSES, readOnly: true };
      default:
        return undefined;
    }
  }

  private recordType(): string {
    if (this.capacity > 1) return 'waveform';
    const types: Partial<Record<NativeType, string>> = {
      string: 'stringout',
      enum: 'mbbo',
      int32: 'longout',
    };
    return types[this.native.name] ?? 'ao';
  }
}

/** What a channel name refers to. With `asBytes`, a string is served as an array of characters. */
export interface Target {
  pv: Pv;
  asBytes: boolean;
}

export class Database {
  private readonly records = new Map<string, Pv>();

  constructor(private readonly clock: () => number) {}

  add(name: string, given: RecordSpec | RecordValue): void {
    const record = new Pv(name, specOf(given), this.clock);
    for (const known of [name, ...(record.spec.aliases ?? [])]) this.records.set(known, record);
  }

  find(name: string): Target | undefined {
    const record = this.records.get(name);
    if (record) return { pv: record, asBytes: false };
    const dot = name.lastIndexOf('.');
    const asBytes = name.endsWith('$');
    const pv = this.records
      .get(name.slice(0, Math.max(dot, 0)))
      ?.field(name.slice(dot + 1, asBytes ? -1 : undefined));
    return pv && (!asBytes || pv.native.name === 'string') ? { pv, asBytes } : undefined;
  }
}

// The record fields that explain a reading. A field that does not exist costs a timeout to ask for,
// so which ones a record has is found out once and remembered. Their values are always read live.
import { LRUCache } from 'lru-cache';
import type { ReadOptions } from '../../core/call.js';
import { MINUTE } from '../../core/time.js';
import type { Epics, PvValue } from '../../providers/epics/types.js';
import type { DevicePv, PvRole } from '../devices/types.js';

/** The record has just answered, so its server is known to be there. */
const FIELD_PATIENCE_MS = 150;
const REMEMBERED_MS = 10 * MINUTE;
/** A server that seemed to have no fields may only have been slow. */
const NONE_REMEMBERED_MS = MINUTE;
const MAX_RECORDS = 20_000;

const MOTOR_FIELDS = ['RBV', 'HLS', 'LLS', 'LVIO', 'SPMG', 'MSTA', 'DMOV', 'RDBD'];
const BY_ROLE: Partial<Record<PvRole, readonly string[]>> = {
  setpoint: ['DISP'],
  state_setpoint: ['DISP'],
  motor: ['DISP', ...MOTOR_FIELDS],
};
const BY_TYPE: readonly (readonly [types: RegExp, fields: readonly string[]])[] = [
  [/^(?:ai|bi|mbbi|longin|int64in)$/, ['SIMM']],
  [/^(?:ao|bo|mbbo|longout|int64out)$/, ['OMSL']],
  [/^(?:ao|longout|int64out)$/, ['DRVL', 'DRVH']],
  [/^motor$/, MOTOR_FIELDS],
];

/** By PV name, then by field. */
export type FieldValues = Map<string, Record<string, PvValue>>;

type Wanted = readonly (readonly [pv: string, fields: readonly string[]])[];

export class RecordFields {
  private readonly known = new LRUCache<string, readonly string[]>({ max: MAX_RECORDS, ttl: REMEMBERED_MS });

  constructor(private readonly epics: Epics) {}

  /** The fields of those records that have been explored. It can run beside the read of their values. */
  readKnown(pvs: readonly DevicePv[], read: ReadOptions, deadlineMs: number): Promise<FieldValues> {
    const wanted = pvs.map(({ name }) => [name, this.known.get(name) ?? []] as const);
    return this.ask(wanted, { ...read, deadlineMs });
  }

  /** Finds and reads the fields of the other records, which must have answered. */
  async explore(pvs: readonly DevicePv[], read: ReadOptions, deadlineMs: number): Promise<FieldValues> {
    const unexplored = pvs.filter(({ name }) => !this.known.has(name) && !name.includes('.'));
    if (unexplored.length === 0) return new Map();
    const options = { ...read, patienceMs: FIELD_PATIENCE_MS, deadlineMs: deadlineMs / 2 };
    const values = await this.ask(
      unexplored.map(({ name, role }) => [name, ['RTYP', ...(BY_ROLE[role] ?? ['SCAN'])]]),
      options,
    );
    const ofTypes = await this.ask(
      unexplored.map((pv) => [
        pv.name,
        fieldsOfType(values.get(pv.name)?.RTYP, pv === pvs[0] && pv.role === 'other'),
      ]),
      options,
    );
    for (const { name } of unexplored) {
      const { RTYP, ...fields } = { ...values.get(name), ...ofTypes.get(name) };
      values.set(name, fields);
      const ttl = RTYP === undefined ? NONE_REMEMBERED_MS : REMEMBERED_MS;
      if (options.deadlineMs >= FIELD_PATIENCE_MS) this.known.set(name, Object.keys(fields), { ttl });
    }
    return values;
  }

  private async ask(wanted: Wanted, options: Parameters<Epics['read']>[1]): Promise<FieldValues> {
    const asked = wanted.flatMap(([pv, fields]) => fields.map((field) => ({ pv, field })));
    const values: FieldValues = new Map();
    if (asked.length === 0) return values;
    const results = await this.epics.read(
      asked.map(({ pv, field }) => `${pv}.${field}`),
      options,
    );
    asked.forEach(({ pv, field }, index) => {
      const result = results[index];
      if (result?.state === 'ok') values.set(pv, { ...values.get(pv), [field]: result.value });
    });
    return values;
  }
}

/** @param mayBeMotor for a device's main PV whose name tells nothing, on a server that gives no record type */
function fieldsOfType(type: PvValue | undefined, mayBeMotor: boolean): string[] {
  if (type === undefined) return mayBeMotor ? MOTOR_FIELDS : [];
  return BY_TYPE.flatMap(([types, fields]) => (types.test(String(type)) ? fields : []));
}

// Reads a device's PVs for the rules.
import type { Epics, PvReading, PvResult } from '../../providers/epics/types.js';
import type { Device, DevicePv, PvRole } from '../devices/types.js';
import type { FanOut } from '../sections.js';
import type { Absence, Reading, Signals } from './evidence.js';
import { type FieldValues, RecordFields } from './record-fields.js';
import { namesOf } from './signals.js';

/** Of a device's PVs, only the first few are worth their record fields. */
const MAX_EXPLAINED_PVS = 12;
/** For a name that was just probed for in vain, while its siblings answered. */
const GUESS_PATIENCE_MS = 10;
/** A read ends this much before the deadline, so that what did arrive is reported. */
const DEADLINE_MARGIN_MS = 25;

const BY_IMPORTANCE: readonly PvRole[] = [
  'motor',
  'state_readback',
  'interlock',
  'heartbeat',
  'readback',
  'setpoint',
  'state_setpoint',
  'other',
  'command',
];
const NO_FIELDS: Reading['fields'] = Object.freeze({});
const IMAGE = /ArrayData$|:Image$/i;

/** The PVs that say most about a device, first. When some must go, images do: they weigh megabytes. */
export function statusPvs({ pvs, primaryPv, pairs }: Device, most: number): DevicePv[] {
  const [mainPair] = pairs;
  const rankOf = ({ name, role }: DevicePv): number => {
    if (name === primaryPv) return -2;
    return name === mainPair?.setpoint || name === mainPair?.readback ? -1 : BY_IMPORTANCE.indexOf(role);
  };
  const wanted =
    pvs.length > MAX_EXPLAINED_PVS ? pvs.filter((pv) => rankOf(pv) < 0 || !IMAGE.test(pv.name)) : pvs;
  return wanted.toSorted((a, b) => rankOf(a) - rankOf(b)).slice(0, most);
}

export class LiveSignals {
  private readonly fields: RecordFields;

  constructor(private readonly epics: Epics) {
    this.fields = new RecordFields(epics);
  }

  /**
   * Values with their metadata and record fields.
   * @param pvs most important first
   */
  async read(pvs: readonly DevicePv[], fanOut: FanOut, patienceMs?: number): Promise<Signals> {
    const { read } = fanOut;
    const deadlineMs = readDeadline(fanOut);
    const hasSurePvs = pvs.some(({ guessed }) => !guessed);
    const isLongShot = (pv: DevicePv): boolean => hasSurePvs && pv.guessed && pv !== pvs[0];
    const [likely, longShots] = [pvs.filter((pv) => !isLongShot(pv)), pvs.filter(isLongShot)];
    const explained = pvs.slice(0, MAX_EXPLAINED_PVS).filter(({ role }) => role !== 'command');
    const [results, guesses, known] = await Promise.all([
      this.epics.describe(namesOf(likely), { ...read, deadlineMs, patienceMs }),
      this.epics.describe(namesOf(longShots), { ...read, deadlineMs, patienceMs: GUESS_PATIENCE_MS }),
      this.fields.readKnown(explained, read, Math.min(deadlineMs, patienceMs ?? deadlineMs)),
    ]);
    const signals = signalsOf([...likely, ...longShots], [...results, ...guesses], known);
    await this.addFields(explained, signals.readings, fanOut);
    return signals;
  }

  /** Adds their fields to readings that were taken without. */
  async explain(readings: readonly Reading[], fanOut: FanOut): Promise<void> {
    const pvs = readings.map(({ name, role }) => ({ name, role, guessed: false }));
    const [known] = await Promise.all([
      this.fields.readKnown(pvs, fanOut.read, readDeadline(fanOut)),
      this.addFields(pvs, readings, fanOut),
    ]);
    for (const reading of readings) reading.fields = known.get(reading.name) ?? reading.fields;
  }

  private async addFields(
    pvs: readonly DevicePv[],
    readings: readonly Reading[],
    fanOut: FanOut,
  ): Promise<void> {
    const answered = new Set(namesOf(readings));
    const explorable = pvs.filter(({ name }) => answered.has(name));
    const found = await this.fields.explore(explorable, fanOut.read, readDeadline(fanOut));
    for (const reading of readings) reading.fields = found.get(reading.name) ?? reading.fields;
  }
}

export function readDeadline(fanOut: FanOut): number {
  return Math.max(1, fanOut.remainingMs() - DEADLINE_MARGIN_MS);
}

/** @param results one for each PV, in the same order */
export function signalsOf(
  pvs: readonly DevicePv[],
  results: readonly PvResult[],
  fields?: FieldValues,
): Signals {
  const seenAt = Date.now();
  const readings: Reading[] = [];
  const absences: Absence[] = [];
  pvs.forEach((pv, index) => {
    const result = results[index];
    if (result?.state === 'ok') {
      readings.push({
        ...result,
        role: roleSeen(pv.role, result),
        seenAt,
        fields: fields?.get(pv.name) ?? NO_FIELDS,
      });
    } else if (result) absences.push({ ...pv, ...result });
  });
  return { readings, absences };
}

/** A name cannot tell whether `Power` is a number or a switch. Its type can. */
function roleSeen(role: PvRole, { index }: PvReading): PvRole {
  if (index === undefined) return role;
  if (role === 'readback') return 'state_readback';
  return role === 'setpoint' ? 'state_setpoint' : role;
}

/** Whether no server answers for any of the PVs. Undefined when there are none. */
export function silenceOf({ readings, absences }: Signals): boolean | undefined {
  if (readings.length + absences.length === 0) return undefined;
  return (
    readings.length === 0 && absences.every(({ state }) => state === 'silent' || state === 'unresponsive')
  );
}

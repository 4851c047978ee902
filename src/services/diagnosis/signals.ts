// What readings and their archives mean, in the terms that several rules share.
import { MINUTE, SECOND, spokenDuration } from '../../core/time.js';
import type { PvReading, PvValue } from '../../providers/epics/types.js';
import type { Trend } from '../history/types.js';
import type { Absence, Evidence, Reading, Sighting } from './evidence.js';

/** Clocks this far apart are worth knowing about: the order of first faults can no longer be trusted. */
export const CLOCK_TOLERANCE_MS = 10 * SECOND;
const SHORTEST_STALL_MS = 3 * SECOND;
const SLOWEST_WATCHED_SCAN_MS = 2 * SECOND;
/** Fewer samples than this show no rhythm. */
const FEWEST_REGULAR_SAMPLES = 5;

const OFF = /^(?:\w+[ _])?(?:off|stand[ _-]?by|stby|disabled?|idle|done|stop(?:ped)?|spento|aus)$/i;
const FEATURE =
  /ramp|callback|remote|local|ready|standby|trig|feedback|auto|sim|fan|degauss|cycl|shutter|test/i;
const BEAM_SIGNAL = /sum|intens|charge|tmit|signal|[:_-]q(?![a-z\d])/i;
const ON = /^(?:\w+[ _])?(?:on|enabled?|run(?:ning)?|operat\w+|acquir\w+|acceso|ein)$/i;

export function namesOf(pvs: readonly { name: string }[]): string[] {
  return pvs.map(({ name }) => name);
}

export function isValid(reading: PvReading): boolean {
  return reading.severity !== 'INVALID';
}

export function isNeverProcessed(reading: PvReading): boolean {
  return reading.severity === 'INVALID' && reading.status === 'UDF';
}

/** Whether people or programs write it, so that it may rest for weeks. */
export function isWritten({ role }: Reading | Absence): boolean {
  return role === 'setpoint' || role === 'state_setpoint' || role === 'command';
}

/** A search was answered with an address where nothing listens, as a stale gateway or name server gives. */
export function isRefused({ message = '' }: Absence): boolean {
  return message.includes('ECONNREFUSED');
}

export function readingOf({ readings }: Evidence, name: string | undefined): Reading | undefined {
  return readings.find((reading) => reading.name === name);
}

/** Whether the device stands or falls with this PV. */
export function isKeyPv({ device }: Evidence, name: string): boolean {
  return name === device.primaryPv || device.pairs.some((pair) => pair.readback === name);
}

export function numberOf(value: PvValue | undefined): number | undefined {
  const number = typeof value === 'bigint' ? Number(value) : value;
  return typeof number === 'number' && Number.isFinite(number) ? number : undefined;
}

/** A valid measurement, as opposed to a state or something written. */
export function isMeasurement(reading: Reading): boolean {
  const isMeasured = reading.role === 'readback' || reading.role === 'other';
  return (
    isMeasured && isValid(reading) && reading.index === undefined && numberOf(reading.value) !== undefined
  );
}

export function labelOf({ value, text }: PvReading): string {
  return typeof value === 'string' ? value.trim() : (text ?? '');
}

/** Whether a flag or a menu field is anything but its first state. */
export function isSet(value: PvValue | undefined): boolean {
  if (typeof value === 'string') return !/^(?:|0|no|false|off|ok|clear|normal)$/i.test(value);
  return value === true || Boolean(numberOf(value));
}

/** On or off, by a state's label or, for a bare switch, its number. */
export function switchPosition(reading: Reading | undefined): 'on' | 'off' | undefined {
  if (!reading || !isValid(reading)) return undefined;
  const label = labelOf(reading);
  if (OFF.test(label)) return 'off';
  if (ON.test(label)) return 'on';
  if (label || !/(?:pwr|power|on|enable|output)[a-z_:-]*$/i.test(reading.name.split(':').slice(-2).join(':')))
    return undefined;
  if (reading.value === 0) return 'off';
  return reading.value === 1 ? 'on' : undefined;
}

/** The state PV that says the device is off. */
export function offState({ readings }: Evidence): Reading | undefined {
  return readings.find(
    (pv) => pv.role === 'state_readback' && switchPosition(pv) === 'off' && isMainSwitch(pv),
  );
}

/** As opposed to the switch of one feature, such as `RAMP_ENABLE`. */
export function isMainSwitch({ name }: Reading): boolean {
  return !FEATURE.test(name.slice(name.search(/[^:}]*(?::(?:rbv?|sts|sp|cmd))?$/i)));
}

/** A position monitor that sees no charge has nothing to measure. */
export function lacksBeam({ device, readings }: Evidence): boolean {
  if (![device.name, ...device.kinds].some((word) => /bpm/i.test(word))) return false;
  const isDark = ({ value, status }: Reading): boolean =>
    value === 0 || status === 'LOW' || status === 'LOLO';
  return readings.some((pv) => isValid(pv) && BEAM_SIGNAL.test(pv.name) && isDark(pv));
}

export function scanPeriodMs({ fields }: Reading): number | undefined {
  const [, amount, unit = ''] = /^([\d.]+) *(second|minute|hz|hertz)/i.exec(String(fields.SCAN)) ?? [];
  if (!amount) return undefined;
  if (/^h/i.test(unit)) return SECOND / Number(amount);
  return Number(amount) * (/^m/i.test(unit) ? MINUTE : SECOND);
}

export function ageOf({ timestamp, seenAt }: Sighting): number | undefined {
  return timestamp === null ? undefined : seenAt - timestamp;
}

/** Whether a later look found a newer timestamp. */
export function isUpdating({ timestamp, later = [] }: Reading): boolean {
  return later.some((sighting) => (sighting.timestamp ?? 0) > (timestamp ?? 0));
}

/** A periodic record whose timestamp is many periods old, and was not seen to move. */
export function isOverdue(reading: Reading): boolean {
  const period = scanPeriodMs(reading);
  const age = ageOf(reading);
  if (period === undefined || age === undefined || isUpdating(reading)) return false;
  return age > Math.max(10 * period, SHORTEST_STALL_MS);
}

/** Whether it is scanned often enough for a diagnosis to see its next update. */
export function isWatchable(reading: Reading): boolean {
  return (scanPeriodMs(reading) ?? 0) <= SLOWEST_WATCHED_SCAN_MS;
}

/** The usual time between archived samples, where they have a rhythm. */
export function cadenceOf({ sampleCount, first, last }: Trend): number | undefined {
  if (sampleCount < FEWEST_REGULAR_SAMPLES || !first || !last) return undefined;
  return (last.time - first.time) / (sampleCount - 1);
}

/** A trend's values, from the sample before its window. */
export function archivedNumbers({ before, points }: Trend): number[] {
  return [before, ...points].map((point) => numberOf(point?.value)).filter((value) => value !== undefined);
}

export function primaryTrend({ trends, device }: Evidence): Trend | undefined {
  return trends.get(device.primaryPv ?? '');
}

/** "12.5 A", "FAULT" */
export function spokenValue(value: PvValue, units?: string): string {
  if (typeof value === 'object') return 'an array';
  const text = typeof value === 'number' && !Number.isInteger(value) ? Number(value.toPrecision(6)) : value;
  return units ? `${text} ${units}` : String(text);
}

/** "QF12:STATE_RB is FAULT (MAJOR/STATE)" */
export function spokenReading(reading: PvReading): string {
  const { name, value, text, units, severity, status } = reading;
  if (isNeverProcessed(reading)) return `${name} was never processed (INVALID/UDF)`;
  if (!isValid(reading)) return `${name} is INVALID/${status}`;
  const alarm = severity === 'NO_ALARM' ? '' : ` (${severity}/${status})`;
  return `${name} is ${spokenValue(text ?? value, units)}${alarm}`;
}

/** "12 min ago" */
export function ago(time: number, now: number): string {
  return `${spokenDuration(Math.max(0, now - time))} ago`;
}

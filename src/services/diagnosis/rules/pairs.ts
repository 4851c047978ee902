// Setpoints beside their readbacks.
import { MINUTE } from '../../../core/time.js';
import type { Trend } from '../../history/types.js';
import type { Evidence, Reading, Sighting } from '../evidence.js';
import { archivedNumbers, cadenceOf, isValid, numberOf, readingOf, spokenValue } from '../signals.js';

const RELATIVE_TOLERANCE = 0.02;
/** Around zero a share of the setpoint is no measure: these allow for offset and noise. */
const SMALL_SETPOINT_TOLERANCE = 0.1;
const ZERO_TOLERANCE = 0.5;
const TEMPERATURE_TOLERANCE = 1;
const TEMPERATURE_UNITS = /^(?:deg ?|°)?[CK]$|celsius/i;
/** Writing these presets a counter, which then runs on. */
const COUNTER = /count(?:er)?(?:_?(?:rbv?|sp))?$/i;

/** Behind a polarity switch, one side of a pair may carry the sign and the other not. */
const POLARITY = /[:_-]pol(?:arity)?(?![a-z])/i;

const RAMP_FLAG = /ramp(?:ing)?(?:[_:-]?(?:sts|rbv?|stat\w*|active))?$|busy|movn$|moving/i;
const RAMP_LABEL = /^(?!no|.*(?:done|end|complete)).*(?:ramp|moving|busy|cycling|degauss)/i;
const LATEST_RAMP_SAMPLE_MS = 2 * MINUTE;
/** An approach that would take longer than this is a drift. */
const LONGEST_RAMP_MS = 60 * MINUTE;

export interface Pair {
  setpoint: Reading;
  readback: Reading;
  target: number;
  actual: number;
  tolerance: number;
}

/** The numeric pairs whose two sides are both valid. */
export function valuePairs(evidence: Evidence): Pair[] {
  return evidence.device.pairs.flatMap((pair) => {
    const setpoint = readingOf(evidence, pair.setpoint);
    const readback = readingOf(evidence, pair.readback);
    const target = numberOf(setpoint?.value);
    const actual = numberOf(readback?.value);
    if (pair.kind !== 'value' || !setpoint || !readback || target === undefined || actual === undefined)
      return [];
    const areComparable =
      !setpoint.units || !readback.units || setpoint.units.toLowerCase() === readback.units.toLowerCase();
    if (!isValid(setpoint) || !isValid(readback) || !areComparable || COUNTER.test(setpoint.name)) return [];
    const isUnsigned = target * actual < 0 && evidence.readings.some(({ name }) => POLARITY.test(name));
    const tolerance = pair.tolerance ?? toleranceOf(target, readback);
    return { setpoint, readback, target: isUnsigned ? -target : target, actual, tolerance };
  });
}

function toleranceOf(target: number, { units = '' }: Reading): number {
  const size = Math.abs(target);
  const floor = size === 0 ? ZERO_TOLERANCE : Math.min(SMALL_SETPOINT_TOLERANCE, size / 2);
  return Math.max(size * RELATIVE_TOLERANCE, TEMPERATURE_UNITS.test(units) ? TEMPERATURE_TOLERANCE : floor);
}

export function mismatches(evidence: Evidence): Pair[] {
  return valuePairs(evidence).filter(
    ({ target, actual, tolerance }) => Math.abs(target - actual) > tolerance,
  );
}

export function spokenPair({ setpoint, readback }: Pair): string {
  const [actual, target] = [readback, setpoint].map(({ value, units }) => spokenValue(value, units));
  return `${readback.name} reads ${actual}, and ${setpoint.name} asks for ${target}`;
}

/** A recent setpoint proves nothing: the device must say that it is on its way, or be seen to be. */
export function isRamping(pair: Pair, { readings, trends, now }: Evidence): boolean {
  const trend = trends.get(pair.readback.name);
  return (
    readings.some(saysRamping) ||
    isSeenApproaching(pair) ||
    (trend !== undefined && isArchivedApproaching(pair, trend, now))
  );
}

function saysRamping(reading: Reading): boolean {
  const { name, role, value, index } = reading;
  if (!isValid(reading) || role === 'command' || role === 'state_setpoint') return false;
  if (typeof value === 'string' && RAMP_LABEL.test(value)) return true;
  return (index ?? value) === 1 && role !== 'setpoint' && RAMP_FLAG.test(name);
}

function isSeenApproaching({ readback, target, tolerance }: Pair): boolean {
  const path = distinctValues([readback, ...(readback.later ?? [])]);
  const [first] = path;
  const last = path.at(-1);
  if (!first || !last || path.length < 2) return false;
  const distances = path.map(({ value }) => Math.abs(target - Number(value)));
  const remaining = distances.at(-1) ?? 0;
  if (remaining <= tolerance) return true;
  const gains = distances.slice(1).map((distance, index) => (distances[index] ?? 0) - distance);
  const gained = (distances[0] ?? 0) - remaining;
  // Noise may also move the right way once or twice, but not by equal steps.
  const isSteady = gains.length > 1 ? Math.min(...gains) > Math.max(...gains) / 4 : gained > tolerance / 4;
  return isSteady && gained > 0 && (remaining / gained) * (last.seenAt - first.seenAt) < LONGEST_RAMP_MS;
}

/** On a slow scan only one step is seen. If it is a fair one the right way, it may be a ramp's or the noise's. */
export function tookOneStepCloser({ readback, target, actual, tolerance }: Pair): boolean {
  const [, next, ...more] = distinctValues([readback, ...(readback.later ?? [])]);
  if (!next || more.length > 0) return false;
  return Math.abs(target - actual) - Math.abs(target - Number(next.value)) > tolerance / 20;
}

export function distinctValues(sightings: readonly Sighting[]): Sighting[] {
  return sightings.filter((sighting, index) => sighting.value !== sightings[index - 1]?.value);
}

function isArchivedApproaching({ target, actual, tolerance }: Pair, trend: Trend, now: number): boolean {
  const patience = Math.max(LATEST_RAMP_SAMPLE_MS, Math.min(2 * (cadenceOf(trend) ?? 0), 5 * MINUTE));
  if (!trend.last || now - trend.last.time > patience) return false;
  const values = archivedNumbers(trend).slice(-3);
  const distances = values.map((value) => Math.abs(target - value));
  const [oldest = 0] = distances;
  const [previous = 0, latest = 0] = distances.slice(-2);
  const remaining = Math.abs(target - actual);
  const isStillGaining = previous - latest > tolerance / 4 || latest - remaining > tolerance / 4;
  return (
    isStillGaining && previous >= latest && remaining <= latest + tolerance && oldest - remaining > tolerance
  );
}

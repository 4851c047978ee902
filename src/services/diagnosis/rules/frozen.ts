// A reading that looks plausible and is not live.
import { DAY, MINUTE, spokenDuration } from '../../../core/time.js';
import type { Trend } from '../../history/types.js';
import type { Evidence, Reading } from '../evidence.js';
import type { FindingSeverity } from '../findings.js';
import {
  ageOf,
  archivedNumbers,
  isKeyPv,
  isMeasurement,
  isOverdue,
  isSet,
  isUpdating,
  isWritten,
  labelOf,
  lacksBeam,
  offState,
  spokenReading,
} from '../signals.js';
import { archivingOf, isLongPause } from './archive-facts.js';
import { isMotor } from './motor.js';
import type { Conclusion } from './rule.js';

/** With nothing else to go by, a measurement of this age is suspect. An older one is taken to be on-change. */
const SUSPECT_AGE_MS = [10 * MINUTE, 3 * DAY] as const;
const FEWEST_REVERSALS = 3;
const FEWEST_FLAT_SAMPLES = 4;

type Sign = Pick<Conclusion, 'confidence' | 'onset'> & { why: string; severity?: FindingSeverity };
type Check = (pv: Reading, evidence: Evidence) => Sign | false | undefined;

/** What the record says of itself. */
const RECORD_CHECKS: readonly Check[] = [
  ({ status, fields }) =>
    (status === 'SIMM' || isSet(fields.SIMM)) && {
      confidence: 'high',
      why: 'its record is in simulation mode',
    },
  ({ status }) => status === 'DISABLE' && { confidence: 'high', why: 'its record is disabled' },
  ({ status, severity }) =>
    status === 'LINK' &&
    severity === 'INVALID' && {
      confidence: 'medium',
      why: 'the record that it reads from is not valid, so look upstream',
    },
];

/** What a measurement's age and past say. They mean nothing on a device that is off, at rest or without beam. */
const TIMING_CHECKS: readonly Check[] = [
  (pv, evidence) =>
    isOverdue(pv) &&
    !mayBeSteady(pv, evidence) && {
      // Unless another record keeps time, the whole IOC may have stopped, or its clock be slow.
      confidence: lagsItsSiblings(pv, evidence.readings) ? 'high' : 'medium',
      why: `it is scanned every ${pv.fields.SCAN}, but was last processed ${spokenDuration(ageOf(pv) ?? 0)} ago`,
      onset: pv.timestamp ?? undefined,
    },
  lostItsNoise,
  hasNoFrames,
  isSuspiciouslyOld,
];

export function frozenReading(evidence: Evidence): Conclusion | undefined {
  const inputs = evidence.readings.filter((pv) => !isWritten(pv));
  const isAtRest = offState(evidence) !== undefined || isMotor(evidence) || lacksBeam(evidence);
  const measurements = inputs.filter(
    (pv) => !isAtRest && isMeasurement(pv) && (pv.role === 'readback' || isKeyPv(evidence, pv.name)),
  );
  const readbacks = inputs.filter((pv) => pv.role !== 'other' || isKeyPv(evidence, pv.name));
  const sign =
    firstSign(RECORD_CHECKS, readbacks, evidence) ?? firstSign(TIMING_CHECKS, measurements, evidence);
  if (!sign) return undefined;
  const { pv, why, severity = 'warning', confidence, onset } = sign;
  return {
    cause: 'frozen_reading',
    severity,
    confidence,
    scope: 'pv',
    message: `${pv.name} ${confidence === 'low' ? 'may not be' : 'is not'} live: ${why}.`,
    evidence: [spokenReading(pv), pv.fields.SCAN !== undefined && `Its SCAN is ${pv.fields.SCAN}`],
    next_step:
      'Do not trust the value. Check its trigger and acquisition, and its SCAN, disable and simulation fields.',
    explains: ['not_following', 'archiver_not_recording'],
    onset,
  };
}

function firstSign(
  checks: readonly Check[],
  pvs: readonly Reading[],
  evidence: Evidence,
): (Sign & { pv: Reading }) | undefined {
  for (const check of checks) {
    for (const pv of pvs) {
      const sign = check(pv, evidence);
      if (sign) return { pv, ...sign };
    }
  }
  return undefined;
}

/** A gateway keeps the timestamp of the last change, and a side reading may well rest for minutes. */
function mayBeSteady(pv: Reading, evidence: Evidence): boolean {
  return !isKeyPv(evidence, pv.name) && (ageOf(pv) ?? 0) < SUSPECT_AGE_MS[0];
}

function lostItsNoise(pv: Reading, evidence: Evidence): Sign | undefined {
  const { trends, lastActiveTrend, now } = evidence;
  const trend = lastActiveTrend?.pv === pv.name ? lastActiveTrend : trends.get(pv.name);
  const since = trend?.lastChangeAt;
  const isChanging = pv.later?.some(({ value }) => value !== pv.value);
  if (!trend || since === undefined || isChanging || now - since < SUSPECT_AGE_MS[0]) return undefined;
  const isRecorded = /^(?:archiving|known|unknown)$/.test(archivingOf(evidence, pv.name) ?? '');
  // A value that differs from the archive's last has moved on, unless its own timestamp has stopped too.
  const hasOldStamp = Math.abs((pv.timestamp ?? 0) - since) < MINUTE;
  if (!hasOldStamp && (!isRecorded || trend.last?.value !== pv.value || pv.value === 0)) return undefined;
  const flatSamples = trend.points.filter(({ time }) => time > since).length;
  const isFlat = flatSamples >= FEWEST_FLAT_SAMPLES || isLongPause(trend, since, now);
  if (!isFlat || !isNoisy(trend)) return undefined;
  return {
    confidence: hasOldStamp && lagsItsSiblings(pv, evidence.readings) ? 'high' : 'medium',
    why: `it used to fluctuate, and has been perfectly flat for ${spokenDuration(now - since)}`,
    onset: since,
  };
}

/** A ramp changes too, but only noise keeps turning round. */
function isNoisy(trend: Trend): boolean {
  const values = archivedNumbers(trend);
  const directions = values
    .map((value, index) => Math.sign(value - (values[index - 1] ?? value)))
    .filter(Boolean);
  const reversals = directions.filter((direction, index) => index > 0 && direction !== directions[index - 1]);
  return reversals.length >= FEWEST_REVERSALS;
}

function hasNoFrames({ name, value }: Reading, { readings }: Evidence): Sign | false {
  if (value !== 0 || !/(?:array|frame)_?rate/i.test(name)) return false;
  const isAcquiring = readings.some((pv) => /acquire/i.test(pv.name) && /^acquir/i.test(labelOf(pv)));
  return (
    isAcquiring && {
      confidence: 'medium',
      why: 'the camera is acquiring, but no frames arrive, as when its trigger is lost',
    }
  );
}

export function lagsItsSiblings(pv: Reading, readings: readonly Reading[]): boolean {
  const isFresh = (other: Reading): boolean => !isWritten(other) && (ageOf(other) ?? MINUTE) < MINUTE;
  return isMeasurement(pv) && (ageOf(pv) ?? 0) > MINUTE && readings.some(isFresh);
}

function isSuspiciouslyOld(pv: Reading, { device, readings, trends }: Evidence): Sign | false {
  const age = ageOf(pv) ?? 0;
  const isSuspect = pv.name === device.primaryPv && age > SUSPECT_AGE_MS[0] && age < SUSPECT_AGE_MS[1];
  if (!isSuspect || isUpdating(pv) || trends.get(pv.name)?.last) return false;

  const wasWatched = pv.later !== undefined;
  const shouldUpdate =
    pv.fields.SCAN === undefined ? wasWatched : pv.fields.SCAN === 'Passive' && lagsItsSiblings(pv, readings);
  return (
    shouldUpdate && {
      // Its scan is not known, so it may as well be processed only on change.
      severity: pv.fields.SCAN === undefined ? 'info' : 'warning',
      confidence: 'low',
      why: `it was last processed ${spokenDuration(age)} ago`,
      onset: pv.timestamp ?? undefined,
    }
  );
}

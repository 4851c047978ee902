import { listed } from '../../../core/text.js';
import { MINUTE, toIsoSeconds } from '../../../core/time.js';
import type { Evidence, Reading } from '../evidence.js';
import {
  isValid,
  isWritten,
  labelOf,
  namesOf,
  numberOf,
  primaryTrend,
  spokenReading,
  switchPosition,
} from '../signals.js';
import { alarmOnset, earliest } from './archive-facts.js';
import { isMotor } from './motor.js';
import { mismatches, spokenPair } from './pairs.js';
import type { Conclusion } from './rule.js';

const TRIPPED =
  /fault|\bflt\b|trip|interlock|intlk|ilk|error|fail|alarm|quench|over[ _-]?(?:temp|cur|volt|heat)|guasto/i;
const NEGATED =
  /^(?:no|not|non)(?:[ _-]|(?=fault|err|trip|alarm|int|ilk))|(?<!not[ _-]?)(?:\b|_)(?:ok|clear(?:ed)?|none|normal|reset|free|good)$|default/i;
const BAD_FOR_AN_INTERLOCK = /^(?:bad|nok|not[ _-]?ok|latched|triggered)$/i;
/** Which way round these are wired varies, so they count only when the output has dropped too. */
const RAISED = /^(?:active|yes|true|set|on|1)$/i;
const HIGH_MEANS_GOOD = /ok|good|ready|permit|healthy/i;
/** Such states may be in alarm, and are no trip. */
const MODE = /local|manual|ramp|mov|busy|init|warm/i;

/** Alarms this close to a trip are part of it. */
const ONE_TRIP_MS = 5 * MINUTE;

export function interlock(evidence: Evidence): Conclusion | undefined {
  // An INVALID value is no evidence of anything.
  const states = evidence.readings.filter((reading) => isValid(reading) && !isWritten(reading));
  const candidates = isMotor(evidence) ? states.filter(({ role }) => role === 'interlock') : states;
  if (!candidates.some((pv) => isTripped(pv) || isRaisedFlag(pv))) return undefined;
  const dropped = mismatches(evidence).filter(
    ({ actual, target }) => Math.abs(actual) < Math.abs(target) / 10,
  );
  const certain = candidates.filter(isTripped);
  const tripped = certain.length > 0 || dropped.length === 0 ? certain : candidates.filter(isRaisedFlag);
  if (tripped.length === 0) return undefined;

  const holders = tripped.filter(({ role }) => role !== 'state_readback' && role !== 'readback');
  const shown = [...holders, ...tripped.filter((reading) => !holders.includes(reading))];
  const first = firstToMove(tripped, evidence);
  const held = holders.length > 0 ? `: ${listed(namesOf(holders), 2)} holds it` : '';
  return {
    cause: 'interlock',
    severity: 'critical',
    confidence: certain.length > 0 ? 'high' : 'medium',
    scope: 'device',
    message: `${evidence.device.name} has tripped on an interlock or fault${held}.`,
    evidence: [...shown.slice(0, 4).map(spokenReading), dropped[0] && spokenPair(dropped[0]), first?.spoken],
    next_step:
      'This is the equipment, not the controls. Find and clear what tripped it, then reset it by its procedure: a latched bit outlives its cause.',
    explains: ['not_following', 'limit_alarm', 'frozen_reading', 'write_blocked', 'motor_blocked'],
    onset: first?.time,
  };
}

function isTripped(reading: Reading): boolean {
  const { role, severity, status } = reading;
  const label = labelOf(reading);
  const isState = role === 'state_readback' || role === 'interlock';
  const isInStateAlarm = severity === 'MAJOR' && status === 'STATE';
  if (role === 'interlock' && (severity === 'MAJOR' || BAD_FOR_AN_INTERLOCK.test(label))) return true;
  // Free text, such as the last error message, may be about the past.
  const isStateLabel = isState || (reading.index !== undefined && severity !== 'NO_ALARM');
  if (isStateLabel && TRIPPED.test(label) && !NEGATED.test(label)) return true;
  const isMerelyOff = role === 'state_readback' && switchPosition(reading) === 'off';
  return isInStateAlarm && !isMerelyOff && !MODE.test(label);
}

function isRaisedFlag(reading: Reading): boolean {
  if (reading.role !== 'interlock') return false;
  if (reading.severity === 'MINOR') return true;
  const isRaised = RAISED.test(labelOf(reading)) || Boolean(numberOf(reading.value));
  return isRaised !== HIGH_MEANS_GOOD.test(reading.name) && !NEGATED.test(labelOf(reading));
}

/** The first alarm that the archive saw around the trip. It may have cleared since, and left a latched bit. */
function firstToMove(
  tripped: readonly Reading[],
  evidence: Evidence,
): { time: number; spoken?: string } | undefined {
  const drop = primaryTrend(evidence)?.steps.findLast(({ standsOut }) => standsOut)?.time;
  const trippedAt = earliest(tripped.map((reading) => alarmOnset(evidence, reading))) ?? drop;
  if (trippedAt === undefined) return undefined;
  const [first, ...followers] = [...evidence.trends.values()]
    .flatMap(({ pv, alarmChanges }) => alarmChanges.map((change) => ({ pv, ...change })))
    .filter(({ severity, time }) => severity === 'MAJOR' && Math.abs(time - trippedAt) < ONE_TRIP_MS)
    .sort((a, b) => a.time - b.time);
  if (!first || !followers.some(({ time }) => time > first.time)) return { time: trippedAt };
  return {
    time: first.time,
    spoken: `${first.pv} went first (${first.status}), at ${toIsoSeconds(first.time)}`,
  };
}

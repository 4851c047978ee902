import { unique } from '../../../core/collections.js';
import { HOUR } from '../../../core/time.js';
import type { Evidence, Reading } from '../evidence.js';
import {
  ageOf,
  ago,
  isValid,
  lacksBeam,
  numberOf,
  offState,
  spokenReading,
  spokenValue,
} from '../signals.js';
import { alarmOnset } from './archive-facts.js';
import { isMotor, limitSwitchOf } from './motor.js';
import type { Conclusion } from './rule.js';

const LIMIT_STATUSES = /^(?:HIHI|HIGH|LOW|LOLO|HWLIMIT)$/;
/** Other rules give these their meaning. */
const JUDGED_ELSEWHERE = /^(?:STATE|COMM|TIMEOUT|READ|UDF|SCAN|DISABLE|SIMM)$/;

export function limitAlarm(evidence: Evidence): Conclusion | undefined {
  const alarms = evidence.readings.filter((pv) => isBeyondLimit(pv, evidence));
  const pressing = alarms.filter((pv) => !isStanding(pv, evidence) && !isLowBecauseOff(pv, evidence));
  const worst = pressing.find(({ severity }) => severity !== 'MINOR') ?? pressing[0] ?? alarms[0];
  if (!worst) return undefined;
  const onset = alarmOnset(evidence, worst);
  const limit = limitOf(worst);
  const isPressing = pressing.length > 0;
  const isLimit = LIMIT_STATUSES.test(worst.status);
  // Without its past, a MINOR alarm may be a standing one.
  const certainty = worst.severity === 'MINOR' && isPressing && onset === undefined ? 'medium' : 'high';
  const what = isLimit ? `beyond its ${/^L/.test(worst.status) ? 'lower' : 'upper'} alarm limit` : 'in alarm';
  return {
    cause: 'limit_alarm',
    severity: isPressing ? 'warning' : 'info',
    confidence: isLimit ? certainty : 'low',
    scope: 'pv',
    message: `${worst.name} is ${what}, at ${spokenValue(worst.value, worst.units)}${isPressing ? '' : ', which is old or expected'}.`,
    evidence: [
      ...unique([worst, ...alarms])
        .slice(0, 4)
        .map(spokenReading),
      limit !== undefined && `Its ${worst.status} limit is ${spokenValue(limit, worst.units)}`,
      onset !== undefined && `The alarm began ${ago(onset, evidence.now)}`,
    ],
    next_step: isPressing
      ? 'The controls work, so take the value as real. See how it got there (get_history), and call whoever looks after the equipment.'
      : 'Nothing to do now.',
    onset,
  };
}

function isBeyondLimit(pv: Reading, evidence: Evidence): boolean {
  if (pv.severity === 'NO_ALARM') return false;
  const isLimitSwitch =
    /^(?:HIGH|LOW|HWLIMIT)$/.test(pv.status) && isMotor(evidence) && limitSwitchOf(evidence, pv);
  if (LIMIT_STATUSES.test(pv.status)) return !isLimitSwitch;
  // No MAJOR alarm may pass as healthy, whatever its status.
  return isValid(pv) && pv.severity === 'MAJOR' && !JUDGED_ELSEWHERE.test(pv.status);
}

/** A MINOR alarm that has been there for over an hour. */
function isStanding(pv: Reading, { trends, now }: Evidence): boolean {
  if (pv.severity !== 'MINOR') return false;
  if ((ageOf(pv) ?? 0) > HOUR) return true;
  const trend = trends.get(pv.name);
  const lastHour = trend?.points.filter(({ time }) => now - time < HOUR) ?? [];
  const samples =
    lastHour.length > 0 ? [...(trend?.before ? [trend.before] : []), ...lastHour] : [trend?.last];
  const wasInAlarm = (sample: (typeof samples)[number]): boolean =>
    sample !== undefined && (sample.severity !== 'NO_ALARM' || isPastLimit(pv, numberOf(sample.value)));
  return samples.every(wasInAlarm);
}

function isLowBecauseOff(pv: Reading, evidence: Evidence): boolean {
  const isOutput = evidence.device.pairs.some(({ readback }) => readback === pv.name);
  return /^LO/.test(pv.status) && ((isOutput && offState(evidence) !== undefined) || lacksBeam(evidence));
}

function isPastLimit(pv: Reading, value: number | undefined): boolean {
  const limit = limitOf(pv);
  return (
    value !== undefined && limit !== undefined && (/^L/.test(pv.status) ? value <= limit : value >= limit)
  );
}

function limitOf({ status, warningLimits, alarmLimits }: Reading): number | undefined {
  const limits = {
    LOLO: alarmLimits?.[0],
    LOW: warningLimits?.[0],
    HIGH: warningLimits?.[1],
    HIHI: alarmLimits?.[1],
  };
  return numberOf(limits[status as keyof typeof limits]);
}

import { MINUTE, SECOND } from '../../../core/time.js';
import type { Evidence, Reading } from '../evidence.js';
import {
  ageOf,
  ago,
  isMainSwitch,
  isValid,
  labelOf,
  numberOf,
  offState,
  readingOf,
  spokenReading,
  switchPosition,
} from '../signals.js';
import { isMotor, isMoving } from './motor.js';
import { isRamping, mismatches, type Pair, spokenPair, tookOneStepCloser, valuePairs } from './pairs.js';
import type { Conclusion } from './rule.js';

const LOCAL = /^(?:\w+[ _])?(?:local[e]?|loc|front[ _-]?panel)(?:[ _]\w+)?$/i;
const OPEN_OR_CLOSED = /^(open|close)(?:e?d)?$/i;
/** A device may take this long to start moving. */
const REACTION_TIME_MS = 5 * SECOND;
const RIPPLE_WINDOW_MS = 15 * MINUTE;
const FEWEST_SWINGS = 4;

type Draft = Pick<Conclusion, 'message' | 'evidence' | 'next_step'> & Partial<Conclusion>;

function finding(draft: Draft): Conclusion {
  return { cause: 'not_following', severity: 'warning', confidence: 'high', scope: 'device', ...draft };
}

export function notFollowing(evidence: Evidence): Conclusion | undefined {
  const apart = mismatches(evidence);
  return (
    inLocalMode(evidence, apart) ??
    switchedOff(evidence, apart) ??
    ignoringCommand(evidence) ??
    offSetpoint(evidence, apart) ??
    rippling(evidence)
  );
}

/** The readbacks that are off their setpoints for no reason that one look can see. */
export function unexplainedReadbacks(evidence: Evidence): Reading[] {
  const isExplained = offState(evidence) ?? evidence.readings.find(saysLocal);
  return isExplained ? [] : lagging(evidence, mismatches(evidence)).map(({ readback }) => readback);
}

function lagging(evidence: Evidence, apart: readonly Pair[]): Pair[] {
  const isUnderWay = apart.length > 0 && isMotor(evidence) && isMoving(evidence);
  return isUnderWay ? [] : apart.filter((pair) => !isRamping(pair, evidence));
}

function saysLocal(reading: Reading): boolean {
  if (!isValid(reading)) return false;
  const label = labelOf(reading);
  if (LOCAL.test(label)) return true;
  const [, subject] = /[:_-](local|remote)(?:[_-](?:rbv?|sts|mode))?$/i.exec(reading.name) ?? [];
  const flag = reading.index ?? numberOf(reading.value);
  const isBareFlag = /^(?:|yes|no|true|false|on|off)$/i.test(label);
  return subject !== undefined && isBareFlag && flag === (/local/i.test(subject) ? 1 : 0);
}

function inLocalMode(evidence: Evidence, [mismatch]: readonly Pair[]): Conclusion | undefined {
  const mode = evidence.readings.find(saysLocal);
  if (!mode) return undefined;
  return finding({
    confidence: mismatch ? 'high' : 'medium',
    message: `${evidence.device.name} is in local mode, so it ignores what is set from the control room.`,
    evidence: [spokenReading(mode), mismatch && spokenPair(mismatch)],
    next_step: 'Ask whether someone is working on it, then switch it to remote at its front panel.',
    explains: ['frozen_reading'],
    onset: lastStep(evidence, mode),
  });
}

function switchedOff(evidence: Evidence, [mismatch]: readonly Pair[]): Conclusion | undefined {
  const { device, readings } = evidence;
  const state = offState(evidence);
  if (!state) return undefined;
  const paired = device.pairs.find(({ readback }) => readback === state.name)?.setpoint;
  const command =
    readingOf(evidence, paired) ??
    readings.find((pv) => pv.role === 'state_setpoint' && switchPosition(pv) && isMainSwitch(pv));
  const wanted = switchPosition(command);
  const facts = [
    spokenReading(state),
    wanted && command && spokenReading(command),
    mismatch && spokenPair(mismatch),
  ];
  const isIgnoringOn = wanted === 'on' && paired !== undefined;
  if (wanted === 'off' || (!mismatch && !isIgnoringOn)) {
    return finding({
      severity: 'info',
      message: `${device.name} is off${wanted === 'off' ? ', as it was told to be' : ', and nothing is asked of it'}.`,
      evidence: facts,
      next_step: 'Nothing to do, unless it should be on.',
    });
  }
  return finding({
    severity: 'critical',
    confidence: wanted === 'on' ? 'high' : 'medium',
    message: `${device.name} is ${labelOf(state) || 'off'}${wanted === 'on' ? ' although it was told to be on' : ', so it does not follow its setpoint'}.`,
    evidence: facts,
    next_step:
      'See in the logbook whether it was switched off for a reason, then switch it on by its procedure.',
    explains: ['frozen_reading'],
    onset: lastStep(evidence, state),
  });
}

/** A valve that was told to open, and is closed. */
function ignoringCommand(evidence: Evidence): Conclusion | undefined {
  const positionOf = (reading: Reading | undefined): string | undefined =>
    reading && isValid(reading) ? OPEN_OR_CLOSED.exec(labelOf(reading))?.[1]?.toLowerCase() : undefined;
  for (const pair of evidence.device.pairs) {
    const command = readingOf(evidence, pair.setpoint);
    const state = readingOf(evidence, pair.readback);
    const wanted = positionOf(command);
    if (!command || !state || !wanted || (positionOf(state) ?? wanted) === wanted) continue;
    return finding({
      confidence: 'medium',
      message: `${evidence.device.name} was told to ${wanted}, and has not.`,
      evidence: [spokenReading(command), spokenReading(state)],
      next_step: 'Check its permits and its drive, such as compressed air, before commanding it again.',
    });
  }
  return undefined;
}

function offSetpoint(evidence: Evidence, apart: readonly Pair[]): Conclusion | undefined {
  const { device, now } = evidence;
  const [stuck] = lagging(evidence, apart);
  if (!stuck) {
    const message = `${device.name} is on its way to its setpoint.`;
    return (
      apart[0] &&
      finding({
        severity: 'info',
        message,
        evidence: [spokenPair(apart[0])],
        next_step: 'Wait for it to arrive.',
      })
    );
  }
  if (tookOneStepCloser(stuck)) {
    return finding({
      severity: 'info',
      confidence: 'low',
      message: `${device.name} is off its setpoint, and may be ramping slowly towards it.`,
      evidence: [spokenPair(stuck)],
      next_step: 'Look again in a minute, or follow it (watch_pv).',
    });
  }
  const { setpoint, readback, target, actual, tolerance } = stuck;
  const differsInSignOnly = Math.abs(target + actual) <= tolerance;
  const isJustSet = (ageOf(setpoint) ?? REACTION_TIME_MS) < REACTION_TIME_MS;
  const setAt = lastStep(evidence, setpoint);
  const leftAt = evidence.trends.get(readback.name)?.steps.findLast(({ standsOut }) => standsOut)?.time;
  // An interlock or a switch may be hiding in a PV that was not seen, and a slow ramp in the archive.
  const isSeenOn =
    evidence.absences.length === 0 &&
    evidence.readings.some((pv) => pv.role === 'state_readback' && switchPosition(pv) === 'on');
  const isSure = !isJustSet && !differsInSignOnly && isSeenOn && evidence.trends.has(readback.name);
  return finding({
    confidence: isSure ? 'high' : 'medium',
    message: `${device.name} is not following its setpoint.`,
    evidence: [
      spokenPair(stuck),
      differsInSignOnly && 'They differ only in sign, as they may behind a polarity switch',
      setAt !== undefined && `The setpoint last changed ${ago(setAt, now)}`,
      readback.later && 'Watched briefly, the readback made no steady progress towards it',
    ],
    next_step: isJustSet
      ? 'The setpoint is only seconds old: look again shortly.'
      : 'Look at the trend for saturation or drift (plot_pv_history), and have the equipment checked. Restarting the IOC will not help.',
    onset: Math.max(setAt ?? 0, leftAt ?? 0) || undefined,
  });
}

function rippling(evidence: Evidence): Conclusion | undefined {
  const pair = valuePairs(evidence).find((candidate) => swingsOf(candidate, evidence) >= FEWEST_SWINGS);
  if (!pair) return undefined;
  return finding({
    confidence: 'medium',
    message: `${evidence.device.name} swings around its setpoint.`,
    evidence: [
      `In the last 15 min ${pair.readback.name} swung ${swingsOf(pair, evidence)} times beyond its tolerance, with the setpoint at rest`,
    ],
    next_step: 'Look at the ripple (plot_pv_history), and have the regulation checked.',
  });
}

/** How often the archived readback went from too high to too low, or back. */
function swingsOf({ setpoint, readback, target, tolerance }: Pair, { trends, now }: Evidence): number {
  const since = now - RIPPLE_WINDOW_MS;
  const { min = target, max = target } = trends.get(readback.name)?.statistics ?? {};
  if (max - min < 4 * tolerance) return 0;
  const setpointTrend = trends.get(setpoint.name);
  const setAt = setpointTrend ? (setpointTrend.lastChangeAt ?? 0) : (setpoint.timestamp ?? 0);
  if (setAt > since) return 0;
  const recent = trends
    .get(readback.name)
    ?.points.filter(({ time, severity }) => time > since && severity !== 'INVALID');
  const sides = (recent ?? []).flatMap(({ min, max }) => [
    ...((max ?? target) > target + 2 * tolerance ? ['high'] : []),
    ...((min ?? target) < target - 2 * tolerance ? ['low'] : []),
  ]);
  return sides.filter((side, index) => index > 0 && side !== sides[index - 1]).length;
}

function lastStep({ trends }: Evidence, { name }: Reading): number | undefined {
  return trends.get(name)?.steps.at(-1)?.time;
}

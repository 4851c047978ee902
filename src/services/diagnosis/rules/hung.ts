import { DAY, MINUTE, spokenDuration } from '../../../core/time.js';
import type { Evidence, Reading } from '../evidence.js';
import { notesOf, quoted } from '../log-digest.js';
import {
  ageOf,
  isMeasurement,
  isOverdue,
  isRefused,
  isUpdating,
  isWatchable,
  scanPeriodMs,
  spokenReading,
} from '../signals.js';
import { silenceOnset, stillReceived } from './archive-facts.js';
import { figuresOf, iocName, isRunning, spokenPod, warningEvents } from './pod-state.js';
import type { Conclusion } from './rule.js';

const RECENT_OVERLOAD_MS = 30 * MINUTE;
const SLOWEST_HEARTBEAT_MS = 2 * MINUTE;

export function hung(evidence: Evidence): Conclusion | undefined {
  const { readings, absences, pod, workload, log, now, isSilent } = evidence;
  // With no process there is nothing to hang, whatever a gateway or another server still gives.
  if (pod === null && workload?.replicas === 0) return undefined;
  if (pod !== undefined && !isRunning(pod) && readings.length === 0) return undefined;
  const unresponsive = absences.find((absence) => absence.state === 'unresponsive' && !isRefused(absence));
  const stuck = readings.find(({ severity, status }) => severity === 'INVALID' && status === 'SCAN');
  // If one old timestamp is seen to move, the others are old because the clock is.
  const overdue = readings.some(isUpdating) ? [] : readings.filter((pv) => hasStopped(pv, evidence));
  const isStalled = isSilent || overdue.length > 0;

  // An IOC that hangs stops logging, so its complaints count for longer unless a scan is seen to keep time.
  const keepsTime = readings.some((pv) => scanPeriodMs(pv) !== undefined && !isOverdue(pv));
  const oldestComplaint = now - (keepsTime ? RECENT_OVERLOAD_MS : DAY);
  const overload = notesOf(log, 'overloaded').filter(
    ({ time = now }) => isStalled || stuck || time > oldestComplaint,
  );
  const signs = [
    unresponsive && `The server of ${unresponsive.name} is there, but does not reply`,
    stuck && `${spokenReading(stuck)}: it has been stuck in processing for over ten scans`,
    ...stoppedScans(evidence, overdue),
    ...quoted(overload),
    ...(isSilent ? warningEvents(evidence, /liveness/i) : []),
    ...(isStalled ? figuresOf(evidence, 'load') : []),
  ].filter(Boolean);
  const isAliveElsewhere = isSilent && !unresponsive && overload.length === 0 && stillReceived(evidence);
  if (signs.length === 0 || isAliveElsewhere) return undefined;

  const isFelt = isStalled || stuck !== undefined || unresponsive !== undefined;
  return {
    cause: 'ioc_hung',
    severity: isFelt ? 'critical' : 'warning',
    confidence: isFelt && (signs.length > 1 || stuck) ? 'high' : 'medium',
    scope: 'ioc',
    message: `${iocName(evidence)} is ${isFelt ? 'hung or overloaded: its records are not being processed' : 'overloaded'}.`,
    evidence: [...signs, overdue[0] && spokenAge(overdue[0]), spokenPod(evidence)],
    next_step:
      'Look at its load (inspect_pod), then restart the IOC (restart_ioc). That interrupts all its devices.',
    explains: isFelt
      ? ['network_path', 'ioc_not_answering', 'frozen_reading', 'not_following', 'archiver_not_recording']
      : [],
    onset: silenceOnset(evidence) ?? overdue[0]?.timestamp ?? undefined,
  };
}

/** One stale record is a frozen reading. The IOC is to blame when its heartbeat or its other devices stop too. */
function stoppedScans({ neighbours, readings }: Evidence, overdue: readonly Reading[]): string[] {
  if (overdue.length === 0) return [];
  const others = neighbours?.readings ?? [];
  const heartbeat = [...readings, ...others].find(hasStoppedBeating);
  if (heartbeat) return [`The heartbeat has stopped: ${spokenAge(heartbeat)}`];
  const periodic = [...readings, ...others].filter((reading) => scanPeriodMs(reading) !== undefined);
  const [other] = others.filter(isOverdue);
  return other && periodic.every(isOverdue) ? [`Other devices have stopped too: ${spokenAge(other)}`] : [];
}

function hasStopped(reading: Reading, { neighbours }: Evidence): boolean {
  if (hasStoppedBeating(reading)) return true;
  // A slow scan cannot be watched for long enough to rule out a slow clock.
  if (scanPeriodMs(reading) !== undefined) return isOverdue(reading) && isWatchable(reading);
  return restsWithoutPeriod(reading) && (neighbours?.readings.some(hasStoppedBeating) ?? false);
}

/** An old measurement with no known scan period. Only the IOC's heartbeat tells whether it has stopped. */
export function restsWithoutPeriod(reading: Reading): boolean {
  const isOld = (ageOf(reading) ?? 0) > SLOWEST_HEARTBEAT_MS;
  return isOld && isMeasurement(reading) && scanPeriodMs(reading) === undefined;
}

export function hasStoppedBeating(reading: Reading): boolean {
  if (reading.role !== 'heartbeat' || isUpdating(reading)) return false;
  return reading.fields.SCAN === undefined
    ? (ageOf(reading) ?? 0) > SLOWEST_HEARTBEAT_MS
    : isOverdue(reading);
}

function spokenAge(reading: Reading): string {
  return `${reading.name} was last processed ${spokenDuration(ageOf(reading) ?? 0)} ago`;
}

import { DAY, MINUTE, SECOND } from '../../../core/time.js';
import type { Step } from '../../history/types.js';
import type { Evidence, Reading } from '../evidence.js';
import { type LogNote, notesOf, quoted } from '../log-digest.js';
import { ago, isNeverProcessed, numberOf, primaryTrend, spokenReading, spokenValue } from '../signals.js';
import { runningSince, spokenPod } from './pod-state.js';
import type { Conclusion } from './rule.js';

/** From just before the container's start to the end of a slow boot. */
const BOOT_WINDOW_MS = [-15 * SECOND, 3 * MINUTE] as const;
/** A boot takes up to a minute or so, and nobody has changed a setting by hand before it is over. */
const UNATTENDED_MS = 90 * SECOND;
/** The archiver's first sample after an outage. */
const RECONNECT_MS = 30 * SECOND;

const LOSS = {
  cause: 'settings_lost_at_restart',
  scope: 'ioc',
  next_step:
    "Restore the settings from a snapshot or the archive, and check the IOC's other devices and its autosave volume. Another restart will not help.",
  explains: ['not_following', 'frozen_reading', 'limit_alarm'],
} as const;

export function settingsLost(evidence: Evidence): Conclusion | undefined {
  const setpoints = evidence.readings.filter(({ role }) => role === 'setpoint');
  return archivedLoss(setpoints, evidence) ?? loggedLoss(setpoints, evidence);
}

/** The archive shows setpoints that stepped with the restart. */
function archivedLoss(setpoints: readonly Reading[], evidence: Evidence): Conclusion | undefined {
  const { device, pod, now } = evidence;
  const complaints = autosaveComplaints(evidence);
  const losses = setpoints.flatMap((setpoint) => lossOf(setpoint, evidence, complaints.length > 0) ?? []);
  if (!losses[0]) return undefined;
  const onset = runningSince(pod) ?? losses[0].step.time;
  const steps = losses.map(
    ({ pv, step }) =>
      `${pv.name} went from ${spokenValue(step.from)} to ${spokenValue(step.to, pv.units)} at the restart`,
  );
  return {
    ...LOSS,
    severity: 'warning',
    confidence: complaints.length > 0 && pod ? 'high' : 'medium',
    message: `${device.name} lost its settings when its IOC restarted ${ago(onset, now)}.`,
    evidence: [...steps.slice(0, 3), ...quoted(complaints), spokenPod(evidence)],
    onset,
  };
}

/** The log shows a failed restore, and the setpoints are blank or have not been set since. */
function loggedLoss(setpoints: readonly Reading[], evidence: Evidence): Conclusion | undefined {
  const { device, pod, log, trends, now } = evidence;
  const onset = runningSince(pod);
  if (onset === undefined || now - onset > DAY || notesOf(log, 'restore_failed').length === 0)
    return undefined;
  const isBlank = areBlank(setpoints, evidence);
  const suspect = isBlank
    ? setpoints[0]
    : setpoints.find(({ timestamp }) => timestamp && isAtBoot(timestamp - onset));
  const isLikely = isBlank && hasRunBefore(setpoints, evidence);
  // It may have been a first boot, which only matters as a doubt where no archive says so.
  if (!suspect || (!isLikely && setpoints.some(({ name }) => trends.has(name)))) return undefined;
  return {
    ...LOSS,
    severity: isLikely ? 'warning' : 'info',
    confidence: isLikely ? 'medium' : 'low',
    message: `${device.name} may have lost its settings when its IOC restarted ${ago(onset, now)}.`,
    evidence: [spokenReading(suspect), ...quoted(autosaveComplaints(evidence)), spokenPod(evidence)],
    onset,
  };
}

function autosaveComplaints({ log, previousLog }: Evidence): LogNote[] {
  return [...notesOf(previousLog, 'save_failed'), ...notesOf(log, 'save_failed', 'restore_failed')];
}

function isAtBoot(sinceStart: number): boolean {
  return sinceStart >= BOOT_WINDOW_MS[0] && sinceStart <= BOOT_WINDOW_MS[1];
}

/** The setpoint's last step, if it came with the restart and nobody has set it since. */
function lossOf(
  pv: Reading,
  evidence: Evidence,
  logComplains: boolean,
): { pv: Reading; step: Step } | undefined {
  const paired = evidence.device.pairs.find(({ setpoint }) => setpoint === pv.name)?.readback;
  const own = evidence.trends.get(pv.name);
  // Where only the readback is archived, its fall to a blank setpoint tells the same story.
  const trend = own?.last || pv.value !== 0 ? own : evidence.trends.get(paired ?? '');
  const step = trend?.steps.findLast(({ standsOut }) => standsOut || trend === own);
  const [from, to, live] = [step?.from, step?.to, pv.value].map(numberOf);
  if (!step || from === undefined || to === undefined || live === undefined) return undefined;
  if (Math.abs(live - to) > Math.abs(from - to) / 20) return undefined;

  const start = runningSince(evidence.pod);
  const sinceStart = start === undefined ? undefined : step.time - start;
  const followsOutage = trend?.gaps.some(
    ({ reason, end }) =>
      reason === 'disconnected' && end !== null && Math.abs(step.time - end) < RECONNECT_MS,
  );
  if (sinceStart === undefined)
    return followsOutage && (live === 0 || logComplains) ? { pv, step } : undefined;
  const looksUnattended = live === 0 || logComplains || followsOutage || sinceStart < UNATTENDED_MS;
  return isAtBoot(sinceStart) && looksUnattended ? { pv, step } : undefined;
}

/** Whether all are zero or unset, and the archive does not show that they were zero anyway. */
function areBlank(setpoints: readonly Reading[], { trends }: Evidence): boolean {
  const archived = setpoints.flatMap(({ name }) => trends.get(name)?.last ?? []);
  if (archived.length > 0 && archived.every(({ value }) => value === 0)) return false;
  return setpoints.every((pv) => pv.value === 0 || isNeverProcessed(pv));
}

function hasRunBefore(setpoints: readonly Reading[], evidence: Evidence): boolean {
  const { log, previousLog, pod, trends } = evidence;
  const couldNotSave = [log, previousLog].some((digest) => notesOf(digest, 'save_failed').length > 0);
  const hasPast =
    setpoints.some(({ name }) => trends.get(name)?.last) || Boolean(primaryTrend(evidence)?.gapCount);
  return Boolean(pod?.restartCount) || couldNotSave || hasPast;
}

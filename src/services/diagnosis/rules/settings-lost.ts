import { DAY, MINUTE, SECOND } from '../../../core/time.js';
import type { Step } from '../../history/types.js';
import type { Evidence, Reading } from '../evidence.js';
import { notesOf, quoted } from '../log-digest.js';
import { ago, isNeverProcessed, numberOf, primaryTrend, spokenReading, spokenValue } from '../signals.js';
import { runningSince, spokenPod } from './pod-state.js';
import type { Conclusion } from './rule.js';

/** From just before the container's start to the end of a slow boot. */
const BOOT_WINDOW_MS = [-15 * SECOND, 3 * MINUTE] as const;
/** A boot takes up to a minute or so, and nobody has changed a setting by hand before it is over. */
const UNATTENDED_MS = 90 * SECOND;
/** The archiver's first sample after an outage. */
const RECONNECT_MS = 30 * SECOND;

export function settingsLost(evidence: Evidence): Conclusion | undefined {
  const { device, pod, log, previousLog, now } = evidence;
  const setpoints = evidence.readings.filter(({ role }) => role === 'setpoint');
  const complaints = [
    ...notesOf(previousLog, 'save_failed'),
    ...notesOf(log, 'save_failed', 'restore_failed'),
  ];
  const losses = setpoints.flatMap((setpoint) => lossOf(setpoint, evidence, complaints.length > 0) ?? []);
  const [loss] = losses;
  const blank = loss ? undefined : blankAfterFailedRestore(setpoints, evidence);
  if (!loss && !blank) return undefined;
  const isSure = loss && complaints.length > 0 && pod;
  // This may be a first boot, and there is no archive to ask.
  const isOnlyPossible = !loss && !hasRunBefore(setpoints, evidence);
  if (isOnlyPossible && setpoints.some(({ name }) => evidence.trends.has(name))) return undefined;
  const onset = runningSince(pod) ?? loss?.step.time;
  return {
    cause: 'settings_lost_at_restart',
    severity: 'warning',
    confidence: isSure ? 'high' : 'medium',
    ...(isOnlyPossible && { severity: 'info', confidence: 'low' }),
    scope: 'ioc',
    message: `${device.name} ${loss ? 'lost' : 'may have lost'} its settings when its IOC restarted${onset ? ` ${ago(onset, now)}` : ''}.`,
    evidence: [
      ...losses
        .slice(0, 3)
        .map(
          ({ pv, step }) =>
            `${pv.name} went from ${spokenValue(step.from)} to ${spokenValue(step.to, pv.units)} at the restart`,
        ),
      blank && spokenReading(blank),
      ...quoted(complaints),
      spokenPod(evidence),
    ],
    next_step:
      "Restore the settings from a snapshot or the archive, and check the IOC's other devices and its autosave volume. Another restart will not help.",
    explains: ['not_following', 'frozen_reading', 'limit_alarm'],
    onset,
  };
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
  const isAtBoot = sinceStart >= BOOT_WINDOW_MS[0] && sinceStart <= BOOT_WINDOW_MS[1];
  const looksUnattended = live === 0 || logComplains || followsOutage || sinceStart < UNATTENDED_MS;
  return isAtBoot && looksUnattended ? { pv, step } : undefined;
}

/** For lack of an archive: a failed restore, and every setpoint blank. */
function blankAfterFailedRestore(setpoints: readonly Reading[], evidence: Evidence): Reading | undefined {
  const { log, pod, trends, now } = evidence;
  if (notesOf(log, 'restore_failed').length === 0 || now - (runningSince(pod) ?? 0) > DAY) return undefined;
  const archived = setpoints.flatMap(({ name }) => trends.get(name)?.last ?? []);
  if (archived.length > 0 && archived.every(({ value }) => value === 0)) return undefined;
  return setpoints.every((pv) => pv.value === 0 || isNeverProcessed(pv)) ? setpoints[0] : undefined;
}

function hasRunBefore(setpoints: readonly Reading[], evidence: Evidence): boolean {
  const { log, previousLog, pod, trends } = evidence;
  const couldNotSave = [log, previousLog].some((digest) => notesOf(digest, 'save_failed').length > 0);
  const hasPast =
    setpoints.some(({ name }) => trends.get(name)?.last) || Boolean(primaryTrend(evidence)?.gapCount);
  return Boolean(pod?.restartCount) || couldNotSave || hasPast;
}

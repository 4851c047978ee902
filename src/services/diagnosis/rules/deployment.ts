// A deployment is blamed only when the trouble follows it closely, or when it has itself failed.
import { listed, shorten } from '../../../core/text.js';
import { DAY, MINUTE } from '../../../core/time.js';
import { hasFailedSync } from '../events.js';
import type { Evidence } from '../evidence.js';
import { ago, isNeverProcessed, isValid, namesOf, spokenReading } from '../signals.js';
import {
  alarmOnset,
  earliest,
  mayHaveBegunAt,
  silenceOnset,
  spokenSilence,
  stillReceived,
} from './archive-facts.js';
import { bootErrors, iocAnswers, missingPvs } from './partial-boot.js';
import { follows, iocName, runningSince, spokenPod, syncBefore } from './pod-state.js';
import type { Conclusion } from './rule.js';

/** With no archive to date the trouble, only a sync this recent is suspected. */
const RECENT_SYNC_MS = 30 * MINUTE;

export function changedByDeployment(evidence: Evidence): Conclusion | undefined {
  const { application, pod, device, isSilent } = evidence;
  if (!application || stillReceived(evidence)) return undefined;
  const gone = isSilent ? evidence.absences : missingPvs(evidence, true);
  const invalid = evidence.readings.filter((reading) => !isValid(reading) && !isNeverProcessed(reading));
  const onset = gone.length > 0 ? silenceOnset(evidence) : invalidSinceRollout(evidence);
  const datedSync = syncBefore(onset, evidence);
  const sync = datedSync ?? (gone.length > 0 ? syncBefore(suspectSync(evidence), evidence) : undefined);
  if (!sync) return undefined;

  const what = gone.length > 0 ? 'stopped answering' : 'went INVALID';
  return {
    cause: 'deployment_change',
    severity: 'critical',
    confidence: datedSync && gone.length > 0 && pod ? 'high' : 'medium',
    scope: 'ioc',
    message: `${device.name}'s PVs ${what} when a new version of ${iocName(evidence, 'its IOC')} was deployed.`,
    evidence: [
      sync,
      gone.length > 0 && `No answer from ${listed(namesOf(gone), 3)}`,
      gone.length > 0 &&
        iocAnswers(evidence) &&
        'Other PVs of the IOC answer, so these were probably renamed or removed',
      invalid[0] && spokenReading(invalid[0]),
      spokenSilence(evidence),
      spokenPod(evidence),
    ],
    next_step:
      'See what the sync changed (get_config_history), and revert it or use the new names. A restart will not help.',
    explains: [
      ...(bootErrors(evidence).length > 0 ? [] : (['ioc_partial_boot'] as const)),
      'unknown_pv',
      'network_path',
      'ioc_not_answering',
      'link_down',
      'device_silent',
      'garbled_reply',
      'archiver_not_recording',
    ],
    onset: datedSync ? onset : application.lastSyncAt,
  };
}

/** A sync can spoil the link to the hardware only by restarting the IOC. */
function invalidSinceRollout(evidence: Evidence): number | undefined {
  const invalid = evidence.readings.filter((reading) => !isValid(reading));
  const onset = earliest(invalid.map((reading) => alarmOnset(evidence, reading)));
  return follows(onset, runningSince(evidence.pod)) ? onset : undefined;
}

/** The time of the last sync, if it is to be suspected of a silence that the archive cannot date exactly. */
function suspectSync(evidence: Evidence): number | undefined {
  const { application, pod, now } = evidence;
  const syncedAt = application?.lastSyncAt;
  if (syncedAt === undefined) return undefined;
  // Records vanish from a living IOC only when it boots, however long ago that was.
  const bootedWithout = iocAnswers(evidence) && follows(runningSince(pod), syncedAt);
  const isRecent = now - syncedAt < (bootedWithout ? DAY : RECENT_SYNC_MS);
  return isRecent && (mayHaveBegunAt(syncedAt, evidence) ?? bootedWithout) ? syncedAt : undefined;
}

export function deploymentNotApplied(evidence: Evidence): Conclusion | undefined {
  const { application, pod, now, isSilent } = evidence;
  if (!application || application.syncStatus === 'Synced') return undefined;
  const { name, operation, syncStatus, healthStatus } = application;
  const hasFailed = hasFailedSync(application);
  const isAbsent = healthStatus === 'Missing' && !pod && isSilent !== false;
  const state = `Application ${name} is ${syncStatus} and ${healthStatus}`;
  if (!hasFailed && !isAbsent) return syncStatus === 'OutOfSync' ? pendingChange(name, state) : undefined;
  const failedAt = operation?.finishedAt ?? operation?.startedAt;
  // A failure of long ago does not explain a silence that began today.
  const onset = silenceOnset(evidence);
  const mayBeCause = now - (failedAt ?? now) < DAY && !stillReceived(evidence);
  const isCause = isAbsent || (onset === undefined ? mayBeCause : follows(onset, failedAt));
  return {
    cause: 'deployment_change',
    severity: 'warning',
    confidence: 'high',
    scope: 'ioc',
    message: hasFailed
      ? `The last deployment of ${iocName(evidence, 'its IOC')} failed, so it does not run what git says.`
      : `${iocName(evidence)} is in git, but has not been deployed.`,
    evidence: [
      state,
      hasFailed &&
        `The sync failed${failedAt ? ` ${ago(failedAt, now)}` : ''}: ${shorten(operation?.message ?? 'no reason given', 200)}`,
      spokenPod(evidence),
    ],
    next_step: `Fix what stops application ${name} and sync it again. A restart will not help.`,
    explains: isCause ? ['ioc_not_answering'] : [],
    onset: failedAt,
    isBackground: !isAbsent && now - (failedAt ?? now) > RECENT_SYNC_MS,
  };
}

function pendingChange(application: string, state: string): Conclusion {
  return {
    cause: 'deployment_change',
    severity: 'info',
    confidence: 'high',
    scope: 'ioc',
    message: `A change to application ${application} is waiting to be synced. It has had no effect yet.`,
    evidence: [state],
    next_step: 'Nothing to do now. The next sync will apply it.',
  };
}

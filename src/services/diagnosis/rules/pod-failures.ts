// An IOC that cannot stay up. The four causes look alike from outside, and each has another remedy.
import { shorten } from '../../../core/text.js';
import { HOUR, MINUTE } from '../../../core/time.js';
import type { Pod } from '../../../providers/kubernetes/types.js';
import type { ClusterEvidence } from '../evidence.js';
import { type LogDigest, notesOf, quoted } from '../log-digest.js';
import { ago } from '../signals.js';
import {
  failedInitContainer,
  figuresOf,
  iocName,
  isCrashing,
  isRunning,
  lastEnd,
  mainContainer,
  severityOfPodFault,
  spokenPod,
  syncBefore,
  warningEvents,
} from './pod-state.js';
import { type Conclusion, SYMPTOMS_OF_ABSENCE } from './rule.js';

/** A kill that is older than this, on a pod that has run since, is history. */
const RECENT_KILL_MS = HOUR;
/** After this long, what goes wrong on an IOC that answers again has a cause of its own. */
const RECOVERY_MS = 15 * MINUTE;
const NORMAL_START_MS = 2 * MINUTE;
const STILL_STARTING = /^(?:ContainerCreating|PodInitializing)$/;

export function outOfMemory(evidence: ClusterEvidence): Conclusion | undefined {
  const { pod, now } = evidence;
  // Exit code 137 alone is any SIGKILL.
  const container = pod?.containers.find((candidate) => lastEnd(candidate)?.reason === 'OOMKilled');
  const isEvicted = pod?.reason === 'Evicted' && /memory/i.test(pod.message ?? '');
  if (!container && !isEvicted) return undefined;
  const killedAt = lastEnd(container)?.finishedAt ?? container?.startedAt;
  const isRecent = killedAt !== undefined && now - killedAt < RECENT_KILL_MS;
  if (container && !isRecent && !isCrashing(evidence)) return undefined;
  const limit = container?.memoryLimit ? ` (limit ${container.memoryLimit})` : '';
  const when = killedAt === undefined ? '' : ` ${ago(killedAt, now)}`;
  return {
    cause: 'ioc_out_of_memory',
    severity: severityOfPodFault(evidence),
    confidence: 'high',
    scope: 'ioc',
    message: `${iocName(evidence)} ran out of memory${limit} and was killed${when}.`,
    evidence: [spokenPod(evidence), pod?.message, ...figuresOf(evidence, 'load')],
    next_step:
      "Raise the IOC's memory limit in its deployment, or cut its buffers and image size. A restart will not help for long.",
    explains: [...SYMPTOMS_OF_ABSENCE, 'ioc_crash_loop', 'ioc_cannot_start'],
    onset: killedAt,
    isBackground: evidence.isSilent === false && killedAt !== undefined && now - killedAt > RECOVERY_MS,
  };
}

export function hardwareUnreachableAtBoot(evidence: ClusterEvidence): Conclusion | undefined {
  const { pod, isSilent, initLog } = evidence;
  const isDown = isCrashing(evidence) || failedInitContainer(pod) !== undefined || isSilent;
  const failures = [lastRunLog(evidence), initLog].flatMap((log) => notesOf(log, 'probe_failed'));
  if (!isDown || failures.length === 0) return undefined;
  const address = failures.map(({ text }) => /connect to +(\S+:\d+)/i.exec(text)?.[1]).find(Boolean);
  return {
    cause: 'hardware_unreachable_at_boot',
    severity: severityOfPodFault(evidence),
    confidence: pod ? 'high' : 'medium',
    scope: 'ioc',
    message: `${iocName(evidence)} exits at boot because it cannot reach ${address ?? 'its hardware'}, which takes all its devices down.`,
    evidence: [...quoted(failures, 'Boot log'), spokenPod(evidence)],
    next_step: `Check the power and network of ${address ?? 'the hardware'} (check_connectivity). A restart will not help until it answers.`,
    explains: [...SYMPTOMS_OF_ABSENCE, 'ioc_crash_loop', 'ioc_cannot_start'],
  };
}

export function cannotStart(evidence: ClusterEvidence): Conclusion | undefined {
  const { pod, workload, initLog, now } = evidence;
  const lacksPod = pod === null && (workload?.replicas ?? 0) > 0 && evidence.isSilent !== false;
  const isWaiting = pod && !isRunning(pod) && pod.deletedAt === undefined && pod.phase !== 'Unknown';
  if (!lacksPod && (!isWaiting || isCrashing(evidence))) return undefined;
  const events = warningEvents(evidence);
  const obstacle = pod ? obstacleOf(pod) : 'its workload has made no pod';
  const waited = now - (pod?.startedAt ?? pod?.createdAt ?? 0);
  const mayBeStarting = !obstacle && events.length === 0 && waited < NORMAL_START_MS;
  const reason = obstacle ?? events[0] ?? 'its pod is still pending';
  return {
    cause: 'ioc_cannot_start',
    severity: severityOfPodFault(evidence),
    confidence: pod && (obstacle || events.length > 0) ? 'high' : 'medium',
    scope: 'ioc',
    message: `${iocName(evidence)} ${mayBeStarting ? 'has not started yet' : 'cannot start'}: ${shorten(reason, 160)}.`,
    evidence: [
      spokenPod(evidence),
      ...events,
      ...quoted(initLog?.notes ?? [], 'Init container log'),
      syncBefore(pod?.startedAt, evidence),
    ],
    next_step: mayBeStarting
      ? 'Look again in a minute: its pod is new.'
      : 'Fix what the pod waits for: its image, volume, repository or a free node. A restart will not help.',
    explains: SYMPTOMS_OF_ABSENCE,
    onset: pod?.startedAt,
  };
}

function obstacleOf(pod: Pod): string | undefined {
  const init = failedInitContainer(pod);
  if (init) return `its init container ${init.name} fails`;
  const blocked = [
    ...[...pod.initContainers, ...pod.containers].filter(({ state }) => state === 'waiting'),
    ...pod.conditions.filter(({ type, status }) => type === 'PodScheduled' && status === 'False'),
    pod,
  ].find(({ reason }) => reason !== undefined && !STILL_STARTING.test(reason));
  return blocked && [blocked.reason, blocked.message].filter(Boolean).join(', ');
}

export function crashLoop(evidence: ClusterEvidence): Conclusion | undefined {
  const { pod, isSilent } = evidence;
  const log = lastRunLog(evidence);
  const loadErrors = log?.hasBooted ? [] : notesOf(log, 'load_failed');
  const logAloneTells = pod === undefined && isSilent === true && loadErrors.length > 0;
  if (!isCrashing(evidence) && !logAloneTells) return undefined;
  const errors = loadErrors.length > 0 ? loadErrors : notesOf(log, 'load_failed', 'record_failed', 'error');
  // Each crash overwrites the last, so the pod's own start is the best date for the first.
  const sync =
    syncBefore(pod?.startedAt, evidence) ?? syncBefore(lastEnd(mainContainer(pod))?.startedAt, evidence);
  const isConfiguration = loadErrors.length > 0;
  return {
    cause: 'ioc_crash_loop',
    severity: severityOfPodFault(evidence),
    // Without the log, unreachable hardware looks the same.
    confidence: pod && errors.length > 0 ? 'high' : 'medium',
    scope: 'ioc',
    message: `${iocName(evidence)} keeps crashing${isConfiguration ? ' at boot, on an error in its configuration' : ''}.`,
    evidence: [
      spokenPod(evidence),
      ...quoted(errors, 'Log of the last run'),
      sync,
      ...warningEvents(evidence, /probe/i),
    ],
    next_step: isConfiguration
      ? `${sync ? 'Revert or fix the change just deployed' : 'Fix the configuration'} (get_config_history). A restart will not help.`
      : "Read the last run's log (search_pod_logs). A restart will not help: Kubernetes is restarting it already.",
    explains: SYMPTOMS_OF_ABSENCE,
    onset: sync ? pod?.startedAt : undefined,
  };
}

/** While a container waits, its log and its previous log are both of runs that failed. */
function lastRunLog(evidence: ClusterEvidence): LogDigest | undefined {
  const { log, previousLog } = evidence;
  if (!isCrashing(evidence)) return log;
  return previousLog?.notes.length ? previousLog : (log ?? previousLog);
}

// How the pod rules read a pod.
import { counted, shorten } from '../../../core/text.js';
import { MINUTE } from '../../../core/time.js';
import type { Container, Pod, Termination } from '../../../providers/kubernetes/types.js';
import type { ClusterEvidence } from '../evidence.js';
import type { FindingSeverity } from '../findings.js';
import { ago } from '../signals.js';

/** Kubernetes forgets a container's failures once it has run this long. */
const BACK_OFF_RESET_MS = 10 * MINUTE;
const RESTARTS_OF_A_LOOP = 3;
/** A change is to blame only for what began within this time after it. */
const BLAME_WINDOW_MS = 5 * MINUTE;
/** Argo CD dates a sync by its end, when the old pod may be gone already. */
const BLAME_LEAD_MS = MINUTE;

export function iocName({ ioc }: ClusterEvidence, unnamed = 'Its IOC'): string {
  return ioc ? `IOC ${ioc}` : unnamed;
}

/** The container that is in trouble, or else the IOC's own. */
export function mainContainer(pod: Pod | null | undefined): Container | undefined {
  return pod?.containers.find(({ state }) => state !== 'running') ?? pod?.containers[0];
}

export function isRunning(pod: Pod | null | undefined): boolean {
  const isDown = ({ state }: Container): boolean => state === 'waiting' || state === 'terminated';
  return pod?.phase === 'Running' && pod.deletedAt === undefined && !pod.containers.some(isDown);
}

export function runningSince(pod: Pod | null | undefined): number | undefined {
  return isRunning(pod) ? (mainContainer(pod)?.startedAt ?? pod?.startedAt) : undefined;
}

export function lastEnd(container: Container | undefined): Termination | undefined {
  return container?.state === 'terminated' ? container : container?.lastTermination;
}

export function failedInitContainer(pod: Pod | null | undefined): Container | undefined {
  if (isRunning(pod)) return undefined;
  return pod?.initContainers.find(
    (container) => (lastEnd(container)?.exitCode ?? 0) !== 0 && !container.ready,
  );
}

/** Whether the container keeps ending, even if it is caught between two crashes. */
export function isCrashing({ pod, now }: ClusterEvidence): boolean {
  const container = mainContainer(pod);
  if (!container || pod?.deletedAt !== undefined) return false;
  if (container.state === 'terminated' || container.reason === 'CrashLoopBackOff') return true;
  const endedAt = container.lastTermination?.finishedAt;
  const hasJustEnded = endedAt !== undefined && now - endedAt < BACK_OFF_RESET_MS;
  return container.state === 'running' && container.restartCount >= RESTARTS_OF_A_LOOP && hasJustEnded;
}

/** A pod fault is critical unless the IOC is known or likely to be answering at this moment. */
export function severityOfPodFault({ isSilent, pod }: ClusterEvidence): FindingSeverity {
  return (isSilent ?? !isRunning(pod)) ? 'critical' : 'warning';
}

export function spokenPod({ pod, now }: ClusterEvidence): string | undefined {
  if (!pod) return undefined;
  const container = mainContainer(pod);
  const since = runningSince(pod);
  const end = lastEnd(container);
  const state = since === undefined ? (container?.reason ?? pod.reason ?? pod.phase) : 'Running';
  const when = end?.finishedAt === undefined ? '' : ` ${ago(end.finishedAt, now)}`;
  return [
    `Pod ${pod.name} is ${pod.deletedAt === undefined ? state : 'Terminating'}`,
    since !== undefined && `started ${ago(since, now)}`,
    pod.restartCount > 0 && counted(pod.restartCount, 'restart'),
    end && `last ended${when} (${end.reason ?? 'Error'}, exit ${end.exitCode})`,
  ]
    .filter(Boolean)
    .join(', ');
}

export function warningEvents({ events = [] }: ClusterEvidence, about = /./): string[] {
  return events
    .filter(({ type, reason, message }) => type === 'Warning' && about.test(`${reason} ${message}`))
    .slice(0, 2)
    .map(({ reason, message }) => `Event ${reason}: ${shorten(message, 200)}`);
}

export function figuresOf({ figures = [] }: ClusterEvidence, kind: 'network' | 'load'): string[] {
  const alarming = figures.filter((figure) => figure.kind === kind && figure.severity !== 'info');
  return alarming.slice(0, 2).map(({ message }) => message);
}

export function follows(effect: number | undefined, change: number | undefined): boolean {
  if (effect === undefined || change === undefined) return false;
  return effect >= change - BLAME_LEAD_MS && effect <= change + BLAME_WINDOW_MS;
}

/** The sync just before `onset`, in words. One that merely happened earlier is not mentioned. */
export function syncBefore(onset: number | undefined, evidence: ClusterEvidence): string | undefined {
  const { application, now } = evidence;
  if (!application) return undefined;
  const syncs = [
    ...application.history,
    { deployedAt: application.lastSyncAt, revision: application.revision },
  ];
  const { deployedAt, revision } = syncs.findLast((sync) => follows(onset, sync.deployedAt)) ?? {};
  if (deployedAt === undefined) return undefined;
  const target = revision ? ` to ${revision.slice(0, 12)}` : '';
  return `Application ${application.name} was synced${target} ${ago(deployedAt, now)}, just before this began`;
}

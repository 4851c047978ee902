// Pods and applications in the shapes that results use.
import { toIso } from '../../core/time.js';
import type { Application } from '../../providers/argocd/types.js';
import type { Pod } from '../../providers/kubernetes/types.js';
import type { ApplicationSummary, PodSummary } from './types.js';

export function isoOrNull(time: number | undefined): string | null {
  return time === undefined ? null : toIso(time);
}

/** What is amiss with a pod, in the word that `kubectl get pods` would show. */
export function troubleOf(pod: Pod): string | undefined {
  if (pod.deletedAt !== undefined) return 'Terminating';
  if (pod.ready) return undefined;
  const stuck = [...pod.initContainers, ...pod.containers].find(
    ({ reason, exitCode }) => reason !== undefined && exitCode !== 0,
  );
  const unscheduled = pod.conditions.find(
    ({ type, status }) => type === 'PodScheduled' && status === 'False',
  );
  return pod.reason ?? stuck?.reason ?? unscheduled?.reason;
}

export function podSummary(pod: Pod, ioc: string | undefined): PodSummary {
  return {
    name: pod.name,
    namespace: pod.namespace,
    phase: pod.phase,
    ready: pod.ready,
    restart_count: pod.restartCount,
    node: pod.node ?? null,
    started_at: isoOrNull(pod.startedAt),
    ioc: ioc ?? null,
    reason: troubleOf(pod),
  };
}

export function applicationSummary(application: Application): ApplicationSummary {
  return {
    name: application.name,
    sync_status: application.syncStatus,
    health_status: application.healthStatus,
    revision: application.revision ?? application.comparedRevision ?? null,
    repo_url: application.repoUrl ?? null,
    last_sync_at: isoOrNull(application.lastSyncAt),
  };
}

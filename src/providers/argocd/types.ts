// What the rest of ARGUS knows of Argo CD. Times are Unix milliseconds; Helm values are never relayed.
import type { Checkable, ReadOptions } from '../../core/call.js';
import type { Backend, BackendError } from '../../core/errors.js';

export const ARGOCD: Backend = {
  code: 'argocd',
  label: 'Argo CD',
  setting: 'ARGOCD_SERVER_URL',
  endings: { auth_error: 'auth_error', query_error: 'error' },
};

export interface ApplicationName {
  name: string;
  /** The application's own namespace, not that of its workload. Default: Argo CD's. */
  namespace?: string;
}

/** A successful full sync. Failed and partial ones, and manual edits, leave none. */
export interface Sync {
  /** A commit or, for a Helm chart, its version. Of several sources, the one that changed. */
  revision?: string;
  repoUrl?: string;
  deployedAt?: number;
  /** A user name, or `automated`. */
  initiatedBy?: string;
}

/** The latest attempt to sync, successful or not. */
interface Operation {
  /** `Running`, `Terminating`, `Succeeded`, `Failed` or `Error`. */
  phase: string;
  message?: string;
  revision?: string;
  startedAt?: number;
  finishedAt?: number;
}

export interface Application extends ApplicationName {
  labels: Readonly<Record<string, string>>;
  destinationNamespace?: string;
  /** `Synced`, `OutOfSync` or `Unknown`. */
  syncStatus: string;
  /** `Healthy`, `Progressing` (also a crashing StatefulSet), `Degraded`, `Suspended`, `Missing` or `Unknown`. */
  healthStatus: string;
  /** The deployed revision, from the last sync. */
  revision?: string;
  /** The revision that Argo CD compares against, which may not be deployed. */
  comparedRevision?: string;
  repoUrl?: string;
  lastSyncAt?: number;
  operation?: Operation;
  /** They explain an `Unknown`. */
  conditions: { type: string; message: string }[];
  /** Oldest first; usually the last ten. */
  history: Sync[];
  /** The StatefulSets and Deployments that it manages. */
  workloads: { kind: string; namespace?: string; name: string }[];
}

export interface ApplicationList {
  items: Application[];
  /** Why others may exist unseen. */
  gap?: BackendError;
}

export interface ArgoCd extends Checkable {
  /** Beside the REST API, which hides what its token may not see: the same applications through Kubernetes. */
  readonly asResources?: ArgoCd;
  readonly via: 'rest' | 'kubernetes';
  /** Undefined only when it certainly does not exist. "Not found or not permitted" throws. */
  application(name: ApplicationName, read: ReadOptions): Promise<Application | undefined>;
  /** Those in Argo CD's namespace, and any that can be seen in `namespaces`. */
  applications(namespaces: readonly string[], read: ReadOptions): Promise<ApplicationList>;
}

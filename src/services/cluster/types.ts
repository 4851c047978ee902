import type { ReadOptions } from '../../core/call.js';
import type { Application } from '../../providers/argocd/types.js';
import type {
  ClusterEvent,
  ClusterNode,
  LogQuery,
  Pod,
  PodLogLine,
  Workload,
} from '../../providers/kubernetes/types.js';
import type {
  NodeCpuFigures,
  NodeName,
  NodeNetworkFigures,
  PodName,
  PodNetworkFigures,
} from '../../providers/prometheus/types.js';

/** An IOC's name in any case, and whatever else a directory knows about where it runs. */
export interface IocRef {
  name: string;
  namespace?: string;
  pod?: string;
  app?: string;
  beamline?: string;
}

/** The result of one bulk read, indexed by IOC. */
export interface Listing<Item> {
  /** Pods and workloads: only those labelled as IOCs. Applications: all. */
  items: Item[];
  of(ioc: IocRef): Item | undefined;
}

interface PodListing extends Listing<Pod> {
  /** Those that are not labelled as IOCs too. */
  all: readonly Pod[];
}

/** A pod as results show it. */
export interface PodSummary {
  name: string;
  namespace: string;
  phase: string;
  ready: boolean;
  restart_count: number;
  node: string | null;
  started_at: string | null;
  ioc: string | null;
  /** What is amiss, such as `CrashLoopBackOff` or `Terminating`. */
  reason?: string;
}

/** An application as results show it. */
export interface ApplicationSummary {
  name: string;
  sync_status: string;
  health_status: string;
  revision: string | null;
  repo_url: string | null;
  last_sync_at: string | null;
}

/**
 * IOCs as the cluster sees them. State is always live; only where things are is remembered.
 * Undefined means that the backend answered and has no such thing. A backend that is unset, fails or
 * forbids the read throws a `BackendError` that says so.
 */
export interface Iocs {
  readonly hasKubernetes: boolean;
  readonly hasArgoCd: boolean;
  readonly hasPrometheus: boolean;
  readonly defaultNamespace: string;

  /** These three are independent: ask for them at once. Each is one request when its place is known. */
  pod(ioc: IocRef, read: ReadOptions): Promise<Pod | undefined>;
  workload(ioc: IocRef, read: ReadOptions): Promise<Workload | undefined>;
  application(ioc: IocRef, read: ReadOptions): Promise<Application | undefined>;

  /** Any pod by its exact name, else the pod of the IOC of that name. */
  podOrIoc(wanted: Pick<IocRef, 'name' | 'namespace'>, read: ReadOptions): Promise<Pod | undefined>;
  /** Oldest first, cleaned and redacted. Empty when the container has not started or has no previous run. */
  logs(pod: Pod, query: LogQuery, read: ReadOptions): Promise<PodLogLine[]>;
  /** Of one pod or workload or, without `name`, of the whole namespace. Newest first. */
  events(where: { namespace: string; name?: string }, read: ReadOptions): Promise<ClusterEvent[]>;
  node(name: string, read: ReadOptions): Promise<ClusterNode | undefined>;

  /** Bulk reads, of a request or two per namespace. An undefined or missing namespace is the default one. */
  allPods(namespaces: Namespaces, read: ReadOptions): Promise<PodListing>;
  allWorkloads(namespaces: Namespaces, read: ReadOptions): Promise<Listing<Workload>>;
  allApplications(namespaces: Namespaces, read: ReadOptions): Promise<Listing<Application>>;
  allNodes(read: ReadOptions): Promise<ClusterNode[]>;

  /** Hand these to `figureFindings`. */
  podNetwork(pod: PodName, windowMinutes: number, read: ReadOptions): Promise<PodNetworkFigures>;
  nodeNetwork(node: NodeName, windowMinutes: number, read: ReadOptions): Promise<NodeNetworkFigures>;
  nodeCpu(node: NodeName, windowMinutes: number, read: ReadOptions): Promise<NodeCpuFigures>;

  /** The IOC that a pod or workload certainly is, by its labels. */
  nameOf(object: Pod | Workload): string | undefined;
  /** The same, but also by a selector such as `app={ioc_name}`, which fits an archiver as well as an IOC. */
  possibleNameOf(pod: Pod): string | undefined;
  summaryOf(pod: Pod): PodSummary;
}

/** Repeats are fine, so pass each IOC's namespace hint as it is. */
export type Namespaces = readonly (string | undefined)[];

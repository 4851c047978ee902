// What the rest of ARGUS knows of Kubernetes. Times are Unix milliseconds; free text is already redacted.

import type * as z from 'zod';
import type { Checkable, ReadOptions } from '../../core/call.js';
import type { Backend } from '../../core/errors.js';
import type { WritePermit } from '../../core/permit.js';

export const KUBERNETES: Backend = {
  code: 'kubernetes',
  label: 'Kubernetes',
  setting: 'KUBECONFIG',
  endings: { timeout: 'unavailable', query_error: 'error', auth_error: 'error' },
};

export type Labels = Readonly<Record<string, string>>;

export interface ObjectName {
  namespace: string;
  name: string;
}

export interface Termination {
  /** `OOMKilled`, `Error`, `Completed`. */
  reason?: string;
  message?: string;
  exitCode?: number;
  startedAt?: number;
  finishedAt?: number;
}

export interface Container extends Termination {
  name: string;
  image?: string;
  ready: boolean;
  restartCount: number;
  /** The inherited keys describe this state: `waiting` has a `reason` such as `CrashLoopBackOff`. */
  state: 'running' | 'waiting' | 'terminated' | 'unknown';
  lastTermination?: Termination;
  /** As written, such as `256Mi`. */
  memoryLimit?: string;
}

export interface Condition {
  type: string;
  /** `True`, `False` or `Unknown`. */
  status: string;
  reason?: string;
  message?: string;
  since?: number;
}

/** One of a pod's Multus network attachments. */
export interface PodNetwork {
  name: string;
  interface?: string;
  ips: string[];
  mac?: string;
  default: boolean;
}

export interface Pod extends ObjectName {
  uid?: string;
  labels: Labels;
  /** `Pending`, `Running`, `Succeeded`, `Failed` or `Unknown`. */
  phase: string;
  /** Why the whole pod failed, such as `Evicted`. */
  reason?: string;
  message?: string;
  ready: boolean;
  /** Summed over `containers`. */
  restartCount: number;
  node?: string;
  podIp?: string;
  hostIp?: string;
  hostNetwork: boolean;
  /** Ask `startedAt` and the containers when things happened: this is only when the object was stored. */
  createdAt?: number;
  startedAt?: number;
  /** Set while the pod is Terminating. */
  deletedAt?: number;
  /** The controller that made it. */
  owner?: { kind: string; name: string; uid?: string };
  nodeSelector: Labels;
  conditions: Condition[];
  containers: Container[];
  initContainers: Container[];
  networks: PodNetwork[];
}

/** What an IOC is deployed as. */
export const WORKLOAD_KINDS = ['StatefulSet', 'Deployment'] as const;
/** What makes a new pod when one is deleted. */
export const CONTROLLER_KINDS = [...WORKLOAD_KINDS, 'ReplicaSet', 'DaemonSet'] as const;
export type WorkloadKind = (typeof CONTROLLER_KINDS)[number];

export interface WorkloadName extends ObjectName {
  kind: WorkloadKind;
}

export interface Workload extends WorkloadName {
  uid?: string;
  /** The labels that it gives its pods, over its own. */
  labels: Labels;
  /** Zero for an IOC that was stopped on purpose. */
  replicas: number;
  readyReplicas: number;
  createdAt?: number;
  deletedAt?: number;
  /** An operator or other controller that manages it. */
  owner?: { kind: string; name: string };
  /** Argo CD's tracking annotation, unchecked. */
  trackingId?: string;
  /** How Argo CD marked workloads before 3.0. Only a hint, because Helm sets it too. */
  trackingLabel?: string;
}

export interface ClusterNode {
  name: string;
  ready: boolean;
  unschedulable: boolean;
  conditions: Condition[];
  /** The conditions that are not as they should be: not Ready, or under some pressure. */
  problems: Condition[];
  internalIp?: string;
  kubeletVersion?: string;
  kernelVersion?: string;
  osImage?: string;
  /** As `key=value:effect`. */
  taints: string[];
  labels: Labels;
  capacity: Labels;
  allocatable: Labels;
}

export interface ClusterEvent {
  /** `Normal` or `Warning`. */
  type: string;
  reason: string;
  message: string;
  count: number;
  firstSeen?: number;
  lastSeen?: number;
  object: { kind: string; name: string; uid?: string };
}

export interface ConfigMap extends ObjectName {
  labels: Labels;
  /** Not redacted: pick values from it, and never show it whole. */
  data: Labels;
}

export interface LogQuery {
  /** Default: the IOC's own container. An init container's name works too. */
  container?: string;
  /** The run before the last restart. */
  previous?: boolean;
  /** How many of the last lines. Default 200, at most 10,000. */
  lines?: number;
  since?: number;
}

/** Without colour codes or carriage returns, and redacted. */
export interface PodLogLine {
  time?: number;
  text: string;
}

export interface CommandResult {
  output: string;
  /** Undefined when the command could not be started. */
  exitCode?: number;
}

/** A single object that does not exist is undefined. Anything that could not be read throws. */
export interface Kubernetes extends Checkable {
  pod(pod: ObjectName, read: ReadOptions): Promise<Pod | undefined>;
  /** Without a namespace, in all of them. */
  pods(where: { namespace?: string; node?: string }, read: ReadOptions): Promise<Pod[]>;
  /** Oldest first. Empty when the container has not started, or has no previous run. */
  logs(pod: Pod, query: LogQuery, read: ReadOptions): Promise<PodLogLine[]>;
  /** Newest first. */
  events(where: { namespace?: string; name?: string }, read: ReadOptions): Promise<ClusterEvent[]>;
  node(name: string, read: ReadOptions): Promise<ClusterNode | undefined>;
  nodes(read: ReadOptions): Promise<ClusterNode[]>;
  workload(workload: WorkloadName, read: ReadOptions): Promise<Workload | undefined>;
  workloads(namespace: string | undefined, read: ReadOptions): Promise<Workload[]>;
  configMaps(namespace: string, labelSelector: string, read: ReadOptions): Promise<ConfigMap[]>;
  /** Any other resource, by its API path. */
  object<T>(path: string, schema: z.ZodType<T>, read: ReadOptions): Promise<T | undefined>;
  objects<T>(path: string, schema: z.ZodType<T>, read: ReadOptions): Promise<T[]>;
  /** Runs a command, with no shell around it, in the IOC's own container. */
  exec(pod: Pod, command: readonly string[], timeoutMs: number, read: ReadOptions): Promise<CommandResult>;
  /** These three act on the very object that was read, and return false if it has gone or been replaced. */
  deletePod(pod: Pod, permit: WritePermit): Promise<boolean>;
  deleteWorkload(workload: Workload, permit: WritePermit): Promise<boolean>;
  scale(workload: Workload, replicas: number, permit: WritePermit): Promise<boolean>;
}

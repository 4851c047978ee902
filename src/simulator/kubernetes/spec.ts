// What a simulated cluster holds. Times are Unix milliseconds.

/** Any Kubernetes object, in its wire format. */
export interface Manifest {
  apiVersion: string;
  kind: string;
  metadata: {
    name: string;
    namespace?: string;
    uid?: string;
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
    ownerReferences?: { apiVersion: string; kind: string; name: string; uid: string; controller: boolean }[];
    [key: string]: unknown;
  };
  spec?: Record<string, unknown>;
  status?: Record<string, unknown>;
  [key: string]: unknown;
}

/** A line without a time is dated at its container's start. */
export type LogSpec = readonly (string | { time: number; text: string })[];

export interface ContainerSpec {
  /** Such as `CrashLoopBackOff` or `ImagePullBackOff`. Without it the container is running. */
  waiting?: string;
  message?: string;
  restarts?: number;
  lastTermination?: { reason: string; exitCode: number; finishedAt: number };
  log?: LogSpec;
  previousLog?: LogSpec;
}

export interface PodSpec extends ContainerSpec {
  /** When the running container started. Default: five days ago. */
  startedAt?: number;
  /** Default: Running, or Pending if its container has never run. */
  phase?: string;
  /** Default: whether it runs. */
  ready?: boolean;
  terminating?: boolean;
  /** The scheduler's complaint. The pod then has no node. */
  unschedulable?: string;
  /** An `init-container-git`. While it is `waiting`, the pod stays in Init. */
  init?: ContainerSpec;
  events?: { reason: string; message: string; type?: string; time?: number; count?: number }[];
}

interface ApplicationSpec {
  /** Defaults: Synced, Healthy, and automatic only under epics-containers. */
  sync?: string;
  health?: string;
  autoSync?: boolean;
  /** Oldest first. Default: one sync, a month ago. */
  history?: { revision: string; time: number; by?: string; message?: string }[];
  /** The latest operation, when it is not the last sync's success. */
  operation?: { phase: string; message: string; time: number };
}

/** An IOC as its Helm chart deploys it: StatefulSet, pod, Application and, under epik8s, ConfigMap. */
export interface DeployedIoc {
  name: string;
  /** Defaults: `epik8s`, the cluster's namespace, a beamline named as that, and `node-1`. */
  convention?: 'epik8s' | 'epics-containers';
  namespace?: string;
  beamline?: string;
  node?: string;
  /** Zero replicas under epics-containers; nothing deployed at all under epik8s. */
  stopped?: boolean;
  pod?: PodSpec;
  /** False for a workload whose application is gone. */
  application?: ApplicationSpec | false;
  /** False for a workload without Argo CD's tracking annotation. */
  tracked?: boolean;
  /** The `config.yaml` in its ConfigMap. */
  config?: string;
}

export interface NodeSpec {
  name: string;
  ready?: boolean;
  /** When `ready` last changed. */
  since?: number;
  /** Such as `MemoryPressure`. */
  pressure?: string[];
  unschedulable?: boolean;
  internalIp?: string;
}

/** The Argo CD simulator takes the same spec. */
export interface ClusterSpec {
  /** Becomes K8S_NAMESPACE_DEFAULT. Default: `beamline`. */
  namespace?: string;
  iocs?: readonly DeployedIoc[];
  /** A node that an IOC names and that is not listed here is healthy. */
  nodes?: readonly NodeSpec[];
  objects?: readonly Manifest[];
  /** Resources that answer 403, such as `nodes`, `applications` or `pods/log`. */
  forbidden?: readonly string[];
  /** False for a cluster that does not know the Application resource. */
  hasApplications?: boolean;
}

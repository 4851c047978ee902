// Pods, nodes and events at the length in which the inspecting tools show them.
import type {
  ClusterEvent,
  ClusterNode,
  Condition,
  Container,
  Labels,
  Pod,
  PodNetwork,
  Termination,
} from '../../providers/kubernetes/types.js';
import { isoOrNull } from './summaries.js';

const MAX_EVENTS = 15;
const MAX_NAMED_PODS = 50;

export interface TerminationDetails {
  reason: string | null;
  exit_code: number | null;
  finished_at: string | null;
}

interface ContainerDetails {
  name: string;
  image: string | null;
  ready: boolean;
  restart_count: number;
  /** Such as `running` or `waiting: CrashLoopBackOff`. */
  state: string;
  message?: string;
  last_termination: TerminationDetails | null;
}

export interface PodDetails {
  name: string;
  namespace: string;
  phase: string;
  ready: boolean;
  terminating?: true;
  node: string | null;
  pod_ip: string | null;
  host_ip: string | null;
  host_network: boolean;
  started_at: string | null;
  owner: string | null;
  /** Its node selector. */
  placement: Labels;
  conditions_not_ok: string[];
  containers: ContainerDetails[];
  init_containers?: ContainerDetails[];
  networks: PodNetwork[];
}

export interface EventDetails {
  type: string;
  reason: string;
  message: string;
  count: number;
  last_seen: string | null;
  object: string;
}

export interface NodeBrief {
  name: string;
  ready: boolean;
  problems: string[];
  internal_ip: string | null;
}

export interface NodeDetails
  extends NodeBrief,
    Pick<ClusterNode, 'unschedulable' | 'taints' | 'labels' | 'capacity' | 'allocatable'> {
  kubelet_version: string | null;
  kernel_version: string | null;
  os_image: string | null;
}

export interface PodsOnNode {
  total: number;
  by_namespace: Record<string, number>;
  not_ready: string[];
  on_extra_networks: { pod: string; networks: string[]; ready: boolean }[];
  truncated?: string;
}

export function terminationDetails(ended: Termination | undefined): TerminationDetails | null {
  if (!ended) return null;
  return {
    reason: ended.reason ?? null,
    exit_code: ended.exitCode ?? null,
    finished_at: isoOrNull(ended.finishedAt),
  };
}

function containerDetails(container: Container): ContainerDetails {
  return {
    name: container.name,
    image: container.image ?? null,
    ready: container.ready,
    restart_count: container.restartCount,
    state: container.reason ? `${container.state}: ${container.reason}` : container.state,
    message: container.message,
    last_termination: terminationDetails(
      container.state === 'terminated' ? container : container.lastTermination,
    ),
  };
}

export function conditionText({ type, status, reason, message }: Condition): string {
  const why = message ?? reason;
  return why ? `${type}=${status} (${why})` : `${type}=${status}`;
}

export function podDetails(pod: Pod): PodDetails {
  // Of a pod's conditions, only DisruptionTarget is bad when it is True.
  const isAmiss = ({ type, status }: Condition): boolean =>
    type === 'DisruptionTarget' ? status === 'True' : status !== 'True';
  return {
    name: pod.name,
    namespace: pod.namespace,
    phase: pod.phase,
    ready: pod.ready,
    terminating: pod.deletedAt === undefined ? undefined : true,
    node: pod.node ?? null,
    pod_ip: pod.podIp ?? null,
    host_ip: pod.hostIp ?? null,
    host_network: pod.hostNetwork,
    started_at: isoOrNull(pod.startedAt),
    owner: pod.owner ? `${pod.owner.kind}/${pod.owner.name}` : null,
    placement: pod.nodeSelector,
    conditions_not_ok: pod.conditions.filter(isAmiss).map(conditionText),
    containers: pod.containers.map(containerDetails),
    init_containers: pod.initContainers.length > 0 ? pod.initContainers.map(containerDetails) : undefined,
    networks: pod.networks,
  };
}

export function eventDetails(events: readonly ClusterEvent[]): EventDetails[] {
  return events.slice(0, MAX_EVENTS).map(({ type, reason, message, count, lastSeen, object }) => ({
    type,
    reason,
    message,
    count,
    last_seen: isoOrNull(lastSeen),
    object: `${object.kind}/${object.name}`,
  }));
}

export function nodeBrief({ name, ready, problems, internalIp }: ClusterNode): NodeBrief {
  return { name, ready, problems: problems.map(conditionText), internal_ip: internalIp ?? null };
}

export function nodeDetails(node: ClusterNode): NodeDetails {
  const { unschedulable, taints, labels, capacity, allocatable } = node;
  return {
    ...nodeBrief(node),
    unschedulable,
    kubelet_version: node.kubeletVersion ?? null,
    kernel_version: node.kernelVersion ?? null,
    os_image: node.osImage ?? null,
    taints,
    labels,
    capacity,
    allocatable,
  };
}

export function podsOnNode(pods: readonly Pod[]): PodsOnNode {
  const nameOf = ({ namespace, name }: Pod): string => `${namespace}/${name}`;
  const notReady = pods.filter(({ ready, phase }) => !ready && phase !== 'Succeeded').map(nameOf);
  const attached = pods.flatMap((pod) => {
    const networks = pod.networks.filter((network) => !network.default).map(({ name }) => name);
    return networks.length > 0 ? { pod: nameOf(pod), networks, ready: pod.ready } : [];
  });
  const byNamespace = [...Map.groupBy(pods, ({ namespace }) => namespace)].map(([namespace, here]) => [
    namespace,
    here.length,
  ]);
  const isCut = Math.max(notReady.length, attached.length) > MAX_NAMED_PODS;
  return {
    total: pods.length,
    by_namespace: Object.fromEntries(byNamespace),
    not_ready: notReady.slice(0, MAX_NAMED_PODS),
    on_extra_networks: attached.slice(0, MAX_NAMED_PODS),
    truncated: isCut
      ? `Each list names at most ${MAX_NAMED_PODS} pods. list_iocs shows every IOC.`
      : undefined,
  };
}

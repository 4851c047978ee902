// Kubernetes objects, from their wire format to our types.
import * as z from 'zod';
import { maybe } from '../nullable.js';
import type {
  ClusterEvent,
  ClusterNode,
  Condition,
  ConfigMap,
  Container,
  Pod,
  PodNetwork,
  Workload,
} from './types.js';
import { count, flag, instant, labels, listOf, message, part, text } from './wire-parts.js';

const metadata = z
  .object({
    name: z.string(),
    namespace: z.string().default(''),
    uid: text,
    labels,
    annotations: labels,
    creationTimestamp: instant,
    deletionTimestamp: instant,
    ownerReferences: listOf(z.object({ kind: z.string(), name: z.string(), uid: text, controller: flag })),
  })
  .transform(({ creationTimestamp, deletionTimestamp, ownerReferences, annotations, ...identity }) => ({
    annotations,
    common: {
      ...identity,
      createdAt: creationTimestamp,
      deletedAt: deletionTimestamp,
      owner:
        ownerReferences.find(({ controller }) => controller) ??
        ownerReferences.find(({ controller }) => controller !== false),
    },
  }));

const conditions = listOf(
  z
    .object({ type: z.string(), status: z.string(), reason: text, message, lastTransitionTime: instant })
    .transform(
      ({ lastTransitionTime, ...condition }): Condition => ({ ...condition, since: lastTransitionTime }),
    ),
);

const stateDetails = maybe(
  z.object({ reason: text, message, exitCode: count, startedAt: instant, finishedAt: instant }),
);

const containerSpecs = listOf(
  z.object({ name: z.string(), image: text, resources: part({ limits: labels }) }),
);

const containerStatuses = listOf(
  z.object({
    name: z.string(),
    image: text,
    ready: flag,
    restartCount: count,
    state: part({ running: stateDetails, waiting: stateDetails, terminated: stateDetails }),
    lastState: part({ terminated: stateDetails }),
  }),
);

function containersOf(
  specs: z.output<typeof containerSpecs>,
  statuses: z.output<typeof containerStatuses>,
): Container[] {
  const names = new Set([...specs, ...statuses].map(({ name }) => name));
  return [...names].map((name) => {
    const spec = specs.find((candidate) => candidate.name === name);
    const status = statuses.find((candidate) => candidate.name === name);
    const state = (['running', 'waiting', 'terminated'] as const).find((key) => status?.state[key]);
    return {
      name,
      image: spec?.image ?? status?.image,
      ready: status?.ready ?? false,
      restartCount: status?.restartCount ?? 0,
      state: state ?? 'unknown',
      ...(state && status?.state[state]),
      lastTermination: status?.lastState.terminated,
      memoryLimit: spec?.resources.limits.memory,
    };
  });
}

const networkStatus = z.array(
  z.object({
    name: z.string(),
    interface: text,
    ips: listOf(z.string()),
    mac: text,
    default: z.boolean().default(false),
  }),
);

function networksOf(annotations: Record<string, string>): PodNetwork[] {
  const status =
    annotations['k8s.v1.cni.cncf.io/network-status'] ?? annotations['k8s.v1.cni.cncf.io/networks-status'];
  try {
    return status ? networkStatus.parse(JSON.parse(status)) : [];
  } catch {
    // Anyone can write an annotation, and a bad one must not hide the pod.
    return [];
  }
}

export const podSchema: z.ZodType<Pod> = z
  .object({
    metadata,
    spec: part({
      nodeName: text,
      hostNetwork: flag,
      nodeSelector: labels,
      containers: containerSpecs,
      initContainers: containerSpecs,
    }),
    status: part({
      phase: text,
      reason: text,
      message,
      podIP: text,
      hostIP: text,
      startTime: instant,
      conditions,
      containerStatuses,
      initContainerStatuses: containerStatuses,
    }),
  })
  .transform(({ metadata, spec, status }) => {
    const containers = containersOf(spec.containers, status.containerStatuses);
    // When a node is lost only the Ready condition changes: the containers go on reading ready.
    const signsOfReadiness = [
      ...status.conditions.filter(({ type }) => type === 'Ready').map((ready) => ready.status === 'True'),
      ...status.containerStatuses.map(({ ready }) => ready === true),
    ];
    return {
      ...metadata.common,
      phase: status.phase ?? 'Unknown',
      reason: status.reason,
      message: status.message,
      ready: status.phase === 'Running' && signsOfReadiness.length > 0 && signsOfReadiness.every(Boolean),
      restartCount: containers.reduce((sum, { restartCount }) => sum + restartCount, 0),
      node: spec.nodeName,
      podIp: status.podIP,
      hostIp: status.hostIP,
      hostNetwork: spec.hostNetwork ?? false,
      startedAt: status.startTime,
      nodeSelector: spec.nodeSelector,
      conditions: status.conditions,
      containers,
      initContainers: containersOf(spec.initContainers, status.initContainerStatuses),
      networks: networksOf(metadata.annotations),
    };
  });

export const workloadSchema: z.ZodType<Omit<Workload, 'kind'>> = z
  .object({
    metadata,
    spec: part({ replicas: count, template: part({ metadata: part({ labels }) }) }),
    status: part({ readyReplicas: count }),
  })
  .transform(({ metadata: { common, annotations }, spec, status }) => ({
    ...common,
    labels: { ...common.labels, ...spec.template.metadata.labels },
    replicas: spec.replicas ?? 1,
    readyReplicas: status.readyReplicas ?? 0,
    trackingId: annotations['argocd.argoproj.io/tracking-id'],
    trackingLabel:
      common.labels['argocd.argoproj.io/instance'] ?? common.labels['app.kubernetes.io/instance'],
  }));

/** Other conditions, which distributions add, may well be True when all is well. */
const BAD_WHEN_TRUE = /Pressure|Unavailable|Deadlock|Readonly|Problem|Frequent|Corrupt|Unhealthy/;

export const nodeSchema: z.ZodType<ClusterNode> = z
  .object({
    metadata,
    spec: part({
      unschedulable: flag,
      taints: listOf(z.object({ key: z.string(), value: text, effect: text })),
    }),
    status: part({
      conditions,
      addresses: listOf(z.object({ type: z.string(), address: z.string() })),
      nodeInfo: part({ kubeletVersion: text, kernelVersion: text, osImage: text }),
      capacity: labels,
      allocatable: labels,
    }),
  })
  .transform(({ metadata: { common }, spec, status }) => ({
    name: common.name,
    ready: status.conditions.some(({ type, status }) => type === 'Ready' && status === 'True'),
    unschedulable: spec.unschedulable ?? false,
    conditions: status.conditions,
    problems: status.conditions.filter(({ type, status }) =>
      type === 'Ready' ? status !== 'True' : status === 'True' && BAD_WHEN_TRUE.test(type),
    ),
    internalIp: status.addresses.find(({ type }) => type === 'InternalIP')?.address,
    ...status.nodeInfo,
    taints: spec.taints.map(({ key, value, effect }) => `${key}${value ? `=${value}` : ''}:${effect}`),
    labels: common.labels,
    capacity: status.capacity,
    allocatable: status.allocatable,
  }));

// The scheduler writes `eventTime` and `series`; the kubelet writes the older timestamps and `count`.
export const eventSchema: z.ZodType<ClusterEvent> = z
  .object({
    metadata: part({ creationTimestamp: instant }),
    type: text,
    reason: text,
    message,
    count,
    firstTimestamp: instant,
    lastTimestamp: instant,
    eventTime: instant,
    series: part({ count, lastObservedTime: instant }),
    involvedObject: part({ kind: text, name: text, uid: text }),
  })
  .transform(({ involvedObject: { kind = '', name = '', uid }, series, ...event }) => {
    const firstSeen = event.firstTimestamp ?? event.eventTime;
    const lastSeen =
      series.lastObservedTime ?? event.lastTimestamp ?? firstSeen ?? event.metadata.creationTimestamp;
    return {
      type: event.type || 'Normal',
      reason: event.reason ?? '',
      message: event.message ?? '',
      count: series.count ?? event.count ?? 1,
      firstSeen: firstSeen ?? lastSeen,
      lastSeen,
      object: { kind, name, uid },
    };
  });

export const configMapSchema: z.ZodType<ConfigMap> = z
  .object({ metadata, data: labels })
  .transform(({ metadata: { common }, data }) => ({ ...common, data }));

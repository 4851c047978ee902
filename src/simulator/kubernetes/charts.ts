// The objects that the epik8s and epics-containers charts make for an IOC, and the nodes under them.
import { randomUUID } from 'node:crypto';
import { DAY, toIsoSeconds } from '../../core/time.js';
import { eventsOf, logsOf, type PodTemplate, podOf } from './pods.js';
import type { ClusterSpec, DeployedIoc, Manifest, NodeSpec } from './spec.js';

export const USUAL_NAMESPACE = 'beamline';
export const USUAL_NODE = 'node-1';
const LONG_AGO = 30 * DAY;
const FIRST_REVISION = '3f2a9c1d5e7b4a6c8d0e1f2a3b4c5d6e7f8a9b0c';

export interface Cluster {
  objects: Manifest[];
  /** Timestamped lines under `namespace/pod/container`, with `/previous` added for the run before. */
  logs: Map<string, string[]>;
}

/** An IOC with every default filled in. */
interface Release extends DeployedIoc {
  release: string;
  namespace: string;
  beamline: string;
  isEpik8s: boolean;
  app: { name: string; namespace: string };
}

export function buildCluster({
  iocs = [],
  nodes = [],
  objects = [],
  namespace = USUAL_NAMESPACE,
}: ClusterSpec): Cluster {
  const named = iocs.map(({ node = USUAL_NODE }) => ({ name: node }));
  const everyNode = new Map<string, NodeSpec>([...named, ...nodes].map((node) => [node.name, node]));
  const parts = iocs.map((ioc) => deploy(releaseOf(ioc, ioc.namespace ?? namespace)));
  return {
    objects: [...[...everyNode.values()].map(nodeOf), ...parts.flatMap((part) => part.objects), ...objects],
    logs: new Map(parts.flatMap((part) => [...part.logs])),
  };
}

function releaseOf(ioc: DeployedIoc, namespace: string): Release {
  const release = ioc.name.toLowerCase();
  const { beamline = namespace, convention = 'epik8s' } = ioc;
  const isEpik8s = convention === 'epik8s';
  const app = isEpik8s
    ? { name: `${beamline.toLowerCase()}-${release}-ioc`, namespace: 'argocd' }
    : { name: release, namespace };
  return { ...ioc, release, namespace, beamline, isEpik8s, app };
}

function deploy(ioc: Release): Cluster {
  if (ioc.stopped && ioc.isEpik8s) return { objects: [], logs: new Map() };
  const workload = statefulSetOf(ioc);
  const objects = [workload, ...applicationOf(ioc), ...(ioc.isEpik8s ? [configMapOf(ioc)] : [])];
  if (ioc.stopped) return { objects, logs: new Map() };
  const pod = podOf(workload, ioc.node ?? USUAL_NODE, ioc.pod);
  return { objects: [...objects, pod, ...eventsOf(pod, ioc.pod)], logs: new Map(logsOf(workload, ioc.pod)) };
}

function statefulSetOf({
  release,
  namespace,
  beamline,
  isEpik8s,
  app,
  stopped,
  tracked = true,
  pod,
}: Release): Manifest {
  const labels: Record<string, string> = isEpik8s
    ? { 'app.kubernetes.io/instance': release, 'app.kubernetes.io/name': 'ioc-chart', beamline }
    : { app: release, ioc: 'true', domain: beamline };
  const container = {
    name: release,
    image: 'registry.invalid/ioc:1.0',
    resources: { limits: { memory: '256Mi' } },
  };
  const template: PodTemplate = {
    metadata: { labels },
    spec: { containers: [container], hostNetwork: !isEpik8s },
  };
  const tracker = isEpik8s ? app.name : `${app.namespace}_${app.name}`;
  const replicas = stopped ? 0 : 1;
  return {
    apiVersion: 'apps/v1',
    kind: 'StatefulSet',
    metadata: {
      name: release,
      namespace,
      uid: randomUUID(),
      labels,
      annotations: tracked
        ? { 'argocd.argoproj.io/tracking-id': `${tracker}:apps/StatefulSet:${namespace}/${release}` }
        : {},
      creationTimestamp: toIsoSeconds(Date.now() - LONG_AGO),
    },
    spec: { replicas, serviceName: release, selector: { matchLabels: labels }, template },
    status: { replicas, readyReplicas: pod?.waiting ? 0 : replicas },
  };
}

function configMapOf({ name, release, namespace, config = `name: ${name}\n` }: Release): Manifest {
  return {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: `${release}-config`, namespace, labels: { app: release, is_ioc: 'True' } },
    data: { 'config.yaml': config },
  };
}

function applicationOf({ application = {}, ...ioc }: Release): Manifest[] {
  if (application === false) return [];
  const { history = [{ revision: FIRST_REVISION, time: Date.now() - LONG_AGO }] } = application;
  const last = history.at(-1);
  const operation =
    application.operation ??
    (last && { phase: 'Succeeded', message: 'successfully synced', time: last.time });
  const source = {
    repoURL: 'https://git.invalid/ioc-chart.git',
    helm: { values: 'token: kept-in-helm-values' },
  };
  const stoppedLabel: Record<string, string> = ioc.stopped ? { STOPPED: '1' } : {};
  const status = {
    sync: { status: application.sync ?? 'Synced', revision: last?.revision },
    health: { status: application.health ?? 'Healthy' },
    operationState: operation && {
      phase: operation.phase,
      message: operation.message,
      startedAt: toIsoSeconds(operation.time),
      finishedAt: toIsoSeconds(operation.time),
    },
    history: history.map(({ revision, time, by }, id) => ({
      id,
      revision,
      source,
      deployedAt: toIsoSeconds(time),
      initiatedBy: by ? { username: by } : { automated: true },
    })),
  };
  return [
    {
      apiVersion: 'argoproj.io/v1alpha1',
      kind: 'Application',
      metadata: {
        ...ioc.app,
        labels: ioc.isEpik8s ? { iocname: ioc.name, beamline: ioc.beamline } : stoppedLabel,
      },
      spec: {
        project: 'default',
        source,
        destination: { namespace: ioc.namespace },
        syncPolicy:
          (application.autoSync ?? !ioc.isEpik8s) ? { automated: { prune: true, selfHeal: true } } : {},
      },
      status,
    },
  ];
}

function nodeOf({
  name,
  ready = true,
  since = Date.now() - LONG_AGO,
  pressure = [],
  unschedulable,
  internalIp = '127.0.0.1',
}: NodeSpec): Manifest {
  const lastTransitionTime = toIsoSeconds(since);
  const readiness = ready
    ? { status: 'True', reason: 'KubeletReady' }
    : { status: 'Unknown', reason: 'NodeStatusUnknown', message: 'Kubelet stopped posting node status.' };
  const resources = { cpu: '8', memory: '32Gi', pods: '110' };
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name, labels: { 'kubernetes.io/hostname': name } },
    spec: { unschedulable },
    status: {
      conditions: [
        { type: 'Ready', ...readiness, lastTransitionTime },
        ...pressure.map((type) => ({ type, status: 'True', lastTransitionTime })),
      ],
      addresses: [{ type: 'InternalIP', address: internalIp }],
      nodeInfo: { kubeletVersion: 'v1.34.0', kernelVersion: '6.1.0', osImage: 'Debian GNU/Linux 12' },
      capacity: resources,
      allocatable: resources,
    },
  };
}

// One pod or one node in depth: its state, events and figures, and what of those hurts EPICS.
import type { ReadOptions } from '../../core/call.js';
import { BackendError, configured, invalid } from '../../core/errors.js';
import { counted, listed } from '../../core/text.js';
import { ForbiddenError } from '../../providers/kubernetes/api.js';
import {
  type ClusterNode,
  KUBERNETES,
  type Kubernetes,
  type Pod,
  type PodLogLine,
} from '../../providers/kubernetes/types.js';
import type {
  NodeCpuFigures,
  NodeNetworkFigures,
  PodNetworkFigures,
} from '../../providers/prometheus/types.js';
import type { Devices } from '../devices/types.js';
import { clusterFindings } from '../diagnosis/cluster-findings.js';
import {
  conditionText,
  type EventDetails,
  eventDetails,
  type NodeBrief,
  type NodeDetails,
  nodeBrief,
  nodeDetails,
  type PodDetails,
  type PodsOnNode,
  podDetails,
  podsOnNode,
} from './details.js';
import { type Figures, figureFindings } from './figure-findings.js';
import { type ClusterFinding, Parts, worstFirst } from './reports.js';
import { troubleOf } from './summaries.js';
import type { IocRef, Iocs } from './types.js';

interface Inspected {
  subject: string;
  window_minutes: number;
  findings: ClusterFinding[];
  /** For each part, `ok` or why it is missing. */
  sources: Record<string, string>;
}

export interface PodInspection extends Inspected {
  pod?: PodDetails;
  events: EventDetails[];
  pod_network?: PodNetworkFigures;
  node?: NodeBrief;
}

export interface NodeInspection extends Inspected {
  node?: NodeDetails;
  pods?: PodsOnNode;
  network?: NodeNetworkFigures;
  cpu?: NodeCpuFigures;
}

export interface PodQuestion {
  pod?: string;
  ioc?: string;
  namespace?: string;
}

interface Needs {
  kubernetes: Kubernetes | undefined;
  iocs: Iocs;
  devices: Pick<Devices, 'onIoc'>;
}

export class Inspection {
  constructor(private readonly needs: Needs) {}

  async pod(question: PodQuestion, minutes: number, read: ReadOptions): Promise<PodInspection> {
    const { iocs } = this.needs;
    const name = question.pod ?? question.ioc;
    if (!name || (question.pod && question.ioc)) throw invalid('Give exactly one of pod and ioc.');
    this.assertAnyBackend();
    const parts = new Parts(read);
    const ref = { name, namespace: question.namespace ?? (await this.namespaceOf(name, read)) };
    const pod = await parts.read('pod', question.pod ? iocs.podOrIoc(ref, read) : iocs.pod(ref, read));
    if (!pod && parts.sources.pod === 'ok') throw await this.absenceOf(ref, read);
    // Prometheus may still know a pod that Kubernetes could not be asked about.
    const place = pod ?? {
      name: question.pod ?? `${name.toLowerCase()}-0`,
      namespace: ref.namespace ?? iocs.defaultNamespace,
    };

    const [events, node, podNetwork, previousLog] = await Promise.all([
      pod
        ? parts.read('events', iocs.events(place, read))
        : parts.skip('events', 'the pod could not be read'),
      pod?.node
        ? parts.read('node', this.existingNode(pod.node, read))
        : parts.skip('node', 'no node is known'),
      parts.read('pod_network', iocs.podNetwork(place, minutes, read)),
      pod && pod.restartCount > 0 ? parts.read('previous_log', this.lastRunsLog(pod, read)) : undefined,
    ]);
    const ruled = clusterFindings({
      now: Date.now(),
      ioc: pod && iocs.nameOf(pod),
      pod,
      node,
      events,
      previousLog,
    });
    const findings = [
      ...ruled.map((finding) => ({ ...finding, source: finding.scope === 'node' ? 'node' : 'pod' })),
      ...(ruled.some(({ severity }) => severity === 'critical') ? [] : notReady(pod)),
      ...nodeTroubles(node),
      ...findingsFromFigures({ podNetwork }),
      ...unreadable('pod', parts),
    ];
    return {
      subject: `${place.namespace}/${place.name}`,
      window_minutes: minutes,
      findings: worstFirst(findings),
      pod: pod && podDetails(pod),
      events: eventDetails(events ?? []),
      pod_network: podNetwork,
      node: node && nodeBrief(node),
      sources: parts.sources,
    };
  }

  async node(name: string, minutes: number, read: ReadOptions): Promise<NodeInspection> {
    const { iocs } = this.needs;
    this.assertAnyBackend();
    const parts = new Parts(read);
    const readingNode = parts.read('node', iocs.node(name, read));
    const exporter = readingNode.then((found) => found ?? { name });
    const [node, pods, network, cpu] = await Promise.all([
      readingNode,
      parts.read('pods', this.podsOn(name, read)),
      parts.read(
        'network',
        exporter.then((host) => iocs.nodeNetwork(host, minutes, read)),
      ),
      parts.read(
        'cpu',
        exporter.then((host) => iocs.nodeCpu(host, minutes, read)),
      ),
    ]);
    if (!node && parts.sources.node === 'ok') {
      if (!network && !cpu) throw await this.unknownNode(name, read);
      parts.skip('node', 'it is not a node of this cluster');
    }
    if (pods?.onlyIn) parts.sources.pods = `partial: the role may list pods only in namespace ${pods.onlyIn}`;
    const findings = [
      ...clusterFindings({ now: Date.now(), node }).map((finding) => ({ ...finding, source: 'node' })),
      ...nodeTroubles(node),
      ...this.iocsNotReady(pods?.items ?? []),
      ...findingsFromFigures({ network, cpu }),
      ...unreadable('node', parts),
    ];
    return {
      subject: name,
      window_minutes: minutes,
      findings: worstFirst(findings),
      node: node && nodeDetails(node),
      pods: pods && podsOnNode(pods.items),
      network,
      cpu,
      sources: parts.sources,
    };
  }

  private assertAnyBackend(): void {
    if (!this.needs.iocs.hasPrometheus) configured(this.needs.kubernetes, KUBERNETES);
  }

  private async namespaceOf(iocOrPod: string, read: ReadOptions): Promise<string | undefined> {
    const { devices } = await this.needs.devices.onIoc(iocOrPod.replace(/-0$/, ''), read);
    return devices[0]?.ioc?.namespace;
  }

  private async absenceOf(ref: IocRef, read: ReadOptions): Promise<BackendError> {
    const { iocs } = this.needs;
    const workload = await iocs.workload(ref, read).catch(() => undefined);
    const why =
      workload?.replicas === 0
        ? `Its ${workload.kind} is scaled to zero, so it was stopped on purpose.`
        : 'list_iocs gives the names.';
    const namespace = workload?.namespace ?? ref.namespace ?? iocs.defaultNamespace;
    return new BackendError(
      KUBERNETES,
      'resource_not_found',
      `${ref.name} has no pod in namespace ${namespace}. ${why}`,
    );
  }

  private async existingNode(name: string, read: ReadOptions): Promise<ClusterNode> {
    const node = await this.needs.iocs.node(name, read);
    if (!node) throw new BackendError(KUBERNETES, 'resource_not_found', `The cluster has no node ${name}.`);
    return node;
  }

  private async unknownNode(name: string, read: ReadOptions): Promise<BackendError> {
    const nodes = await this.needs.iocs.allNodes(read).catch(() => []);
    const names = nodes.map((node) => node.name);
    const choice =
      names.length > 0 ? `Its nodes are ${listed(names, 30)}.` : "list_iocs gives each IOC's node.";
    return new BackendError(KUBERNETES, 'resource_not_found', `The cluster has no node ${name}. ${choice}`);
  }

  /** A container that has just ended is still the current one. */
  private lastRunsLog(pod: Pod, read: ReadOptions): Promise<PodLogLine[]> {
    return this.needs.iocs.logs(
      pod,
      { previous: !pod.containers.some(({ state }) => state === 'terminated') },
      read,
    );
  }

  private async podsOn(node: string, read: ReadOptions): Promise<{ items: Pod[]; onlyIn?: string }> {
    const kubernetes = configured(this.needs.kubernetes, KUBERNETES);
    try {
      return { items: await kubernetes.pods({ node }, read) };
    } catch (error) {
      if (!(error instanceof ForbiddenError)) throw error;
      const namespace = this.needs.iocs.defaultNamespace;
      return { items: await kubernetes.pods({ namespace, node }, read), onlyIn: namespace };
    }
  }

  private iocsNotReady(pods: readonly Pod[]): ClusterFinding[] {
    const names = pods.flatMap((pod) => (pod.ready ? [] : (this.needs.iocs.nameOf(pod) ?? [])));
    if (names.length === 0) return [];
    return [
      {
        severity: 'warning',
        source: 'pods',
        message: `${counted(names.length, 'IOC')} on this node not ready: ${listed(names)}.`,
      },
    ];
  }
}

function notReady(pod: Pod | undefined): ClusterFinding[] {
  if (!pod || (pod.ready && pod.deletedAt === undefined)) return [];
  return [
    {
      severity: 'warning',
      source: 'pod',
      message: `Pod ${pod.name} is not ready (${troubleOf(pod) ?? pod.phase}).`,
    },
  ];
}

/** Troubles of a node that fall short of its being down. */
function nodeTroubles(node: ClusterNode | undefined): ClusterFinding[] {
  if (!node) return [];
  const pressures = node.problems.filter(({ type }) => type !== 'Ready');
  const findings = pressures.map(
    (problem): ClusterFinding => ({
      severity: 'warning',
      source: 'node',
      message: `Node ${node.name} reports ${conditionText(problem)}, so its pods may be slowed or evicted.`,
    }),
  );
  const cordon = `Node ${node.name} is cordoned: a pod that is restarted will not come back on it.`;
  return node.unschedulable ? [...findings, { severity: 'info', source: 'node', message: cordon }] : findings;
}

function findingsFromFigures(figures: Figures): ClusterFinding[] {
  return figureFindings(figures).map(({ severity, source, message }) => ({ severity, source, message }));
}

/** So that an empty list of findings never stands for a subject that could not be read. */
function unreadable(part: string, { sources }: Parts): ClusterFinding[] {
  if (sources[part] === 'ok' || /^(skipped|unconfigured)/.test(sources[part] ?? '')) return [];
  return [
    { severity: 'warning', source: part, message: `The state of the ${part} is unknown (${sources[part]})` },
  ];
}

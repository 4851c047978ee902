// One pod or one node in depth: its state, events and figures, and what of those hurts EPICS.
import type { ReadOptions } from '../../core/call.js';
import { type BackendError, configured, invalid } from '../../core/errors.js';
import { listed } from '../../core/text.js';
import { SECOND } from '../../core/time.js';
import { ForbiddenError } from '../../providers/kubernetes/api.js';
import {
  type ClusterNode,
  KUBERNETES,
  type Kubernetes,
  type Pod,
  type PodLogLine,
  type Workload,
} from '../../providers/kubernetes/types.js';
import type {
  NodeCpuFigures,
  NodeNetworkFigures,
  PodNetworkFigures,
} from '../../providers/prometheus/types.js';
import type { Devices } from '../devices/types.js';
import {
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
import { nodeFindings, podFindings } from './inspection-findings.js';
import { type ClusterFinding, notFound, Parts, withDeadline } from './reports.js';
import type { IocRef, Iocs } from './types.js';

/** Kept back from a Kubernetes that hangs, so that Prometheus can still be asked. */
const FIGURES_MS = 2 * SECOND;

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

interface PodQuestion {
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

  async pod(question: PodQuestion, minutes: number, call: ReadOptions): Promise<PodInspection> {
    const { iocs } = this.needs;
    const name = question.pod ?? question.ioc;
    if (!name || (question.pod && question.ioc)) throw invalid('Give exactly one of pod and ioc.');
    this.assertAnyBackend();
    const read = withDeadline(call);
    const parts = new Parts(read);
    const ref = { name, namespace: question.namespace ?? (await this.namespaceOf(name, read)) };
    const readingPod = question.pod ? iocs.podOrIoc(ref, read) : iocs.pod(ref, read);
    const pod = await parts.read('pod', readingPod, FIGURES_MS);
    if (!pod && parts.wasRead('pod')) {
      throw this.podNotFound(ref, await parts.read('workload', iocs.workload(ref, read)));
    }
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
    const evidence = { ioc: pod && iocs.nameOf(pod), pod, node, events, previousLog };
    return {
      subject: `${place.namespace}/${place.name}`,
      window_minutes: minutes,
      findings: podFindings(evidence, { podNetwork }, parts),
      pod: pod && podDetails(pod),
      events: eventDetails(events ?? []),
      pod_network: podNetwork,
      node: node && nodeBrief(node),
      sources: parts.sources,
    };
  }

  async node(name: string, minutes: number, call: ReadOptions): Promise<NodeInspection> {
    const { iocs } = this.needs;
    this.assertAnyBackend();
    const read = withDeadline(call);
    const parts = new Parts(read);
    const readingNode = parts.read('node', iocs.node(name, read), FIGURES_MS);
    const readingPods = parts.read('pods', this.podsOn(name, read));
    // The node's address helps to find its exporter.
    const host = readingNode.then((found) => found ?? { name });
    const readingNetwork = host.then((known) => iocs.nodeNetwork(known, minutes, read));
    const readingCpu = host.then((known) => iocs.nodeCpu(known, minutes, read));
    const [node, pods, network, cpu] = await Promise.all([
      readingNode,
      readingPods,
      parts.read('network', readingNetwork),
      parts.read('cpu', readingCpu),
    ]);
    if (!node && parts.wasRead('node')) {
      if (!network && !cpu) throw nodeNotFound(name, await parts.read('nodes', iocs.allNodes(read)));
      parts.skip('node', 'it is not a node of this cluster');
    }
    if (pods?.onlyIn) parts.sources.pods = `partial: the role may list pods only in namespace ${pods.onlyIn}`;
    const unreadyIocs = (pods?.items ?? []).flatMap((pod) => (pod.ready ? [] : (iocs.nameOf(pod) ?? [])));
    return {
      subject: name,
      window_minutes: minutes,
      findings: nodeFindings(node, unreadyIocs, { network, cpu }, parts),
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
    const { devices } = await this.needs.devices.onIoc(iocOrPod, read);
    return devices[0]?.ioc?.namespace;
  }

  private podNotFound(ref: IocRef, workload: Workload | undefined): BackendError {
    const why =
      workload?.replicas === 0
        ? `Its ${workload.kind} is scaled to zero, so it was stopped on purpose.`
        : "list_iocs gives the names, and get_device a device's IOC.";
    const namespace = workload?.namespace ?? ref.namespace ?? this.needs.iocs.defaultNamespace;
    return notFound(`${ref.name} has no pod in namespace ${namespace}. ${why}`);
  }

  private async existingNode(name: string, read: ReadOptions): Promise<ClusterNode> {
    const node = await this.needs.iocs.node(name, read);
    if (!node) throw notFound(`The cluster has no node ${name}.`);
    return node;
  }

  /** A container that has just ended is still the current one. */
  private lastRunsLog(pod: Pod, read: ReadOptions): Promise<PodLogLine[]> {
    const previous = !pod.containers.some(({ state }) => state === 'terminated');
    return this.needs.iocs.logs(pod, { previous }, read);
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
}

function nodeNotFound(name: string, nodes: readonly ClusterNode[] = []): BackendError {
  const names = nodes.map((node) => node.name);
  const choice =
    names.length > 0 ? `Its nodes are ${listed(names, 30)}.` : "list_iocs gives each IOC's node.";
  return notFound(`The cluster has no node ${name}. ${choice}`);
}

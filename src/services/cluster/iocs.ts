import { configured } from '../../core/errors.js';
import type { Settings } from '../../core/settings.js';
import { SECOND } from '../../core/time.js';
import type { ArgoCd } from '../../providers/argocd/types.js';
import type { Kubernetes, Pod } from '../../providers/kubernetes/types.js';
import { PROMETHEUS, type Prometheus } from '../../providers/prometheus/types.js';
import { Applications } from './applications.js';
import { Conventions } from './conventions.js';
import { Placements } from './placements.js';
import { podSummary } from './summaries.js';
import type { Iocs } from './types.js';

export interface IocNeeds {
  settings: Pick<
    Settings,
    'K8S_NAMESPACE_DEFAULT' | 'K8S_IOC_LABEL_SELECTOR_TEMPLATE' | 'CACHE_KUBERNETES_TTL_SECONDS'
  >;
  kubernetes: Kubernetes | undefined;
  argoCd: ArgoCd | undefined;
  prometheus: Prometheus | undefined;
}

export function createIocs({ settings, kubernetes, argoCd, prometheus }: IocNeeds): Iocs {
  const ttlMs = settings.CACHE_KUBERNETES_TTL_SECONDS * SECOND;
  const conventions = new Conventions(settings.K8S_IOC_LABEL_SELECTOR_TEMPLATE);
  const placements = new Placements(kubernetes, conventions, settings.K8S_NAMESPACE_DEFAULT, ttlMs);
  const applications = new Applications(argoCd, placements, ttlMs);
  const metrics = (): Prometheus => configured(prometheus, PROMETHEUS);
  return {
    hasKubernetes: kubernetes !== undefined,
    hasArgoCd: argoCd !== undefined,
    hasPrometheus: prometheus !== undefined,
    defaultNamespace: settings.K8S_NAMESPACE_DEFAULT,

    pod: (ioc, read) => placements.find(placements.pods, ioc, read),
    workload: (ioc, read) => placements.find(placements.workloads, ioc, read),
    application: (ioc, read) => applications.find(ioc, read),

    async podOrIoc({ name, namespace }, read): Promise<Pod | undefined> {
      const where = { name, namespace: namespace ?? settings.K8S_NAMESPACE_DEFAULT };
      const exact = await placements.kubernetes.pod(where, read);
      return exact ?? placements.find(placements.pods, { name: name.replace(/-0$/, ''), namespace }, read);
    },
    logs: async (pod, query, read) => placements.kubernetes.logs(pod, query, read),
    events: async (where, read) => placements.kubernetes.events(where, read),
    node: async (name, read) => placements.kubernetes.node(name, read),

    allPods: (namespaces, read) => placements.all(placements.pods, namespaces, read),
    allWorkloads: (namespaces, read) => placements.all(placements.workloads, namespaces, read),
    allApplications: (namespaces, read) => applications.all(namespaces, read),
    allNodes: async (read) => placements.kubernetes.nodes(read),

    podNetwork: async (pod, minutes, read) => metrics().podNetwork(pod, minutes, read),
    nodeNetwork: async (node, minutes, read) => metrics().nodeNetwork(node, minutes, read),
    nodeCpu: async (node, minutes, read) => metrics().nodeCpu(node, minutes, read),

    nameOf: ({ labels }) => conventions.iocOf(labels),
    possibleNameOf: ({ labels }) => conventions.possibleIocOf(labels),
    summaryOf: (pod) => podSummary(pod, conventions.possibleIocOf(pod.labels)),
  };
}

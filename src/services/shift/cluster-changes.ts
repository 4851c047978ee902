// Restarts, node problems and syncs, in a number of requests that grows with namespaces only.
import { unique } from '../../core/collections.js';
import { listed } from '../../core/text.js';
import type { Application } from '../../providers/argocd/types.js';
import type { ClusterEvent, Pod } from '../../providers/kubernetes/types.js';
import type { IocRef, Iocs, Listing, Namespaces } from '../cluster/types.js';
import { applicationEvents, nodeEvents, podEvents } from '../diagnosis/events.js';
import { isRunning } from '../diagnosis/rules/pod-state.js';
import type { Inquiry } from './inquiry.js';
import type { Scope } from './scope.js';
import type { Change } from './types.js';

interface Lookup<Item> {
  one(ioc: IocRef): Promise<Item | undefined>;
  all(namespaces: Namespaces): Promise<Listing<Item>>;
  /** Whether it is part of the machine, though no directory names its IOC. */
  belongs(item: Item): boolean;
}

export async function clusterChanges(iocs: Iocs, scope: Scope, inquiry: Inquiry): Promise<Change[]> {
  if (scope.names && scope.iocs.length === 0) {
    inquiry.missed('restarts, syncs', `No directory names the IOC of ${scope.label}.`);
    return [];
  }
  const changes = await Promise.all([podChanges(iocs, scope, inquiry), syncs(iocs, scope, inquiry)]);
  return changes.flat();
}

async function inScope<Item>(scope: Scope, lookup: Lookup<Item>): Promise<Item[]> {
  const [only, another] = scope.iocs;
  if (scope.names && only && !another) {
    const item = await lookup.one(only);
    return item ? [item] : [];
  }
  const listing = await lookup.all(only ? scope.iocs.map(({ namespace }) => namespace) : [undefined]);
  const ofIocs = scope.iocs.map((ioc) => listing.of(ioc)).filter((item) => item !== undefined);
  return unique([...ofIocs, ...(scope.names ? [] : listing.items.filter(lookup.belongs))]);
}

async function podChanges(iocs: Iocs, scope: Scope, inquiry: Inquiry): Promise<Change[]> {
  const { read, window } = inquiry;
  const pods = await inquiry.ask('restarts', 'Kubernetes', () =>
    inScope<Pod>(scope, {
      one: (ioc) => iocs.pod(ioc, read),
      all: (namespaces) => iocs.allPods(namespaces, read),
      belongs: () => true,
    }),
  );
  if (pods?.length === 0) inquiry.missed('restarts', `No pod of ${scope.label} was found.`);
  if (!pods?.length) return [];

  const [events = [], nodes = []] = await Promise.all([
    inquiry.ask('pod events', 'Kubernetes', () =>
      Promise.all(
        unique(pods.map(({ namespace }) => namespace)).map(async (namespace) => {
          const found = await iocs.events({ namespace }, read);
          return found.map((event) => ({ ...event, of: `${namespace}/${event.object.name}` }));
        }),
      ),
    ),
    inquiry.ask('nodes', 'Kubernetes', () => iocs.allNodes(read)),
  ]);
  const repeaters = pods.filter((pod) => mayHaveRestartedUnseen(pod, window.start)).map(({ name }) => name);
  if (repeaters.length > 0) {
    inquiry.missed('restarts', `Kubernetes dates only the last of the restarts of ${listed(repeaters, 3)}.`);
  }
  const eventsByPod = Map.groupBy(events.flat(), ({ of }) => of);
  const hosts = new Set(pods.map(({ node }) => node));
  return [
    ...pods.flatMap((pod) => changesOfPod(pod, eventsByPod.get(`${pod.namespace}/${pod.name}`))),
    ...nodes.filter(({ name }) => hosts.has(name)).flatMap(nodeEvents),
  ];
}

function changesOfPod(pod: Pod, events: readonly ClusterEvent[] | undefined): Change[] {
  const hasNeverEnded = pod.restartCount === 0 && isRunning(pod);
  return podEvents(pod, events).map((event) => ({
    ...event,
    isCleanStart: hasNeverEnded && event.kind === 'restart',
  }));
}

function mayHaveRestartedUnseen({ containers }: Pod, start: number): boolean {
  return containers.some(
    ({ restartCount, lastTermination }) => restartCount > 1 && (lastTermination?.finishedAt ?? 0) >= start,
  );
}

async function syncs(iocs: Iocs, scope: Scope, inquiry: Inquiry): Promise<Change[]> {
  const homes = new Set([iocs.defaultNamespace, ...scope.iocs.flatMap(({ namespace }) => namespace ?? [])]);
  const applications = await inquiry.ask('syncs', 'Argo CD', () =>
    inScope<Application>(scope, {
      one: (ioc) => iocs.application(ioc, inquiry.read),
      all: (namespaces) => iocs.allApplications(namespaces, inquiry.read),
      belongs: ({ destinationNamespace }) => !destinationNamespace || homes.has(destinationNamespace),
    }),
  );
  if (applications?.length === 0) inquiry.missed('syncs', `No application of ${scope.label} was found.`);
  return applications?.flatMap(applicationEvents) ?? [];
}

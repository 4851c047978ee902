// Whether an IOC's hardware can be reached, from this server and from the IOC's own pod.
import { isIP } from 'node:net';
import type { ReadOptions } from '../../core/call.js';
import { ArgusError, BackendError, configured, invalid } from '../../core/errors.js';
import { INVENTORY } from '../../providers/inventory/types.js';
import { KUBERNETES, type Kubernetes, type Pod } from '../../providers/kubernetes/types.js';
import { fromHere } from '../../providers/network/from-here.js';
import { FromPod } from '../../providers/network/from-pod.js';
import type { Vantage } from '../../providers/network/types.js';
import type { Devices, Ioc } from '../devices/types.js';
import { type TerminationDetails, terminationDetails } from './details.js';
import { refusalOf } from './probe-networks.js';
import { distinct, isHost, labelOf, type ProbeTarget, targetAt, targetNamed } from './probe-targets.js';
import { findingOf, type Reachability, reachabilityOf, type Sighting } from './reachability.js';
import { type ClusterFinding, Parts, worstFirst } from './reports.js';
import type { Iocs } from './types.js';

export const MAX_TARGETS = 32;

export interface ConnectivityQuestion {
  ioc?: string;
  hosts?: string[];
  port?: number;
  namespace?: string;
  vantage: 'auto' | 'argus' | 'ioc' | 'both';
  count: number;
}

export interface TargetReport {
  target: string;
  port: number | null;
  source: string;
  kind?: string;
  verdict: Reachability;
  from_ioc?: Sighting;
  from_argus?: Sighting;
}

export interface ConnectivityReport {
  subject: string;
  findings: ClusterFinding[];
  ioc_pod: {
    pod: string;
    node: string | null;
    phase: string;
    ready: boolean;
    restarts: number;
    networks: Pod['networks'];
    last_termination: TerminationDetails | null;
  } | null;
  targets: TargetReport[];
  /** For each vantage, `ok` or why it was not used. */
  vantages: Record<string, string>;
  notes: string[];
}

export interface ConnectivityNeeds {
  site: { probe_networks: readonly string[] };
  devices: Pick<Devices, 'iocs' | 'directories'>;
  kubernetes: Kubernetes | undefined;
  iocs: Iocs;
}

/** Why a host, at the address that it resolved to, may not be probed. */
type Guard = (host: string, ip: string) => string | undefined;

export class Connectivity {
  constructor(private readonly needs: ConnectivityNeeds) {}

  /** Whether the site has a cluster, or has named networks to probe. */
  get isSetUp(): boolean {
    return this.needs.iocs.hasKubernetes || this.needs.site.probe_networks.length > 0;
  }

  async check(question: ConnectivityQuestion, read: ReadOptions): Promise<ConnectivityReport> {
    const { ioc: name, hosts = [], vantage, count } = question;
    if (!name && hosts.length === 0) throw invalid('Give ioc, hosts or both.');
    if (!name && vantage === 'ioc') throw invalid('vantage "ioc" needs the ioc to probe from.');
    if (!this.isSetUp && !this.needs.devices.directories.includes('inventory')) {
      const fix = 'Set KUBECONFIG and ARGUS_INVENTORY_PATH, or probe_networks in the site file.';
      throw new BackendError(KUBERNETES, 'unconfigured', `No address may be probed yet. ${fix}`);
    }
    const notes: string[] = [];
    const inventory = await this.inventory(hosts.length === 0, notes, read);
    const ioc = inventory.find((known) =>
      [known.name, `${known.name}-0`].some((text) => text.toLowerCase() === name?.toLowerCase()),
    );
    const targets = targetsOf(question, ioc, notes);
    const guard = this.guardFor(inventory);
    const located = await locate(fromHere, targets, guard, read);
    const refused = located.find(
      ({ ip, error }, index) => ip && error && targets[index]?.source === 'argument',
    );
    if (refused)
      throw new ArgusError(
        'connectivity_error',
        `${refused.host} may not be probed: ${refused.error}. Nothing was probed.`,
      );

    const parts = new Parts(read);
    const ref = name && { name, ...ioc, namespace: question.namespace ?? ioc?.namespace };
    const pod = ref
      ? await parts.read('ioc', this.needs.iocs.pod(ref, read))
      : parts.skip('ioc', 'no ioc was given');
    const probeFromPod = async (): Promise<Sighting[]> => {
      const inPod = this.vantageIn(pod);
      return probe(inPod, targets, await locate(inPod, targets, guard, read), count, read);
    };
    if (vantage === 'argus') parts.skip('ioc', 'not asked for');
    const fromIoc = parts.sources.ioc === 'ok' ? await parts.read('ioc', probeFromPod()) : undefined;
    // A port that the IOC holds is left alone from here too.
    const spared = targets.map((target, index) =>
      fromIoc?.[index]?.tcp === 'in_use' ? { ...target, port: undefined } : target,
    );
    const fromArgus =
      vantage === 'ioc'
        ? parts.skip('argus', 'not asked for')
        : await parts.read('argus', probe(fromHere, spared, located, count, read));
    if (name && !fromIoc && vantage !== 'argus')
      notes.push(`Not probed from the IOC's pod (${parts.sources.ioc})`);

    const reports = targets.map((target, index) => reportOn(target, fromIoc?.[index], fromArgus?.[index]));
    return {
      subject: name ?? hosts.join(', '),
      findings: worstFirst(reports.map(({ finding }) => finding)),
      ioc_pod: pod ? podBrief(pod) : null,
      targets: reports.map(({ report }) => report),
      vantages: parts.sources,
      notes,
    };
  }

  private async inventory(isNeeded: boolean, notes: string[], read: ReadOptions): Promise<readonly Ioc[]> {
    try {
      const inventory = await this.needs.devices.iocs(read);
      return isNeeded ? configured(inventory, INVENTORY).iocs : (inventory?.iocs ?? []);
    } catch (error) {
      if (isNeeded || !(error instanceof ArgusError)) throw error;
      notes.push(`The inventory's addresses are not known. ${error.message}`);
      return [];
    }
  }

  private guardFor(inventory: readonly Ioc[]): Guard {
    const hardware = new Set(
      inventory.flatMap(({ addresses }) => addresses.map(({ host }) => host.toLowerCase())),
    );
    return (host, ip) =>
      refusalOf(ip, hardware.has(host.toLowerCase()) || hardware.has(ip), this.needs.site.probe_networks);
  }

  private vantageIn(pod: Pod | undefined): Vantage {
    if (!pod?.containers.some(({ state }) => state === 'running')) {
      throw new ArgusError('connectivity_error', 'The IOC has no running container to probe from.');
    }
    return new FromPod(configured(this.needs.kubernetes, KUBERNETES), pod);
  }
}

function targetsOf(
  { ioc: name, hosts = [], port }: ConnectivityQuestion,
  ioc: Ioc | undefined,
  notes: string[],
): ProbeTarget[] {
  const hardware = (ioc?.addresses ?? []).map((address) =>
    targetAt(address, hosts.length > 0 ? undefined : port),
  );
  const targets = distinct([...hosts.map((host) => targetNamed(host, port)), ...hardware]);
  if (targets.length === 0) {
    const lack = ioc ? 'gives no hardware address for' : 'has no IOC named';
    throw new ArgusError(
      'connectivity_error',
      `The inventory ${lack} ${name}. Check the name with list_iocs, or give hosts.`,
    );
  }
  if (targets.length > MAX_TARGETS) {
    notes.push(
      `Only the first ${MAX_TARGETS} of ${targets.length} addresses were probed. Give the others as hosts.`,
    );
  }
  return targets.slice(0, MAX_TARGETS);
}

/** Resolves each name once. The address that passes the guard is the one probed, whatever DNS says later. */
function locate(
  vantage: Vantage,
  targets: ProbeTarget[],
  guard: Guard,
  read: ReadOptions,
): Promise<Sighting[]> {
  const sightings = targets.map(async ({ host }): Promise<Sighting> => {
    if (!isHost(host)) return { host, ip: null, error: 'it is not a host name' };
    const ip = isIP(host) ? host : await vantage.resolve(host, read);
    return ip ? { host, ip, error: guard(host, ip) } : { host, ip: null, error: 'the name does not resolve' };
  });
  return Promise.all(sightings);
}

async function probe(
  vantage: Vantage,
  targets: ProbeTarget[],
  located: Sighting[],
  pings: number,
  read: ReadOptions,
): Promise<Sighting[]> {
  const allowed = located.flatMap(({ ip, error }, index) =>
    ip && !error
      ? { index, ip, port: targets[index]?.port, isCamera: targets[index]?.kind === 'camera' }
      : [],
  );
  const results = await vantage.probe(allowed, pings, read);
  const byIndex = new Map(allowed.map(({ index }, position) => [index, results[position]]));
  return located.map((sighting, index) => ({ ...sighting, ...byIndex.get(index) }));
}

function reportOn(
  target: ProbeTarget,
  fromIoc?: Sighting,
  fromArgus?: Sighting,
): { report: TargetReport; finding: ClusterFinding } {
  const { host, port = null, source, kind } = target;
  const verdict = reachabilityOf(fromIoc, fromArgus);
  const subject = source === 'argument' ? labelOf(target) : `${labelOf(target)}, the address of ${source},`;
  return {
    report: { target: host, port, source, kind, verdict, from_ioc: fromIoc, from_argus: fromArgus },
    finding: findingOf(subject, verdict, [fromIoc, fromArgus]),
  };
}

function podBrief(pod: Pod): ConnectivityReport['ioc_pod'] {
  return {
    pod: pod.name,
    node: pod.node ?? null,
    phase: pod.phase,
    ready: pod.ready,
    restarts: pod.restartCount,
    networks: pod.networks,
    last_termination: terminationDetails(
      pod.containers.find(({ lastTermination }) => lastTermination)?.lastTermination,
    ),
  };
}

// Whether an IOC's hardware can be reached, from this server and from the IOC's own pod.
import type { ReadOptions } from '../../core/call.js';
import { ArgusError, BackendError, configured, invalid } from '../../core/errors.js';
import { INVENTORY } from '../../providers/inventory/types.js';
import { KUBERNETES, type Kubernetes, type Pod } from '../../providers/kubernetes/types.js';
import { fromHere } from '../../providers/network/from-here.js';
import { FromPod } from '../../providers/network/from-pod.js';
import type { Devices, HardwareAddress, Ioc } from '../devices/types.js';
import { isRunning } from '../diagnosis/rules/pod-state.js';
import { type TerminationDetails, terminationDetails } from './details.js';
import { GuardedProbes, type Sightings } from './guarded-probes.js';
import { distinct, labelOf, type ProbeTarget, targetAt, targetNamed } from './probe-targets.js';
import { findingOf, type Reachability, reachabilityOf, type Sighting } from './reachability.js';
import { type ClusterFinding, Parts, worstFirst } from './reports.js';
import type { IocRef, Iocs } from './types.js';

export const MAX_TARGETS = 32;

interface ConnectivityQuestion {
  ioc?: string;
  hosts?: string[];
  port?: number;
  namespace?: string;
  vantage: 'auto' | 'argus' | 'ioc' | 'both';
  count: number;
}

interface TargetReport {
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

/** What the two vantages saw. */
interface Views {
  pod?: Pod;
  fromIoc?: Sightings;
  fromArgus?: Sightings;
  vantages: Record<string, string>;
}

export class Connectivity {
  constructor(private readonly needs: ConnectivityNeeds) {}

  /** Whether the site has a cluster, or has named networks to probe. */
  get isSetUp(): boolean {
    return this.needs.iocs.hasKubernetes || this.needs.site.probe_networks.length > 0;
  }

  async check(question: ConnectivityQuestion, read: ReadOptions): Promise<ConnectivityReport> {
    const { ioc: name, hosts = [], vantage, count } = question;
    this.assertAnswerable(question);
    const notes: string[] = [];
    const inventory = await this.inventory(hosts.length === 0, notes, read);
    const ioc = inventory.find((known) => known.name.toLowerCase() === name?.toLowerCase());
    const hardware = inventory.flatMap(({ addresses }) => addresses);
    const targets = targetsOf(question, ioc, hardware, notes);
    const probes = new GuardedProbes(hardware, this.needs.site.probe_networks, count, read);
    const located = await probes.locate(fromHere, targets);
    assertNoneRefused(located);

    const ref = name ? { name, ...ioc, namespace: question.namespace ?? ioc?.namespace } : undefined;
    const views = await this.look(ref, vantage, probes, located, read);
    if (ref && !views.fromIoc && vantage !== 'argus') {
      notes.push(`Not probed from the IOC's pod (${views.vantages.ioc})`);
    }
    const reports = targets.map((target) => reportOn(target, views));
    return {
      subject: name ?? hosts.join(', '),
      findings: worstFirst(reports.map(({ finding }) => finding)),
      ioc_pod: views.pod ? podBrief(views.pod) : null,
      targets: reports.map(({ report }) => report),
      vantages: views.vantages,
      notes,
    };
  }

  private assertAnswerable({ ioc, hosts = [], vantage }: ConnectivityQuestion): void {
    if (!ioc && hosts.length === 0) throw invalid('Give ioc, hosts or both.');
    if (!ioc && vantage === 'ioc') throw invalid('vantage "ioc" needs the ioc to probe from.');
    if (this.isSetUp || this.needs.devices.directories.includes('inventory')) return;
    const fix = 'Set KUBECONFIG and ARGUS_INVENTORY_PATH, or probe_networks in the site file.';
    throw new BackendError(KUBERNETES, 'unconfigured', `No address may be probed yet. ${fix}`);
  }

  /** The pod goes first, so that a port which the IOC holds is left alone from here too. */
  private async look(
    ioc: IocRef | undefined,
    vantage: ConnectivityQuestion['vantage'],
    probes: GuardedProbes,
    located: Sightings,
    read: ReadOptions,
  ): Promise<Views> {
    const parts = new Parts(read);
    const pod = ioc
      ? await parts.read('ioc', this.needs.iocs.pod(ioc, read))
      : parts.skip('ioc', 'no ioc was given');
    if (vantage === 'argus') parts.skip('ioc', 'not asked for');
    const fromIoc = parts.wasRead('ioc')
      ? await parts.read('ioc', this.probeFrom(pod, probes, [...located.keys()]))
      : undefined;
    const isHeld = (target: ProbeTarget): boolean => fromIoc?.get(target)?.tcp === 'in_use';
    const fromArgus =
      vantage === 'ioc'
        ? parts.skip('argus', 'not asked for')
        : await parts.read('argus', probes.probe(fromHere, located, isHeld));
    return { pod, fromIoc, fromArgus, vantages: parts.sources };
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

  private async probeFrom(
    pod: Pod | undefined,
    probes: GuardedProbes,
    targets: ProbeTarget[],
  ): Promise<Sightings> {
    if (!pod || !isRunning(pod)) {
      throw new ArgusError('connectivity_error', 'The IOC has no running container to probe from.');
    }
    const inPod = new FromPod(configured(this.needs.kubernetes, KUBERNETES), pod);
    return probes.probe(inPod, await probes.locate(inPod, targets));
  }
}

function targetsOf(
  { ioc: name, hosts = [], port }: ConnectivityQuestion,
  ioc: Ioc | undefined,
  hardware: readonly HardwareAddress[],
  notes: string[],
): ProbeTarget[] {
  const named = hosts.map((host) => targetNamed(host, port)).flatMap((target) => completed(target, hardware));
  const own = (ioc?.addresses ?? []).map((address) => targetAt(address, hosts.length > 0 ? undefined : port));
  const targets = distinct([...named, ...own]);
  if (targets.length === 0) {
    const lack = ioc ? 'gives no hardware address for' : 'has no IOC named';
    throw new ArgusError(
      'connectivity_error',
      `The inventory ${lack} ${name}. Check the name with get_device, or give hosts.`,
    );
  }
  if (targets.length > MAX_TARGETS) {
    notes.push(
      `Only the first ${MAX_TARGETS} of ${targets.length} addresses were probed. Give the others as hosts.`,
    );
  }
  return targets.slice(0, MAX_TARGETS);
}

/** A host that comes without a port stands for what the inventory has there. */
function completed(target: ProbeTarget, hardware: readonly HardwareAddress[]): ProbeTarget[] {
  const known = hardware.filter(({ host }) => host.toLowerCase() === target.host.toLowerCase());
  return target.port === undefined && known.length > 0
    ? known.map((address) => targetAt(address, undefined))
    : [target];
}

/** A refused address from the inventory is only reported, because the caller did not choose it. */
function assertNoneRefused(located: Sightings): void {
  for (const [{ host, source }, { ip, error }] of located) {
    if (source !== 'argument' || !ip || !error) continue;
    throw new ArgusError('connectivity_error', `${host} may not be probed: ${error}. Nothing was probed.`);
  }
}

function reportOn(target: ProbeTarget, views: Views): { report: TargetReport; finding: ClusterFinding } {
  const { host, port = null, source, kind } = target;
  const [fromIoc, fromArgus] = [views.fromIoc?.get(target), views.fromArgus?.get(target)];
  const verdict = reachabilityOf(fromIoc, fromArgus);
  const subject = source === 'argument' ? labelOf(target) : `${labelOf(target)}, the address of ${source},`;
  const isHeldByAnother = verdict === 'in_use_by_ioc' && views.pod && !isRunning(views.pod);
  const intruder = `${subject} is controlled, though its IOC is not running. Look for a viewer, or use find_leftover_iocs.`;
  return {
    report: { target: host, port, source, kind, verdict, from_ioc: fromIoc, from_argus: fromArgus },
    finding: isHeldByAnother
      ? { severity: 'warning', message: intruder }
      : findingOf(subject, verdict, [fromIoc, fromArgus]),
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

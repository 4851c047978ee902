// The same rules over many devices at once, on evidence that is read in bulk.

import type { ReadOptions } from '../../core/call.js';
import { configured } from '../../core/errors.js';
import { inSlices } from '../../core/slices.js';
import { SECOND } from '../../core/time.js';
import type { Application } from '../../providers/argocd/types.js';
import { EPICS } from '../../providers/epics/types.js';
import type { ClusterNode, Pod, Workload } from '../../providers/kubernetes/types.js';
import type { Iocs, Listing, Namespaces } from '../cluster/types.js';
import type { Device } from '../devices/types.js';
import type { Section } from '../sections.js';
import { lookCloser } from './closer-looks.js';
import type { Evidence, Signals } from './evidence.js';
import type { Instruments } from './instruments.js';
import { MAX_READ_PVS } from './leads/epics.js';
import { signalsOf, silenceOf, statusPvs } from './live-signals.js';
import { bareDevice, iocRefOf } from './needs.js';
import { namesOf } from './signals.js';
import { type Assessment, assessmentOf } from './verdict.js';

const LIMIT_MS = 3 * SECOND;
/** A read ends by itself a second after its last reply, so only one that is still being answered uses this. */
const PV_LIMIT_MS = 30 * SECOND;
/** Closer looks end by then, counted from the start of the survey. */
const CLOSER_LOOKS_END_MS = 1.4 * SECOND;
const SHORTEST_CLOSER_LOOK_MS = 200;
/** The devices share this many reads, but each gets at least `MIN_PVS_PER_DEVICE`. */
const SHARED_PVS = 10_000;
const MIN_PVS_PER_DEVICE = 20;
const MAX_NEIGHBOURS = 8;
const NO_SIGNALS: Signals = { readings: [], absences: [] };

interface BulkReads {
  live_pvs: Section<Map<Device, Signals>>;
  pod: Section<Listing<Pod>>;
  workloads: Section<Listing<Workload>>;
  argocd: Section<Listing<Application>>;
  nodes: Section<ClusterNode[]>;
}

export interface Survey {
  devices: Assessment[];
  /** IOCs in the cluster that no directory gives a device. */
  bareIocs: Assessment[];
  sections: BulkReads;
}

interface SurveyScope {
  /** Where IOCs are looked for besides the devices' own namespaces. */
  namespaces: Namespaces;
  includesBareIocs: boolean;
}

export async function survey(
  devices: readonly Device[],
  scope: SurveyScope,
  instruments: Instruments,
  read: ReadOptions,
): Promise<Survey> {
  const { iocs, settings } = instruments.needs;
  const fanOut = instruments.runner.fanOut(read, LIMIT_MS);
  const namespaces = [...scope.namespaces, ...devices.map((device) => iocRefOf(device)?.namespace)];
  const [live_pvs, pod, workloads, argocd, nodes] = await Promise.all([
    instruments.runner
      .fanOut(read, PV_LIMIT_MS)
      .section('all PVs', 'epics', () => readAll(devices, instruments, read)),
    fanOut.section('all pods', 'kubernetes', async () => iocs.allPods(namespaces, read)),
    fanOut.section('all workloads', 'kubernetes', async () => iocs.allWorkloads(namespaces, read)),
    fanOut.section('all applications', 'argocd', async () => iocs.allApplications(namespaces, read)),
    fanOut.section('all nodes', 'kubernetes', async () => iocs.allNodes(read)),
  ]);
  const sections = { live_pvs, pod, workloads, argocd, nodes };

  const evidenceOf = (members: readonly Device[]): Evidence[] =>
    evidenceOfIoc(members, sections, settings.ARGUS_READ_ONLY);
  const ofDevices = [...Map.groupBy(devices, iocKeyOf).values()].flatMap(evidenceOf);
  const bareIocs = scope.includesBareIocs ? iocsBeside(ofDevices, sections, iocs) : [];
  const assessments: Assessment[] = [];
  await inSlices([...ofDevices, ...bareIocs.flatMap((ioc) => evidenceOf([ioc]))], (evidence) =>
    assessments.push(assessmentOf(evidence)),
  );

  const spentMs = LIMIT_MS - fanOut.remainingMs();
  const closerLookMs = Math.max(SHORTEST_CLOSER_LOOK_MS, CLOSER_LOOKS_END_MS - spentMs);
  await lookCloser(assessments, instruments, instruments.runner.fanOut(read, closerLookMs));
  return {
    devices: assessments.slice(0, ofDevices.length),
    bareIocs: assessments.slice(ofDevices.length),
    sections,
  };
}

function iocKeyOf(device: Device): string {
  const ref = iocRefOf(device);
  return `${ref?.namespace}/${ref?.name}`;
}

export function pvsPerDevice(deviceCount: number): number {
  return Math.min(MAX_READ_PVS, Math.max(MIN_PVS_PER_DEVICE, Math.floor(SHARED_PVS / deviceCount)));
}

async function readAll(
  devices: readonly Device[],
  { epics }: Instruments,
  read: ReadOptions,
): Promise<Map<Device, Signals>> {
  const { client } = configured(epics, EPICS);
  const most = pvsPerDevice(devices.length);
  // Nothing is expected of an IOC that was stopped, so one PV is enough to see that it has.
  const pvsOf = devices.map((device) => statusPvs(device, device.ioc?.disabled ? 1 : most));
  // With a deadline, PVs whose turn had not yet come would look silent, and their IOCs down.
  const results = await client.read(pvsOf.flatMap(namesOf), read);
  let next = 0;
  return new Map(
    devices.map((device, index) => {
      const pvs = pvsOf[index] ?? [];
      next += pvs.length;
      return [device, signalsOf(pvs, results.slice(next - pvs.length, next))];
    }),
  );
}

/** @param members the devices of one IOC, or those of no known IOC */
function evidenceOfIoc(members: readonly Device[], reads: BulkReads, isReadOnly: boolean): Evidence[] {
  const ref = members[0] && iocRefOf(members[0]);
  const pod = ref && reads.pod.data ? (reads.pod.data.of(ref) ?? null) : undefined;
  const shared = {
    now: Date.now(),
    ioc: ref?.name,
    pod,
    workload: ref && reads.workloads.data?.of(ref),
    application: ref && reads.argocd.data?.of(ref),
    node: reads.nodes.data?.find(({ name }) => name === pod?.node),
    trends: new Map(),
    directoriesAnswered: true,
    isReadOnly,
  };
  const signalsFor = (device: Device): Signals => reads.live_pvs.data?.get(device) ?? NO_SIGNALS;
  const firstFew = ref ? members.slice(0, MAX_NEIGHBOURS + 1) : [];
  return members.map((device) => {
    const others = firstFew.filter((other) => other !== device).map(signalsFor);
    const neighbours = {
      readings: others.flatMap(({ readings }) => readings[0] ?? []),
      absences: others.flatMap(({ readings, absences }) => (readings[0] ? [] : (absences[0] ?? []))),
    };
    const signals = signalsFor(device);
    return { device, neighbours, isSilent: silenceOf(signals), ...shared, ...signals };
  });
}

/** The cluster's other IOCs, each as a device without PVs. */
function iocsBeside(known: readonly Evidence[], { pod, workloads }: BulkReads, iocs: Iocs): Device[] {
  const taken = new Set(known.flatMap((evidence) => [evidence.pod, evidence.workload]));
  const others = [...(pod.data?.items ?? []), ...(workloads.data?.items ?? [])].filter(
    (one) => !taken.has(one),
  );
  const devices = others.map((object): [string, Device] => {
    const name = iocs.nameOf(object) ?? object.name;
    const ioc = { name, namespace: object.namespace, disabled: false, addresses: [] };
    return [`${object.namespace}/${name}`, { ...bareDevice(name), ioc }];
  });
  return [...new Map(devices).values()];
}

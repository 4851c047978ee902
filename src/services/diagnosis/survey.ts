// The same rules over many devices at once, on evidence that is read in bulk.
import type { ReadOptions } from '../../core/call.js';
import { groupBy } from '../../core/collections.js';
import { configured } from '../../core/errors.js';
import { inSlices } from '../../core/slices.js';
import { SECOND } from '../../core/time.js';
import { EPICS } from '../../providers/epics/types.js';
import type { Pod } from '../../providers/kubernetes/types.js';
import type { Listing } from '../cluster/types.js';
import type { Device } from '../devices/types.js';
import type { Evidence, Signals, Witness } from './evidence.js';
import type { Finding, Health } from './findings.js';
import type { Instruments } from './instruments.js';
import { namesOf, readDeadline, signalsOf, silenceOf, statusPvs } from './live-signals.js';
import { digestLog } from './log-digest.js';
import { bareDevice, iocRefOf } from './needs.js';
import { lagsItsSiblings } from './rules/frozen.js';
import { isCrashing, isRunning } from './rules/pod-state.js';
import { doubtsIn } from './second-looks.js';
import type { FanOut, Section } from './sections.js';
import { findingsOf, healthOf, isFault } from './verdict.js';

const LIMIT_MS = 3 * SECOND;
/** Closer looks end by then, counted from the start of the survey. */
const CLOSER_LOOKS_END_MS = 1.4 * SECOND;
const SHORTEST_CLOSER_LOOK_MS = 200;
const PVS_PER_DEVICE = 20;
const MAX_NEIGHBOURS = 8;
const MAX_CLOSER_LOOKS = 500;
const MAX_CRASH_LOGS = 20;
/** This many IOCs that run and do not answer have something in common. */
const FEWEST_UNREACHABLE_IOCS = 3;
const NO_SIGNALS: Signals = { readings: [], absences: [] };
const NO_TRENDS = new Map<string, never>();

export interface Assessment {
  evidence: Evidence;
  health: Health;
  findings: Finding[];
}

export interface Survey {
  devices: Assessment[];
  /** IOCs in the cluster that no directory gives a device. */
  bareIocs: Assessment[];
  sections: { live_pvs: Section<unknown>; pod: Section<Listing<Pod>> } & Record<string, Section<unknown>>;
}

export interface SurveyScope {
  /** Where IOCs are looked for besides the devices' own namespaces. Undefined is the default one. */
  namespaces: readonly (string | undefined)[];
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
  const [live, pods, workloads, applications, nodes] = await Promise.all([
    fanOut.section('all PVs', 'epics', () => readAll(devices, instruments, fanOut)),
    fanOut.section('all pods', 'kubernetes', async () => iocs.allPods(namespaces, read)),
    fanOut.section('all workloads', 'kubernetes', async () => iocs.allWorkloads(namespaces, read)),
    fanOut.section('all applications', 'argocd', async () => iocs.allApplications(namespaces, read)),
    fanOut.section('all nodes', 'kubernetes', async () => iocs.allNodes(read)),
  ]);

  const now = Date.now();
  const nodesByName = new Map(nodes.data?.map((node) => [node.name, node]));
  const shared = { now, trends: NO_TRENDS, directoriesAnswered: true, isReadOnly: settings.ARGUS_READ_ONLY };
  function evidenceOfIoc(members: readonly Device[]): Evidence[] {
    const ref = members[0] && iocRefOf(members[0]);
    const pod = ref && pods.data ? (pods.data.of(ref) ?? null) : undefined;
    const workload = ref && workloads.data?.of(ref);
    const application = ref && applications.data?.of(ref);
    const cluster = { ioc: ref?.name, pod, workload, application, node: nodesByName.get(pod?.node ?? '') };
    const signalsFor = (device: Device): Signals => live.data?.get(device) ?? NO_SIGNALS;
    const firstFew = ref ? members.slice(0, MAX_NEIGHBOURS + 1) : [];
    return members.map((device) => {
      const others = firstFew.filter((other) => other !== device).map(signalsFor);
      const neighbours = {
        readings: others.flatMap(({ readings }) => readings.slice(0, 1)),
        absences: others.flatMap(({ readings, absences }) =>
          readings.length > 0 ? [] : absences.slice(0, 1),
        ),
      };
      const signals = signalsFor(device);
      return { ...shared, ...cluster, ...signals, device, neighbours, isSilent: silenceOf(signals) };
    });
  }

  const byIoc = groupBy(devices, (device) => `${iocRefOf(device)?.namespace}/${iocRefOf(device)?.name}`);
  const ofDevices = [...byIoc.values()].flatMap(evidenceOfIoc);
  const taken = new Set(ofDevices.flatMap(({ pod, workload }) => [pod, workload]));
  const untaken = [...(pods.data?.items ?? []), ...(workloads.data?.items ?? [])].filter(
    (one) => !taken.has(one),
  );
  const bareDevices = new Map(
    (scope.includesBareIocs ? untaken : []).map((object) => {
      const ioc = {
        name: iocs.nameOf(object) ?? object.name,
        namespace: object.namespace,
        disabled: false,
        addresses: [],
      };
      return [`${ioc.namespace}/${ioc.name}`, { ...bareDevice(ioc.name), ioc }];
    }),
  );
  const ofBareIocs = [...bareDevices.values()].flatMap((device) => evidenceOfIoc([device]));

  const assessments = await assess([...ofDevices, ...ofBareIocs]);
  const closerLookMs = Math.max(
    SHORTEST_CLOSER_LOOK_MS,
    CLOSER_LOOKS_END_MS - (LIMIT_MS - fanOut.remainingMs()),
  );
  await lookCloser(assessments, instruments, instruments.runner.fanOut(read, closerLookMs));
  return {
    devices: assessments.slice(0, ofDevices.length),
    bareIocs: assessments.slice(ofDevices.length),
    sections: { live_pvs: live, pod: pods, workloads, argocd: applications, nodes },
  };
}

async function readAll(
  devices: readonly Device[],
  { epics }: Instruments,
  fanOut: FanOut,
): Promise<Map<Device, Signals>> {
  const { client } = configured(epics, EPICS);
  // Nothing is expected of an IOC that was stopped, so one PV is enough to see that it has.
  const pvsOf = devices.map((device) => statusPvs(device, device.ioc?.disabled ? 1 : PVS_PER_DEVICE));
  const results = await client.read(pvsOf.flatMap(namesOf), {
    ...fanOut.read,
    deadlineMs: readDeadline(fanOut),
  });
  let next = 0;
  return new Map(
    devices.map((device, index) => {
      const pvs = pvsOf[index] ?? [];
      next += pvs.length;
      return [device, signalsOf(pvs, results.slice(next - pvs.length, next))];
    }),
  );
}

function assessmentOf(evidence: Evidence): Assessment {
  const findings = findingsOf(evidence);
  return { evidence, findings, health: healthOf(evidence, findings) };
}

async function assess(all: readonly Evidence[]): Promise<Assessment[]> {
  const assessments: Assessment[] = [];
  await inSlices(all, (evidence) => assessments.push(assessmentOf(evidence)));
  return assessments;
}

/** A blocked motor and a frozen reading raise no alarm, and show only in their records' fields. */
function mayHideFault({ readings }: Evidence): boolean {
  const [primary] = readings;
  return (
    readings.some(({ role }) => role === 'motor') ||
    (primary !== undefined && lagsItsSiblings(primary, readings))
  );
}

/** For what is in trouble only: a few more reads in bulk, and then the rules again. */
async function lookCloser(
  assessments: readonly Assessment[],
  instruments: Instruments,
  fanOut: FanOut,
): Promise<void> {
  const troubled = assessments.filter(
    ({ findings, evidence }) => findings.some(isFault) || mayHideFault(evidence),
  );
  const all = troubled.map(({ evidence }) => evidence);
  await Promise.all([
    lookAtRecords(
      troubled.filter(({ evidence }) => evidence.readings.length > 0).slice(0, MAX_CLOSER_LOOKS),
      instruments,
      fanOut,
    ),
    askWhoElseSees(
      all.filter(({ isSilent, neighbours }) => isSilent && !neighbours?.readings.length),
      instruments,
      fanOut,
    ),
    readCrashLogs(all.filter(isCrashing), instruments, fanOut),
  ]);
  await inSlices(troubled, (assessment) => Object.assign(assessment, assessmentOf(assessment.evidence)));
}

async function lookAtRecords(
  troubled: readonly Assessment[],
  { epics }: Instruments,
  fanOut: FanOut,
): Promise<void> {
  await epics?.signals.explain(
    troubled.map(({ evidence }) => evidence),
    fanOut,
  );
  const doubts = troubled.flatMap(({ evidence, findings }) => doubtsIn(evidence, findings));
  await epics?.secondLooks.settle(doubts, fanOut.read, fanOut.remainingMs());
}

async function askWhoElseSees(
  silent: readonly Evidence[],
  { needs }: Instruments,
  fanOut: FanOut,
): Promise<void> {
  const byIoc = groupBy(
    silent.filter(({ pod }) => !pod || isRunning(pod)),
    ({ ioc, device }) => ioc ?? device.name,
  );
  const unreachable = [...byIoc].filter(
    ([, [first]]) => isRunning(first?.pod) && first?.node?.ready !== false,
  );
  const witnesses: Witness[] =
    unreachable.length < FEWEST_UNREACHABLE_IOCS ? [] : unreachable.map(([ioc]) => ({ ioc, answers: false }));
  const pvs = [...byIoc.values()].flatMap(([first]) => first?.device.primaryPv ?? []);
  const statuses =
    pvs.length > 0
      ? await fanOut.section('archiver', 'archiver', () => needs.history.archivingStatus(pvs, fanOut.read))
      : undefined;
  const statusOf = new Map(statuses?.data?.map((status) => [status.pv, status]));
  for (const members of byIoc.values()) {
    // What the archiver says of one PV stands for its whole IOC.
    const status = statusOf.get(members[0]?.device.primaryPv ?? '');
    for (const evidence of members) {
      evidence.witnesses = witnesses;
      evidence.archiving = status && new Map([[evidence.device.primaryPv ?? '', status]]);
    }
  }
}

/** The log tells bad configuration from unreachable hardware. */
async function readCrashLogs(
  crashing: readonly Evidence[],
  { needs }: Instruments,
  fanOut: FanOut,
): Promise<void> {
  const byPod = [...groupBy(crashing, ({ pod }) => pod)].slice(0, MAX_CRASH_LOGS);
  await Promise.all(
    byPod.map(async ([pod, members]) => {
      const log =
        pod &&
        (await fanOut.section('pod logs', 'kubernetes', () =>
          needs.iocs.logs(pod, { previous: true }, fanOut.read),
        ));
      const previousLog = digestLog(log?.data ?? []);
      for (const evidence of members) evidence.previousLog = previousLog;
    }),
  );
}

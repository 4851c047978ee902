// `machine_summary` and `beamline_status`: a survey, with its faults grouped by common cause.
import type { ReadOptions } from '../../core/call.js';
import { unique } from '../../core/collections.js';
import { failureOf } from '../../core/errors.js';
import { countThatFit, jsonBytes } from '../../core/json.js';
import { counted, listed } from '../../core/text.js';
import { DAY, SECOND } from '../../core/time.js';
import type { DeviceList, DeviceSelection, Devices } from '../devices/types.js';
import { hasFailed, type Section } from '../sections.js';
import { faultGroups } from './fault-groups.js';
import type { Health, Verdict } from './findings.js';
import type { Instruments } from './instruments.js';
import { isRunning } from './rules/pod-state.js';
import { pvsPerDevice, type Survey, survey } from './survey.js';
import type { BeamlineStatus, FaultGroup, MachineSummary, Overview } from './types.js';
import { isFault } from './verdict.js';

/** For each directory, so that one that hangs leaves the devices of the other. */
const DIRECTORY_WAIT_MS = 2.5 * SECOND;
const LARGE_DIRECTORY_LIMIT_MS = 20 * SECOND;
const LIMIT_MS = 3 * SECOND;
const MAX_ALARM_ENTRIES = 200;
const MAX_GROUPS = 20;
/** A result's usual 24 KB, less a margin. */
const MAX_BYTES = 23_000;
const WORST_FIRST: readonly Health[] = ['down', 'degraded', 'unknown', 'stopped', 'healthy'];
const LEFT_TO_DIAGNOSIS =
  'archiving, lost settings, blocked writes, duplicate servers, slow clocks: Only diagnose_device looks for these.';

export async function machineSummary(
  instruments: Instruments,
  namespace: string | undefined,
  read: ReadOptions,
): Promise<MachineSummary> {
  const { devices, logbook, iocs } = instruments.needs;
  const { section } = instruments.runner.fanOut(read, LIMIT_MS);
  const patiently = instruments.runner.fanOut(read, LARGE_DIRECTORY_LIMIT_MS);
  const surveyAll = async (): Promise<[Section<DeviceList>, Survey]> => {
    const directory = await patiently.section('all devices', 'directory', () =>
      listDevices(devices, {}, read),
    );
    const inScope = (directory.data?.devices ?? []).filter(
      ({ ioc }) => namespace === undefined || (ioc?.namespace ?? iocs.defaultNamespace) === namespace,
    );
    return [
      directory,
      await survey(inScope, { namespaces: [namespace], includesBareIocs: true }, instruments, read),
    ];
  };
  const [[directory, found], alarms] = await Promise.all([
    surveyAll(),
    section('logbook', 'logbook', async () =>
      logbook.search({ tag: 'alarm', start: Date.now() - DAY, limit: MAX_ALARM_ENTRIES }, read),
    ),
  ]);
  const { verdict, faults, ...rest } = overviewOf(found, directory.data, { directory, logbook: alarms });
  return {
    verdict,
    ...iocCounts(found),
    recent_alarm_count: alarms.data?.entries.length ?? null,
    faults,
    ...rest,
  };
}

/** A directory that hangs is soon given up. One that is only sending a lot is waited for. */
async function listDevices(
  devices: Devices,
  selection: DeviceSelection,
  read: ReadOptions,
): Promise<DeviceList> {
  const list = await devices.all(read, selection, DIRECTORY_WAIT_MS).catch((error: unknown) => {
    if (failureOf(error) === 'timeout' && devices.isLarge()) return undefined;
    throw error;
  });
  const isStillSending = list?.gaps.some(({ failure }) => failure === 'timeout') && devices.isLarge();
  return list && !isStillSending ? list : devices.all(read, selection);
}

/** An IOC is healthy when its pod is running and ready or, where pods cannot be seen, when it answers. */
function iocCounts({
  devices,
  bareIocs,
  sections,
}: Survey): Pick<MachineSummary, 'ioc_count' | 'healthy_iocs' | 'unhealthy_iocs'> {
  const all = [...devices, ...bareIocs]
    .map(({ evidence }) => evidence)
    .filter(({ ioc }) => ioc !== undefined);
  const pods = unique(all.flatMap(({ pod }) => pod ?? []));
  const answering = [...Map.groupBy(all, ({ ioc }) => ioc).values()].map((members) =>
    members.some(({ isSilent }) => isSilent === false),
  );
  const isNodeUp = new Map(all.map(({ pod, node }) => [pod, node?.ready !== false]));
  const states = sections.pod.data
    ? pods.map((pod) => isRunning(pod) && pod.ready && isNodeUp.get(pod))
    : answering;
  if (!sections.pod.data && (!sections.live_pvs.data || all.length === 0)) {
    return { ioc_count: null, healthy_iocs: null, unhealthy_iocs: null };
  }
  const healthy = states.filter(Boolean).length;
  return { ioc_count: states.length, healthy_iocs: healthy, unhealthy_iocs: states.length - healthy };
}

export async function beamlineStatus(
  instruments: Instruments,
  beamline: string,
  offset: number,
  read: ReadOptions,
): Promise<BeamlineStatus> {
  const { devices } = instruments.needs;
  const selections = /[*?{]/.test(beamline)
    ? [{ glob: beamline }]
    : [{ zone: beamline }, { ioc: beamline }, { glob: beamline }, { glob: `${beamline}:*` }];
  let list: DeviceList = { devices: [], gaps: [] };
  for (const selection of selections) {
    if (list.devices.length === 0) list = await listDevices(devices, selection, read);
  }
  const found = await survey(list.devices, { namespaces: [], includesBareIocs: false }, instruments, read);
  const { verdict, ...overview } = overviewOf(found, list, {});
  if (list.devices.length === 0 && list.gaps.length === 0)
    verdict.summary = `No device matches "${beamline}". list_beamline_devices shows the zones.`;

  const { live_pvs, pod } = found.sections;
  const degraded = Object.entries({ live_pvs, pod }).flatMap(([name, { status }]) =>
    status === 'ok' ? [] : name,
  );
  const rows = found.devices
    .toSorted((a, b) => WORST_FIRST.indexOf(a.health) - WORST_FIRST.indexOf(b.health))
    .slice(offset)
    .map(({ evidence, health, findings }) => ({
      device: evidence.device.name,
      health,
      cause: findings.find(isFault)?.cause,
      live_pvs: live_pvs.status,
      pod: pod.status === 'ok' && evidence.ioc === undefined ? ('skipped' as const) : pod.status,
      degraded_providers: degraded,
    }));
  const page = rows.slice(0, countThatFit(rows, MAX_BYTES - jsonBytes([verdict, overview])));
  const paging =
    page.length < rows.length &&
    `All ${found.devices.length} devices were checked, and ${page.length} are listed, worst first. Use offset ${offset + page.length} for more.`;
  const truncated = [overview.truncated, paging].filter(Boolean).join(' ') || undefined;
  return { verdict, beamline, ...overview, truncated, devices: page };
}

function overviewOf(
  found: Survey,
  list: DeviceList | null,
  others: Record<string, Section<unknown>>,
): Overview {
  const groups = faultGroups(found);
  const byHealth = Map.groupBy(found.devices, ({ health }) => health);
  const tallies = WORST_FIRST.map((health) => [health, byHealth.get(health)?.length ?? 0]);
  const counts = Object.fromEntries(tallies) as Record<Health, number>;
  const failed = Object.entries({ ...others, ...found.sections }).filter(([, { error }]) => error);
  const unreadable = byHealth.get('unknown')?.filter(({ findings }) => !findings.some(isFault)) ?? [];
  const unreadableNames = unreadable.map(({ evidence }) => evidence.device.name);
  const most = pvsPerDevice(found.devices.length);
  const partlyRead = found.devices.flatMap(({ evidence: { device } }) =>
    device.pvs.length > most ? device.name : [],
  );
  const not_checked = [
    ...(list?.gaps ?? []).map(({ directory, message }) => `${directory}: ${message}`),
    ...[...Map.groupBy(failed, ([, { error }]) => error)].map(
      ([error, alike]) => `${listed(alike.map(([name]) => name))}: ${error}`,
    ),
    ...(unreadable.length > 0
      ? [`${listed(unreadableNames, 5)}: Neither a fault nor health could be shown.`]
      : []),
    ...(partlyRead.length > 0
      ? [`${listed(partlyRead, 5)}: Only the ${most} most telling PVs of each were read.`]
      : []),
    LEFT_TO_DIAGNOSIS,
  ];
  return {
    verdict: overallVerdict(found, groups, counts, Boolean(list?.gaps.length)),
    faults: groups.slice(0, MAX_GROUPS),
    device_count: found.devices.length,
    devices_by_health: counts,
    not_checked,
    truncated:
      groups.length > MAX_GROUPS
        ? `The ${MAX_GROUPS} worst of ${groups.length} faults are listed. Ask beamline_status for one zone.`
        : undefined,
  };
}

function overallVerdict(
  { devices, bareIocs, sections }: Survey,
  groups: readonly FaultGroup[],
  counts: Record<Health, number>,
  isDirectoryDown: boolean,
): Verdict {
  const tally = WORST_FIRST.flatMap((health) => (counts[health] > 0 ? `${counts[health]} ${health}` : []));
  const state =
    devices.length > 0
      ? `Of ${counted(devices.length, 'device')}: ${tally.join(', ')}.`
      : 'No device could be checked.';
  const [worst] = groups;
  if (worst) {
    const whole = (['down', 'stopped'] as const).find(
      (health) => devices.length > 0 && counts[health] === devices.length,
    );
    return { health: whole ?? 'degraded', summary: `${state} ${worst.message}` };
  }
  if (isDirectoryDown)
    return {
      health: 'unknown',
      summary: `${state} A directory could not be read whole, so devices or PVs may be missing.`,
    };
  if (hasFailed(sections.pod))
    return { health: 'unknown', summary: `${state} Kubernetes did not answer, so no pod was checked.` };
  const pods =
    bareIocs.length > 0 && devices.length === 0
      ? ` No fault shows in the pods of ${counted(bareIocs.length, 'IOC')}.`
      : '';
  return { health: counts.healthy > counts.unknown ? 'healthy' : 'unknown', summary: state + pods };
}

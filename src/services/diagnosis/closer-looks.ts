// What a survey reads for the few devices that need it, after its first pass.
import { inSlices } from '../../core/slices.js';
import type { FanOut } from '../sections.js';
import type { Evidence, Witness } from './evidence.js';
import type { Instruments } from './instruments.js';
import { digestLog } from './log-digest.js';
import { lagsItsSiblings } from './rules/frozen.js';
import { isCrashing, isRunning } from './rules/pod-state.js';
import { doubtsIn } from './second-looks.js';
import { type Assessment, assessmentOf, isFault } from './verdict.js';

const MAX_CLOSER_LOOKS = 500;
const MAX_CRASH_LOGS = 20;
/** This many IOCs that run and do not answer have something in common. */
const FEWEST_UNREACHABLE_IOCS = 3;

/** A blocked motor and a frozen reading raise no alarm, and show only in their records' fields. */
function mayHideFault({ readings }: Evidence): boolean {
  const [primary] = readings;
  return (
    readings.some(({ role }) => role === 'motor') ||
    (primary !== undefined && lagsItsSiblings(primary, readings))
  );
}

/** For what is in trouble only: a few more reads in bulk, and then the rules again. */
export async function lookCloser(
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
    troubled.flatMap(({ evidence }) => evidence.readings),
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
  const byIoc = Map.groupBy(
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
  const byPod = [...Map.groupBy(crashing, ({ pod }) => pod)].slice(0, MAX_CRASH_LOGS);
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

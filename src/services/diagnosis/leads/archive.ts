// Leads that the archiver answers.
import { unique } from '../../../core/collections.js';
import { DAY, HOUR, MINUTE, SECOND, type TimeWindow } from '../../../core/time.js';
import type { Trend } from '../../history/types.js';
import { skipped } from '../../sections.js';
import type { Reading } from '../evidence.js';
import type { Investigation, Lead } from '../investigation.js';
import { runningSince } from '../rules/pod-state.js';
import { ageOf, isKeyPv, isMeasurement, namesOf, readingOf } from '../signals.js';

const MAX_SETPOINTS = 2;
const MAX_SUSPECTS = 8;
/** Enough for a setpoint's changes to be seen one by one. */
const SETPOINT_POINTS = 300;
const BEFORE_A_CHANGE_MS = 10 * MINUTE;
/** A trend says too little about a PV that stopped this long ago. */
const LONG_STOPPED_MS = 50 * MINUTE;

export const primaryTrend: Lead = {
  async follow(investigation): Promise<void> {
    const { device, instruments, fanOut, sections } = investigation;
    const pv = device.primaryPv;
    sections.history =
      pv === undefined && instruments.needs.history.configured
        ? skipped('archiver', 'No PV of this device is known.')
        : await fanOut.section('archiver', 'archiver', () => trendOf(pv ?? '', untilNow(), investigation));
    if (sections.history.data) keep(sections.history.data, investigation);
  },
};

/** A setpoint that was written lately may have been lost at a restart, or be put back by something. */
export const setpointTrends: Lead = {
  isDue: (investigation) => hasArchiver(investigation) && recentSetpoints(investigation).length > 0,
  async follow(investigation): Promise<void> {
    const { instruments, fanOut } = investigation;
    const reads = recentSetpoints(investigation).map(async (setpoint) => {
      const key = [setpoint.name, setpoint.timestamp, setpoint.value].join(' ');
      const window = untilNow((changedAt(setpoint, investigation) ?? 0) - BEFORE_A_CHANGE_MS);
      const read = { ...fanOut.read, fresh: investigation.isTroubled };
      await readAndKeep(setpoint.name, investigation, () =>
        instruments.setpointTrends.get(key, read, (signal) =>
          instruments.needs.history.trend(setpoint.name, window, { signal, maxPoints: SETPOINT_POINTS }),
        ),
      );
      if (!investigation.evidence.trends.has(setpoint.name))
        investigation.learn({ untracedSetpoint: setpoint.name });
    });
    await Promise.all(reads);
  },
};

/** The past of whatever is in alarm or silent, to date the trouble and see what went first. */
export const suspectTrends: Lead = {
  isDue: (investigation) =>
    hasArchiver(investigation) && 'live_pvs' in investigation.sections && investigation.isTroubled,
  async follow(investigation): Promise<void> {
    const { evidence, device, findings } = investigation;
    const { readings, absences } = evidence;
    const suspects = [
      ...readings.filter(({ severity }) => severity !== 'NO_ALARM'),
      ...absences.slice(0, 3),
      ...readings.filter(
        ({ role, name }) => role === 'state_readback' || role === 'state_setpoint' || isKeyPv(evidence, name),
      ),
      // What tripped an interlock may have recovered since.
      ...(findings[0]?.cause === 'interlock'
        ? readings.filter(({ role }) => role === 'readback' || role === 'interlock')
        : []),
    ];
    const alreadyAsked = [device.primaryPv, ...namesOf(recentSetpoints(investigation))];
    const pvs = unique(namesOf(suspects)).filter((pv) => !alreadyAsked.includes(pv));
    await Promise.all(
      pvs
        .slice(0, MAX_SUSPECTS)
        .map((pv) => readAndKeep(pv, investigation, () => trendOf(pv, untilNow(), investigation))),
    );
  },
};

/** Whether a measurement that stopped long ago used to rest like this. */
export const lastActiveTrend: Lead = {
  isDue: (investigation) => hasArchiver(investigation) && stoppedAt(investigation) !== undefined,
  async follow(investigation): Promise<void> {
    const { device } = investigation;
    const end = (stoppedAt(investigation) ?? 0) + MINUTE;
    const trend = await investigation.ask(`the earlier history of ${device.primaryPv}`, 'archiver', () =>
      trendOf(device.primaryPv ?? '', { start: end - HOUR, end }, investigation),
    );
    investigation.learn({ lastActiveTrend: trend });
  },
};

function stoppedAt({ evidence, device }: Investigation): number | undefined {
  const primary = readingOf(evidence, device.primaryPv);
  const age = primary && isMeasurement(primary) ? (ageOf(primary) ?? 0) : 0;
  return age > LONG_STOPPED_MS && age < 7 * DAY ? (primary?.timestamp ?? undefined) : undefined;
}

function hasArchiver({ instruments }: Investigation): boolean {
  return instruments.needs.history.configured;
}

function changedAt({ timestamp }: Reading, { evidence }: Investigation): number | undefined {
  return timestamp ?? runningSince(evidence.pod);
}

function recentSetpoints(investigation: Investigation): Reading[] {
  const { readings, now } = investigation.evidence;
  const isRecent = (pv: Reading): boolean => now - (changedAt(pv, investigation) ?? 0) < DAY;
  return readings.filter((pv) => pv.role === 'setpoint' && isRecent(pv)).slice(0, MAX_SETPOINTS);
}

/** The last hour at least. It ends on a whole second, so that diagnoses at the same time share one request. */
function untilNow(start = Number.POSITIVE_INFINITY): TimeWindow {
  const end = Math.ceil(Date.now() / SECOND) * SECOND;
  return { start: Math.min(start, end - HOUR), end };
}

async function trendOf(
  pv: string,
  window: TimeWindow,
  { instruments, fanOut }: Investigation,
): Promise<Trend> {
  return instruments.needs.history.trend(pv, window, fanOut.read);
}

async function readAndKeep(
  pv: string,
  investigation: Investigation,
  load: () => Promise<Trend>,
): Promise<void> {
  const trend = await investigation.ask(`the history of ${pv}`, 'archiver', load);
  if (trend) keep(trend, investigation);
}

function keep(trend: Trend, investigation: Investigation): void {
  investigation.evidence.trends.set(trend.pv, trend);
  investigation.learn();
}

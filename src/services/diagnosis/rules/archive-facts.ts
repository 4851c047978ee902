// What the archive adds to a live reading: when trouble began, and whether somebody else still sees the PV.
import { MINUTE } from '../../../core/time.js';
import type { ArchivingStatus } from '../../../providers/archiver/types.js';
import type { Trend } from '../../history/types.js';
import type { Evidence, Reading } from '../evidence.js';
import { ago, cadenceOf, primaryTrend } from '../signals.js';

const FRESH_SAMPLE_MS = 2 * MINUTE;
/** With the archiver saying that it is connected, an older sample will do. */
const FRESH_WHEN_CONNECTED_MS = 5 * MINUTE;
const SHORTEST_PAUSE_MS = 10 * MINUTE;

export function archivingOf(
  { archiving, trends }: Evidence,
  pv: string,
): ArchivingStatus['state'] | undefined {
  return (archiving?.get(pv) ?? trends.get(pv)?.archiving)?.state;
}

/** Whether the archiver has ever heard of the name. Undefined if it could not tell. */
export function isKnownToArchive(evidence: Evidence, pv: string): boolean | undefined {
  if (evidence.trends.get(pv)?.last) return true;
  const state = archivingOf(evidence, pv);
  return state === undefined || state === 'unknown'
    ? undefined
    : state !== 'not_archived' && state !== 'pending';
}

/** Whether nothing since `time` is far more than this trend's own rhythm allows. */
export function isLongPause(trend: Trend, time: number, now: number): boolean {
  const cadence = cadenceOf(trend);
  return cadence !== undefined && now - time > Math.max(10 * cadence, SHORTEST_PAUSE_MS);
}

/** The trend of a PV that is silent here, while its samples keep arriving at the archiver. */
export function stillReceived(evidence: Evidence): Trend | undefined {
  return silentTrends(evidence).find(({ pv, last, gaps }) => {
    const state = archivingOf(evidence, pv);
    if (!last || state === 'disconnected' || gaps.some(({ end }) => end === null)) return false;
    return evidence.now - last.time < (state === 'archiving' ? FRESH_WHEN_CONNECTED_MS : FRESH_SAMPLE_MS);
  });
}

/** A PV that is silent here, to which the archiver says it is connected, with no stop in its samples. */
export function stillConnected(evidence: Evidence): string | undefined {
  const hasStopped = (trend: Trend): boolean =>
    trend.gaps.some(({ end }) => end === null) ||
    (trend.last !== undefined && cadenceOf(trend) !== undefined);
  if (silentTrends(evidence).some(hasStopped)) return undefined;
  return evidence.absences.find(({ name }) => archivingOf(evidence, name) === 'archiving')?.name;
}

/** When the silent PVs were last heard of. A resting PV's last sample says nothing about that. */
export function silenceOnset(evidence: Evidence): number | undefined {
  if (stillReceived(evidence)) return undefined;
  const ends = silentTrends(evidence).flatMap((trend) => {
    const outage = trend.gaps.find(({ end, startKnown }) => end === null && startKnown);
    const isRegular = cadenceOf(trend) !== undefined || trend.pv === evidence.device.primaryPv;
    return outage?.start ?? (isRegular ? trend.last?.time : undefined) ?? [];
  });
  return ends.length > 0 ? Math.max(...ends) : undefined;
}

/**
 * Whether the silence may have begun as late as `time`. Sparse samples date it only loosely: anywhere up to
 * the next sample that was due. Undefined when the samples have no rhythm to go by.
 */
export function mayHaveBegunAt(time: number, evidence: Evidence): boolean | undefined {
  const onset = silenceOnset(evidence);
  if (onset === undefined) return true;
  const trend = primaryTrend(evidence);
  if (time < onset || trend?.gaps.some(({ end, startKnown }) => end === null && startKnown)) return false;
  const cadence = trend && cadenceOf(trend);
  return cadence === undefined ? undefined : time - onset < 2 * cadence;
}

export function spokenSilence(evidence: Evidence): string | undefined {
  const onset = silenceOnset(evidence);
  return onset === undefined ? undefined : `The archiver last received it ${ago(onset, evidence.now)}`;
}

/** When the PV went into the alarm that it is in now. */
export function alarmOnset({ trends }: Evidence, reading: Reading): number | undefined {
  const change = trends.get(reading.name)?.alarmChanges.at(-1);
  return change?.severity === reading.severity ? change.time : undefined;
}

export function earliest(times: readonly (number | undefined)[]): number | undefined {
  const known = times.filter((time) => time !== undefined);
  return known.length > 0 ? Math.min(...known) : undefined;
}

function silentTrends({ absences, trends }: Evidence): Trend[] {
  return absences.flatMap(({ name }) => trends.get(name) ?? []);
}

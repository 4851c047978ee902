// What changed around the onset, across backends.
import { HOUR, MINUTE } from '../../core/time.js';
import type { LogbookEntry } from '../logbook/types.js';
import { applicationEvents, archiveEvents, entryEvents, nodeEvents, podEvents } from './events.js';
import type { Evidence } from './evidence.js';
import type { TimelineEvent } from './findings.js';

const BEFORE_ONSET_MS = 30 * MINUTE;
/** So that one flapping PV does not crowd out the restart or the sync. */
const MAX_PER_SUBJECT = 4;

/** The events nearest to the onset first. Without an onset, those of the last hour, latest first. */
export function eventsAround(
  onset: number | undefined,
  evidence: Evidence,
  entries: readonly LogbookEntry[],
): TimelineEvent[] {
  const { device, trends, pod, node, application, now } = evidence;
  const roleOf = (pv: string): Evidence['device']['pvs'][number]['role'] =>
    device.pvs.find(({ name }) => name === pv)?.role ?? 'other';
  const all = [
    ...[...trends.values()].flatMap((trend) => archiveEvents(trend, roleOf(trend.pv))),
    ...(pod ? podEvents(pod, evidence.events) : []),
    ...(node ? nodeEvents(node) : []),
    ...(application ? applicationEvents(application) : []),
    ...entries.flatMap(entryEvents),
  ];
  const start = onset === undefined ? now - HOUR : onset - BEFORE_ONSET_MS;
  const distanceOf = ({ time }: TimelineEvent): number => Math.abs(time - (onset ?? now));
  const counts = new Map<string, number>();
  const isAmongFirst = ({ subject }: TimelineEvent): boolean => {
    counts.set(subject, (counts.get(subject) ?? 0) + 1);
    return (counts.get(subject) ?? 0) <= MAX_PER_SUBJECT;
  };
  return all
    .filter(({ time }) => time >= start)
    .sort((a, b) => distanceOf(a) - distanceOf(b))
    .filter(isAmongFirst);
}

// What changed around the onset, across backends.
import { HOUR, MINUTE } from '../../core/time.js';
import type { PvRole } from '../devices/types.js';
import type { LogbookEntry } from '../logbook/types.js';
import { applicationEvents, archiveEvents, entryEvents, nodeEvents, podEvents } from './events.js';
import type { Evidence } from './evidence.js';
import type { TimelineEvent } from './findings.js';

const BEFORE_ONSET_MS = 30 * MINUTE;
/** So that one flapping PV does not crowd out the restart or the sync. */
const MAX_PER_SOURCE = 5;

/** The most telling first: those nearest to the onset. Without an onset, those of the last hour, latest first. */
export function eventsAround(
  onset: number | undefined,
  evidence: Evidence,
  entries: readonly LogbookEntry[],
): TimelineEvent[] {
  const { device, trends, pod, node, application, now } = evidence;
  const roleOf = (pv: string): PvRole => device.pvs.find(({ name }) => name === pv)?.role ?? 'other';
  const all = [
    ...[...trends.values()].flatMap((trend) => archiveEvents(trend, roleOf(trend.pv))),
    ...(pod ? podEvents(pod, evidence.events) : []),
    ...(node ? nodeEvents(node) : []),
    ...(application ? applicationEvents(application) : []),
    ...entries.flatMap(entryEvents),
  ];
  const start = onset === undefined ? now - HOUR : onset - BEFORE_ONSET_MS;
  const distanceOf = ({ time }: TimelineEvent): number => Math.abs(time - (onset ?? now));
  const near = all.filter(({ time }) => time >= start).sort((a, b) => distanceOf(a) - distanceOf(b));
  const distinct = firstFew(near, 1, sameNews);
  const leading = new Set(firstFew(distinct, MAX_PER_SOURCE, ({ source }) => source));
  return [...leading, ...distinct.filter((event) => !leading.has(event))];
}

/** A step and the alarm that it raises are one piece of news, and so are all the PVs that one outage takes. */
function sameNews({ time, source, kind, subject }: TimelineEvent): string {
  if (kind === 'disconnect' || kind === 'reconnect') return `${kind} ${Math.round(time / MINUTE)}`;
  return source === 'archiver' ? `${subject} ${time}` : `${subject} ${time} ${kind}`;
}

function firstFew(
  events: readonly TimelineEvent[],
  most: number,
  keyOf: (event: TimelineEvent) => string,
): TimelineEvent[] {
  const kept = new Set([...Map.groupBy(events, keyOf).values()].flatMap((alike) => alike.slice(0, most)));
  return events.filter((event) => kept.has(event));
}

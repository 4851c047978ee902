// What went first, and when the clocks cannot tell.
import { unique } from '../../core/collections.js';
import { SECOND, spokenDuration } from '../../core/time.js';
import type { EventKind } from '../diagnosis/findings.js';
import type { Change, ClockOffsets } from './types.js';

/** Kubernetes and Argo CD keep whole seconds, and no two clocks are trusted to agree better. */
const CLOCK_MARGIN_MS = SECOND;
const MAX_NAMED_CLOCKS = 5;

const FAULTS: ReadonlySet<EventKind> = new Set(['alarm', 'disconnect', 'restart', 'pod', 'node']);
/** Never named as what went first: an entry only reports, a recovery follows a fault, and a commit waits for its sync. */
const NOT_CHANGES: ReadonlySet<EventKind> = new Set(['logbook', 'commit', 'alarm_cleared', 'reconnect']);

export interface Order {
  first?: Change;
  firstFault?: Change;
  doubts: string[];
}

/** The time by our own clock, as far as the offsets are known. */
export function correctedTime({ time, ioc }: Change, offsets: ClockOffsets): number {
  return time - (offsets.get(ioc ?? '') ?? 0);
}

/** @param timeline oldest first */
export function orderOf(timeline: readonly Change[], offsets: ClockOffsets): Order {
  const changes = timeline.filter(({ kind }) => !NOT_CHANGES.has(kind));
  const faults = changes.filter(({ kind, isCleanStart }) => FAULTS.has(kind) && !isCleanStart);
  const iocsWithEvents = new Set(timeline.map(({ ioc }) => ioc));
  const wrongClocks = [...offsets].filter(([ioc]) => iocsWithEvents.has(ioc)).slice(0, MAX_NAMED_CLOCKS);
  const doubts = [
    ...wrongClocks.map(([ioc, offset]) => clockWarning(ioc, offset)),
    ...doubtsAboutFirst(changes, offsets),
    ...doubtsAboutFirst(faults, offsets),
  ];
  return { first: changes[0], firstFault: faults[0], doubts: unique(doubts) };
}

function clockWarning(ioc: string, offset: number): string {
  const state = offset > 0 ? 'ahead' : 'behind, unless its records have stopped';
  return `The clock of ${ioc} is ${spokenDuration(offset)} ${state}. Its events are shown as it stamped them.`;
}

function doubtsAboutFirst([first, ...later]: readonly Change[], offsets: ClockOffsets): string[] {
  if (!first) return [];
  const others = later.filter(({ subject }) => subject !== first.subject);
  const rival = others.find((other) => {
    const lead = correctedTime(other, offsets) - correctedTime(first, offsets);
    return lead <= (clockOf(other) === clockOf(first) ? 0 : CLOCK_MARGIN_MS);
  });
  const vague = others.length > 0 ? [first, ...others].find((change) => change.vague) : undefined;
  return [
    ...(rival
      ? [`"${rival.message}" may have come before "${first.message}": ${why(first, rival, offsets)}.`]
      : []),
    ...(vague ? [`"${vague.message}" ${vague.vague}.`] : []),
  ];
}

function clockOf({ ioc, source }: Change): string {
  return ioc ?? source;
}

function why(first: Change, rival: Change, offsets: ClockOffsets): string {
  const pair = [first, rival];
  if (clockOf(first) !== clockOf(rival) && pair.some((change) => offsets.has(clockOf(change)))) {
    return 'their clocks disagree';
  }
  if (pair.some(({ source }) => source === 'kubernetes' || source === 'argocd')) {
    return 'the cluster keeps times only to the second';
  }
  return clockOf(first) === clockOf(rival)
    ? 'they have the same timestamp'
    : 'they are within a second, on different clocks';
}

// When the archive says nothing about a PV. The archiver stores only changes, so silence alone is no gap.
import type { TimeWindow } from '../../core/time.js';
import type { ArchivedSample, ArchivingStatus } from '../../providers/archiver/types.js';
import type { Gap, PvEvents, Sample } from './types.js';

/** The gap that ended with this sample, if it was the first after one. */
export function gapBefore({ time, reconnection }: ArchivedSample, previousTime?: number): Gap | undefined {
  if (!reconnection) return undefined;
  const { lostAt, regainedAt, afterStartup } = reconnection;
  // A PV's very first sample carries the markers too.
  if (lostAt === undefined && previousTime === undefined) return undefined;
  // The markers have whole seconds, which could put the loss before the last sample.
  const start = Math.max(lostAt ?? 0, previousTime ?? 0);
  const end = Math.max(start, regainedAt);
  return {
    start,
    end,
    resumesAt: time > start ? time : end,
    reason: afterStartup && lostAt === undefined ? 'archiver_restart' : 'disconnected',
    startKnown: lostAt !== undefined,
  };
}

/** The gap that is going on now, given that no sample came after `lastTime`. */
export function openGap({ state }: ArchivingStatus, lostAt?: number, lastTime?: number): Gap | undefined {
  const isStopped = state === 'paused' || state === 'disconnected' || state === 'appliance_down';
  if (lostAt === undefined && (!isStopped || lastTime === undefined)) return undefined;
  return {
    start: Math.max(lostAt ?? 0, lastTime ?? 0),
    end: null,
    resumesAt: null,
    reason: isStopped ? state : 'disconnected',
    startKnown: lostAt !== undefined,
  };
}

export function overlaps(gap: Gap, window: TimeWindow): boolean {
  return gap.start < window.end && (gap.resumesAt ?? Infinity) > window.start;
}

/** The gap, if any, that leaves the value at `time` unknown. */
export function gapAt(gaps: readonly Gap[], time: number): Gap | undefined {
  return gaps.find((gap) => overlaps(gap, { start: time, end: time }));
}

/** The sample before the window, if it still held when the window began. */
export function openingOf({ before, gaps }: PvEvents, window: TimeWindow): Sample | undefined {
  return gapAt(gaps, window.start) ? undefined : before;
}

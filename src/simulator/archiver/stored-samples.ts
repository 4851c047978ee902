// Which samples the archiver would have stored for a simulated PV.
import { SECOND, type TimeWindow } from '../../core/time.js';
import type { StoredSample } from './raw-writer.js';
import type { ArchivedPv, SimulatedGap, SimulatedSample } from './types.js';

const DEFAULT_PERIOD_MS = 10 * SECOND;
/** A function's samples begin this many periods ago, which bounds every reply. */
const MAX_PERIODS = 1_200_000;

/** The latest sample at or before the window's start, then those inside it. */
export function* storedSamples(pv: ArchivedPv, { start, end }: TimeWindow): Iterable<StoredSample> {
  const { length, at, indexAfter } = seriesOf(pv);
  const recorded = (index: number): SimulatedSample | undefined => {
    const sample = at(index);
    return sample && isRecorded(pv, sample.time) ? sample : undefined;
  };
  const recordedBefore = (index: number): number => {
    let earlier = index - 1;
    while (earlier >= 0 && !recorded(earlier)) earlier--;
    return earlier;
  };
  const first = Math.max(0, recordedBefore(Math.min(length, indexAfter(start))));
  const stop = Math.min(length, indexAfter(end));
  let previousTime = recorded(recordedBefore(first))?.time ?? -Infinity;
  for (let index = first; index < stop; index++) {
    const sample = recorded(index);
    if (!sample) continue;
    const gap = pv.gaps?.findLast(({ end = Infinity }) => end > previousTime && end <= sample.time);
    yield gap ? { ...sample, fields: markersOf(gap) } : sample;
    previousTime = sample.time;
  }
}

export function epochSeconds(time: number): string {
  return String(Math.floor(time / SECOND));
}

interface Series {
  length: number;
  at(index: number): SimulatedSample | undefined;
  /** The index of the first sample later than `time`. */
  indexAfter(time: number): number;
}

function seriesOf({ samples = [], periodMs = DEFAULT_PERIOD_MS }: ArchivedPv): Series {
  if (Array.isArray(samples)) {
    return {
      length: samples.length,
      at: (index) => samples[index],
      indexAfter: (time) => samples.findLastIndex((sample) => sample.time <= time) + 1,
    };
  }
  const latestPeriod = Math.floor(Date.now() / periodMs);
  const firstPeriod = Math.max(0, latestPeriod - MAX_PERIODS);
  return {
    length: latestPeriod - firstPeriod + 1,
    indexAfter: (time) => Math.floor(time / periodMs) - firstPeriod + 1,
    at(index): SimulatedSample | undefined {
      const time = (firstPeriod + index) * periodMs;
      const given = index < 0 ? undefined : samples(time);
      if (given === undefined) return undefined;
      return typeof given === 'object' && !Array.isArray(given) ? { time, ...given } : { time, value: given };
    },
  };
}

function isRecorded({ gaps, pausedAt = Infinity }: ArchivedPv, time: number): boolean {
  return time <= pausedAt && !gaps?.some(({ start, end = Infinity }) => time > start && time < end);
}

function markersOf({ start, end = 0, startup }: SimulatedGap): StoredSample['fields'] {
  return {
    cnxlostepsecs: epochSeconds(startup ? 0 : start),
    cnxregainedepsecs: epochSeconds(end),
    startup: startup ? 'true' : undefined,
  };
}

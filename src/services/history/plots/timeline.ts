// A PV's value as a function of time: each sample holds until the next one, but never into a gap.
import type { TimeWindow } from '../../../core/time.js';
import { openingOf } from '../gaps.js';
import type { Point, Sample, Trend } from '../types.js';

export interface Moment {
  time: number;
  /** NaN while it is unknown. */
  value: number;
  min: number;
  max: number;
  /** False where a value is only carried on, to an edge of the window or of a gap. */
  isSample: boolean;
}

export interface AlignedMoment {
  time: number;
  a: number;
  b: number;
  isSample: boolean;
}

export function timelineOf(trend: Trend, window: TimeWindow, binMs: number): Moment[] {
  const { points, gaps } = trend;
  const moments: Moment[] = [];
  points.forEach((point, index) => {
    moments.push(momentOf(point));
    const { closing } = point;
    if (!closing) return;
    // What holds after a burst, or after a gap inside the bin, is the last sample and not the mean.
    const silence = (points[index + 1]?.time ?? window.end) - closing.time;
    const showsClosing =
      silence > binMs || gaps.some(({ start }) => start >= point.time && start < closing.time);
    if (showsClosing) moments.push(carried(closing.time, numberOf(closing)));
  });
  const opening = openingOf(trend, window);
  if (opening) moments.unshift(carried(window.start, numberOf(opening)));
  const breaks = gaps
    .filter(({ start }) => start >= window.start)
    .map(({ start }) => carried(start, Number.NaN));
  const lastTime = Math.max(Math.min(window.end, Date.now()), moments.at(-1)?.time ?? 0);
  // The sort is stable, so a break follows a sample of the same instant.
  const ordered = [...moments, ...breaks].sort((a, b) => a.time - b.time);
  const timeline: Moment[] = [];
  for (const moment of ordered) {
    if (Number.isNaN(moment.value)) timeline.push(carried(moment.time, timeline.at(-1)?.value ?? Number.NaN));
    timeline.push(moment);
  }
  return [...timeline, carried(lastTime, timeline.at(-1)?.value ?? Number.NaN)];
}

/**
 * Pairs two timelines wherever either changes.
 * @param slotOf names a time's bin. Within one only the last pair counts, when both sides are of that bin.
 */
export function aligned(a: Moment[], b: Moment[], slotOf: (time: number) => number): AlignedMoment[] {
  const sides = [
    ...a.map((moment) => ({ moment, side: 'a' })),
    ...b.map((moment) => ({ moment, side: 'b' })),
  ];
  const pairs: AlignedMoment[] = [];
  const opening = ([first]: Moment[]): number => (first && !first.isSample ? first.value : Number.NaN);
  let held = { a: opening(a), b: opening(b) };
  for (const { moment, side } of sides.sort((x, y) => x.moment.time - y.moment.time)) {
    const { time, value, isSample } = moment;
    held = { ...held, [side]: value };
    const previous = pairs.at(-1);
    const replaces = isSample && previous?.isSample && slotOf(previous.time) === slotOf(time);
    if (replaces) pairs.pop();
    pairs.push({ time, ...held, isSample });
  }
  return pairs;
}

/** The items that are samples or, for a PV that never changed in the window, the one value that held. */
export function evidenceIn<Item extends { isSample: boolean }>(known: Item[]): Item[] {
  const samples = known.filter((item) => item.isSample);
  return samples.length > 0 ? samples : known.slice(0, 1);
}

function momentOf(point: Point): Moment {
  const value = numberOf(point);
  return { time: point.time, value, min: point.min ?? value, max: point.max ?? value, isSample: true };
}

function carried(time: number, value: number): Moment {
  return { time, value, min: value, max: value, isSample: false };
}

function numberOf({ value, index }: Pick<Sample, 'value' | 'index'>): number {
  return index ?? (typeof value === 'number' && Number.isFinite(value) ? value : Number.NaN);
}

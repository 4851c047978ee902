// The five kinds of plot. Each turns PV histories into its statistics and its panels.
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { linearRegression, quantileSorted, sampleCorrelation } from 'simple-statistics';
import { invalid } from '../../../core/errors.js';
import { rounded } from '../../../core/numbers.js';
import type { TimeWindow } from '../../../core/time.js';
import { RunningStatistics, roundedWithin } from '../statistics.js';
import type { Statistics, Trend } from '../types.js';
import type { Axis, Curve, Panel, Xy } from './chart.js';
import type { Reservoir } from './reservoir.js';
import { type Spectrum, spectrumOf } from './spectrum.js';
import { type AlignedMoment, aligned, evidenceIn, type Moment } from './timeline.js';

const FEWEST_FOR_CORRELATION = 3;
const MAX_STATES = 16;

interface Stats {
  points: number;
  min: number;
  max: number;
  mean: number;
  std: number;
  first: number;
  last: number;
}

/** The keys that depend on the kind. */
export interface PlotFigures {
  stats?: Record<string, Stats & { p05?: number; p50?: number; p95?: number }>;
  difference?: Stats & { max_abs: number };
  aligned_points?: number;
  pearson_r?: number | null;
  r_squared?: number;
  /** The second PV as a function of the first. */
  fit?: { slope: number; intercept: number };
  note_correlation?: string;
  note_fft?: string;
  spectra?: Record<string, Spectrum>;
}

/** One PV, with at least one finite value. */
export interface Source {
  trend: Trend;
  timeline: Moment[];
  /** Of the samples themselves, not of their bins. */
  exact: { first?: number; last?: number; draw: Reservoir };
}

export interface PlotInput {
  sources: Source[];
  window: TimeWindow;
  histogramBins: number;
  /** Names a time's bin, or is the time itself when nothing is binned. */
  slotOf(time: number): number;
}

export interface Plotted {
  figures: PlotFigures;
  panels: Panel[];
}

/** PVs with the same units share a panel. Without units, nothing says that two scales are alike. */
export function trend({ sources, window }: PlotInput): Plotted {
  const groups = Map.groupBy(sources, ({ trend }) => (trend.kind !== 'enum' && trend.units) || trend);
  const panels = [...groups.values()].map((group) => ({
    x: timeAxis(window),
    y: valueAxis(group),
    curves: group.map((source) => curveOf(source, window)),
  }));
  return { figures: { stats: byPv(sources, statsOf) }, panels };
}

export function histogram({ sources, histogramBins }: PlotInput): Plotted {
  const distributions = sources.map((source) => {
    const stats = statsOf(source);
    const drawn = source.exact.draw.sorted();
    return { ...source, stats, sorted: drawn.length > 0 ? drawn : [stats.first] };
  });
  const stats = byPv(distributions, ({ stats, sorted }) => {
    const percentile = (share: number): number => roundedWithin(quantileSorted(sorted, share), stats);
    return { ...stats, p05: percentile(0.05), p50: percentile(0.5), p95: percentile(0.95) };
  });
  const panels = distributions.map(({ trend, stats, sorted }): Panel => {
    const curve: Curve = { name: trend.pv, style: 'bars', points: barsOf(sorted, stats, histogramBins) };
    return { x: { label: withUnits(trend.pv, trend.units) }, y: { label: '% of samples' }, curves: [curve] };
  });
  return { figures: { stats }, panels };
}

export function difference(input: PlotInput): Plotted {
  const { a, b, pairs, evidence } = pairsOf(input);
  const stats = statsOfValues(evidence.map(differenceOf));
  const curve: Curve = {
    name: `${a.pv} − ${b.pv}`,
    style: a.binned || b.binned ? 'line' : 'steps',
    points: pairs.map((pair) => [pair.time, differenceOf(pair)]),
    gaps: [...gapsOf(a, input.window), ...gapsOf(b, input.window)],
  };
  const units = a.units === b.units ? a.units : `${a.units ?? 'no units'} − ${b.units ?? 'no units'}`;
  return {
    figures: { difference: { ...stats, max_abs: Math.max(Math.abs(stats.min), Math.abs(stats.max)) } },
    panels: [{ x: timeAxis(input.window), y: { label: withUnits('Difference', units) }, curves: [curve] }],
  };
}

export function scatter(input: PlotInput): Plotted {
  const { a, b, evidence } = pairsOf(input);
  const points = evidence.map((pair): Xy => [pair.a, pair.b]);
  const curves: Curve[] = [{ name: `${b.pv} against ${a.pv}`, style: 'dots', points }];
  const panels = [{ x: { label: withUnits(a.pv, a.units) }, y: { label: withUnits(b.pv, b.units) }, curves }];
  const [xs, ys] = [evidence.map((pair) => pair.a), evidence.map((pair) => pair.b)];
  const [x, y] = [statsOfValues(xs), statsOfValues(ys)];
  if (points.length < FEWEST_FOR_CORRELATION || x.std === 0 || y.std === 0) {
    const why = points.length < FEWEST_FOR_CORRELATION ? 'there are too few pairs' : 'one PV is constant';
    const note_correlation = `No correlation can be computed: ${why}.`;
    return { figures: { aligned_points: points.length, pearson_r: null, note_correlation }, panels };
  }
  // Fitted about the first point: sums of squares lose a small spread on a large value.
  const { m: slope, b: offset } = linearRegression(
    points.map((point) => [point[0] - x.first, point[1] - y.first]),
  );
  const fitted = (value: number): number => y.first + offset + slope * (value - x.first);
  const r = sampleCorrelation(xs, ys);
  const line = [x.min, x.max].map((value): Xy => [value, fitted(value)]);
  curves.push({ name: `Linear fit, r = ${r.toFixed(3)}`, style: 'line', points: line });
  const fit = { slope: rounded(slope), intercept: roundedWithin(fitted(0), y) };
  return {
    figures: { aligned_points: points.length, pearson_r: rounded(r), r_squared: rounded(r * r), fit },
    panels,
  };
}

export async function fft({ sources }: PlotInput): Promise<Plotted> {
  const analysed: { trend: Trend; spectrum: Spectrum; curve: Xy[] }[] = [];
  for (const { trend, timeline } of sources) {
    await yieldToOthers();
    analysed.push({ trend, ...spectrumOf(timeline) });
  }
  const panels = analysed.map(
    ({ trend, curve }): Panel => ({
      x: { label: 'Frequency (Hz)' },
      y: { label: withUnits('Amplitude', trend.units) },
      curves: [{ name: trend.pv, style: 'line', points: curve }],
    }),
  );
  const note_fft =
    'From the longest stretch without a gap, held on an even grid, with drift removed and a Hann window. ' +
    'Anything faster than nyquist_hz is missing or shows at a false frequency.';
  return { figures: { note_fft, spectra: byPv(analysed, ({ spectrum }) => spectrum) }, panels };
}

function pairsOf({ sources: [a, b], slotOf }: PlotInput): {
  a: Trend;
  b: Trend;
  pairs: AlignedMoment[];
  evidence: AlignedMoment[];
} {
  const pairs = aligned(a?.timeline ?? [], b?.timeline ?? [], slotOf);
  const evidence = evidenceIn(pairs.filter((pair) => Number.isFinite(pair.a - pair.b)));
  if (a && b && evidence.length > 0) return { a: a.trend, b: b.trend, pairs, evidence };
  throw invalid('The two PVs never have a known value at the same time. Choose another window.');
}

/** Without the binary noise that would make 12.1 - 12 come out as 0.09999999999999964. */
function differenceOf({ a, b }: AlignedMoment): number {
  return Number((a - b).toPrecision(12));
}

function statsOf({ trend: { statistics }, timeline, exact: { first, last } }: Source): Stats {
  if (statistics && first !== undefined && last !== undefined) return shownStats(statistics, first, last);
  return statsOfValues(
    evidenceIn(timeline.filter(({ value }) => !Number.isNaN(value))).map(({ value }) => value),
  );
}

function statsOfValues(values: number[]): Stats {
  const running = new RunningStatistics().addAll(values);
  return shownStats(running, values[0] ?? Number.NaN, values.at(-1) ?? Number.NaN);
}

function shownStats(statistics: Statistics, first: number, last: number): Stats {
  const { count, min, max, mean, std } = statistics;
  return { points: count, min, max, mean: roundedWithin(mean, statistics), std: rounded(std), first, last };
}

function barsOf(sorted: number[], { min, max }: Stats, bins: number): Xy[] {
  if (min === max) return [[min, 100]];
  const width = (max - min) / bins;
  const groups = Map.groupBy(sorted, (value) => Math.min(bins - 1, Math.floor((value - min) / width)));
  return Array.from({ length: bins }, (_, bin) => [
    min + (bin + 0.5) * width,
    rounded((100 * (groups.get(bin)?.length ?? 0)) / sorted.length),
  ]);
}

function curveOf({ trend, timeline }: Source, window: TimeWindow): Curve {
  const curve: Curve = { name: trend.pv, style: 'steps', points: [], gaps: gapsOf(trend, window) };
  if (trend.kind === 'enum') {
    // A bin's extremes are drawn before its last state, so that a brief state shows.
    const points = timeline.flatMap(({ time, value, min, max }) =>
      (min < max ? [min, max, value] : [value]).map((state): Xy => [time, state]),
    );
    return { ...curve, points };
  }
  const points = timeline.map(({ time, value }): Xy => [time, value]);
  if (!trend.binned) return { ...curve, points };
  return { ...curve, points, range: timeline.map(({ time, min, max }) => [time, min, max]) };
}

function gapsOf({ gaps }: Trend, window: TimeWindow): [number, number][] {
  return gaps.map(({ start, resumesAt }) => [
    Math.max(start, window.start),
    Math.min(resumesAt ?? Infinity, window.end),
  ]);
}

function timeAxis({ start, end }: TimeWindow): Axis {
  return { label: 'Time (UTC)', isTime: true, bounds: [start, end] };
}

function valueAxis([source]: Source[]): Axis {
  if (!source) return { label: '' };
  const { pv, kind, units, labels } = source.trend;
  const highest = Math.max(labels.length - 1, ...source.timeline.map(({ max }) => max || 0));
  const isStates = kind === 'enum' && highest < MAX_STATES && source.timeline.every(({ min }) => !(min < 0));
  if (!isStates) return { label: units ?? pv };
  return {
    label: pv,
    states: Array.from({ length: highest + 1 }, (_, index) => labels[index] ?? String(index)),
  };
}

function withUnits(label: string, units: string | undefined): string {
  return units ? `${label} (${units})` : label;
}

function byPv<Item extends { trend: Trend }, Value>(
  items: Item[],
  describe: (item: Item) => Value,
): Record<string, Value> {
  return Object.fromEntries(items.map((item) => [item.trend.pv, describe(item)]));
}

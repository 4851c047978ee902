// Gathers the PVs of a plot from the archive, and describes what was drawn.
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import type { Call } from '../../../core/call.js';
import { unique } from '../../../core/collections.js';
import { invalid } from '../../../core/errors.js';
import { listed } from '../../../core/text.js';
import { HOUR, parseWindow, type TimeWindow, toIsoSeconds } from '../../../core/time.js';
import type { ArchivedSample } from '../../../providers/archiver/types.js';
import type { Archive } from '../archive.js';
import { caveatsOf, explainEmpty } from '../explanations.js';
import { openingOf } from '../gaps.js';
import { spanOf } from '../reports.js';
import { type ShownGap, type ShownSample, shownGaps, shownSample } from '../series.js';
import type { Trend, TrendOptions } from '../types.js';
import type { Chart } from './chart.js';
import {
  difference,
  fft,
  histogram,
  type PlotFigures,
  type PlotInput,
  type Plotted,
  type Source,
  scatter,
  trend,
} from './kinds.js';
import { pageOf } from './page.js';
import type { Painter } from './painter.js';
import { Reservoir } from './reservoir.js';
import { MAX_SPECTRUM_SAMPLES } from './spectrum.js';
import { timelineOf } from './timeline.js';

const MAX_POINTS = 2000;
/** About one for each two pixels. */
const TREND_BINS = 400;

interface Kind {
  plot(input: PlotInput): Plotted | Promise<Plotted>;
  title: string;
  isPair?: boolean;
  maxPoints: number;
  bins: number;
  /** What binning does to it, if anything. */
  whenBinned?: string;
}

const OF_MEANS = 'The figures are of bin means, which hide brief excursions: narrow the window for those.';
const USUAL = { maxPoints: MAX_POINTS, bins: MAX_POINTS };

const KINDS = {
  trend: {
    ...USUAL,
    plot: trend,
    title: 'Trend',
    bins: TREND_BINS,
    whenBinned: 'Lines are bin means, and bands their extremes. The statistics are of all samples.',
  },
  histogram: { ...USUAL, plot: histogram, title: 'Histogram' },
  difference: { ...USUAL, plot: difference, title: 'Difference', isPair: true, whenBinned: OF_MEANS },
  scatter: { ...USUAL, plot: scatter, title: 'Correlation', isPair: true, whenBinned: OF_MEANS },
  fft: {
    plot: fft,
    title: 'Spectrum',
    maxPoints: MAX_SPECTRUM_SAMPLES,
    bins: MAX_SPECTRUM_SAMPLES,
    whenBinned: OF_MEANS,
  },
} satisfies Record<string, Kind>;

export interface PlotQuestion {
  pvs: string[];
  kind: keyof typeof KINDS;
  start?: string;
  end?: string;
  bins: number;
  title?: string;
}

export interface PlotReport extends PlotFigures {
  kind: PlotQuestion['kind'];
  start: string;
  end: string;
  pvs: {
    pv: string;
    units: string | null;
    samples_in_range: number;
    points_used: number;
    binned: boolean;
    /** The earlier sample that still held when the window began. */
    opening_value?: ShownSample;
    gaps?: ShownGap[];
  }[];
  note?: string;
  viewer_url: string;
  chart: string;
}

export interface Plot {
  report: PlotReport;
  png: Uint8Array;
  html(): Promise<string>;
}

export async function plotHistory(
  archive: Archive,
  painter: Painter,
  question: PlotQuestion,
  call: Call,
): Promise<Plot> {
  const kind: Kind = KINDS[question.kind];
  const pvs = unique(question.pvs);
  if (kind.isPair && pvs.length !== 2)
    throw invalid(`A ${question.kind} plot needs exactly two different PVs.`);
  const window = parseWindow(question, HOUR);
  const viewerUrl = archive.viewerUrl(pvs, window);
  painter.start();

  const options = { ...call, maxPoints: kind.maxPoints, bins: kind.bins };
  const sources: Source[] = [];
  for (const read of await Promise.all(pvs.map((pv) => readPv(archive, pv, window, options)))) {
    await yieldToOthers();
    sources.push(sourceOf(read, window, kind.bins));
  }
  const trends = sources.map((source) => source.trend);
  const isBinned = trends.some(({ binned }) => binned);
  const slotOf = (time: number): number =>
    isBinned ? Math.floor(((time - window.start) * kind.bins) / (window.end - window.start)) : time;
  const { figures, panels } = await kind.plot({ sources, window, histogramBins: question.bins, slotOf });

  const isShaded = panels.some((panel) => panel.curves.some((curve) => curve.gaps?.length));
  const chart: Chart = {
    title: question.title || `${kind.title} of ${listed(pvs, 2)}`,
    subtitle: [
      `${toIsoSeconds(window.start)} to ${toIsoSeconds(window.end)}`,
      ...(panels.some((panel) => panel.curves.some((curve) => curve.range)) ? ['band: min to max'] : []),
      ...(isShaded ? ['grey: no data'] : []),
    ].join('  ·  '),
    panels,
  };
  const notes = [...trends.flatMap(notesOn), ...(isBinned && kind.whenBinned ? [kind.whenBinned] : [])];
  const report: PlotReport = {
    kind: question.kind,
    ...spanOf(window),
    pvs: trends.map((trend) => describePv(trend, window, pvs.length)),
    ...figures,
    ...(notes.length > 0 && { note: notes.join(' ') }),
    viewer_url: viewerUrl,
    chart: `The chart "${chart.title}" is attached. If it came with a UI resource marker, put that in your answer to show it.`,
  };
  return { report, png: await painter.png(chart, call.signal), html: () => pageOf(chart) };
}

async function readPv(
  archive: Archive,
  pv: string,
  window: TimeWindow,
  options: TrendOptions,
): Promise<Omit<Source, 'timeline'>> {
  const exact: Source['exact'] = { draw: new Reservoir() };
  const observe = ({ value }: ArchivedSample): void => {
    if (typeof value !== 'number' || !Number.isFinite(value)) return;
    exact.first ??= value;
    exact.last = value;
    exact.draw.add(value);
  };
  return { trend: await archive.trend(pv, window, { ...options, observe }), exact };
}

function sourceOf({ trend, exact }: Omit<Source, 'timeline'>, window: TimeWindow, bins: number): Source {
  const timeline = timelineOf(trend, window, (window.end - window.start) / bins);
  const isScalar = trend.kind === 'number' || trend.kind === 'enum';
  if (isScalar && timeline.some(({ value }) => !Number.isNaN(value))) return { trend, timeline, exact };
  const content = isScalar ? 'only NaN or infinities' : `a ${trend.kind}`;
  const isEmpty = !trend.kind || (isScalar && trend.sampleCount === 0);
  const why = isEmpty ? explainEmpty(trend).note : `It holds ${content}: use get_history.`;
  throw invalid(`${trend.pv} has no numeric samples to plot. ${why}`);
}

function describePv(trend: Trend, window: TimeWindow, pvCount: number): PlotReport['pvs'][number] {
  const opening = openingOf(trend, window);
  return {
    pv: trend.pv,
    units: trend.units ?? null,
    samples_in_range: trend.sampleCount,
    points_used: Math.max(1, trend.points.length),
    binned: trend.binned,
    opening_value: opening && shownSample(opening),
    ...(trend.gapCount > 0 && { gaps: shownGaps(trend, pvCount) }),
  };
}

function notesOn(trend: Trend): string[] {
  if (trend.sampleCount === 0) return [explainEmpty(trend).note];
  return caveatsOf(trend).map((caveat) => `${trend.pv}: ${caveat}`);
}

// A trend as get_history shows it.
import { counted } from '../../core/text.js';
import { futureWarning, type TimeWindow, toIso } from '../../core/time.js';
import type { Severity } from '../../providers/epics/types.js';
import { endsOf } from './ends.js';
import { caveatsOf, type EmptyReason, explainEmpty } from './explanations.js';
import { openingOf } from './gaps.js';
import type { Gap, HistoryValue, Point, Sample, Trend } from './types.js';

const MAX_SHOWN_GAPS = 24;
const MAX_ALARM_POINTS = 50;

export type Row = (HistoryValue | HistoryValue[])[];

export interface ShownGap {
  start: string;
  /** Null while it goes on. */
  end: string | null;
  reason: Gap['reason'];
  /** The loss came at some time after `start`. */
  start_uncertain?: true;
}

export interface ShownSample {
  time: string;
  value: HistoryValue;
  index?: number;
  severity: Severity;
}

export interface Series {
  pv_name: string;
  units: string | null;
  mode: 'raw' | 'binned' | 'empty';
  empty_reason?: EmptyReason;
  note: string;
  point_count: number;
  samples_in_range?: number;
  summary?: { min?: number; max?: number; first: HistoryValue; last: HistoryValue };
  /** The earlier sample that still held when the window began. */
  opening_value?: ShownSample;
  /** Takes its place when a gap lies between them. */
  last_known?: ShownSample;
  gaps: ShownGap[];
  alarm_points?: [time: string, severity: Severity][];
  non_finite_points?: [time: string, value: HistoryValue][];
  columns?: string[];
  points: Row[];
}

const CELLS = {
  time: (point) => toIso(point.time),
  value: (point) => point.value,
  index: (point) => point.index ?? null,
  mean: (point) => point.value,
  min: (point) => point.min,
  max: (point) => point.max,
  count: (point) => point.count,
  seen: (point) => point.seen ?? [point.value],
} satisfies Record<string, (point: Point) => Row[number]>;

/** @param sharedBy how many series share one result, and so its lists of alarms and gaps */
export function seriesOf(trend: Trend, window: TimeWindow, sharedBy: number): Series {
  const { before, first, last, points, statistics, nonFinite } = trend;
  const inAlarm = trend.inAlarm.slice(0, MAX_ALARM_POINTS / sharedBy);
  const identity = { pv_name: trend.pv, units: trend.units ?? null };
  const context = {
    ...(before && {
      [openingOf(trend, window) ? 'opening_value' : 'last_known']: shownSample(before),
    }),
    gaps: shownGaps(trend, sharedBy),
  };
  if (!first || !last) {
    const { reason, note: explanation } = explainEmpty(trend);
    const note = futureWarning(window.start) ?? explanation;
    return { ...identity, mode: 'empty', empty_reason: reason, note, point_count: 0, ...context, points: [] };
  }
  const columns = columnsOf(trend);
  const range = statistics && trend.kind !== 'enum' && { min: statistics.min, max: statistics.max };
  const cuts = [
    ...(trend.gapCount > context.gaps.length
      ? ['gaps has the earliest and the latest: narrow the window.']
      : []),
    ...(trend.alarmCount > inAlarm.length ? [`alarm_points has the first of ${trend.alarmCount}.`] : []),
  ];
  return {
    ...identity,
    mode: trend.binned ? 'binned' : 'raw',
    note: [describePoints(trend), ...caveatsOf(trend), ...cuts].join(' '),
    point_count: points.length,
    samples_in_range: trend.sampleCount,
    summary: { ...range, first: first.value, last: last.value },
    ...context,
    ...(inAlarm.length > 0 && { alarm_points: inAlarm.map(({ time, severity }) => [toIso(time), severity]) }),
    ...(nonFinite.length > 0 && {
      non_finite_points: nonFinite.map(({ time, value }) => [toIso(time), value]),
    }),
    columns,
    points: points.map((point) => columns.map((column) => CELLS[column](point))),
  };
}

export function shownSample({ time, value, index, severity }: Sample): ShownSample {
  return { time: toIso(time), value, index, severity };
}

export function shownGap({ start, end, reason, startKnown }: Gap): ShownGap {
  return {
    start: toIso(start),
    end: end === null ? null : toIso(end),
    reason,
    ...(!startKnown && { start_uncertain: true }),
  };
}

export function shownGaps({ gaps }: Trend, sharedBy: number): ShownGap[] {
  return endsOf(gaps, MAX_SHOWN_GAPS / sharedBy).map(shownGap);
}

function columnsOf({ binned, kind, points }: Trend): (keyof typeof CELLS)[] {
  const value = kind === 'enum' ? (['value', 'index'] as const) : (['value'] as const);
  if (!binned) return ['time', ...value];
  if (kind !== 'enum' && points.some((point) => point.min !== null || typeof point.value === 'number')) {
    return ['time', 'mean', 'min', 'max', 'count'];
  }
  return points.some((point) => point.seen)
    ? ['time', ...value, 'count', 'seen']
    : ['time', ...value, 'count'];
}

function describePoints({ binned, sampleCount, points, kind }: Trend): string {
  const samples = counted(sampleCount, 'sample');
  if (!binned) return `All ${samples}; each value holds until the next.`;
  const isDiscrete = kind === 'enum' || kind === 'string';
  const content = isDiscrete
    ? 'value is its last state'
    : `min and max keep every spike${kind === 'waveform' ? ', over all elements' : ''}`;
  const bins = counted(points.length, 'bin');
  return `${samples} in ${bins}, each timed at its first sample; ${content}. Narrow the window for more detail.`;
}

// The three answers of get_history: a window in brief, the value at one instant, and exact samples in pages.
import type { ReadOptions } from '../../core/call.js';
import { unique } from '../../core/collections.js';
import { invalid } from '../../core/errors.js';
import {
  futureWarning,
  HOUR,
  MINUTE,
  parseTime,
  parseWindow,
  type TimeWindow,
  toIso,
} from '../../core/time.js';
import type { ArchivedSample, ArchivingStatus } from '../../providers/archiver/types.js';
import type { Severity } from '../../providers/epics/types.js';
import type { Archive } from './archive.js';
import { describeGap, explainEmpty } from './explanations.js';
import { gapAt } from './gaps.js';
import { labelled, toSample } from './samples.js';
import {
  type Row,
  type Series,
  type ShownGap,
  type ShownSample,
  seriesOf,
  shownGap,
  shownSample,
} from './series.js';
import type { HistoryValue } from './types.js';

const DEFAULT_POINTS = 120;
/** The rows that fit the usual result size, which compared PVs share. */
const ROWS_THAT_FIT = { raw: 330, binned: 180 };
/** Keeps a page within the largest result. A row's time and alarm take about 70 bytes, and a number 25. */
const PAGE_BYTES = { most: 4_000_000, perRow: 100, perElement: 25 };
const AROUND_AN_INSTANT_MS = 30 * MINUTE;

interface HistoryQuestion {
  pv_name: string;
  start?: string;
  end?: string;
  at?: string;
  max_points?: number;
  compare_with?: string[];
  page_size?: number;
}

interface Span {
  start: string;
  end: string;
}

export interface PastValue {
  pv_name: string;
  /** Null when the archive cannot tell. */
  value: HistoryValue;
  index?: number;
  units: string | null;
  /** Of the sample that held at that instant. */
  timestamp?: string;
  severity?: Severity;
  status_field?: string;
  note: string;
  last_known?: ShownSample;
  gaps: ShownGap[];
}

export interface RawPage extends Span {
  pv_name: string;
  units: string | null;
  mode: 'raw' | 'empty';
  note: string;
  archiving: ArchivingStatus['state'];
  page_size: number;
  point_count: number;
  /** The `start` of the next page, to be sent with the same `end`. Absent on the last page. */
  next_start?: string;
  gaps: ShownGap[];
  columns: string[];
  points: Row[];
}

type OneOrMany<Part> = Part | { series: Part[] };
export type WindowReport = OneOrMany<Series> & Span & { viewer_url: string };
export type InstantReport = OneOrMany<PastValue> & { at: string; viewer_url: string };
export type HistoryReport = WindowReport | InstantReport | RawPage;

export class HistoryReports {
  constructor(private readonly archive: Archive) {}

  async answer(question: HistoryQuestion, options: ReadOptions): Promise<HistoryReport> {
    const { at, page_size: pageSize } = question;
    if (at !== undefined) {
      refuseBeside('at', ['start', 'end', 'max_points', 'page_size'], question);
      return this.instant(question, parseTime(at, 'at'), options);
    }
    const window = parseWindow(question, HOUR);
    if (pageSize === undefined) return this.window(question, window, options);
    refuseBeside('page_size', ['max_points', 'compare_with'], question);
    return this.page(question.pv_name, window, pageSize, options);
  }

  private async window(
    question: HistoryQuestion,
    window: TimeWindow,
    options: ReadOptions,
  ): Promise<WindowReport> {
    const pvs = pvsOf(question);
    const share = (rows: number): number =>
      question.max_points ?? Math.min(DEFAULT_POINTS, Math.floor(rows / pvs.length));
    const limits = { maxPoints: share(ROWS_THAT_FIT.raw), bins: share(ROWS_THAT_FIT.binned) };
    const series = await eachPv(question, async (pv) => {
      return seriesOf(await this.archive.trend(pv, window, { ...options, ...limits }), window, pvs.length);
    });
    return { ...spanOf(window), ...series, viewer_url: this.archive.viewerUrl(pvs, window) };
  }

  private async instant(question: HistoryQuestion, at: number, options: ReadOptions): Promise<InstantReport> {
    const warning = futureWarning(at);
    if (warning) throw invalid(warning);
    const values = await eachPv(question, (pv) => this.valueAt(pv, at, options));
    const around = { start: at - AROUND_AN_INSTANT_MS, end: at + AROUND_AN_INSTANT_MS };
    return { at: toIso(at), ...values, viewer_url: this.archive.viewerUrl(pvsOf(question), around) };
  }

  private async valueAt(pv: string, at: number, options: ReadOptions): Promise<PastValue> {
    let whole: ArchivedSample['value'] = null;
    const keep = (sample: ArchivedSample): boolean => {
      whole = sample.value;
      return true;
    };
    const { events } = await this.archive.read(pv, { start: at, end: at }, keep, options);
    const { last, gaps } = events;
    const unknown = { pv_name: pv, value: null, units: events.units ?? null, gaps: gaps.map(shownGap) };
    const gap = gapAt(gaps, at);
    if (gap) {
      return {
        ...unknown,
        note: `The value is unknown: ${describeGap(gap)}.`,
        last_known: last && shownSample(last),
      };
    }
    if (!last) return { ...unknown, note: explainEmpty(events).note };
    const note = explainEmpty({ ...events, before: last }).note;
    return {
      ...unknown,
      value: last.index === undefined ? whole : last.value,
      index: last.index,
      timestamp: toIso(last.time),
      severity: last.severity,
      status_field: last.status,
      note: last.severity === 'INVALID' ? `${note} The sample is INVALID, not to be trusted.` : note,
    };
  }

  private async page(
    pv: string,
    window: TimeWindow,
    pageSize: number,
    options: ReadOptions,
  ): Promise<RawPage> {
    const samples: ArchivedSample[] = [];
    let bytes = 0;
    let nextStart: string | undefined;
    const take = (sample: ArchivedSample): boolean => {
      if (sample.time < window.start) return true;
      bytes += sizeOf(sample);
      const previous = samples.at(-1);
      const isFull = samples.length >= pageSize || bytes > PAGE_BYTES.most;
      // A start has whole milliseconds, so samples that share one must share a page.
      if (isFull && previous && sample.time > previous.time) nextStart = toIso(sample.time);
      else if (previous && bytes > 2 * PAGE_BYTES.most)
        throw invalid(`${pv} has too much data at ${toIso(previous.time)} for one page.`);
      else samples.push(sample);
      return nextStart === undefined;
    };
    const { events, labels } = await this.archive.read(pv, window, take, options);
    const isEnum = events.kind === 'enum';
    const rowOf = (sample: ArchivedSample): Row => {
      const { value, severity, status, index = null } = labelled(toSample(sample, sample.value), labels);
      return [exactTime(sample), value, severity, status, ...(isEnum ? [index] : [])];
    };
    const more = nextStart
      ? 'For the next page, send next_start as start, with the same end.'
      : 'This is the last page.';
    return {
      pv_name: pv,
      units: events.units ?? null,
      mode: samples.length > 0 ? 'raw' : 'empty',
      note: samples.length > 0 ? more : explainEmpty(events).note,
      ...spanOf(window),
      archiving: events.archiving.state,
      page_size: pageSize,
      point_count: samples.length,
      next_start: nextStart,
      gaps: events.gaps.map(shownGap),
      columns: ['time', 'value', 'severity', 'status', ...(isEnum ? ['index'] : [])],
      points: samples.map(rowOf),
    };
  }
}

export function spanOf({ start, end }: TimeWindow): Span {
  return { start: toIso(start), end: toIso(end) };
}

function pvsOf({ pv_name, compare_with = [] }: HistoryQuestion): string[] {
  return unique([pv_name, ...compare_with]);
}

async function eachPv<Part>(
  question: HistoryQuestion,
  read: (pv: string) => Promise<Part>,
): Promise<OneOrMany<Part>> {
  if (!question.compare_with?.length) return read(question.pv_name);
  return { series: await Promise.all(pvsOf(question).map(read)) };
}

function refuseBeside(given: string, others: (keyof HistoryQuestion)[], question: HistoryQuestion): void {
  const other = others.find((name) => question[name] !== undefined);
  if (other) throw invalid(`${given} and ${other} cannot be used together. Leave one out.`);
}

function sizeOf({ value }: ArchivedSample): number {
  if (typeof value === 'string') return PAGE_BYTES.perRow + value.length;
  return PAGE_BYTES.perRow + (Array.isArray(value) ? value.length * PAGE_BYTES.perElement : 0);
}

/** ISO 8601 with all nine digits of the nanoseconds. */
function exactTime({ time, nanos }: ArchivedSample): string {
  return new Date(time).toISOString().replace(/\d+Z$/, `${String(nanos).padStart(9, '0')}Z`);
}

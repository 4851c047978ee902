// Reduces a stream of samples to a bounded trend that hides no spike and fills no gap.
import type { TimeWindow } from '../../core/time.js';
import type { ArchivedSample } from '../../providers/archiver/types.js';
import { briefValue, type Labels, labelled, labelOf, severityName, toSample } from './samples.js';
import { RunningStatistics, roundedWithin } from './statistics.js';
import type { HistoryValue, Point, PvEvents, Sample, Trend } from './types.js';

const MAX_IN_ALARM = 50;
const MAX_NON_FINITE = 10;
const MAX_SEEN = 16;

export class TrendRecorder {
  private readonly samples: Bins;
  /** States and texts are told exactly for as long as they change seldom enough. */
  private readonly runs: Bins;
  private readonly slots: Bins;
  private readonly statistics = new RunningStatistics();
  private readonly inAlarm: Sample[] = [];
  private readonly nonFinite: Sample[] = [];
  private first: Sample | undefined;
  private previousValue: unknown;
  private slotEnd = -Infinity;
  private alarmCount = 0;
  private invalidCount = 0;
  private nonFiniteCount = 0;

  constructor(
    private readonly window: TimeWindow,
    maxPoints: number,
    private readonly bins: number,
  ) {
    this.samples = new Bins(maxPoints);
    this.runs = new Bins(bins);
    this.slots = new Bins(bins);
  }

  /** Takes only samples inside the window. */
  add(sample: ArchivedSample): void {
    const { value, severity } = sample;
    this.first ??= toSample(sample);
    this.samples.add(sample, true);
    this.slots.add(sample, this.entersNextSlot(sample.time));
    if (isDiscrete(sample))
      this.runs.add(sample, value !== this.previousValue || Boolean(sample.reconnection));
    this.previousValue = value;
    addNumbers(this.statistics, value);
    if (severity !== 0 && this.alarmCount++ < MAX_IN_ALARM) this.inAlarm.push(toSample(sample));
    if (severityName(severity) === 'INVALID') this.invalidCount++;
    if (typeof value === 'number' && !Number.isFinite(value) && this.nonFiniteCount++ < MAX_NON_FINITE) {
      this.nonFinite.push(toSample(sample));
    }
  }

  finish(events: PvEvents, labels: Labels): Trend {
    const exact = [this.samples, this.runs].find((bins) => bins.sampleCount === events.sampleCount);
    const binned = exact !== this.samples;
    return {
      ...events,
      binned,
      points: (exact ?? this.slots).points(labels, binned),
      labels,
      first: this.first && labelled(this.first, labels),
      statistics: this.statistics.result(),
      inAlarm: this.inAlarm.map((sample) => labelled(sample, labels)),
      alarmCount: this.alarmCount,
      invalidCount: this.invalidCount,
      nonFinite: this.nonFinite,
      nonFiniteCount: this.nonFiniteCount,
    };
  }

  private entersNextSlot(time: number): boolean {
    if (time < this.slotEnd) return false;
    const { start, end } = this.window;
    const slotsPassed = Math.floor(((time - start) * this.bins) / (end - start)) + 1;
    this.slotEnd = slotsPassed < this.bins ? start + (slotsPassed * (end - start)) / this.bins : Infinity;
    return true;
  }
}

/** Consecutive groups of samples. Once there would be too many, it takes no more. */
class Bins {
  sampleCount = 0;
  private readonly bins: Bin[] = [];
  private current: Bin | undefined;
  private isFull = false;

  constructor(private readonly most: number) {}

  add(sample: ArchivedSample, startsBin: boolean): void {
    if (this.isFull) return;
    if (startsBin || !this.current) {
      this.isFull = this.bins.length === this.most;
      if (this.isFull) return;
      this.current = new Bin(sample);
      this.bins.push(this.current);
    }
    this.current.add(sample);
    this.sampleCount++;
  }

  points(labels: Labels, binned: boolean): Point[] {
    return this.bins.map((bin) => bin.point(labels, binned));
  }
}

class Bin {
  private readonly time: number;
  private readonly kind: ArchivedSample['kind'];
  private readonly statistics = new RunningStatistics();
  private seen: Set<HistoryValue> | undefined;
  private last: HistoryValue = null;
  private lastTime = 0;
  private count = 0;
  private severity = 0;

  constructor(first: ArchivedSample) {
    this.time = first.time;
    this.kind = first.kind;
  }

  add(sample: ArchivedSample): void {
    const { value } = sample;
    this.count++;
    this.lastTime = sample.time;
    this.last = typeof value === 'number' ? value : briefValue(value);
    if (sample.severity > this.severity) this.severity = sample.severity;
    addNumbers(this.statistics, value);
    if (!isDiscrete(sample)) return;
    this.seen ??= new Set();
    if (this.seen.size < MAX_SEEN) this.seen.add(this.last);
  }

  point(labels: Labels, binned: boolean): Point {
    const { time, kind, count, last, seen } = this;
    const statistics = this.statistics.result();
    const stateLabels = kind === 'enum' ? labels : [];
    const value = labelOf(last, stateLabels);
    const index = kind === 'enum' ? Number(last) : undefined;
    return {
      time,
      value: binned && statistics && !seen ? roundedWithin(statistics.mean, statistics) : value,
      index,
      severity: severityName(this.severity),
      min: statistics?.min ?? null,
      max: statistics?.max ?? null,
      count,
      closing: count > 1 ? { time: this.lastTime, value, index } : undefined,
      seen: seen && seen.size > 1 ? [...seen].map((state) => labelOf(state, stateLabels)) : undefined,
    };
  }
}

function isDiscrete({ kind }: ArchivedSample): boolean {
  return kind === 'enum' || kind === 'string';
}

/** Every element of a waveform counts, so that a spike anywhere in it shows. */
function addNumbers(statistics: RunningStatistics, value: ArchivedSample['value']): void {
  if (typeof value === 'number') statistics.add(value);
  else if (Array.isArray(value)) statistics.addAll(value);
}

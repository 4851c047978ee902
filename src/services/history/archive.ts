// One streaming pass per PV serves trends, events and exact samples alike.
import { setMaxListeners } from 'node:events';
import pLimit from 'p-limit';
import type { ReadOptions } from '../../core/call.js';
import { configured, failureOf, messageOf } from '../../core/errors.js';
import { SECOND, type TimeWindow } from '../../core/time.js';
import { TIMED_OUT, within } from '../../core/waiting.js';
import {
  ARCHIVER,
  type ArchivedSample,
  type Archiver,
  type ArchivingStatus,
  type SampleConsumer,
} from '../../providers/archiver/types.js';
import type { Epics } from '../../providers/epics/types.js';
import { EventRecorder } from './event-recorder.js';
import type { Labels } from './samples.js';
import { type Scan, type ScanOptions, scanWindow } from './scan.js';
import { TrendRecorder } from './trend-recorder.js';
import type { EventsOfMany, History, PvEvents, Trend, TrendOptions } from './types.js';

const DEFAULT_POINTS = 60;
const CONCURRENT_PVS = 16;
const EVENTS_DEADLINE_MS = 10 * SECOND;
/** With so few samples, the first may well be a step, which shows only beside the sample before it. */
const FEW_SAMPLES = 8;
/** How long samples wait for the status: sites often hide the management side behind a silent firewall. */
const STATUS_PATIENCE_MS = 500;
const SHORT_STATUS_PATIENCE_MS = 100;
const STATUS_SLOW_FOR_MS = 10 * SECOND;
const LIVE_LABELS_DEADLINE_MS = 300;

/** An abort without a reason builds an exception, which is slow for something done on every read. */
const NO_LONGER_NEEDED = 'no longer needed';

interface Scanned {
  recorder: EventRecorder;
  scan: Scan;
}

/** What is known of a PV besides its samples. */
interface Context {
  status: ArchivingStatus | undefined;
  labels: Labels;
}

export class Archive implements History {
  readonly configured: boolean;
  private statusSlowUntil = 0;

  constructor(private readonly needs: { archiver: Archiver | undefined; epics: Epics | undefined }) {
    this.configured = needs.archiver !== undefined;
  }

  private get archiver(): Archiver {
    return configured(this.needs.archiver, ARCHIVER);
  }

  async archivingStatus(pvs: readonly string[], options: ReadOptions): Promise<ArchivingStatus[]> {
    return this.archiver.status(pvs, options);
  }

  viewerUrl(pvs: readonly string[], window: TimeWindow): string {
    return this.archiver.viewerUrl(pvs, window);
  }

  async trend(pv: string, window: TimeWindow, options: TrendOptions): Promise<Trend> {
    const { maxPoints = DEFAULT_POINTS, bins = maxPoints, observe, ...read } = options;
    const recorder = new TrendRecorder(window, maxPoints, bins);
    const take = (sample: ArchivedSample): boolean => {
      if (sample.time < window.start) return true;
      recorder.add(sample);
      observe?.(sample);
      return true;
    };
    const { events, labels } = await this.read(pv, window, take, read);
    return recorder.finish(events, labels);
  }

  /** Shows `take` each whole sample, from the one before the window until it declines one. */
  async read(
    pv: string,
    window: TimeWindow,
    take: SampleConsumer,
    options: ReadOptions,
  ): Promise<{ events: PvEvents; labels: Labels }> {
    const { scanned, contextOf } = await this.withContext([pv], options, async () => {
      return [await this.scan(pv, window, take, options)] as const;
    });
    const [{ recorder, scan }] = scanned;
    const { status, labels } = contextOf(scanned[0]);
    return { events: recorder.finish(scan, status, labels), labels };
  }

  async events(
    pvs: readonly string[],
    window: TimeWindow,
    { deadlineMs = EVENTS_DEADLINE_MS, ...options }: ReadOptions & { deadlineMs?: number },
  ): Promise<EventsOfMany> {
    const result: EventsOfMany = { read: [], unread: [] };
    const deadline = AbortSignal.timeout(Math.max(0, Math.ceil(deadlineMs)));
    const signal = options.signal ? AbortSignal.any([options.signal, deadline]) : deadline;
    setMaxListeners(0, signal);
    const giveUp = (pv: string, error: unknown): [] => {
      options.signal?.throwIfAborted();
      const message = deadline.aborted ? 'The archiver did not answer in time.' : messageOf(error);
      result.unread.push({ pv, failure: deadline.aborted ? 'timeout' : failureOf(error), message });
      return [];
    };
    const scanOptions = { ...options, signal, fewSamples: FEW_SAMPLES };
    const scanOne = (pv: string): Promise<Scanned | []> =>
      this.scan(pv, window, () => true, scanOptions).catch((error: unknown) => giveUp(pv, error));

    const { scanned, contextOf } = await this.withContext(pvs, { ...options, signal }, async () => {
      return (await pLimit(CONCURRENT_PVS).map(pvs, scanOne)).flat();
    });
    for (const one of scanned) {
      const { status, labels } = contextOf(one);
      try {
        result.read.push(one.recorder.finish(one.scan, status, labels));
      } catch (error) {
        giveUp(one.recorder.pv, error);
      }
    }
    return result;
  }

  private async scan(
    pv: string,
    window: TimeWindow,
    take: SampleConsumer,
    options: ScanOptions,
  ): Promise<Scanned> {
    const recorder = new EventRecorder(pv, window);
    const consume = (sample: ArchivedSample): boolean => {
      if (!take(sample)) return false;
      recorder.add(sample);
      return true;
    };
    return { recorder, scan: await scanWindow(this.archiver, pv, window, consume, options) };
  }

  /** Asks for the archiving status while `scanAll` runs, and for missing enum labels after it. */
  private async withContext<All extends readonly Scanned[]>(
    pvs: readonly string[],
    options: ReadOptions,
    scanAll: () => Promise<All>,
  ): Promise<{ scanned: All; contextOf(one: Scanned): Context }> {
    const asking = new AbortController();
    const stopAsking = (): void => asking.abort(NO_LONGER_NEEDED);
    const asked = this.archiver.managementStatus(pvs, { ...options, signal: asking.signal }).catch(() => []);
    options.signal?.addEventListener('abort', stopAsking);
    try {
      const scanned = await scanAll();
      const [statuses, liveLabels] = await Promise.all([
        this.awaited(asked),
        this.liveLabels(scanned, options),
      ]);
      const statusOf = new Map(statuses.map((status) => [status.pv, status]));
      const contextOf = ({ recorder: { pv }, scan }: Scanned): Context => ({
        status: statusOf.get(pv),
        labels: liveLabels.get(pv) ?? scan.metadata?.labels ?? [],
      });
      return { scanned, contextOf };
    } finally {
      options.signal?.removeEventListener('abort', stopAsking);
      stopAsking();
    }
  }

  private async awaited(asked: Promise<ArchivingStatus[]>): Promise<ArchivingStatus[]> {
    const wasSlow = performance.now() < this.statusSlowUntil;
    const statuses = await within(wasSlow ? SHORT_STATUS_PATIENCE_MS : STATUS_PATIENCE_MS, asked);
    if (statuses !== TIMED_OUT) {
      this.statusSlowUntil = 0;
      return statuses;
    }
    if (!wasSlow) this.statusSlowUntil = performance.now() + STATUS_SLOW_FOR_MS;
    return [];
  }

  /** The archiver knows an enum's labels only while it is connected to the PV, and old versions never. */
  private async liveLabels(
    scanned: readonly Scanned[],
    { signal }: ReadOptions,
  ): Promise<Map<string, Labels>> {
    const pvs = scanned
      .filter(({ recorder, scan }) => recorder.kind === 'enum' && !scan.metadata?.labels.length)
      .map(({ recorder }) => recorder.pv);
    if (pvs.length === 0 || !this.needs.epics) return new Map();
    const described = await this.needs.epics
      .describe(pvs, { signal, deadlineMs: LIVE_LABELS_DEADLINE_MS })
      .catch(() => []);
    const labelsOf = (choices: string[] = []): Labels => choices.map((label) => label || undefined);
    return new Map(described.map((pv) => [pv.name, pv.state === 'ok' ? labelsOf(pv.choices) : []]));
  }
}

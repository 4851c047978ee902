// Reads that run side by side under one deadline. A read that fails or is late never costs the others.
import type { ReadOptions } from '../core/call.js';
import { type Failure, failureOf, messageOf } from '../core/errors.js';
import { TIMED_OUT, untilAborted, within } from '../core/waiting.js';

/** The wait for a read that timed out the last time. */
const SECOND_WAIT_MS = 150;
/** A read that got less than this share of the time, because it started late, is not blamed for missing it. */
const FAIR_SHARE = 0.25;
/** Reads end a little early, so that the answer too is out within the limit. */
const READING_SHARE = 0.98;

export type SectionStatus = 'ok' | 'skipped' | Failure;

export interface Section<Data> {
  provider: string;
  status: SectionStatus;
  data: Data | null;
  error: string | null;
  latency_ms: number;
}

export function skipped(provider: string, reason: string): Section<never> {
  return { provider, status: 'skipped', data: null, error: reason, latency_ms: 0 };
}

/** Whether the backend was asked and gave no answer. */
export function hasFailed({ status }: Section<unknown>): boolean {
  return status === 'unavailable' || status === 'timeout' || status === 'error';
}

/** The same section, with its data as a result shows it. */
export function mapSection<From, To>(section: Section<From | null>, map: (data: From) => To): Section<To> {
  return { ...section, data: section.data === null ? null : map(section.data) };
}

/** The reads of one call. */
export interface FanOut {
  readonly read: ReadOptions;
  remainingMs(): number;
  /**
   * Rejects only when the caller cancels.
   * @param name a fixed word for this kind of read, under which a timeout is remembered
   */
  section<Data>(name: string, provider: string, load: () => Promise<Data>): Promise<Section<Data>>;
}

/** Remembers, across calls, which kinds of read have timed out, so that nobody waits twice for them. */
export class SectionRunner {
  /** The time limit of the call in which each one timed out. A caller who allows more gets the full wait. */
  private readonly missedLimits = new Map<string, number>();

  fanOut(read: ReadOptions, limitMs: number): FanOut {
    const end = performance.now() + limitMs * READING_SHARE;
    const remainingMs = (): number => Math.max(0, end - performance.now());

    const section: FanOut['section'] = async (name, provider, load) => {
      const started = performance.now();
      const isSuspect = limitMs <= (this.missedLimits.get(name) ?? 0);
      const waitMs = isSuspect ? Math.min(SECOND_WAIT_MS, remainingMs()) : remainingMs();
      const outcome = await within(waitMs, untilAborted(this.attempt(name, read, load), read.signal));
      const latency_ms = Math.round(performance.now() - started);
      if (outcome !== TIMED_OUT) return { provider, ...outcome, latency_ms };

      if (!isSuspect && waitMs >= limitMs * FAIR_SHARE) this.missedLimits.set(name, limitMs);
      const again = isSuspect ? ', as in the last call. A larger timeout_s waits longer' : '';
      const error = `No answer from ${provider} within ${Math.round(waitMs)} ms${again}.`;
      return { provider, status: 'timeout', data: null, error, latency_ms };
    };
    return { read, remainingMs, section };
  }

  /** Runs to its end even when nobody waits any more: a late answer clears the mark and fills the caches. */
  private async attempt<Data>(
    name: string,
    { signal }: ReadOptions,
    load: () => Promise<Data>,
  ): Promise<Pick<Section<Data>, 'status' | 'data' | 'error'>> {
    try {
      const data = await load();
      this.missedLimits.delete(name);
      return { status: 'ok', data, error: null };
    } catch (error) {
      const status = failureOf(error);
      if (status !== 'timeout' && !signal?.aborted) this.missedLimits.delete(name);
      return { status, data: null, error: messageOf(error) };
    }
  }
}

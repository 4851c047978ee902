import type { ReadOptions } from '../../core/call.js';
import { shorten } from '../../core/text.js';
import type { TimeWindow } from '../../core/time.js';
import type { FanOut, SectionRunner } from '../sections.js';
import type { Period } from './types.js';

const MAX_GAP_LENGTH = 300;

/** One question's reads under one deadline, and the list of all that they could not see. */
export class Inquiry {
  readonly window: TimeWindow;
  private readonly fanOut: FanOut;
  private readonly early: FanOut;
  private readonly gaps: { topic: string; reason: string }[] = [];

  constructor(
    runner: SectionRunner,
    period: Period,
    readonly read: ReadOptions,
  ) {
    this.window = period.window;
    this.fanOut = runner.fanOut(read, period.timeoutMs);
    this.early = runner.fanOut(read, period.timeoutMs / 2);
  }

  get remainingMs(): number {
    return this.fanOut.remainingMs();
  }

  /** Undefined when the backend is unset, fails or is late. */
  ask<Data>(topic: string, backend: string, load: () => Promise<Data>): Promise<Data | undefined> {
    return this.askWithin(this.fanOut, topic, backend, load);
  }

  /** For a read that the others wait for. It gets half of the time. */
  askFirst<Data>(topic: string, backend: string, load: () => Promise<Data>): Promise<Data | undefined> {
    return this.askWithin(this.early, topic, backend, load);
  }

  missed(topic: string, reason: string): void {
    this.gaps.push({ topic, reason });
  }

  /** One line for each reason, with all the topics that it cost. */
  notChecked(): string[] {
    const lines = [...Map.groupBy(this.gaps, ({ reason }) => reason)].map(([reason, gaps]) => {
      const topics = gaps.map(({ topic }) => topic).sort();
      return `${topics.join(', ')}: ${shorten(reason, MAX_GAP_LENGTH)}`;
    });
    return lines.sort();
  }

  private async askWithin<Data>(
    fanOut: FanOut,
    topic: string,
    backend: string,
    load: () => Promise<Data>,
  ): Promise<Data | undefined> {
    const { data, error } = await fanOut.section(topic, backend, load);
    if (error) this.missed(topic, error);
    return data ?? undefined;
  }
}

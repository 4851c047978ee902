// Live values as operations need them: never cached, never shared, and looked up by name.
import { unique } from '../../core/collections.js';
import { configured } from '../../core/errors.js';
import { SECOND } from '../../core/time.js';
import { untilAborted } from '../../core/waiting.js';
import {
  EPICS,
  type Epics,
  type PvDescription,
  type PvFailure,
  type PvReadOptions,
} from '../../providers/epics/types.js';
import { parsePvAddress } from '../writes/pv-address.js';
import type { Job } from './jobs/job.js';

const FIRST_POLL_MS = 20;
const SLOWEST_POLL_MS = 200;

export type LiveValues = (name: string) => PvDescription | PvFailure;

/** One spelling for `ca://X`, `X.VAL` and `X`. */
export function plainName(name: string): string {
  const { record, field } = parsePvAddress(name);
  return field === 'VAL' ? record : `${record}.${field}`;
}

export class Live {
  constructor(private readonly epics: Epics | undefined) {}

  get isConfigured(): boolean {
    return this.epics !== undefined;
  }

  async read(names: readonly string[], { signal, patienceMs }: PvReadOptions = {}): Promise<LiveValues> {
    const epics = configured(this.epics, EPICS);
    const reading = epics.describe(unique(names), { signal, patienceMs, fresh: true });
    const byName = new Map((await untilAborted(reading, signal)).map((pv) => [pv.name, pv]));
    return (name) => byName.get(name) ?? { state: 'silent', name };
  }

  /** Reads until `isDone` or the time is up, and returns the last values either way. */
  async until(
    names: readonly string[],
    isDone: (live: LiveValues) => boolean,
    timeoutSeconds: number,
    job: Job,
  ): Promise<LiveValues> {
    const deadline = performance.now() + timeoutSeconds * SECOND;
    for (let interval = FIRST_POLL_MS; ; interval = Math.min(2 * interval, SLOWEST_POLL_MS)) {
      const live = await this.read(names, { signal: job.signal });
      const left = deadline - performance.now();
      if (isDone(live) || left <= 0) return live;
      await job.pause(Math.min(interval, left));
    }
  }
}

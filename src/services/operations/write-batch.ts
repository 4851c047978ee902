// Writes that are checked together before the first is sent, and the account of what became of each.
import type { Call } from '../../core/call.js';
import { unique } from '../../core/collections.js';
import type { PvDescription } from '../../providers/epics/types.js';
import type { Rate } from '../../providers/store/types.js';
import type { WriteOutcome } from '../writes/outcomes.js';
import type { CheckedWrite, PvWriteRequest } from '../writes/pv-checks.js';
import type { PvWrites } from '../writes/pv-writes.js';
import { asList } from '../writes/values.js';
import type { Job } from './jobs/job.js';
import type { PreviousValue } from './jobs/records.js';

export class WriteBatch {
  private readonly outcomes = new Map<PvWriteRequest, WriteOutcome>();

  private constructor(
    private readonly pvWrites: PvWrites,
    private readonly checked: Map<PvWriteRequest, CheckedWrite>,
  ) {}

  static async check(pvWrites: PvWrites, requests: PvWriteRequest[], call: Call): Promise<WriteBatch> {
    const writes = await pvWrites.check(requests, call);
    return new WriteBatch(
      pvWrites,
      new Map(requests.map((request, index) => [request, writes[index] as CheckedWrite])),
    );
  }

  get targets(): string[] {
    return unique([...this.checked.values()].flatMap(({ targets }) => targets));
  }

  get rates(): Rate[] {
    return onceEach([...this.checked.values()].flatMap(({ rates }) => rates));
  }

  get previousValues(): Record<string, PreviousValue> {
    return Object.fromEntries(
      [...this.checked.values()].map(({ name, previous }) => [name, previousValueOf(previous)]),
    );
  }

  async switchWarnings(requests: readonly PvWriteRequest[], call: Call): Promise<string[]> {
    const warnings = this.writesOf(requests).map((write) => this.pvWrites.switchWarning(write, call));
    return (await Promise.all(warnings)).filter((warning) => warning !== undefined);
  }

  get sentCount(): number {
    return [...this.outcomes.values()].filter(({ state }) => state !== 'refused').length;
  }

  /** Undefined for a write that was never attempted. */
  outcomeOf(request: PvWriteRequest): WriteOutcome | undefined {
    return this.outcomes.get(request);
  }

  async write(requests: readonly PvWriteRequest[], job: Job): Promise<void> {
    await job.throwIfStopped();
    const outcomes = await this.pvWrites.write(this.writesOf(requests), job.permit);
    for (const [index, request] of requests.entries()) {
      this.outcomes.set(request, outcomes[index] as WriteOutcome);
    }
  }

  private writesOf(requests: readonly PvWriteRequest[]): CheckedWrite[] {
    return requests.flatMap((request) => this.checked.get(request) ?? []);
  }
}

function previousValueOf({ value, index, choices = [] }: PvDescription): PreviousValue {
  if (asList(value).some((element) => typeof element === 'number' && !Number.isFinite(element))) {
    return { value, unusable: 'it was not a finite number before' };
  }
  const isUnnamedState =
    index !== undefined && !choices[index] && choices.length > 2 && choices.some(Boolean);
  return isUnnamedState ? { value, index, unusable: 'it was in a state without a name' } : { value, index };
}

/** A job counts once against each rate limit, however often it writes the PV. */
export function onceEach(rates: readonly Rate[]): Rate[] {
  return [...new Map(rates.map((rate) => [rate.key, rate])).values()];
}

// One running job. It stores its progress, renews its lease and looks for cancel requests.
import { setTimeout as sleep } from 'node:timers/promises';
import { ArgusError, messageOf } from '../../../core/errors.js';
import type { WritePermit } from '../../../core/permit.js';
import { SECOND, toIso } from '../../../core/time.js';
import type { Store } from '../../../providers/store/types.js';
import { assertNotHeld } from '../../writes/pipeline.js';
import type { JobRecord, JobRecords, JobState } from './records.js';

const LEASE_MS = 15 * SECOND;
const RENEWAL_MS = 3 * SECOND;
const WATCH_INTERVAL_MS = 200;

/** Why a job was stopped from outside. */
export class JobStopped extends ArgusError {
  constructor(
    readonly state: Extract<JobState, 'cancelled' | 'interrupted'>,
    message: string,
  ) {
    super(`job_${state}`, message);
  }
}

interface Needs {
  store: Store;
  records: JobRecords;
}

export class Job {
  /** Ends the job's own steps. */
  private readonly stopping = new AbortController();
  /** Ends its abort steps too. */
  private readonly halting = new AbortController();
  private isUnwinding = false;
  private leasedAt = 0;

  constructor(
    readonly record: JobRecord,
    readonly permit: WritePermit,
    private readonly targets: readonly string[],
    private readonly needs: Needs,
  ) {}

  /** Every wait of the job listens to this. */
  get signal(): AbortSignal {
    return this.isUnwinding ? this.halting.signal : this.stopping.signal;
  }

  get stopped(): JobStopped | undefined {
    return this.stopping.signal.reason;
  }

  /** Stores that the step has begun, then runs it. Throws instead if the job was stopped. */
  async step<T>(name: string, work: () => Promise<T>): Promise<T> {
    await this.throwIfStopped();
    await this.store({ current_step: name, progress: undefined });
    const outcome = await work();
    // Stored with the start of the next step, or with the job's end.
    Object.assign(this.record, { current_step: undefined, progress: undefined });
    if (!this.isUnwinding) {
      this.record.last_finished_step = name;
      this.record.steps_done++;
    }
    return outcome;
  }

  report(progress: string): Promise<void> {
    return this.store({ progress });
  }

  /** Call it before each write. */
  async throwIfStopped(): Promise<void> {
    await this.lookForStop();
    this.signal.throwIfAborted();
  }

  async pause(milliseconds: number): Promise<void> {
    const { signal } = this;
    await sleep(Math.max(0, milliseconds), undefined, { signal }).catch(() => signal.throwIfAborted());
  }

  /** From here on come the abort steps, which a cancellation does not stop. */
  unwind(): void {
    this.isUnwinding = true;
  }

  stop(reason: JobStopped): void {
    this.stopping.abort(reason);
  }

  halt(reason: JobStopped): void {
    this.stop(reason);
    this.halting.abort(reason);
  }

  async lease(): Promise<void> {
    const askedAt = Date.now();
    assertNotHeld(await this.needs.store.lease(this.record.job_id, this.targets, LEASE_MS));
    this.leasedAt = askedAt;
  }

  /** Renews the lease and looks for a cancel request, until `ended` aborts. */
  async watch(ended: AbortSignal): Promise<void> {
    while (await sleep(WATCH_INTERVAL_MS, true, { signal: ended, ref: false }).catch(() => false)) {
      await this.lookForStop();
      if (this.halting.signal.aborted || Date.now() - this.leasedAt < RENEWAL_MS) continue;
      await this.lease().catch((error: unknown) => {
        this.stop(
          new JobStopped('interrupted', `Its hold on its PVs could not be renewed. ${messageOf(error)}`),
        );
      });
    }
  }

  private async lookForStop(): Promise<void> {
    // A store that fails here also fails the next record or renewal, and that stops the job.
    const canceller = await this.needs.records.canceller(this.record.job_id).catch(() => undefined);
    if (canceller) this.stop(cancelledBy(canceller));
    // Once the lease has run out, others see the job as interrupted and may be writing its PVs.
    if (Date.now() - this.leasedAt > LEASE_MS) {
      this.halt(new JobStopped('interrupted', 'Its hold on its PVs ran out, so it wrote nothing more.'));
    }
  }

  private async store(change: Partial<JobRecord>): Promise<void> {
    Object.assign(this.record, change, { updated_at: toIso(Date.now()) });
    await this.needs.records.save(this.record).catch((error: unknown) => {
      // Making the machine safe matters more than the record of it.
      if (!this.isUnwinding) throw error;
    });
  }
}

/** Runs work that may be stopped or may fail half-way, and says why if it was. */
export function attempt(work: () => Promise<unknown>): Promise<string | undefined> {
  return work().then(() => undefined, messageOf);
}

export function cancelledBy(caller: string): JobStopped {
  return new JobStopped('cancelled', `Cancelled by ${caller}.`);
}

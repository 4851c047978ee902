// Runs restores, magnet sets and procedures. All its shared state is in the store, so that a job
// which one replica runs can be followed and cancelled from another.
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Call } from '../../../core/call.js';
import { messageOf } from '../../../core/errors.js';
import type { Log } from '../../../core/log.js';
import type { WritePermit } from '../../../core/permit.js';
import { SECOND, toIso } from '../../../core/time.js';
import { within } from '../../../core/waiting.js';
import type { Store } from '../../../providers/store/types.js';
import { shuttingDown } from '../../writes/pipeline.js';
import type { WritePlan } from '../../writes/plan.js';
import { attempt, cancelledBy, Job, JobStopped } from './job.js';
import { type JobRecord, JobRecords, type JobState, type JobStatus, statusOf } from './records.js';

const POLL_MS = 200;
const PROGRESS_EVERY_MS = 5 * SECOND;
const CANCEL_WAIT_S = 10;
/** At shutdown a job has this long to finish, and then this long for its abort steps. */
const FINISH_GRACE_MS = 1 * SECOND;
const UNWIND_GRACE_MS = 10 * SECOND;
/** The end of a job that could not be stored is tried again, for an hour. */
const RETRY = { everyMs: 1 * SECOND, times: 3600 };
const UNDO_PREFIX = 'undo-';

interface JobSpec<Result extends object> {
  title: string;
  /** The records that it holds while it runs. */
  targets: readonly string[];
  stepCount: number;
  previousValues?: JobRecord['previous_values'];
  /** Resolves even when the job is stopped or fails, with an account of what was done. */
  run(job: Job): Promise<JobEnd<Result>>;
}

export interface JobEnd<Result> {
  result: Result;
  /** Why it did not complete. */
  failure?: string;
}

/** A job's status and, once it has ended, its result's keys. */
export type JobAnswer<Result = object> = JobStatus &
  Partial<Result> & { complete: boolean; next_step?: string };

export interface RecentJobs {
  jobs: (JobStatus | { job_id: string; error: string })[];
  truncated?: string;
}

interface Needs {
  store: Store;
  log: Log;
}

export class JobRunner {
  private readonly records: JobRecords;
  private readonly running = new Map<string, { job: Job; ended: Promise<void> }>();
  private isClosing = false;

  constructor(private readonly needs: Needs) {
    this.records = new JobRecords(needs.store);
  }

  /** The part of a write plan that starts the job, and waits for it for `waitSeconds` at most. */
  planStart<Result extends object>(
    spec: JobSpec<Result>,
    call: Call,
    waitSeconds: number,
  ): Pick<WritePlan<JobAnswer<Result>>, 'targets' | 'previous' | 'apply'> {
    return {
      targets: spec.targets,
      previous: spec.previousValues,
      apply: async (permit) => {
        const id = await this.start(spec, permit, call);
        return (await this.status(id, call, waitSeconds)) as JobAnswer<Result>;
      },
    };
  }

  async status(id: string, call: Call, waitSeconds: number): Promise<JobAnswer> {
    return answerOf(await this.follow(id, call, waitSeconds * SECOND));
  }

  async recent(limit: number): Promise<RecentJobs> {
    const ids = await this.records.recentIds(limit + 1);
    const jobs = await Promise.all(
      ids
        .slice(0, limit)
        .map((id) => this.current(id).then(statusOf, (error) => ({ job_id: id, error: messageOf(error) }))),
    );
    return {
      jobs,
      truncated: ids.length > limit ? 'There are older jobs. Raise limit to see them.' : undefined,
    };
  }

  async planCancel(id: string, call: Call): Promise<WritePlan<JobAnswer>> {
    const { title, state } = await this.current(id);
    return {
      preview: `Cancel ${id} (${title})`,
      intent: { cancel: id },
      onlyStops: true,
      apply: async () => {
        const here = this.running.get(id);
        if (here) here.job.stop(cancelledBy(call.caller.id));
        else if (state === 'running') await this.records.requestCancel(id, call.caller.id);
        return this.status(id, call, CANCEL_WAIT_S);
      },
    };
  }

  recordToUndo(undoId: string): Promise<JobRecord> {
    return this.current(undoId.slice(UNDO_PREFIX.length));
  }

  async close(): Promise<void> {
    this.isClosing = true;
    const reason = new JobStopped('interrupted', 'Its server was shut down. It will not resume.');
    const stopping = [...this.running.values()].map(async ({ job, ended }) => {
      await within(FINISH_GRACE_MS, ended);
      job.stop(reason);
      await within(UNWIND_GRACE_MS, ended);
      job.halt(reason);
      await within(FINISH_GRACE_MS, ended);
    });
    await Promise.all(stopping);
  }

  private async start(spec: JobSpec<object>, permit: WritePermit, call: Call): Promise<string> {
    const { store } = this.needs;
    const record = newRecord(spec, permit, call);
    const { job_id } = record;
    const job = new Job(record, permit, spec.targets, { store, records: this.records });
    await job.lease();
    try {
      await this.records.save(record);
      if (this.isClosing) throw shuttingDown();
    } catch (error) {
      await store.release(job_id);
      throw error;
    }
    this.running.set(job_id, { job, ended: this.carryOut(job, spec) });
    return job_id;
  }

  private async carryOut(job: Job, spec: JobSpec<object>): Promise<void> {
    const { record } = job;
    const ended = new AbortController();
    const watching = job.watch(ended.signal);
    const { result, failure } = await spec.run(job).catch((error: unknown) => {
      this.logFailure(record, error);
      return { result: undefined, failure: messageOf(error) };
    });
    ended.abort();
    await watching;

    const state: JobState = failure === undefined ? 'completed' : (job.stopped?.state ?? 'failed');
    const reason = failure && (job.stopped?.message ?? failure);
    const end = { state, reason, result, updated_at: toIso(Date.now()) };
    const retries: Promise<void>[] = [];
    const insist = (work: () => Promise<void>): Promise<void> =>
      work().catch((error: unknown) => {
        this.logFailure(record, error);
        retries.push(retry(work));
      });
    await Promise.all([
      insist(() => this.records.save({ ...record, ...end })),
      insist(() => job.permit.record('job_ended', { job_id: record.job_id, ...end })),
    ]);
    await insist(() => this.needs.store.release(record.job_id));
    // Only now, so that whoever hears of the end finds the PVs free.
    Object.assign(record, end);
    // Until the store has the end, its record would pass for that of a server that died.
    void Promise.all(retries).then(() => this.running.delete(record.job_id));
  }

  private async current(id: string): Promise<JobRecord> {
    return this.running.get(id)?.job.record ?? this.records.get(id);
  }

  private async follow(id: string, call: Call, waitMs: number): Promise<JobRecord> {
    const deadline = performance.now() + waitMs;
    let told = { news: '', at: 0 };
    let record = await this.current(id);
    while (record.state === 'running' && performance.now() < deadline && call.isAwaited()) {
      const news = [id, record.current_step ?? record.title, record.progress].filter(Boolean).join(': ');
      if (news !== told.news || performance.now() - told.at > PROGRESS_EVERY_MS) {
        call.progress(news);
        told = { news, at: performance.now() };
      }
      const here = this.running.get(id);
      await (here ? within(POLL_MS, here.ended) : sleep(POLL_MS));
      record = here?.job.record ?? (await this.records.get(id));
    }
    return record;
  }

  private logFailure({ job_id }: JobRecord, error: unknown): void {
    this.needs.log.error({ job_id, stack: error instanceof Error ? error.stack : error }, 'job error');
  }
}

async function retry(work: () => Promise<void>): Promise<void> {
  for (let tries = 0; tries < RETRY.times; tries++) {
    await sleep(RETRY.everyMs, undefined, { ref: false });
    if ((await attempt(work)) === undefined) return;
  }
}

export function isUndoId(reference: string): boolean {
  return reference.startsWith(`${UNDO_PREFIX}job-`);
}

function answerOf(record: JobRecord): JobAnswer {
  const { job_id, state, reason, undo, ...details } = statusOf(record);
  const answer = {
    job_id,
    state,
    complete: state === 'completed',
    reason,
    undo,
    ...record.result,
    ...details,
  };
  if (state !== 'running') return answer;
  return {
    ...answer,
    next_step: 'Follow it with job_status, or stop it with cancel_job. Do not start it again.',
  };
}

function newRecord(spec: JobSpec<object>, permit: WritePermit, { caller }: Call): JobRecord {
  const now = Date.now();
  // The time comes first, so that ids sort by age.
  const id = `job-${now.toString(36)}-${randomBytes(3).toString('hex')}`;
  return {
    job_id: id,
    state: 'running',
    title: spec.title,
    steps_done: 0,
    steps_total: spec.stepCount,
    last_finished_step: null,
    undo: spec.previousValues && UNDO_PREFIX + id,
    caller: caller.id,
    started_at: toIso(now),
    updated_at: toIso(now),
    write_id: permit.id,
    previous_values: spec.previousValues,
  };
}

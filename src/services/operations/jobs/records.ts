// A job's lasting record, which any process that shares the store can read.
import { ArgusError } from '../../../core/errors.js';
import { toJson } from '../../../core/json.js';
import { shorten } from '../../../core/text.js';
import type { PvReading } from '../../../providers/epics/types.js';
import type { Store } from '../../../providers/store/types.js';

const VERSION = 1;
const JOBS = 'jobs';
// Apart from the record, which only the job's own process may write.
const CANCEL_REQUESTS = 'cancel-requests';

export type JobState = 'running' | 'completed' | 'failed' | 'cancelled' | 'interrupted';

export interface JobStatus {
  job_id: string;
  state: JobState;
  title: string;
  /** Why it did not complete. */
  reason?: string;
  steps_done: number;
  steps_total: number;
  last_finished_step: string | null;
  /** Begun and not finished, so it may have been carried out in part. */
  current_step?: string;
  /** How far the current step has come. */
  progress?: string;
  /** What `restore_saverestore_snapshot` takes to put the previous values back. */
  undo?: string;
  caller: string;
  started_at: string;
  updated_at: string;
}

export interface PreviousValue extends Pick<PvReading, 'value' | 'index'> {
  /** Why it cannot be written back. */
  unusable?: string;
}

export interface JobRecord extends JobStatus {
  /** Its id in the audit log. */
  write_id: string;
  result?: object;
  /** By PV name, from before the first write. */
  previous_values?: Record<string, PreviousValue>;
}

export class JobRecords {
  constructor(private readonly store: Store) {}

  save(record: JobRecord): Promise<void> {
    return this.store.save(JOBS, record.job_id, toJson({ version: VERSION, ...record }));
  }

  /** A job that claims to be running, but has no lease, has lost its process. */
  async get(id: string): Promise<JobRecord> {
    const record = await this.load(id);
    if (record.state !== 'running' || (await this.store.hasLease(id))) return record;
    // It may have ended in good order since it was loaded.
    const latest = await this.load(id);
    if (latest.state !== 'running') return latest;
    const reason =
      'Its server died. It will not resume, and no abort steps ran after that. Check the machine.';
    return { ...latest, state: 'interrupted', reason };
  }

  recentIds(limit: number): Promise<string[]> {
    return this.store.ids(JOBS, limit);
  }

  requestCancel(id: string, caller: string): Promise<void> {
    return this.store.save(CANCEL_REQUESTS, id, toJson({ version: VERSION, caller }));
  }

  /** Who asked for the job to be cancelled, if anyone has. */
  async canceller(id: string): Promise<string | undefined> {
    const json = await this.store.load(CANCEL_REQUESTS, id);
    return json && JSON.parse(json).caller;
  }

  private async load(id: string): Promise<JobRecord> {
    const json = await this.store.load(JOBS, id);
    if (!json) {
      const message = `There is no job "${shorten(id, 80)}". job_status without job_id lists the recent ones.`;
      throw new ArgusError('job_not_found', message);
    }
    try {
      const { version, ...record } = JSON.parse(json);
      if (version === VERSION) return record;
    } catch {
      // Reported below, like a record of another version.
    }
    throw new ArgusError(
      'job_unreadable',
      `The record of ${id} is damaged, or is not of version ${VERSION}.`,
    );
  }
}

export function statusOf({ write_id, result, previous_values, ...status }: JobRecord): JobStatus {
  return status;
}

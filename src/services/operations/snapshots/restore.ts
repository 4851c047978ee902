// Restores a snapshot through the write checks, and accounts for every PV that it set out to write.
import type { Call } from '../../../core/call.js';
import { ArgusError } from '../../../core/errors.js';
import { counted, listed } from '../../../core/text.js';
import type { Tolerances } from '../../supplies.js';
import type { WritePlan } from '../../writes/plan.js';
import type { PvWrites } from '../../writes/pv-writes.js';
import { shown } from '../../writes/values.js';
import { type FollowUp, followUp } from '../follow-up.js';
import { attempt, type Job } from '../jobs/job.js';
import type { JobAnswer, JobEnd, JobRunner } from '../jobs/runner.js';
import type { Live } from '../live.js';
import { describeSwitchOff, heldBy, PHASE_COUNT, Phases, writesOf } from '../magnets/phases.js';
import { PREVIEWED, section } from '../previews.js';
import { WriteBatch } from '../write-batch.js';
import { type Difference, largestFirst } from './differences.js';
import { type FailedPv, RestoreAccount } from './restore-account.js';
import { planRestore, type RestorePlan } from './restore-plan.js';
import type { LeftOut } from './restore-supplies.js';
import type { SavedStates, SnapshotName } from './sources.js';

const REPORTED_CHANGES = 100;

export interface RestoreRequest extends Tolerances {
  snapshot: string;
  configuration?: string;
  exclude?: string[];
  wait_s: number;
}

export interface RestoreResult extends FollowUp {
  verified: boolean;
  summary: string;
  snapshot: SnapshotName;
  pvs_written: number;
  failed: FailedPv[];
  /** Written and acknowledged, but their IOC could not be read afterwards. */
  not_verified?: string[];
  /** Only when the restore is not verified. */
  written?: string[];
  not_answering: string[];
  skipped: LeftOut[];
  notes: string[];
  changed_before_restore: Difference[];
  truncated?: string;
}

interface Needs {
  states: SavedStates;
  live: Live;
  pvWrites: PvWrites;
  jobs: JobRunner;
}

export class Restorer {
  constructor(private readonly needs: Needs) {}

  async plan(request: RestoreRequest, call: Call): Promise<WritePlan<JobAnswer<RestoreResult>>> {
    const { states, live, pvWrites, jobs } = this.needs;
    const { snapshot, pvs } = await states.load(request.snapshot, request.configuration, call);
    const plan = await planRestore(pvs, request.exclude ?? [], live, call);
    const writes = [...plan.plainWrites, ...plan.moves.flatMap(writesOf)];
    const batch = await WriteBatch.check(pvWrites, writes, call).catch(adviseExclude);
    plan.notes.unshift(...(await batch.switchWarnings(plan.plainWrites, call)));
    const targets = [...batch.targets, ...plan.moves.flatMap(heldBy)];
    const { previousValues } = batch;
    // States and text come first: one supply that goes off matters more than any drift.
    const changes = [
      ...plan.differences.filter(({ delta }) => delta === null),
      ...largestFirst(plan.differences.filter(({ delta }) => delta !== null)),
    ];

    const run = async (job: Job): Promise<JobEnd<RestoreResult>> => {
      const phases = new Phases(plan.moves, request, { live, batch, job });
      const stopped = await attempt(async () => {
        await job.step(`Write ${counted(plan.plainWrites.length, 'PV')}`, () =>
          batch.write(plan.plainWrites, job),
        );
        if (plan.moves.length > 0) await phases.run();
      });
      const account = new RestoreAccount(plan, batch, phases, stopped);
      if (!stopped) await account.recheck(live);
      const result = resultOf(snapshot, plan, changes, account);
      return { result, failure: result.verified ? undefined : (stopped ?? result.summary) };
    };
    return {
      preview: previewOf(snapshot, plan, changes, request),
      previewDetails: {
        change_count: changes.length,
        changes: changes.slice(0, PREVIEWED),
        skipped: [...plan.blocked, ...plan.skipped].slice(0, PREVIEWED),
        not_answering: plan.notAnswering.slice(0, PREVIEWED),
      },
      intent: {
        snapshot: snapshot.unique_id,
        values: Object.fromEntries(plan.wanted.map(({ name, saved }) => [name, saved.value])),
      },
      previous: previousValues,
      targets,
      rates: batch.rates,
      apply: (permit) => {
        const stepCount = 1 + (plan.moves.length > 0 ? PHASE_COUNT : 0);
        const spec = { title: `Restore ${snapshot.label}`, targets, stepCount, previousValues, run };
        return jobs.start(spec, permit, call, request.wait_s);
      },
    };
  }
}

function adviseExclude(error: unknown): never {
  if (!(error instanceof ArgusError) || error.code !== 'pv_write_rejected') throw error;
  throw new ArgusError(
    error.code,
    `${error.message} To restore the rest, name these PVs in exclude.`,
    error.details,
  );
}

function previewOf(
  { label }: SnapshotName,
  plan: RestorePlan,
  changes: Difference[],
  limits: Tolerances,
): string {
  const lines = changes.map(
    ({ pv_name, live, saved, units }) => `${pv_name} from ${shown(live, units)} to ${shown(saved, units)}`,
  );
  const reasons = (pvs: LeftOut[]): string[] => pvs.map(({ pv_name, reason }) => `${pv_name} (${reason})`);
  return [
    `Restore ${label}: ${changes.length} of ${counted(plan.wanted.length, 'PV')} will change.`,
    ...section('Set', lines),
    ...describeSwitchOff(plan.moves, limits),
    ...section('Skipped', reasons([...plan.blocked, ...plan.skipped])),
    ...section('Not answering, so not restored', plan.notAnswering),
    ...section('Notes', plan.notes),
  ].join('\n');
}

function resultOf(
  snapshot: SnapshotName,
  plan: RestorePlan,
  changes: Difference[],
  { written, unverified, failed }: RestoreAccount,
): RestoreResult {
  const verified = failed.length === 0 && unverified.length === 0;
  const tally = [
    `${counted(written.size - unverified.length, 'PV')} written and read back`,
    unverified.length > 0 && `${unverified.length} written but not verified`,
    plan.skipped.length > 0 && `${plan.skipped.length} skipped`,
    failed.length > 0 && `${failed.length} failed or unconfirmed`,
  ];
  const heading = verified ? `Restored ${snapshot.label}` : `The restore of ${snapshot.label} is incomplete`;
  const outcome = `${heading}: ${tally.filter(Boolean).join(', ')}.`;
  const summary = plan.notes.length > 0 ? `${outcome} Note: ${listed(plan.notes, 3)}.` : outcome;
  return {
    verified,
    summary,
    snapshot,
    pvs_written: written.size,
    failed,
    not_verified: unverified.length > 0 ? unverified : undefined,
    written: verified ? undefined : [...written],
    not_answering: plan.notAnswering,
    skipped: plan.skipped,
    notes: plan.notes,
    changed_before_restore: changes.slice(0, REPORTED_CHANGES),
    truncated:
      changes.length > REPORTED_CHANGES
        ? `changed_before_restore has the largest ${REPORTED_CHANGES} of ${changes.length}. compare_snapshot with the undo id shows more.`
        : undefined,
    ...followUp(`${verified ? 'Restored' : 'Partly restored'} ${snapshot.name}`, summary),
  };
}

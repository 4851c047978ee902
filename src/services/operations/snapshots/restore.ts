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
import type { Difference } from './differences.js';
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

export async function planRestoreJob(
  request: RestoreRequest,
  { states, live, pvWrites, jobs }: Needs,
  call: Call,
): Promise<WritePlan<JobAnswer<RestoreResult>>> {
  const { snapshot, pvs } = await states.load(request.snapshot, request.configuration, call);
  const plan = await planRestore(pvs, request.exclude ?? [], live, call);
  const { plainWrites, moves, differences } = plan;
  const writes = [...plainWrites, ...moves.flatMap(writesOf)];
  const batch = await WriteBatch.check(pvWrites, writes, call).catch(adviseExclude);
  plan.notes.unshift(...(await batch.switchWarnings(plainWrites, call)));

  const run = async (job: Job): Promise<JobEnd<RestoreResult>> => {
    const phases = new Phases(moves, request, { live, batch, job });
    const stopped = await attempt(async () => {
      await job.step(`Write ${counted(plainWrites.length, 'PV')}`, () => batch.write(plainWrites, job));
      if (moves.length > 0) await phases.run();
    });
    const account = new RestoreAccount(plan, batch, phases, stopped);
    if (!stopped) await account.recheck(live);
    const result = resultOf(snapshot, plan, account);
    return { result, failure: result.verified ? undefined : (stopped ?? result.summary) };
  };
  const spec = {
    title: `Restore ${snapshot.label}`,
    targets: [...batch.targets, ...moves.flatMap(heldBy)],
    stepCount: 1 + (moves.length > 0 ? PHASE_COUNT : 0),
    previousValues: batch.previousValues,
    run,
  };
  return {
    preview: previewOf(snapshot, plan, request),
    previewDetails: {
      change_count: differences.length,
      changes: differences.slice(0, PREVIEWED),
      skipped: [...plan.blocked, ...plan.skipped].slice(0, PREVIEWED),
      not_answering: plan.notAnswering.slice(0, PREVIEWED),
    },
    intent: {
      snapshot: snapshot.unique_id,
      values: Object.fromEntries(plan.wanted.map(({ name, saved }) => [name, saved.value])),
    },
    rates: batch.rates,
    ...jobs.planStart(spec, call, request.wait_s),
  };
}

function adviseExclude(error: unknown): never {
  if (!(error instanceof ArgusError) || error.code !== 'pv_write_rejected') throw error;
  throw new ArgusError(
    error.code,
    `${error.message} To restore the rest, name these PVs in exclude.`,
    error.details,
  );
}

function previewOf({ label }: SnapshotName, plan: RestorePlan, limits: Tolerances): string {
  const lines = plan.differences.map(
    ({ pv_name, live, saved, units }) => `${pv_name} from ${shown(live, units)} to ${shown(saved, units)}`,
  );
  const reasons = (pvs: LeftOut[]): string[] => pvs.map(({ pv_name, reason }) => `${pv_name} (${reason})`);
  return [
    `Restore ${label}: ${lines.length} of ${counted(plan.wanted.length, 'PV')} will change.`,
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
  { written, unverified, failed }: RestoreAccount,
): RestoreResult {
  const changes = plan.differences;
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

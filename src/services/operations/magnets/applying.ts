// Applies a magnet set: all at once, in pretuning steps, or only its states.
import type { Call } from '../../../core/call.js';
import { unique } from '../../../core/collections.js';
import { invalid } from '../../../core/errors.js';
import { counted, listed } from '../../../core/text.js';
import type { PvValue } from '../../../providers/epics/types.js';
import {
  commandedState,
  isOff,
  namer,
  pvOf,
  pvsOf,
  type SupplyTarget,
  satisfies,
  shortName,
  spoken,
  stateIn,
  supplyPrefix,
  type Tolerances,
  trusted,
} from '../../supplies.js';
import type { WritePlan } from '../../writes/plan.js';
import type { PvWrites } from '../../writes/pv-writes.js';
import { type FollowUp, followUp } from '../follow-up.js';
import { attempt, type Job } from '../jobs/job.js';
import type { JobAnswer, JobRunner } from '../jobs/runner.js';
import type { Live, LiveValues } from '../live.js';
import { pointBetween } from '../ramps.js';
import type { SavedStates } from '../snapshots/sources.js';
import type { SnapshotTree } from '../snapshots/tree.js';
import { WriteBatch } from '../write-batch.js';
import {
  describeSwitchOff,
  heldBy,
  type Move,
  moveTo,
  PHASE_COUNT,
  Phases,
  type Setback,
  silentPvs,
  writesOf,
} from './phases.js';

const PREVIEWED = 40;

export interface MagnetSetRequest extends Tolerances {
  action: 'set' | 'pretune' | 'standby' | 'on';
  snapshot?: string;
  configuration?: string;
  steps_left?: number;
  magnets?: string[];
  wait_s: number;
}

export interface AppliedMagnetSet extends Partial<FollowUp> {
  complete: boolean;
  verified: boolean;
  summary: string;
  completed: number;
  of: number;
  action?: string;
  towards?: string;
  steps_left_before?: number;
  steps_left_after?: number;
  not_switched_off_still_delivering_current: string[];
  state_not_reached: string[];
  current_not_within_tolerance: string[];
  errors: Record<string, string>;
  readbacks_of_incomplete: Record<string, { state: PvValue; current: PvValue }>;
  already_at_target: string[];
  pv_writes: number;
}

interface MagnetSet {
  /** The id of the snapshot or configuration. */
  id: string;
  label: string;
  /** `fault` says why one cannot be applied. */
  supplies: (SupplyTarget & { fault?: string })[];
}

interface Prepared {
  request: MagnetSetRequest;
  set: MagnetSet;
  moves: Move[];
  /** By prefix, the supplies that are left alone and why. */
  leftAlone: Map<string, string>;
  batch: WriteBatch;
}

interface Needs {
  tree: SnapshotTree;
  states: SavedStates;
  live: Live;
  pvWrites: PvWrites;
  jobs: JobRunner;
}

export class MagnetSetApplier {
  constructor(private readonly needs: Needs) {}

  async plan(request: MagnetSetRequest, call: Call): Promise<WritePlan<JobAnswer<AppliedMagnetSet>>> {
    const { action, steps_left: stepsLeft = 1 } = request;
    if (action === 'pretune' ? request.steps_left === undefined : stepsLeft > 1) {
      throw invalid('The action pretune needs steps_left, and no other action takes it.');
    }
    const whole =
      action === 'set' || action === 'pretune'
        ? await this.fromSnapshot(request, call)
        : await this.fromConfiguration(request, call);
    const set = { ...whole, supplies: chosen(whole, request.magnets) };
    const live = await this.needs.live.read(set.supplies.flatMap(pvsOf), call);

    const leftAlone = new Map<string, string>();
    const [moves, finalMoves]: [Move[], Move[]] = [[], []];
    for (const { fault, ...target } of set.supplies) {
      const silent = silentPvs(target, live);
      if (fault || silent.length > 0) {
        leftAlone.set(target.prefix, fault ?? `not connected: ${listed(silent)}`);
        continue;
      }
      finalMoves.push(moveOf(target, live));
      moves.push(moveOf(stepsLeft > 1 ? partWay(target, stepsLeft, live) : target, live));
    }
    // A target that the last step could not write is refused at the first. Its step is not measured yet.
    const goals =
      stepsLeft > 1
        ? finalMoves.flatMap(({ setting, current }) => (setting ? { ...setting, from: current } : []))
        : [];
    await this.needs.pvWrites.check(goals, call);
    const batch = await WriteBatch.check(this.needs.pvWrites, moves.flatMap(writesOf), call);

    const prepared = { request, set, moves, leftAlone, batch };
    const targets = [...batch.targets, ...moves.flatMap(heldBy)];
    const { previousValues } = batch;
    return {
      preview: previewOf(prepared, live),
      intent: { action, stepsLeft, set: set.id, supplies: set.supplies },
      previous: previousValues,
      targets,
      rates: batch.rates,
      apply: (permit) => {
        const run = (job: Job): ReturnType<typeof this.run> => this.run(prepared, job);
        const spec = { title: titleOf(prepared), targets, stepCount: PHASE_COUNT, previousValues, run };
        return this.needs.jobs.start(spec, permit, call, request.wait_s);
      },
    };
  }

  private async run(prepared: Prepared, job: Job): Promise<{ result: AppliedMagnetSet; failure?: string }> {
    const { request, set, moves, leftAlone, batch } = prepared;
    const { live } = this.needs;
    const phases = new Phases(moves, request, { live, batch, job });
    const stopped = await attempt(() => phases.run());

    const nameOf = namer(set.supplies);
    const arrived = moves.filter((move) => phases.hasArrived(move));
    const incomplete = moves.filter((move) => !phases.hasArrived(move));
    const withSetback = (kind: Setback['kind']): string[] =>
      incomplete.filter((move) => phases.setbacks.get(move)?.kind === kind).map(nameOf);
    const errors = new Map([...leftAlone].map(([prefix, reason]) => [nameOf({ prefix }), reason]));
    for (const move of incomplete) {
      const { kind = 'error', message = stopped ?? '' } = phases.setbacks.get(move) ?? {};
      if (kind === 'error') errors.set(nameOf(move), message);
    }
    const now = await live.read(incomplete.flatMap(pvsOf), {});
    const readbacks = incomplete.map((move) => [
      nameOf(move),
      { state: trusted(now(pvOf(move, 'STATE_RB'))), current: trusted(now(pvOf(move, 'CURRENT_RB'))) },
    ]);

    const complete = arrived.length === set.supplies.length;
    const lagging = listed(unique([...incomplete.map(nameOf), ...errors.keys()]));
    const summary = `${titleOf(prepared)}: ${arrived.length} of ${counted(set.supplies.length, 'supply', 'supplies')} at target.${complete ? '' : ` Incomplete: ${lagging}.`}`;
    const result = {
      complete,
      verified: complete,
      summary,
      completed: arrived.length,
      of: set.supplies.length,
      not_switched_off_still_delivering_current: withSetback('still_delivering'),
      state_not_reached: withSetback('state_not_reached'),
      current_not_within_tolerance: withSetback('current_not_reached'),
      errors: Object.fromEntries(errors),
      readbacks_of_incomplete: Object.fromEntries(readbacks),
      already_at_target: arrived.filter((move) => writesOf(move).length === 0).map(nameOf),
      pv_writes: batch.sentCount,
      ...endingOf(prepared, complete, summary),
    };
    return { result, failure: complete ? undefined : (stopped ?? summary) };
  }

  private async fromSnapshot(
    { action, snapshot, configuration }: MagnetSetRequest,
    call: Call,
  ): Promise<MagnetSet> {
    if (!snapshot) throw invalid(`The action ${action} needs a snapshot.`);
    const saved = await this.needs.states.load(snapshot, configuration, call);
    const supplies = new Map<string, MagnetSet['supplies'][number]>();
    for (const { name, readOnly, saved: value, unusable } of saved.pvs) {
      const ofCurrent = supplyPrefix(name, 'CURRENT_SP');
      const prefix = ofCurrent ?? supplyPrefix(name, 'STATE_SP');
      if (!prefix || readOnly) continue;
      const supply = supplies.get(prefix) ?? { prefix };
      if (!ofCurrent) supply.state = commandedState(value?.value);
      else if (value) supply.current = Number(value.value);
      else supply.fault = `its current was ${unusable}`;
      supplies.set(prefix, supply);
    }
    // A STATE_SP without a current beside it may be a valve's.
    const magnets = [...supplies.values()].filter(({ current, fault }) => current !== undefined || fault);
    return { id: saved.snapshot.unique_id, label: saved.snapshot.label, supplies: magnets };
  }

  private async fromConfiguration(
    { action, configuration }: MagnetSetRequest,
    call: Call,
  ): Promise<MagnetSet> {
    if (!configuration) throw invalid(`The action ${action} needs a configuration.`);
    const { tree } = this.needs;
    const { id, path } = await tree.configuration(configuration, call);
    const pvs = await tree.service.configuredPvs(id, call);
    const prefixes = pvs.flatMap(({ name, readOnly }) =>
      readOnly ? [] : (supplyPrefix(name, 'CURRENT_SP') ?? []),
    );
    const wanted = action === 'on' ? ({ state: 'ON' } as const) : ({ state: 'STANDBY', current: 0 } as const);
    return { id, label: path, supplies: unique(prefixes).map((prefix) => ({ prefix, ...wanted })) };
  }
}

/** In a fixed order, since the service keeps none. */
function chosen({ label, supplies }: MagnetSet, names: readonly string[] | undefined): MagnetSet['supplies'] {
  if (supplies.length === 0)
    throw invalid(`${label} holds no magnet supply: no PV in it ends in :CURRENT_SP.`);
  const picked = names?.flatMap((name) => {
    const fitting = supplies.filter(({ prefix }) =>
      [prefix, shortName(prefix)].some((spelling) => spelling.toLowerCase() === name.toLowerCase()),
    );
    if (fitting.length === 1) return fitting;
    const options = listed((fitting.length > 0 ? fitting : supplies).map(namer(supplies)), PREVIEWED);
    throw invalid(`"${name}" names ${fitting.length || 'no'} supplies of ${label}. Choose from: ${options}.`);
  });
  return unique(picked ?? supplies).sort((a, b) => a.prefix.localeCompare(b.prefix));
}

function moveOf(target: SupplyTarget, live: LiveValues): Move {
  const stateNow = stateIn(live(pvOf(target, 'STATE_RB')));
  return moveTo(target, target.state !== undefined && !satisfies(stateNow, target.state), live);
}

/** A pretuning step before the last. A supply that is to go off heads for 0 A, and stays on for now. */
function partWay(target: SupplyTarget, stepsLeft: number, live: LiveValues): SupplyTarget {
  const { prefix, state, current = 0 } = target;
  if (isOff(state) && isOff(stateIn(live(pvOf(target, 'STATE_RB'))))) return { prefix };
  const setpoint = live(pvOf(target, 'CURRENT_SP'));
  const from = setpoint.state === 'ok' ? Number(setpoint.value) : Number.NaN;
  const goal = isOff(state) ? 0 : current;
  return {
    prefix,
    state: isOff(state) ? undefined : state,
    current: pointBetween(from, goal, 1 / stepsLeft),
  };
}

function titleOf({ request: { action, steps_left: stepsLeft = 1 }, set }: Prepared): string {
  return {
    set: `Apply the magnet set ${set.label}`,
    pretune: `Pretune towards ${set.label}, with ${counted(stepsLeft, 'step')} left`,
    standby: `Put the magnets of ${set.label} in standby`,
    on: `Switch on the magnets of ${set.label}`,
  }[action];
}

function previewOf(prepared: Prepared, live: LiveValues): string {
  const { request, set, moves, leftAlone } = prepared;
  const nameOf = namer(set.supplies);
  const changing = moves.filter((move) => writesOf(move).length > 0);
  const lines = changing.map((move) => {
    const setpoint = spoken(live(pvOf(move, 'CURRENT_SP')));
    const current =
      move.zero || move.setting ? `${setpoint} to ${move.current ?? 0} A` : `stays at ${setpoint}`;
    const state = move.command ? `, ${spoken(live(pvOf(move, 'STATE_RB')))} to "${move.state}"` : '';
    return `${nameOf(move)} (${current}${state})`;
  });
  const alone = [...leftAlone].map(([prefix, reason]) => `${nameOf({ prefix })} (${reason})`);
  return [
    `${titleOf(prepared)}: ${changing.length} of ${counted(set.supplies.length, 'supply', 'supplies')} will change.`,
    ...(lines.length > 0 ? [`${listed(lines, PREVIEWED)}.`] : []),
    ...describeSwitchOff(moves, request),
    ...(alone.length > 0 ? [`Left alone: ${listed(alone, PREVIEWED)}.`] : []),
  ].join('\n');
}

function endingOf(prepared: Prepared, complete: boolean, summary: string): Partial<AppliedMagnetSet> {
  const { action, steps_left: before = 1 } = prepared.request;
  const finished = followUp(titleOf(prepared), summary);
  if (action !== 'pretune') return { action, ...finished };
  const after = complete ? before - 1 : before;
  const next_step = `Tell the user the outcome. When they want to go on, call again with steps_left=${after}.`;
  const steps = { towards: prepared.set.label, steps_left_before: before, steps_left_after: after };
  return { ...steps, ...(after === 0 ? finished : { next_step }) };
}

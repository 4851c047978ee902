// Applies a magnet set: all at once, in pretuning steps, or only its states.
import type { Call } from '../../../core/call.js';
import { invalid } from '../../../core/errors.js';
import { counted, listed } from '../../../core/text.js';
import type { PvValue } from '../../../providers/epics/types.js';
import {
  isOff,
  namer,
  pvOf,
  pvsOf,
  type SupplyTarget,
  satisfies,
  spoken,
  stateIn,
  type Tolerances,
  trusted,
} from '../../supplies.js';
import type { WritePlan } from '../../writes/plan.js';
import type { PvWrites } from '../../writes/pv-writes.js';
import { type FollowUp, followUp } from '../follow-up.js';
import { attempt, type Job } from '../jobs/job.js';
import type { JobAnswer, JobEnd, JobRunner } from '../jobs/runner.js';
import type { Live, LiveValues } from '../live.js';
import { section } from '../previews.js';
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
import { loadMagnetSet, type MagnetChoice, type MagnetSet } from './sets.js';

export interface MagnetSetRequest extends MagnetChoice, Tolerances {
  steps_left?: number;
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

interface Prepared {
  request: MagnetSetRequest;
  set: MagnetSet;
  moves: Move[];
  /** By name, the supplies that are left alone and why. */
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

export async function planMagnetMoves(
  request: MagnetSetRequest,
  needs: Needs,
  call: Call,
): Promise<WritePlan<JobAnswer<AppliedMagnetSet>>> {
  const { action, steps_left: stepsLeft = 1 } = request;
  if (action === 'pretune' ? request.steps_left === undefined : stepsLeft > 1) {
    throw invalid('The action pretune needs steps_left, and no other action takes it.');
  }
  const set = await loadMagnetSet(request, needs, call);
  const live = await needs.live.read(set.supplies.flatMap(pvsOf), call);
  const { movable, leftAlone } = sortOut(set, live);
  let moves = movable.map((target) => moveOf(target, live));
  if (stepsLeft > 1) {
    // A current that the last step could not write is refused now. `from` leaves that step's size unchecked.
    const goals = moves.flatMap(({ setting, current }) => (setting ? { ...setting, from: current } : []));
    await needs.pvWrites.check(goals, call);
    moves = movable.map((target) => moveOf(partWay(target, stepsLeft, live), live));
  }
  const batch = await WriteBatch.check(needs.pvWrites, moves.flatMap(writesOf), call);

  const prepared = { request, set, moves, leftAlone, batch };
  const spec = {
    title: titleOf(prepared),
    targets: [...batch.targets, ...moves.flatMap(heldBy)],
    stepCount: PHASE_COUNT,
    previousValues: batch.previousValues,
    run: (job: Job) => run(prepared, needs.live, job),
  };
  return {
    preview: previewOf(prepared, live),
    intent: { action, stepsLeft, set: set.id, supplies: set.supplies },
    rates: batch.rates,
    ...needs.jobs.planStart(spec, call, request.wait_s),
  };
}

function sortOut(
  { supplies }: MagnetSet,
  live: LiveValues,
): { movable: SupplyTarget[]; leftAlone: Map<string, string> } {
  const nameOf = namer(supplies);
  const movable: SupplyTarget[] = [];
  const leftAlone = new Map<string, string>();
  for (const { fault, ...target } of supplies) {
    const silent = silentPvs(target, live);
    if (fault || silent.length > 0)
      leftAlone.set(nameOf(target), fault ?? `not connected: ${listed(silent)}`);
    else movable.push(target);
  }
  return { movable, leftAlone };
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

async function run(prepared: Prepared, live: Live, job: Job): Promise<JobEnd<AppliedMagnetSet>> {
  const { request, set, moves, leftAlone, batch } = prepared;
  const phases = new Phases(moves, request, { live, batch, job });
  const stopped = await attempt(() => phases.run());

  const nameOf = namer(set.supplies);
  const arrived = moves.filter((move) => phases.hasArrived(move));
  const incomplete = moves.filter((move) => !phases.hasArrived(move));
  const withSetback = (kind: Setback['kind']): string[] =>
    incomplete.filter((move) => phases.setbacks.get(move)?.kind === kind).map(nameOf);
  const errors = new Map(leftAlone);
  for (const move of incomplete) {
    const { kind = 'error', message = stopped ?? '' } = phases.setbacks.get(move) ?? {};
    if (kind === 'error') errors.set(nameOf(move), message);
  }
  const now = await live.read(incomplete.flatMap(pvsOf));
  const readbacks = incomplete.map((move) => [
    nameOf(move),
    { state: trusted(now(pvOf(move, 'STATE_RB'))), current: trusted(now(pvOf(move, 'CURRENT_RB'))) },
  ]);

  const complete = arrived.length === set.supplies.length;
  const lagging = complete ? '' : ` Incomplete: ${listed([...incomplete.map(nameOf), ...leftAlone.keys()])}.`;
  const summary = `${titleOf(prepared)}: ${shareOf(arrived, set)} at target.${lagging}`;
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
  const alone = [...leftAlone].map(([name, reason]) => `${name} (${reason})`);
  return [
    `${titleOf(prepared)}: ${shareOf(changing, set)} will change.`,
    ...section('Move', lines),
    ...describeSwitchOff(moves, request),
    ...section('Left alone', alone),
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

function shareOf(moves: Move[], { supplies }: MagnetSet): string {
  return `${moves.length} of ${counted(supplies.length, 'supply', 'supplies')}`;
}

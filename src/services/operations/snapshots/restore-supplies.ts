// The magnet supplies in a snapshot: which of its changes go through the phases, and which are not safe to make.
import type { ReadOptions } from '../../../core/call.js';
import { unique } from '../../../core/collections.js';
import { listed } from '../../../core/text.js';
import type { PvDescription } from '../../../providers/epics/types.js';
import {
  carries,
  commandedState,
  DEFAULT_TOLERANCES,
  isOff,
  PROBE_MS,
  pvOf,
  pvsOf,
  type Supply,
  type SupplyState,
  type SupplyTarget,
  satisfies,
  spoken,
  stateIn,
  supplyPrefix,
} from '../../supplies.js';
import { writeRejected } from '../../writes/rejection.js';
import { type Live, type LiveValues, plainName } from '../live.js';
import { type Move, moveTo, silentPvs } from '../magnets/phases.js';
import type { Comparable } from './differences.js';
import type { SavedPv } from './sources.js';

export interface LeftOut {
  pv_name: string;
  reason: string;
}

export type Wanted = SavedPv & { saved: Comparable };
export type Change = Wanted & { now: PvDescription };

export interface SupplyPlan {
  moves: Move[];
  /** The changes that the moves make. */
  moved: Change[];
  /** The changes that must not be written like any other: moved, blocked or skipped. */
  taken: Set<Change>;
  /** Left out on purpose. */
  skipped: LeftOut[];
  /** These differ, but cannot safely be written. */
  blocked: LeftOut[];
  /** Readbacks that the snapshot names and that do not answer, of supplies that are written nonetheless. */
  silentReadbacks: string[];
  notes: string[];
}

interface Snapshot {
  pvs: readonly SavedPv[];
  /** The PVs to be restored that answer, whether or not they differ. */
  answering: readonly Wanted[];
  changes: readonly Change[];
  /** The plain names of those that are excluded or read-only. */
  spared: ReadonlySet<string>;
}

export async function planSupplies(snapshot: Snapshot, live: Live, read: ReadOptions): Promise<SupplyPlan> {
  const changes = byPlainName(snapshot.changes);
  const candidates = await withState(snapshot, live, read);
  const changing = candidates.filter((supply) => pvsOf(supply).some((name) => changes.has(name)));
  const [values, contradictions] = await Promise.all([
    live.read(changing.flatMap(pvsOf), read),
    contradictionsIn(snapshot, changes, live, read),
  ]);
  const planner = new SupplyPlanner(snapshot, changes, values);
  for (const supply of changing) planner.add(supply);
  planner.plan.notes.push(...contradictions);
  return planner.plan;
}

/**
 * A supply has a state and a current. Where the snapshot holds only the current, the machine is asked for the
 * state: without one, nothing tells whether the readback ought to follow.
 */
async function withState({ pvs, changes }: Snapshot, live: Live, { signal }: ReadOptions): Promise<Supply[]> {
  const commanded = new Set(pvs.flatMap(({ name }) => supplyPrefix(name, 'STATE_SP') ?? []));
  const others = unique(changes.flatMap(({ name }) => supplyPrefix(name, 'CURRENT_SP') ?? [])).filter(
    (prefix) => !commanded.has(prefix),
  );
  const stateOf = (prefix: string): string => pvOf({ prefix }, 'STATE_RB');
  const states = await live.read(others.map(stateOf), { signal, patienceMs: PROBE_MS });
  const found = others.filter((prefix) => states(stateOf(prefix)).state !== 'silent');
  return [...commanded, ...found].map((prefix) => ({ prefix }));
}

/** After a trip a supply's setpoints are still as saved, so a restore finds nothing to write. */
async function contradictionsIn(
  { answering }: Snapshot,
  changes: Map<string, Change>,
  live: Live,
  { signal }: ReadOptions,
): Promise<string[]> {
  const settled = answering.filter(({ name }) => {
    const prefix = supplyPrefix(name, 'STATE_SP') ?? supplyPrefix(name, 'CURRENT_SP');
    return prefix && !changes.has(plainName(name)) && !changes.has(pvOf({ prefix }, 'STATE_SP'));
  });
  const names = settled.flatMap(({ readbackName }) => readbackName ?? []);
  const readbacks = await live.read(names, { signal, patienceMs: PROBE_MS });
  return settled.flatMap((pv) => {
    const readback = readbacks(pv.readbackName ?? '');
    if (readback.state !== 'ok' || agrees(pv, readback)) return [];
    return `${pv.name} is as saved and is not written, but ${readback.name} is ${spoken(readback)}`;
  });
}

/** A current is compared with its saved readback, since a supply that was off did not follow its setpoint then either. */
function agrees({ name, saved, savedReadback }: Wanted, readback: PvDescription): boolean {
  if (supplyPrefix(name, 'CURRENT_SP')) {
    return (
      typeof savedReadback !== 'number' || carries(readback, savedReadback, DEFAULT_TOLERANCES.zero_tolerance)
    );
  }
  const state = commandedState(saved.value);
  return !state || satisfies(stateIn(readback), state);
}

class SupplyPlanner {
  readonly plan: SupplyPlan = {
    moves: [],
    moved: [],
    taken: new Set(),
    skipped: [],
    blocked: [],
    silentReadbacks: [],
    notes: [],
  };
  private readonly mentioned: Set<string>;
  private readonly wanted: Map<string, Wanted>;

  constructor(
    private readonly snapshot: Snapshot,
    private readonly changes: Map<string, Change>,
    private readonly live: LiveValues,
  ) {
    this.mentioned = new Set(
      snapshot.pvs.flatMap(({ name, readbackName = name }) => [name, readbackName].map(plainName)),
    );
    this.wanted = byPlainName(snapshot.answering);
  }

  add(supply: Supply): void {
    if (!this.hasCurrent(supply)) return;
    const { plan } = this;
    const [setpoint, command] = [pvOf(supply, 'CURRENT_SP'), pvOf(supply, 'STATE_SP')];
    const saved = this.wanted.get(setpoint)?.saved;
    const target = { ...supply, state: this.stateToCommand(command), current: saved && Number(saved.value) };
    const own = [setpoint, ...(target.state ? [command] : [])].flatMap(
      (name) => this.changes.get(name) ?? [],
    );
    if (own.length === 0) return;

    const silent = silentPvs(target, this.live);
    const obstacle = this.obstacleTo(target, silent);
    if (!obstacle && silent.length > 0) {
      plan.notes.push(`${listed(silent)} did not answer, so the output of ${supply.prefix} is not checked`);
      plan.silentReadbacks.push(...silent.filter((name) => name.endsWith('_RB') && this.mentioned.has(name)));
      return;
    }
    for (const change of own) plan.taken.add(change);
    if (obstacle) {
      plan.blocked.push(...own.map(({ name }) => ({ pv_name: name, reason: obstacle })));
      return;
    }
    plan.moved.push(...own);
    plan.moves.push(this.moveFor(target));
  }

  /** A STATE_SP without a current beside it may be a valve's. */
  private hasCurrent(supply: Supply): boolean {
    return [pvOf(supply, 'CURRENT_SP'), pvOf(supply, 'CURRENT_RB')].some(
      (name) => this.mentioned.has(name) || this.live(name).state === 'ok',
    );
  }

  /** Undefined if the state is as saved, or is one that is never commanded. */
  private stateToCommand(command: string): SupplyState | undefined {
    const change = this.changes.get(command);
    if (!change) return undefined;
    const state = commandedState(savedLabel(change));
    if (state) return state;
    this.plan.taken.add(change);
    this.plan.skipped.push({ pv_name: change.name, reason: 'its saved state is not ON, STANDBY or OFF' });
    return undefined;
  }

  private obstacleTo(target: SupplyTarget, silent: string[]): string | undefined {
    if (isOff(target.state) && silent.length > 0) {
      return `its supply is not switched off while ${listed(silent)} does not answer`;
    }
    // The setpoint of a supply that was off drove no current then, and must not drive one now.
    const command = this.wanted.get(pvOf(target, 'STATE_SP'));
    const wasOff =
      isOff(commandedState(command?.saved.value)) && commandedState(command?.savedReadback) !== 'ON';
    const staysOn = !target.state && stateIn(this.live(pvOf(target, 'STATE_RB'))) === 'ON';
    if (!wasOff || !staysOn || target.current === 0) return undefined;
    return 'its supply was off when saved and is on now; apply_magnet_set would switch it off';
  }

  private moveFor(target: SupplyTarget): Move {
    const move = moveTo(target, target.state !== undefined, this.live);
    if (move.zero && this.snapshot.spared.has(move.zero.name)) {
      throw writeRejected(
        `${target.prefix} cannot go to ${target.state} unless ${move.zero.name} is set to 0, and that is left out. ` +
          `Exclude ${pvOf(target, 'STATE_SP')} too.`,
      );
    }
    const change = this.changes.get(pvOf(target, 'STATE_SP'));
    // In the spelling that was saved, which matters to a record that holds text.
    if (move.command && change) return { ...move, command: { ...move.command, value: savedLabel(change) } };
    const stateNow = this.live(pvOf(target, 'STATE_RB'));
    if (stateNow.state !== 'ok' || stateIn(stateNow) === 'ON') return move;
    this.plan.notes.push(
      `The state of ${target.prefix} is ${spoken(stateNow)}, so its current will not follow`,
    );
    return { ...move, awaitsCurrent: false };
  }
}

/** A state that was saved as a bare number has the label that the IOC gives it now. */
function savedLabel({ saved: { value }, now }: Change): unknown {
  return typeof value === 'number' ? now.choices?.[value] : value;
}

function byPlainName<Pv extends { name: string }>(pvs: readonly Pv[]): Map<string, Pv> {
  return new Map(pvs.map((pv) => [plainName(pv.name), pv]));
}

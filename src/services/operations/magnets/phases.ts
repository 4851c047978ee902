// Moves supplies in three phases: setpoints that must be zero for a change of state, then states, then currents.
import { listed } from '../../../core/text.js';
import type { PvResult } from '../../../providers/epics/types.js';
import {
  carries,
  isOff,
  pvOf,
  type SupplyPv,
  type SupplyTarget,
  satisfies,
  spoken,
  stateIn,
  type Tolerances,
} from '../../supplies.js';
import type { PvWriteRequest } from '../../writes/pv-checks.js';
import { isSameValue } from '../../writes/values.js';
import type { Job } from '../jobs/job.js';
import type { Live, LiveValues } from '../live.js';
import { PREVIEWED } from '../previews.js';
import type { WriteBatch } from '../write-batch.js';

export const PHASE_COUNT = 3;

/** The writes that take one supply to its target. */
export interface Move extends SupplyTarget {
  zero?: PvWriteRequest;
  command?: PvWriteRequest;
  setting?: PvWriteRequest;
  /** False for a supply that will be off, whose readback cannot follow its setpoint. */
  awaitsCurrent: boolean;
}

export interface Setback {
  kind: 'still_delivering' | 'state_not_reached' | 'current_not_reached' | 'error';
  pv: string;
  message: string;
}

/** @param isCommanded whether the target's state is to be written */
export function moveTo(target: SupplyTarget, isCommanded: boolean, live: LiveValues): Move {
  const { state, current } = target;
  const name = pvOf(target, 'CURRENT_SP');
  const setpoint = live(name);
  const isSetTo = (value: number): boolean =>
    setpoint.state === 'ok' && isSameValue(setpoint.value, value, setpoint.elementType);
  const isZeroed = isCommanded && !isSetTo(0) && (isOff(state) || wouldOvershoot(target, live));
  const isSet = current !== undefined && (isZeroed ? current !== 0 : !isSetTo(current));
  return {
    ...target,
    zero: isZeroed ? { name, value: 0 } : undefined,
    command: isCommanded ? { name: pvOf(target, 'STATE_SP'), value: state } : undefined,
    setting: isSet ? { name, value: current, from: isZeroed ? 0 : undefined } : undefined,
    awaitsCurrent: current !== undefined && !isOff(state),
  };
}

/** A supply that comes on goes to its old setpoint first, which is harmless only on the way to its target. */
function wouldOvershoot(target: SupplyTarget, live: LiveValues): boolean {
  const { current } = target;
  const setpoint = live(pvOf(target, 'CURRENT_SP'));
  const isKnownOff = isOff(stateIn(live(pvOf(target, 'STATE_RB'))));
  if (current === undefined || setpoint.state !== 'ok' || !isKnownOff) return false;
  const old = Number(setpoint.value);
  return old < Math.min(0, current) || old > Math.max(0, current);
}

export function writesOf({ zero, command, setting }: Move): PvWriteRequest[] {
  return [zero, command, setting].filter((request) => request !== undefined);
}

/** Both setpoints, even one that is not written: nobody may raise the current of a supply that is going off. */
export function heldBy(move: Move): string[] {
  return [pvOf(move, 'CURRENT_SP'), pvOf(move, 'STATE_SP')];
}

/** For a preview: a sentence, if any supply is to go off. */
export function describeSwitchOff(moves: readonly Move[], { zero_tolerance }: Tolerances): string[] {
  const prefixes = moves.filter(goesOff).map(({ prefix }) => prefix);
  if (prefixes.length === 0) return [];
  const rule = `Brought to 0 A first, and switched off only once they carry at most ${zero_tolerance} A`;
  return [`${rule}: ${listed(prefixes, PREVIEWED)}.`];
}

function goesOff({ command, state }: Move): boolean {
  return command !== undefined && isOff(state);
}

/** The PVs without which a supply cannot be moved and seen to arrive, and that do not answer. */
export function silentPvs(target: SupplyTarget, live: LiveValues): string[] {
  const needed: SupplyPv[] = ['CURRENT_SP', 'CURRENT_RB'];
  if (target.state) needed.push('STATE_SP', 'STATE_RB');
  return needed.map((pv) => pvOf(target, pv)).filter((name) => live(name).state !== 'ok');
}

/** One run of the phases. A supply that suffers a setback takes no part in what follows. */
export class Phases {
  readonly setbacks = new Map<Move, Setback>();
  private isFinished = false;

  constructor(
    private readonly moves: readonly Move[],
    private readonly limits: Tolerances,
    private readonly needs: { live: Live; batch: WriteBatch; job: Job },
  ) {}

  async run(): Promise<void> {
    const { job } = this.needs;
    await job.step('Bring the supplies that are to be switched to 0 A', () => this.zero());
    await job.step("Set the supplies' states", () => this.switchStates());
    await job.step("Set the supplies' currents", () => this.setCurrents());
    this.isFinished = true;
  }

  hasArrived(move: Move): boolean {
    return this.isFinished && !this.setbacks.has(move);
  }

  private async zero(): Promise<void> {
    await this.write('zero');
    await this.requireNoCurrent(this.limits.timeout_s);
  }

  private async switchStates(): Promise<void> {
    // Looked at once more, because nothing may come between the evidence and the command.
    await this.requireNoCurrent(0);
    await this.write('command');
    const commanded = this.remaining().filter(({ command }) => command);
    await this.require(commanded, 'STATE_RB', this.limits.timeout_s, {
      kind: 'state_not_reached',
      test: (pv, { state }) => state !== undefined && satisfies(stateIn(pv), state),
      fault: ({ state }) => `did not reach ${state}`,
    });
  }

  private async setCurrents(): Promise<void> {
    const { tolerance, timeout_s } = this.limits;
    await this.write('setting');
    const following = this.remaining().filter(({ awaitsCurrent }) => awaitsCurrent);
    await this.require(following, 'CURRENT_RB', timeout_s, {
      kind: 'current_not_reached',
      test: (pv, { current = 0 }) => carries(pv, current, tolerance),
      fault: ({ current }) => `did not come within ${tolerance} A of ${current} A`,
    });
  }

  private requireNoCurrent(timeoutSeconds: number): Promise<void> {
    return this.require(this.remaining().filter(goesOff), 'CURRENT_RB', timeoutSeconds, {
      kind: 'still_delivering',
      test: (pv) => carries(pv, 0, this.limits.zero_tolerance),
      fault: () => 'was not switched off, because it may still carry current',
    });
  }

  private async write(part: 'zero' | 'command' | 'setting'): Promise<void> {
    const { batch, job } = this.needs;
    const moves = this.remaining();
    await batch.write(
      moves.flatMap((move) => move[part] ?? []),
      job,
    );
    for (const move of moves) {
      const outcome = move[part] && batch.outcomeOf(move[part]);
      if (!outcome || outcome.verified) continue;
      // A slow write, or a command that resets itself, is judged by the readback that is awaited next.
      if (outcome.state === 'in_progress' && (part !== 'setting' || move.awaitsCurrent)) continue;
      if (outcome.state === 'reset' && part === 'command') continue;
      this.setbacks.set(move, { kind: 'error', pv: outcome.name, message: outcome.message });
    }
  }

  private async require(
    moves: readonly Move[],
    readback: SupplyPv,
    timeoutSeconds: number,
    wanted: { kind: Setback['kind']; test(pv: PvResult, move: Move): boolean; fault(move: Move): string },
  ): Promise<void> {
    const lagging = (live: LiveValues): Move[] =>
      moves.filter((move) => !wanted.test(live(pvOf(move, readback)), move));
    const names = moves.map((move) => pvOf(move, readback));
    const { live, job } = this.needs;
    const last = await live.until(names, (values) => lagging(values).length === 0, timeoutSeconds, job);
    for (const move of lagging(last)) {
      const pv = pvOf(move, readback);
      const message = `${move.prefix} ${wanted.fault(move)}: ${readback} is ${spoken(last(pv))}.`;
      this.setbacks.set(move, { kind: wanted.kind, pv, message });
    }
  }

  private remaining(): Move[] {
    return this.moves.filter((move) => !this.setbacks.has(move));
  }
}

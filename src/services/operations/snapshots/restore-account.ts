// What became of every PV that a restore set out to write.

import { pvOf, spoken } from '../../supplies.js';
import type { WriteOutcome } from '../../writes/outcomes.js';
import type { PvWriteRequest } from '../../writes/pv-checks.js';
import { type Live, plainName } from '../live.js';
import type { Move, Phases, Setback } from '../magnets/phases.js';
import type { WriteBatch } from '../write-batch.js';
import { isEqual } from './differences.js';
import type { RestorePlan } from './restore-plan.js';

/** Short, because a dying IOC leaves hundreds of them. */
const UNCONFIRMED = 'Sent, but not confirmed.';

export interface FailedPv {
  pv_name: string;
  /** `not_written` is certain, and `unknown` may have been written. `not_following` is a supply's readback. */
  outcome:
    | 'not_written'
    | 'not_following'
    | Exclude<WriteOutcome['state'], 'written' | 'unverified' | 'refused'>;
  error: string;
}

export class RestoreAccount {
  /** All that the IOCs acknowledged, and that is not known to hold something else. */
  readonly written = new Set<string>();
  /** Those of `written` that could not be read back. */
  readonly unverified: string[] = [];
  readonly failed: FailedPv[] = [];

  /** @param stopped why the job ended early, if it did */
  constructor(
    private readonly plan: RestorePlan,
    private readonly batch: WriteBatch,
    phases: Phases,
    stopped = 'Never sent.',
  ) {
    for (const request of plan.plainWrites) this.enter(request, stopped);
    for (const move of plan.moves) {
      if (phases.hasArrived(move)) for (const { name } of lastWritesOf(move)) this.written.add(name);
      else this.enterUnfinished(move, phases.setbacks.get(move), stopped);
    }
    for (const { pv_name, reason } of plan.blocked) this.fail(pv_name, 'not_written', reason);
    for (const name of plan.notAnswering) this.fail(name, 'not_written', 'not answering');
    for (const name of plan.silentReadbacks) this.fail(name, 'not_following', 'not answering');
  }

  /** One write can change another PV, as a mode resets a gain. So what was not read after the last write is read again. */
  async recheck(live: Live): Promise<void> {
    if (this.written.size === 0) return;
    const { moves, skipped, wanted } = this.plan;
    // A supply's state has been judged by its readback, and its command may reset itself.
    const commands = moves.flatMap(({ command }) => command?.name ?? []);
    const settled = moves.length > 0 ? [...commands, ...this.unverified] : [...this.written];
    const leftOut = [...this.failed, ...skipped].map(({ pv_name }) => pv_name);
    const judged = new Set([...settled, ...leftOut].map(plainName));
    const others = wanted.filter(({ name }) => !judged.has(plainName(name)));
    const values = await live.read(others.map(({ name }) => name));
    for (const { name, saved } of others) {
      const now = values(name);
      if (now.state !== 'ok' || isEqual(saved, now)) continue;
      // A supply's PVs are written under their plain names.
      this.written.delete(plainName(name));
      this.written.delete(name);
      this.fail(name, 'differs', `It changed to ${spoken(now)} during the restore.`);
    }
  }

  private enterUnfinished(move: Move, setback: Setback | undefined, stopped: string): void {
    const { zero, setting } = move;
    const why = setback?.message ?? stopped;
    const zeroing = zero && this.batch.outcomeOf(zero);
    const wasZeroSent = zeroing !== undefined && zeroing.state !== 'refused';
    for (const request of lastWritesOf(move)) {
      const isStuckAtZero = request === setting && wasZeroSent && !this.batch.outcomeOf(setting);
      if (!isStuckAtZero) this.enter(request, why);
      else if (zeroing.verified) this.fail(request.name, 'differs', `Left at 0 A. ${why}`);
      else this.fail(request.name, 'differs', `Only 0 A was sent. ${why}`);
    }
    if (setback?.kind !== 'error') this.fail(setback?.pv ?? pvOf(move, 'CURRENT_RB'), 'not_following', why);
  }

  private enter(request: PvWriteRequest, whyUnsent: string): void {
    const { name } = request;
    const { state, message } = this.batch.outcomeOf(request) ?? { state: 'refused', message: whyUnsent };
    if (state === 'unverified') this.unverified.push(name);
    if (state === 'written' || state === 'unverified') this.written.add(name);
    else if (state === 'refused') this.fail(name, 'not_written', message);
    else this.fail(name, state, state === 'unknown' ? UNCONFIRMED : message);
  }

  private fail(pv_name: string, outcome: FailedPv['outcome'], error: string): void {
    this.failed.push({ pv_name, outcome, error });
  }
}

/** The write that is to leave each of a supply's PVs as it was saved. */
function lastWritesOf({ zero, command, setting }: Move): PvWriteRequest[] {
  return [command, setting ?? zero].filter((request) => request !== undefined);
}

// What became of every PV that a restore set out to write.
import type { WriteOutcome } from '../../writes/outcomes.js';
import type { PvWriteRequest } from '../../writes/pv-checks.js';
import { type Live, plainName } from '../live.js';
import type { Phases } from '../magnets/phases.js';
import { pvOf, spoken } from '../magnets/supply.js';
import type { WriteBatch } from '../write-batch.js';
import { isEqual } from './differences.js';
import type { RestorePlan } from './restore-plan.js';

/** Short, because a dying IOC leaves hundreds of them. */
const UNCONFIRMED = 'Sent, but not read back.';

export interface FailedPv {
  pv_name: string;
  /** `not_written` is certain, and `unknown` may have been written. `not_following` is a supply's readback. */
  outcome: 'not_written' | 'not_following' | Exclude<WriteOutcome['state'], 'written' | 'refused'>;
  error: string;
}

export interface Account {
  written: string[];
  failed: FailedPv[];
}

export function account(
  plan: RestorePlan,
  batch: WriteBatch,
  phases: Phases,
  stopped = 'Never sent.',
): Account {
  const written: string[] = [];
  const failed: FailedPv[] = [];
  const enter = (request: PvWriteRequest, whyUnsent: string): void => {
    const { state, message } = batch.outcomeOf(request) ?? { state: 'refused', message: whyUnsent };
    const pv_name = request.name;
    if (state === 'written') written.push(pv_name);
    else if (state === 'refused') failed.push({ pv_name, outcome: 'not_written', error: message });
    else failed.push({ pv_name, outcome: state, error: state === 'unknown' ? UNCONFIRMED : message });
  };

  for (const request of plan.plainWrites) enter(request, stopped);
  for (const move of plan.moves) {
    const { zero, command, setting } = move;
    const setback = phases.setbacks.get(move);
    const why = setback?.message ?? stopped;
    const finals = [command, setting ?? zero].filter((request) => request !== undefined);
    for (const request of finals) {
      const isLeftAtZero = request === setting && zero && batch.outcomeOf(zero) && !batch.outcomeOf(setting);
      if (phases.hasArrived(move)) written.push(request.name);
      else if (isLeftAtZero)
        failed.push({ pv_name: request.name, outcome: 'differs', error: `Left at 0 A. ${why}` });
      else enter(request, why);
    }
    if (!phases.hasArrived(move) && setback?.kind !== 'error') {
      failed.push({ pv_name: setback?.pv ?? pvOf(move, 'CURRENT_RB'), outcome: 'not_following', error: why });
    }
  }
  const unreached = [
    ...plan.blocked,
    ...plan.notAnswering.map((pv_name) => ({ pv_name, reason: 'not answering' })),
  ];
  for (const { pv_name, reason } of unreached)
    failed.push({ pv_name, outcome: 'not_written', error: reason });
  for (const pv_name of plan.silentReadbacks)
    failed.push({ pv_name, outcome: 'not_following', error: 'not answering' });
  return { written, failed };
}

/** One write can change another PV, as a mode resets a gain. So what was not read after the last write is read again. */
export async function rechecked(
  { written, failed }: Account,
  plan: RestorePlan,
  live: Live,
): Promise<Account> {
  if (written.length === 0) return { written, failed };
  // A supply's state has been judged by its readback, and its command may reset itself.
  const commands = plan.moves.flatMap(({ command }) => command?.name ?? []);
  const judged = new Set(
    [
      ...(plan.moves.length > 0 ? commands : written),
      ...[...failed, ...plan.skipped].map(({ pv_name }) => pv_name),
    ].map(plainName),
  );
  const others = plan.wanted.filter(({ name }) => !judged.has(plainName(name)));
  const values = await live.read(
    others.map(({ name }) => name),
    {},
  );
  const moved = others.flatMap(({ name, saved }): FailedPv[] => {
    const now = values(name);
    if (now.state !== 'ok' || isEqual(saved, now)) return [];
    return [{ pv_name: name, outcome: 'differs', error: `It changed to ${spoken(now)} during the restore.` }];
  });
  const movedNames = new Set(moved.map(({ pv_name }) => plainName(pv_name)));
  return {
    written: written.filter((name) => !movedNames.has(plainName(name))),
    failed: [...failed, ...moved],
  };
}

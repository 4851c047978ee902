// Works out what a restore has to write: only what differs, with magnet supplies set apart for their phases.
import type { ReadOptions } from '../../../core/call.js';
import { invalid } from '../../../core/errors.js';
import { listed } from '../../../core/text.js';
import type { PvDescription } from '../../../providers/epics/types.js';
import { parsePvAddress } from '../../writes/pv-address.js';
import type { PvWriteRequest } from '../../writes/pv-checks.js';
import { writeRejected } from '../../writes/rejection.js';
import type { Live, LiveValues } from '../live.js';
import { type Move, moveTo, silentPvs } from '../magnets/phases.js';
import { commandedState, isOff, pvOf, pvsOf, spoken, stateIn, supplyPrefix } from '../magnets/supply.js';
import { type Comparable, type Difference, differenceOf, isEqual } from './differences.js';
import type { SavedPv } from './sources.js';

const EXCLUDED = 'excluded';
const READ_ONLY = 'read-only';

export interface LeftOut {
  pv_name: string;
  reason: string;
}

export interface RestorePlan {
  /** Every value that the machine is to hold afterwards, whether or not it does already. */
  wanted: Wanted[];
  differences: Difference[];
  plainWrites: PvWriteRequest[];
  moves: Move[];
  /** Left out on purpose. */
  skipped: LeftOut[];
  notAnswering: string[];
  /** These differ, but cannot safely be written. */
  blocked: LeftOut[];
  notes: string[];
}

interface Wanted {
  name: string;
  saved: Comparable;
}

interface Change extends Wanted {
  now: PvDescription;
}

export async function planRestore(
  pvs: readonly SavedPv[],
  exclude: readonly string[],
  live: Live,
  read: ReadOptions,
): Promise<RestorePlan> {
  const { wanted, skipped } = sortOut(pvs, exclude);
  const values = await live.read(
    wanted.map(({ name }) => name),
    read,
  );
  const changes = new Map<string, Change>();
  const plan: RestorePlan = {
    wanted,
    skipped,
    differences: [],
    plainWrites: [],
    moves: [],
    notAnswering: [],
    blocked: [],
    notes: [],
  };
  for (const { name, saved } of wanted) {
    const now = values(name);
    if (now.state !== 'ok') plan.notAnswering.push(name);
    else if (!isEqual(saved, now)) changes.set(plainName(name), { name, saved, now });
  }

  // A supply is known by its STATE_SP, and matters only if something of it is to change.
  const candidates = pvs
    .flatMap(({ name }) => supplyPrefix(name, 'STATE_SP') ?? [])
    .map((prefix) => ({ prefix }))
    .filter((supply) => pvsOf(supply).some((name) => changes.has(name)));
  const supplies = new SupplyPlanner(plan, pvs, changes, await live.read(candidates.flatMap(pvsOf), read));
  for (const candidate of candidates) supplies.takeOver(candidate);

  for (const { name, saved, now } of changes.values()) {
    plan.differences.push(differenceOf(name, saved, now));
    plan.plainWrites.push({ name, value: valueFor(saved, now) });
  }
  return plan;
}

/** One spelling for `ca://X`, `X.VAL` and `X`. */
function plainName(name: string): string {
  const { record, field } = parsePvAddress(name);
  return field === 'VAL' ? record : `${record}.${field}`;
}

function sortOut(
  pvs: readonly SavedPv[],
  exclude: readonly string[],
): Pick<RestorePlan, 'wanted' | 'skipped'> {
  const known = new Set(pvs.map(({ name }) => plainName(name)));
  const unknown = exclude.filter((name) => !known.has(plainName(name)));
  // Passing over a misspelt name would write the very PV that was to be spared.
  if (unknown.length > 0)
    throw invalid(`exclude names what is not in the snapshot: ${listed(unknown)}. Give exact PV names.`);

  const excluded = new Set(exclude.map(plainName));
  const wanted = new Map<string, Wanted>();
  const skipped: LeftOut[] = [];
  for (const { name, saved, readOnly, unusable = '' } of pvs) {
    const key = plainName(name);
    const earlier = wanted.get(key);
    if (excluded.has(key)) skipped.push({ pv_name: name, reason: EXCLUDED });
    else if (readOnly || !saved) skipped.push({ pv_name: name, reason: readOnly ? READ_ONLY : unusable });
    else if (!earlier) wanted.set(key, { name, saved });
    else if (!isEqual(earlier.saved, saved)) {
      throw writeRejected(`The snapshot holds two different values for ${name}. Leave it out with exclude.`);
    }
  }
  return { wanted: [...wanted.values()], skipped };
}

/** A state goes by its label, so that one which the IOC has renumbered or dropped is not mistaken for another. */
function valueFor({ value, index }: Comparable, now: PvDescription): unknown {
  if (now.elementType === 'enum' || now.elementType === 'string') return value;
  return typeof value === 'boolean' ? Number(value) : (index ?? value);
}

/** Takes a supply's changes out of the plain ones, and makes a move of them. */
class SupplyPlanner {
  private readonly mentioned: Set<string>;
  private readonly savedValues: Map<string, Comparable>;
  private readonly untouchable: Set<string>;

  constructor(
    private readonly plan: RestorePlan,
    pvs: readonly SavedPv[],
    private readonly changes: Map<string, Change>,
    private readonly live: LiveValues,
  ) {
    this.mentioned = new Set(
      pvs.flatMap(({ name, readbackName = name }) => [name, readbackName].map(plainName)),
    );
    this.savedValues = new Map(plan.wanted.map(({ name, saved }) => [plainName(name), saved]));
    const spared = plan.skipped.filter(({ reason }) => reason === EXCLUDED || reason === READ_ONLY);
    this.untouchable = new Set(spared.map(({ pv_name }) => plainName(pv_name)));
  }

  takeOver(supply: { prefix: string }): void {
    const { plan, live } = this;
    const [setpoint, command] = [pvOf(supply, 'CURRENT_SP'), pvOf(supply, 'STATE_SP')];
    const hasCurrent = [setpoint, pvOf(supply, 'CURRENT_RB')].some(
      (name) => this.mentioned.has(name) || live(name).state === 'ok',
    );
    if (!hasCurrent) return;

    const state = commandedState(this.changes.get(command)?.saved.value);
    if (!state && this.changes.delete(command)) {
      plan.skipped.push({ pv_name: command, reason: 'its saved state is not ON, STANDBY or OFF' });
    }
    const saved = this.savedValues.get(setpoint);
    const target = { ...supply, state, current: saved && Number(saved.value) };
    const silent = silentPvs(target, live);
    if (silent.length > 0 && !isOff(state)) {
      plan.notes.push(`${listed(silent)} did not answer, so the output of ${supply.prefix} is not checked.`);
      return;
    }

    const own = [setpoint, command].flatMap((name) => this.changes.get(name) ?? []);
    for (const name of [setpoint, command]) this.changes.delete(name);
    if (silent.length > 0) {
      const reason = `its supply is not switched off while ${listed(silent)} does not answer`;
      plan.blocked.push(...own.map(({ name }) => ({ pv_name: name, reason })));
    } else if (own.length > 0) {
      plan.differences.push(...own.map((change) => differenceOf(change.name, change.saved, change.now)));
      plan.moves.push(this.moveFor(target));
    }
  }

  private moveFor(target: Parameters<typeof moveTo>[0]): Move {
    const move = moveTo(target, target.state !== undefined, this.live);
    if (move.zero && this.untouchable.has(move.zero.name)) {
      throw writeRejected(
        `${target.prefix} cannot go to ${target.state} unless ${move.zero.name} is set to 0, and that is left out. ` +
          `Exclude ${pvOf(target, 'STATE_SP')} too.`,
      );
    }
    const stateNow = this.live(pvOf(target, 'STATE_RB'));
    if (target.state || stateIn(stateNow) === 'ON') return move;
    this.plan.notes.push(
      `The state of ${target.prefix} is ${spoken(stateNow)}, so its current will not follow.`,
    );
    return { ...move, awaitsCurrent: false };
  }
}

// Works out what a restore has to write: only what differs, with magnet supplies set apart for their phases.
import type { ReadOptions } from '../../../core/call.js';
import { invalid } from '../../../core/errors.js';
import { listed } from '../../../core/text.js';
import type { PvDescription } from '../../../providers/epics/types.js';
import type { PvWriteRequest } from '../../writes/pv-checks.js';
import { writeRejected } from '../../writes/rejection.js';
import { type Live, plainName } from '../live.js';
import { type Comparable, type Difference, differenceOf, isEqual, ranked } from './differences.js';
import { type Change, type LeftOut, planSupplies, type SupplyPlan, type Wanted } from './restore-supplies.js';
import type { SavedPv } from './sources.js';

export interface RestorePlan extends Omit<SupplyPlan, 'taken' | 'moved'> {
  /** Every value that the machine is to hold afterwards, whether or not it does already. */
  wanted: Wanted[];
  differences: Difference[];
  plainWrites: PvWriteRequest[];
  notAnswering: string[];
}

export async function planRestore(
  pvs: readonly SavedPv[],
  exclude: readonly string[],
  live: Live,
  read: ReadOptions,
): Promise<RestorePlan> {
  const { wanted, skipped, spared } = sortOut(pvs, exclude);
  const values = await live.read(
    wanted.map(({ name }) => name),
    read,
  );
  const changes: Change[] = [];
  const notAnswering: string[] = [];
  for (const pv of wanted) {
    const now = values(pv.name);
    if (now.state !== 'ok') notAnswering.push(pv.name);
    else if (!isEqual(pv.saved, now)) changes.push({ ...pv, now });
  }

  const answering = wanted.filter(({ name }) => values(name).state === 'ok');
  const { taken, moved, ...supplies } = await planSupplies({ pvs, answering, changes, spared }, live, read);
  const plain = changes.filter((change) => !taken.has(change));
  const { numbers, others } = ranked(
    [...moved, ...plain].map(({ name, saved, now }) => differenceOf(name, saved, now)),
  );
  return {
    ...supplies,
    wanted,
    skipped: [...skipped, ...supplies.skipped],
    // States and text come first: one supply that goes off matters more than any drift.
    differences: [...others, ...numbers],
    plainWrites: plain.map(({ name, saved, now }) => ({ name, value: valueFor(saved, now) })),
    notAnswering,
  };
}

function sortOut(
  pvs: readonly SavedPv[],
  exclude: readonly string[],
): { wanted: Wanted[]; skipped: LeftOut[]; spared: Set<string> } {
  const known = new Set(pvs.map(({ name }) => plainName(name)));
  const unknown = exclude.filter((name) => !known.has(plainName(name)));
  // Passing over a misspelt name would write the very PV that was to be spared.
  if (unknown.length > 0) {
    throw invalid(`exclude names what is not in the snapshot: ${listed(unknown)}. Give exact PV names.`);
  }

  const excluded = new Set(exclude.map(plainName));
  const wanted = new Map<string, Wanted>();
  const skipped: LeftOut[] = [];
  const spared = new Set<string>();
  for (const pv of pvs) {
    const { name, saved, readOnly, unusable = '' } = pv;
    const key = plainName(name);
    const earlier = wanted.get(key);
    if (excluded.has(key) || readOnly) {
      skipped.push({ pv_name: name, reason: readOnly ? 'read-only' : 'excluded' });
      spared.add(key);
    } else if (!saved) skipped.push({ pv_name: name, reason: unusable });
    else if (!earlier) wanted.set(key, { ...pv, saved });
    else if (!isEqual(earlier.saved, saved)) {
      throw writeRejected(`The snapshot holds two different values for ${name}. Leave it out with exclude.`);
    }
  }
  return { wanted: [...wanted.values()], skipped, spared };
}

/** A state goes by its label, so that one which the IOC has renumbered or dropped is not mistaken for another. */
function valueFor({ value, index }: Comparable, now: PvDescription): unknown {
  // An array that has room for one element is served as a scalar.
  if (Array.isArray(value) && value.length === 1 && !now.isArray) return value[0];
  if (now.elementType === 'enum' || now.elementType === 'string') return value;
  return typeof value === 'boolean' ? Number(value) : (index ?? value);
}

// A magnet's supply should carry no current when it is switched off or its polarity is reversed.
import type { Epics, PvReadOptions } from '../../providers/epics/types.js';
import {
  carries,
  commandedState,
  DEFAULT_TOLERANCES,
  isOff,
  pvOf,
  spoken,
  supplyPrefix,
} from '../supplies.js';
import type { CheckedWrite } from './pv-checks.js';
import { isSameValue } from './values.js';

const POLARITY = /^(.+):POL(?:ARITY)?(?:_SP|_CMD)?$/;

export interface SwitchCheck extends PvReadOptions {
  /** PVs that are known to exist, even if they are silent now. */
  knownPvs?: readonly string[];
}

/** The evidence that `write` would switch a supply under current. For any other write, nothing is read. */
export async function switchHazard(
  write: CheckedWrite,
  epics: Epics,
  { knownPvs = [], ...options }: SwitchCheck,
): Promise<string | undefined> {
  const prefix = switchedSupply(write);
  if (!prefix) return undefined;
  const names = [pvOf({ prefix }, 'CURRENT_RB'), pvOf({ prefix }, 'CURRENT_SP')];
  const currents = await epics.describe(names, { ...options, fresh: true });
  // A STATE_SP without a current beside it may be a valve's.
  const isSupply = currents.some(({ name, state }) => state !== 'silent' || knownPvs.includes(name));
  const [readback] = currents;
  if (!isSupply || !readback || carries(readback, 0, DEFAULT_TOLERANCES.zero_tolerance)) return undefined;
  return `${prefix} may still carry current (${readback.name} is ${spoken(readback)})`;
}

/** The prefix of the supply that this write switches off or reverses. */
function switchedSupply({ name, record, value, previous, isValueField }: CheckedWrite): string | undefined {
  if (!isValueField) return undefined;
  const reversed = POLARITY.exec(record)?.[1];
  if (reversed) return isSameValue(previous.value, value, previous.elementType) ? undefined : reversed;
  // A state without a label may mean off.
  const mayMeanOff = typeof value !== 'string' || isOff(commandedState(value));
  return mayMeanOff ? (supplyPrefix(name, 'STATE_SP') ?? supplyPrefix(record, 'STATE_SP')) : undefined;
}

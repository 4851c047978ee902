// Compares a snapshot with the live machine, or with another snapshot.
import type { ReadOptions } from '../../../core/call.js';
import { counted } from '../../../core/text.js';
import { isFaulty } from '../../writes/outcomes.js';
import type { Live } from '../live.js';
import { type Comparable, type Difference, differenceOf, isEqual, ranked } from './differences.js';
import type { SavedPv, SavedState, SavedStates, SnapshotName } from './sources.js';

const NOT_ANSWERING = 'not answering';

export interface ComparisonRequest {
  snapshot: string;
  configuration?: string;
  against?: string;
  limit: number;
}

export interface SnapshotComparison {
  summary: string;
  /** True only if every PV could be compared, and none differs. */
  equal: boolean;
  snapshot: SnapshotName;
  against: SnapshotName | 'live';
  compared: number;
  different: number;
  /** Against another snapshot, `live` holds that one's value. */
  differences: Difference[];
  not_answering: string[];
  not_compared: { pv_name: string; reason: string }[];
  truncated?: string;
}

interface OtherSide {
  name: SnapshotName | 'live';
  /** A value, or the reason why there is none. */
  lookUp(name: string): Comparable | string;
  extraPvs: string[];
}

export async function compareSnapshot(
  { against = 'live', configuration, limit, ...request }: ComparisonRequest,
  { states, live }: { states: SavedStates; live: Live },
  read: ReadOptions,
): Promise<SnapshotComparison> {
  const { snapshot, pvs } = await states.find(request.snapshot, configuration, read);
  const other =
    against.toLowerCase() === 'live'
      ? await liveSide(pvs, live, read)
      : savedSide(pvs, await states.find(against, configuration, read));
  const { compared, differences, gaps } = compare(pvs, other);

  // Limited apart, so that a supply that is off is never pushed out by small drifts.
  const { numbers, others } = ranked(differences);
  const shown = [...numbers.slice(0, limit), ...others.slice(0, limit)];
  const unseen = gaps.length > 0 ? `, and ${gaps.length} could not be compared` : '';
  return {
    summary: `${differences.length} of ${counted(compared, 'PV')} differ from ${snapshot.label}${unseen}.`,
    equal: differences.length === 0 && gaps.length === 0,
    snapshot,
    against: other.name,
    compared,
    different: differences.length,
    differences: shown,
    not_answering: gaps.filter(({ reason }) => reason === NOT_ANSWERING).map(({ pv_name }) => pv_name),
    not_compared: gaps.filter(({ reason }) => reason !== NOT_ANSWERING),
    truncated:
      shown.length < differences.length
        ? `The largest ${shown.length} are shown. Raise limit for more.`
        : undefined,
  };
}

function compare(
  pvs: SavedPv[],
  other: OtherSide,
): { compared: number; differences: Difference[]; gaps: SnapshotComparison['not_compared'] } {
  const differences: Difference[] = [];
  const gaps = other.extraPvs.map((pv_name) => ({ pv_name, reason: 'only in the other snapshot' }));
  let compared = 0;
  for (const pv of pvs) {
    const now = pv.unusable ?? other.lookUp(pv.name);
    if (typeof now === 'string') gaps.push({ pv_name: pv.name, reason: now });
    if (typeof now === 'string' || !pv.saved) continue;
    compared++;
    const difference = isEqual(pv.saved, now) ? undefined : differenceOf(pv.name, pv.saved, now);
    if (difference && !isTolerated(difference, pv, now)) differences.push(difference);
  }
  return { compared, differences, gaps };
}

async function liveSide(pvs: SavedPv[], live: Live, read: ReadOptions): Promise<OtherSide> {
  const names = pvs.filter(({ saved }) => saved).map(({ name }) => name);
  const values = await live.read(names, read);
  const lookUp = (name: string): Comparable | string => {
    const pv = values(name);
    if (pv.state !== 'ok') return NOT_ANSWERING;
    return isFaulty(pv) ? `INVALID now (${pv.status})` : pv;
  };
  return { name: 'live', lookUp, extraPvs: [] };
}

function savedSide(ours: SavedPv[], { snapshot, pvs }: SavedState): OtherSide {
  const values = new Map(pvs.map((pv) => [pv.name, pv.saved ?? `in the other snapshot, ${pv.unusable}`]));
  const ourNames = new Set(ours.map(({ name }) => name));
  return {
    name: snapshot,
    lookUp: (name) => values.get(name) ?? 'not in the other snapshot',
    extraPvs: [...values.keys()].filter((name) => !ourNames.has(name)),
  };
}

function isTolerated({ delta }: Difference, { tolerance }: SavedPv, now: Comparable): boolean {
  if (delta === null || !tolerance) return false;
  return Math.abs(delta) <= tolerance.amount * (tolerance.isRelative ? Math.abs(Number(now.value)) : 1);
}

// Compares a saved value with a live or another saved one. The service's own comparison is not used:
// it judges by the readback, calls two missing values equal, and never calls NaN equal.
import type { ElementType, PvReading, PvValue } from '../../../providers/epics/types.js';
import { asList, isSameValue } from '../../writes/values.js';

const SHOWN_ELEMENTS = 16;

export type Comparable = Pick<PvReading, 'value' | 'index' | 'text' | 'units'> & {
  elementType?: ElementType;
};

export interface Difference {
  pv_name: string;
  equal: false;
  saved: PvValue;
  live: PvValue;
  /** Live minus saved; for arrays, the largest such. Null for states and text. */
  delta: number | null;
  units?: string;
}

export function isEqual(a: Comparable, b: Comparable): boolean {
  // States go by label, since an IOC's new version may number them differently.
  if (typeof a.value === 'string' && typeof b.value === 'string') return a.value === b.value;
  if (typeof a.value === 'string' && Array.isArray(b.value)) return a.value === (b.text ?? b.value.join());
  const [left, right] = [elementsOf(a), elementsOf(b)];
  const type = coarserType(a, b);
  const isSame = (element: PvValue, other: PvValue): boolean =>
    String(element) === String(other) || isSameValue(element, other, type);
  return (
    left.length === right.length && left.every((element, index) => isSame(element, right[index] ?? null))
  );
}

export function differenceOf(name: string, saved: Comparable, live: Comparable): Difference {
  return {
    pv_name: name,
    equal: false,
    saved: brief(saved.value),
    live: brief(live.value),
    delta: deltaOf(saved, live),
    units: live.units ?? saved.units,
  };
}

/** The differences in numbers, largest first, apart from those in states and text, which have no size. */
export function ranked(differences: readonly Difference[]): { numbers: Difference[]; others: Difference[] } {
  const sizeOf = ({ delta }: Difference): number => Math.abs(delta ?? 0);
  return {
    numbers: differences.filter(({ delta }) => delta !== null).sort((a, b) => sizeOf(b) - sizeOf(a)),
    others: differences.filter(({ delta }) => delta === null),
  };
}

export function brief(value: PvValue): PvValue {
  if (!Array.isArray(value) || value.length <= SHOWN_ELEMENTS) return value;
  return { array_length: value.length, first: value.slice(0, SHOWN_ELEMENTS) };
}

function deltaOf(saved: Comparable, live: Comparable): number | null {
  const [from, to] = [elementsOf(saved), elementsOf(live)];
  const isState = saved.index !== undefined || live.index !== undefined;
  if (isState || from.length !== to.length || typeof to[0] === 'string') return null;
  const deltas = to.map((element, index) => Number(element) - Number(from[index]));
  if (!deltas.every(Number.isFinite)) return null;
  const largest = deltas.reduce((most, delta) => (Math.abs(delta) > Math.abs(most) ? delta : most), 0);
  // Drops the noise of binary subtraction, by which 12.3 - 12.2 is 0.10000000000000142.
  return Number(largest.toPrecision(10));
}

function elementsOf({ value, index }: Comparable): PvValue[] {
  return asList(index ?? value).map((element) => (typeof element === 'boolean' ? Number(element) : element));
}

function coarserType(a: Comparable, b: Comparable): ElementType {
  if (a.elementType === 'float32' || b.elementType === 'float32') return 'float32';
  return a.elementType?.endsWith('int8') && b.elementType?.endsWith('int8') ? 'uint8' : 'float64';
}

// Conditions on a live value, such as "within 0.1 of 12". Pure: watches and procedures share them.
import { invalid } from '../../core/errors.js';
import { parseDecimal } from '../../core/numbers.js';
import { listed } from '../../core/text.js';
import type { PvDescription, PvReading, PvResult } from '../../providers/epics/types.js';

export const COMPARISONS = ['equals', 'not_equals', 'within', 'above', 'below'] as const;

export interface Condition {
  comparison: (typeof COMPARISONS)[number];
  /** A number, an enum's label (in any case) or index, or a text. */
  target: number | string;
  /** How far from the target still counts as equal. `within` needs it. */
  tolerance?: number;
}

/** Absorbs binary rounding, by which 12.1 would be further than 0.1 from 12. */
const ROUNDING = 4 * Number.EPSILON;
const INTEGER = /^-?\d+$/;

/** A PV that is INVALID, NaN or not answering satisfies no condition, not even `not_equals`. */
export function holds(condition: Condition, result: PvResult): boolean {
  if (result.state !== 'ok' || result.severity === 'INVALID' || Number.isNaN(result.value)) return false;
  const { comparison } = condition;
  if (comparison === 'equals' || comparison === 'within') return isEqual(condition, result) === true;
  if (comparison === 'not_equals') return isEqual(condition, result) === false;
  const value = numberIn(result);
  const target = numericTarget(condition);
  if (value === undefined || target === undefined) return false;
  return comparison === 'above' ? value > target : value < target;
}

/** "is within 0.1 of 12" */
export function describeCondition({ comparison, target, tolerance }: Condition): string {
  if (comparison === 'above' || comparison === 'below') return `is ${comparison} ${target}`;
  const verb = comparison === 'not_equals' ? 'is not' : 'is';
  return tolerance ? `${verb} within ${tolerance} of ${target}` : `${verb} ${target}`;
}

/** Refuses a condition that makes no sense in itself or, given the PV, for its type and states. */
export function checkCondition(condition: Condition, pv?: PvDescription): void {
  const { comparison, target, tolerance } = condition;
  const isOrdering = comparison === 'above' || comparison === 'below';
  const isNumber = numericTarget(condition) !== undefined;
  if (comparison === 'within' && tolerance === undefined) throw invalid('"within" needs a tolerance.');
  if (isOrdering && tolerance !== undefined) throw invalid(`"${comparison}" takes no tolerance.`);
  if ((isOrdering || tolerance) && !isNumber) throw invalid(`The target "${target}" must be a number.`);
  if (pv) checkAgainstPv(condition, pv);
}

function checkAgainstPv(condition: Condition, pv: PvDescription): void {
  const { target } = condition;
  const number = numericTarget(condition);
  if (pv.choices?.length) checkState(condition, pv.name, pv.choices);
  if (pv.choices?.length || textIn(pv) !== undefined) return;
  if (numberIn(pv) === undefined) throw invalid(`${pv.name} is not one value, so no condition fits it.`);
  if (number === undefined) throw invalid(`${pv.name} is a number, and the target "${target}" is not.`);
}

function checkState(condition: Condition, pvName: string, choices: readonly string[]): void {
  const { target } = condition;
  const number = numericTarget(condition);
  const meant = choices.filter(
    (label, index) => isSameText(label, target) || (parseDecimal(label) ?? index) === number,
  );
  const states = `Its states are ${listed(choices, 16)}.`;
  if (meant.length === 0) throw invalid(`${pvName} has no state "${target}". ${states}`);
  if (number !== undefined && meant.some((label) => label !== meant[0])) {
    throw invalid(`For ${pvName}, ${target} could mean ${listed(meant)}. Test for another state. ${states}`);
  }
}

/** Undefined when the two cannot be compared, which is neither equal nor different. */
function isEqual(condition: Condition, reading: PvReading): boolean | undefined {
  const text = textIn(reading);
  if (text !== undefined && isSameText(text, condition.target)) return true;
  const value = numberIn(reading);
  const target = numericTarget(condition);
  if (value === undefined || target === undefined) return text === undefined ? undefined : false;
  const { tolerance } = condition;
  if (!tolerance && typeof reading.value === 'bigint' && INTEGER.test(String(condition.target))) {
    return reading.value === BigInt(condition.target);
  }
  // A float record holds only the nearest 32-bit number to what was written.
  if (!tolerance) return value === target || (!Number.isInteger(value) && value === Math.fround(target));
  return Math.abs(value - target) <= tolerance + ROUNDING * Math.abs(target);
}

function numericTarget({ target }: Condition): number | undefined {
  return typeof target === 'number' ? target : parseDecimal(target);
}

/** A state whose label is a number, such as a gain, counts as that number and not as its index. */
function numberIn({ value, index }: PvReading): number | undefined {
  if (typeof value === 'string') return parseDecimal(value) ?? index;
  return typeof value === 'object' ? undefined : Number(value);
}

function textIn({ value, text }: PvReading): string | undefined {
  return typeof value === 'string' || typeof value === 'boolean' ? String(value) : text;
}

function isSameText(text: string, target: number | string): boolean {
  return text.trim().toLowerCase() === String(target).trim().toLowerCase();
}

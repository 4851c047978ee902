// Numbers and times as both protocols carry them.
import type { PvFailure } from './types.js';

/** The longest array that is handed on. In JavaScript an element takes 8 bytes, whatever it took on the wire. */
export const MAX_ELEMENTS = 5_000_000;

/** 1990-01-01 in Unix seconds. A record that was never processed carries this time. */
export const EPICS_EPOCH_SECONDS = 631_152_000;

/** Later times are garbage, and some cannot even be printed. */
const LAST_SECONDS = 2 ** 33;

export function timestampOf(unixSeconds: number, nanoseconds: number): number | null {
  if (unixSeconds === EPICS_EPOCH_SECONDS || !(unixSeconds > 0 && unixSeconds < LAST_SECONDS)) return null;
  return unixSeconds * 1000 + Math.floor(nanoseconds / 1e6);
}

export function tooManyElements(name: string): PvFailure {
  const message = `The array has more than ${MAX_ELEMENTS} elements. Read a part, as in NAME.[0:999].`;
  return { state: 'failed', name, message };
}

/** The powers of ten that a double holds exactly. */
const POWERS_OF_TEN = Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`));

/** The shortest decimal that is the same float32: 0.1 rather than 0.10000000149011612. */
export function shortestFloat32(value: number): number {
  if (value === 0 || !Number.isFinite(value)) return value;
  const magnitude = Math.floor(Math.log10(Math.abs(value)));
  // Six digits always survive a float32, so rounding to six also finds every shorter decimal.
  for (let digits = 6; digits <= 9; digits++) {
    const scale = POWERS_OF_TEN[digits - 1 - magnitude];
    const decimal = scale ? Math.round(value * scale) / scale : Number(value.toPrecision(digits));
    if (Math.fround(decimal) === value) return decimal;
  }
  return value;
}

/** The record in `RECORD.FIELD{filter}`. */
export function recordOf(pvName: string): string {
  const dot = pvName.indexOf('.');
  return dot < 0 ? pvName : pvName.slice(0, dot);
}

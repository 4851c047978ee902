// Search values for Olog and the alarm logger, which read a time that they do not understand as "now".
import { MINUTE } from '../core/time.js';

/** Ages count from the server's clock, which may differ from ours by this much. */
const CLOCK_MARGIN_MIN = 5;

/** A window as ages, the one form that every version reads alike. It is a little wider than asked. */
export function windowAsAges({ start, end }: { start?: number; end?: number }): {
  start?: string;
  end?: string;
} {
  const ageOf = (time: number): number => Math.max(0, Date.now() - time) / MINUTE;
  const youngest = end === undefined ? 0 : Math.floor(ageOf(end)) - CLOCK_MARGIN_MIN;
  return {
    start: start === undefined ? undefined : `${Math.ceil(ageOf(start)) + CLOCK_MARGIN_MIN} min`,
    end: youngest > 0 ? `${youngest} min` : undefined,
  };
}

/** Search values have no escapes, so each character with a meaning becomes "any character". */
export function asGlob(text: string): string {
  return text.replace(/[*,;|"\\]/g, '?');
}

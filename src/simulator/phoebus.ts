// How Olog and the alarm logger read search values. They share this code in Phoebus too.
import { durationOf } from '../core/time.js';

const LOCAL_TIME = /^\d{4}-\d\d-\d\d \d\d:\d\d(:\d\d(\.\d{3})?)?$/;
const AGE = /^\d+ (sec|second|min|minute|hour|day|week)s?$/;

/** A time in the server's zone, or an age. Anything else is silently read as now. */
export function phoebusTime(text: string, zoneOffsetMs: number): number {
  if (LOCAL_TIME.test(text)) return Date.parse(`${text.replace(' ', 'T')}Z`) - zoneOffsetMs;
  return Date.now() - (AGE.test(text) ? (durationOf(text) ?? 0) : 0);
}

export function globPattern(glob: string, flags = ''): RegExp {
  return new RegExp(`^${RegExp.escape(glob).replaceAll('\\*', '.*').replaceAll('\\?', '.')}$`, flags);
}

export function isAtLeast(version: string, least: string): boolean {
  return version.localeCompare(least, 'en', { numeric: true }) >= 0;
}

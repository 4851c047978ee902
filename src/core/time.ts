// Instants are Unix milliseconds everywhere, and become ISO 8601 UTC only in results.
import parseDuration from 'parse-duration';
import { invalid } from './errors.js';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export interface TimeWindow {
  start: number;
  end: number;
}

const ABSOLUTE = /^(\d{4}-\d\d-\d\d)(?:[t ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(z|utc|[+-]\d\d:?\d\d)?)?$/;
const AGE = /^(?:now ?)?- ?(.+)$|^(.+) ago$/;
// The duration parser skips words that it does not know, which would turn a typo into another time.
const DURATION = /^(?:\d+(?:\.\d+)? ?(?:ms|s|m|h|d|w|(?:sec|second|min|minute|hr|hour|day|week)s?) ?)+$/;

/** Reads `90s`, `2h` or `1 day` as milliseconds. */
export function durationOf(text: string): number | undefined {
  return DURATION.test(text) ? (parseDuration(text) ?? undefined) : undefined;
}

/** Reads ISO 8601 (UTC unless it has a zone), `now`, or an age such as `-2h`. */
export function parseTime(text: string, argument: string, now: number = Date.now()): number {
  const spelling = text.trim().toLowerCase();
  const time = spelling === 'now' ? now : (absoluteTime(spelling) ?? timeAgo(spelling, now));
  if (time === undefined || !(time >= 0)) {
    throw invalid(
      `${argument} "${text}" is not a date and time since 1970. Use ISO 8601 (it is now ${toIsoSeconds(now)}), an age (-2h) or now.`,
    );
  }
  return time;
}

function absoluteTime(text: string): number | undefined {
  const [, date, clock = '00:00', zone = 'z'] = ABSOLUTE.exec(text) ?? [];
  // Date.parse would roll 30 February over into March.
  if (!date || !new Date(date).toJSON()?.startsWith(date)) return undefined;
  return Date.parse(`${date}T${clock}${/\d/.test(zone) ? zone : 'Z'}`);
}

function timeAgo(text: string, now: number): number | undefined {
  const match = AGE.exec(text);
  const age = match ? durationOf(match[1] ?? match[2] ?? '') : undefined;
  return age === undefined ? undefined : now - Math.round(age);
}

/** The window that a tool's `start` and `end` name. Without `start` it is `defaultSpan` long. */
export function parseWindow(given: { start?: string; end?: string }, defaultSpan: number): TimeWindow {
  const now = Date.now();
  const end = given.end ? parseTime(given.end, 'end', now) : now;
  const start = given.start ? parseTime(given.start, 'start', now) : end - defaultSpan;
  if (start >= end) {
    throw invalid(
      `start (${toIso(start)}) must be before end (${toIso(end)}). ${futureWarning(start) ?? ''}`.trim(),
    );
  }
  return { start, end };
}

/** East of Greenwich, a local time without its zone lies ahead, where "nothing happened" would mislead. */
export function futureWarning(time: number): string | undefined {
  const now = Date.now();
  if (time <= now) return undefined;
  return `${toIso(time)} is in the future: it is now ${toIsoSeconds(now)}. A local time needs its zone, such as +01:00.`;
}

/** ISO 8601 UTC, with milliseconds only when there are some. */
export function toIso(time: number): string {
  return new Date(time).toISOString().replace('.000Z', 'Z');
}

export function toIsoSeconds(time: number): string {
  return toIso(Math.floor(time / SECOND) * SECOND);
}

/** A rough length of time for a sentence: "40 s", "12 min", "3 h", "5 days". */
export function spokenDuration(milliseconds: number): string {
  const length = Math.abs(milliseconds);
  if (length < 2 * MINUTE) return `${Math.round(length / SECOND)} s`;
  if (length < 2 * HOUR) return `${Math.round(length / MINUTE)} min`;
  if (length < 2 * DAY) return `${Math.round(length / HOUR)} h`;
  return `${Math.round(length / DAY)} days`;
}

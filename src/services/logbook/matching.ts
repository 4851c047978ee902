// What a logbook query means. Backends only narrow a search down; these tests decide.
import { invalid } from '../../core/errors.js';
import { wholeName } from '../../core/text.js';
import type { LogbookEntry, LogbookQuery } from './types.js';

/** Each anchor costs requests. With more names than this, reading the whole window is cheaper. */
const MAX_ANCHORS = 3;

export function fragmentsOf(text: string): string[] {
  return text.match(/[\p{L}\p{N}]+/gu) ?? [];
}

export function sameName(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

/** Without the quotes, wildcards and punctuation that people put around them. */
function wordsOf({ words }: LogbookQuery): string[] {
  if (words === undefined) return [];
  const found = words.match(/[\p{L}\p{N}](?:[^\s,;|"*?]*[\p{L}\p{N}])?/gu);
  if (!found) throw invalid('query has no letter or digit. Leave it out to list the newest entries.');
  return found;
}

/** Texts of which every match holds at least one. Empty when there is nothing to narrow a search by. */
export function anchorsOf(query: LogbookQuery): string[] {
  const names = withoutLongerForms(query.names ?? []);
  if (names.length > 0 && names.length <= MAX_ANCHORS) return names;
  // The words may be spread over title and text, so only one is sent: the likeliest to be rare.
  const rarity = (word: string): number => word.length + (/\p{L}.*\d/u.test(word) ? 100 : 0);
  return wordsOf(query)
    .sort((a, b) => rarity(b) - rarity(a))
    .slice(0, 1);
}

/** Drops SR:QF12 when QF12 is there, as a search for that finds both. Stops once there are too many for anchors. */
function withoutLongerForms(names: readonly string[]): string[] {
  const kept: string[] = [];
  for (const name of names.toSorted((a, b) => a.length - b.length)) {
    if (!kept.some((shorter) => wholeName(shorter).test(name))) kept.push(name);
    if (kept.length > MAX_ANCHORS) break;
  }
  return kept;
}

export function matcherOf(query: LogbookQuery): (entry: LogbookEntry) => boolean {
  const { tag, logbook, start, end } = query;
  const mention = query.names && wholeName(query.names);
  const words = wordsOf(query).map(wordPattern);
  const isIn = (wanted: string | undefined, held: string[]): boolean =>
    wanted === undefined || held.some((name) => sameName(name, wanted));
  const isInWindow = (time: number | null): boolean =>
    time === null ? start === undefined && end === undefined : time >= (start ?? 0) && time <= (end ?? time);
  return (entry) => {
    const content = `${entry.title}\n${entry.text}`;
    return (
      isInWindow(entry.createdAt) &&
      isIn(tag, entry.tags) &&
      isIn(logbook, entry.logbooks) &&
      words.every((word) => word.test(content)) &&
      (mention?.test(content) ?? true)
    );
  };
}

/** "trip" finds "tripped" but not "strip", and QF1 does not find QF12. */
function wordPattern(word: string): RegExp {
  const ending = /\d$/.test(word) ? '(?!\\d)' : '';
  return new RegExp(`(?<![\\p{L}\\p{N}])${RegExp.escape(word)}${ending}`, 'iu');
}

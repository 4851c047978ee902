import { HOUR, SECOND } from '../../core/time.js';
import { globPattern, phoebusTime } from '../phoebus.js';
import type { StoredEntry } from './entries.js';

const MAX_PAGE = 1000;
const MAX_DEPTH = 10_000;

interface Server {
  splitsOnWhitespace: boolean;
  zoneHours: number;
}

/** Undefined for a search that Olog refuses. Unknown keys are ignored, as Olog ignores them. */
export function searchEntries(
  entries: readonly StoredEntry[],
  query: URLSearchParams,
  server: Server,
): { hitCount: number; logs: StoredEntry[] } | undefined {
  const secondOf = (text: string): number => Math.floor(phoebusTime(text, server.zoneHours * HOUR) / SECOND);
  const start = query.has('start') ? secondOf(query.get('start') ?? '') : 0;
  const end = secondOf(query.get('end') ?? 'now');
  const from = Number(query.get('from') ?? 0);
  const size = Math.min(Number(query.get('size') ?? 100), MAX_PAGE);
  const hasOpenQuote = [...query.values()].some((value) => value.split('"').length % 2 === 0);
  if (start > end || from + size > MAX_DEPTH || hasOpenQuote) return undefined;

  const patternsOf = (key: string, separators: RegExp): RegExp[] =>
    query
      .getAll(key)
      .flatMap((value) => value.split(separators))
      .filter(Boolean)
      .map((glob) => globPattern(glob, 'i'));
  const wordFilter = (key: string): ((text: string) => boolean) => {
    const terms = patternsOf(key, /[\s,;|+]/);
    const between = server.splitsOnWhitespace ? /\s+/ : /[^\p{L}\p{N}_]+/u;
    return (text) => terms.every((term) => text.split(between).some((word) => term.test(word)));
  };
  const nameFilter = (key: string): ((named: { name: string }[]) => boolean) => {
    const wanted = patternsOf(key, /[,;|]/);
    return (named) => wanted.length === 0 || named.some(({ name }) => wanted.some((it) => it.test(name)));
  };
  const [inTitle, inBody] = [wordFilter('title'), wordFilter('desc')];
  const [hasTag, hasLogbook] = [nameFilter('tags'), nameFilter('logbooks')];

  const hits = entries
    .filter(({ createdDate }) => createdDate >= start * SECOND && createdDate < (end + 1) * SECOND)
    .filter((it) => inTitle(it.title) && inBody(it.description) && hasTag(it.tags) && hasLogbook(it.logbooks))
    .sort((a, b) => a.createdDate - b.createdDate);
  if (/^(down|desc)/i.test(query.get('sort') ?? '')) hits.reverse();
  return { hitCount: Math.min(hits.length, MAX_DEPTH), logs: hits.slice(from, from + size) };
}

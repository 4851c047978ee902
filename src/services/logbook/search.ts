// One query, answered alike by Olog and by the Knowledge Hub's copy of it.
import type { ReadOptions } from '../../core/call.js';
import { toIso } from '../../core/time.js';
import type { KnowledgeHub } from '../../providers/knowledge-hub/types.js';
import { mergeMatches, type Olog, type OlogSearch } from '../../providers/olog/types.js';
import { anchorsOf, fragmentsOf, matcherOf } from './matching.js';
import type { LogbookEntry, LogbookMatches, LogbookQuery } from './types.js';

const FIRST_PAGE = 100;
/** The most that Olog gives, whatever is asked. */
const FULL_PAGE = 1000;
const MAX_SCANNED = 5000;

export async function searchOlog(
  olog: Olog,
  query: LogbookQuery,
  read: ReadOptions,
): Promise<LogbookMatches> {
  // Olog cannot look for something in the title or the text with one request.
  const narrowings = anchorsOf(query).flatMap((anchor) =>
    (['title', 'text'] as const).map((field) => ({ field, fragments: fragmentsOf(anchor) })),
  );
  const canNarrow = narrowings.length > 0 && narrowings.every(({ fragments }) => fragments.length > 0);
  const scans = (canNarrow ? narrowings : [undefined]).map((containing) =>
    scan(olog, query, containing, read),
  );
  return mergeMatches(await Promise.all(scans), query.limit);
}

/** Pages on until more entries match than were asked for. A search for QF1 may first bring a page of QF12. */
async function scan(
  olog: Olog,
  query: LogbookQuery,
  containing: OlogSearch['containing'],
  read: ReadOptions,
): Promise<LogbookMatches> {
  const { tag, logbook, start, end, limit } = query;
  const matches = matcherOf(query);
  const found = new Map<string, LogbookEntry>();
  let offset = 0;
  let size = Math.min(Math.max(FIRST_PAGE, limit + 1), FULL_PAGE);
  for (;;) {
    const page = await olog.search({ containing, tag, logbook, start, end, offset, size }, read);
    for (const entry of page.filter(matches)) found.set(entry.id, entry);
    offset += page.length;
    const entries = [...found.values()];
    if (page.length < size || found.size > limit) return { entries, more: false, notes: [] };
    if (offset >= MAX_SCANNED) {
      const reached = toIso(page.at(-1)?.createdAt ?? 0);
      return {
        entries,
        more: true,
        notes: [`Not all entries before ${reached} were searched. Set end to that.`],
      };
    }
    size = Math.min(FULL_PAGE, MAX_SCANNED - offset);
  }
}

export async function searchHub(
  hub: KnowledgeHub,
  query: LogbookQuery,
  read: ReadOptions,
): Promise<LogbookMatches> {
  const { tag, start, limit } = query;
  const accepts = matcherOf(query);
  const anchors = anchorsOf(query);
  // A tag stands in the copy's text, so it can narrow the search too.
  const searches = (anchors.length > 0 ? anchors : [tag]).map((text) =>
    hub.logbookEntries({ text, start, accepts, limit }, read),
  );
  const found = mergeMatches(await Promise.all(searches), limit);
  const caveat = "These come from the Knowledge Hub's copy, which may be a day behind.";
  return { ...found, notes: [...found.notes, caveat] };
}

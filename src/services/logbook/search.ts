// One query, answered alike by Olog and by the Knowledge Hub's copy of it.
import type { ReadOptions } from '../../core/call.js';
import { unique } from '../../core/collections.js';
import { toIso } from '../../core/time.js';
import type { HubLogbookEntry, KnowledgeHub } from '../../providers/knowledge-hub/types.js';
import type { Olog, OlogSearch } from '../../providers/olog/types.js';
import { redactEntry } from './entries.js';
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
  return merged(await Promise.all(scans), query.limit);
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
  const { tag, start, end = Date.now(), limit } = query;
  const window = start === undefined ? undefined : { start, end };
  const matches = matcherOf(query);
  const accepts = (entry: HubLogbookEntry): boolean => matches(fromHub(entry));
  const anchors = anchorsOf(query);
  const searches = (anchors.length > 0 ? anchors : [undefined]).map(async (text) => {
    const found = await hub.logbookEntries(
      { text, tags: tag ? [tag] : undefined, window, accepts, limit },
      read,
    );
    const notes = [...found.notes, "These come from the Knowledge Hub's copy, which may be a day behind."];
    return { entries: found.entries.map(fromHub), more: found.more, notes };
  });
  return merged(await Promise.all(searches), limit);
}

function fromHub(entry: HubLogbookEntry): LogbookEntry {
  return {
    ...entry,
    createdAt: entry.createdAt ?? null,
    author: entry.author ?? null,
    url: entry.url ?? null,
  };
}

function merged(parts: LogbookMatches[], limit: number): LogbookMatches {
  const byId = new Map(parts.flatMap(({ entries }) => entries).map((entry) => [entry.id, entry]));
  const newestFirst = [...byId.values()].sort((a, b) => (b.createdAt ?? 0) - (a.createdAt ?? 0));
  return {
    entries: newestFirst.slice(0, limit).map(redactEntry),
    more: newestFirst.length > limit || parts.some(({ more }) => more),
    notes: unique(parts.flatMap(({ notes }) => notes)),
  };
}

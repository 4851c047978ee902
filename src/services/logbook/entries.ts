import { redactText } from '../../core/redaction.js';
import { shorten } from '../../core/text.js';
import { toIso } from '../../core/time.js';
import type { Entry, FoundEntries, LogbookEntry, LogbookMatches } from './types.js';

/** The room that the texts of one list share. */
const LIST_TEXT_LENGTH = 12_000;
export const SHORTEST_EXCERPT = 120;

/** Hides credentials, and drops whatever else the backend attached to the entry. */
export function redactEntry(entry: LogbookEntry): LogbookEntry {
  const { id, title, text, logbooks, tags, createdAt, author, url } = entry;
  // The hub's link repeats the title.
  const redacted = { title: redactText(title), text: redactText(text), url: url && redactText(url) };
  return { id, ...redacted, logbooks, tags, createdAt, author };
}

/** The contract's shape of an entry that is already redacted. */
export function presentEntry(entry: LogbookEntry, maxTextLength: number = entry.text.length): Entry {
  return {
    id: entry.id,
    title: entry.title,
    text: shorten(entry.text, maxTextLength),
    logbooks: entry.logbooks,
    tags: entry.tags,
    created_at: entry.createdAt === null ? null : toIso(entry.createdAt),
    author: entry.author,
    url: entry.url,
  };
}

export function presentMatches({ entries, more, notes }: LogbookMatches): FoundEntries {
  const maxTextLength = Math.max(SHORTEST_EXCERPT, Math.floor(LIST_TEXT_LENGTH / entries.length));
  const cuts = [
    more && 'There may be older matches. Set end to the time of the oldest entry shown.',
    entries.some(({ text }) => text.length > maxTextLength) &&
      'Texts that end in … are cut; get_logbook_entry gives the whole.',
  ].filter(Boolean);
  return {
    entries: entries.map((entry) => presentEntry(entry, maxTextLength)),
    truncated: cuts.join(' ') || undefined,
    notes: notes.length > 0 ? notes : undefined,
  };
}

import { redactText } from '../../core/redaction.js';
import { shorten } from '../../core/text.js';
import { toIso } from '../../core/time.js';
import type { Entry, LogbookEntry } from './types.js';

/** Hides credentials, and drops whatever else the backend attached to the entry. */
export function redactEntry(entry: LogbookEntry): LogbookEntry {
  const { id, title, text, logbooks, tags, createdAt, author, url } = entry;
  return { id, title: redactText(title), text: redactText(text), logbooks, tags, createdAt, author, url };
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

import type { Call, ReadOptions } from '../../core/call.js';
import type { EntryContent, LogbookMatches } from '../../providers/olog/types.js';
import type { WritePlan } from '../writes/plan.js';

export type { LogbookEntry, LogbookMatches } from '../../providers/olog/types.js';

/** All that is given must hold. */
export interface LogbookQuery {
  /** Each begins a word of the title or the text: "trip" finds "tripped". */
  words?: string;
  /** One of these names occurs whole: QF12 in "SR:QF12:I", but not in "QF120". */
  names?: readonly string[];
  tag?: string;
  logbook?: string;
  start?: number;
  end?: number;
  limit: number;
}

/** An entry as results show it. `presentEntry` makes one. */
export interface Entry extends EntryContent {
  id: string;
  created_at: string | null;
  author: string | null;
  url: string | null;
}

export interface WrittenEntry extends Entry {
  /** Whether the entry, read back, holds what was written. */
  verified: boolean;
  note?: string;
}

export interface FoundEntries {
  /** Newest first. */
  entries: Entry[];
  truncated?: string;
  notes?: string[];
}

export type EntryDraft = Omit<EntryContent, 'tags'> & { tags?: string[] };

export interface Logbook {
  /** The entries are redacted. Throws `logbook_unconfigured` when there is no logbook. */
  search(query: LogbookQuery, options: ReadOptions): Promise<LogbookMatches>;
  /** The search as a person asks for it: a device by any of its names, and an answer cut to size. */
  find(query: LogbookQuery & { device?: string }, options: ReadOptions): Promise<FoundEntries>;
  get(id: string, options: ReadOptions): Promise<Entry>;
  /** Another write may embed the plan: show its `preview`, and call `apply` with its own permit. */
  planCreate(draft: EntryDraft, call: Call): Promise<WritePlan<WrittenEntry>>;
  planUpdate(id: string, changes: Partial<EntryContent>, call: Call): Promise<WritePlan<WrittenEntry>>;
}

import type { Checkable, ReadOptions } from '../../core/call.js';
import { unique } from '../../core/collections.js';
import { type Backend, BackendError } from '../../core/errors.js';
import type { WritePermit } from '../../core/permit.js';

export const LOGBOOK: Backend = { code: 'logbook', label: 'The logbook', setting: 'LOGBOOK_BASE_URL' };

/** What a person writes. `text` is Markdown. */
export interface EntryContent {
  title: string;
  text: string;
  logbooks: string[];
  tags: string[];
}

export interface LogbookEntry extends EntryContent {
  id: string;
  createdAt: number | null;
  author: string | null;
  /** Only the Knowledge Hub's copies have one. */
  url: string | null;
}

export interface LogbookMatches {
  /** Newest first. */
  entries: LogbookEntry[];
  /** True when older matches exist, or may. */
  more: boolean;
  /** What makes the answer incomplete, such as a copy that is a day old. */
  notes: string[];
}

/** The newest `limit` entries of several searches, each once. */
export function mergeMatches(parts: readonly LogbookMatches[], limit: number): LogbookMatches {
  const byId = new Map(parts.flatMap(({ entries }) => entries).map((entry) => [entry.id, entry]));
  const newestFirst = [...byId.values()].sort((a, b) => (b.createdAt ?? 0) - (a.createdAt ?? 0));
  return {
    entries: newestFirst.slice(0, limit),
    more: newestFirst.length > limit || parts.some(({ more }) => more),
    notes: unique(parts.flatMap(({ notes }) => notes)),
  };
}

export interface OlogEntry extends LogbookEntry {
  modifiedAt: number | null;
  attachments: string[];
  /** The entry as Olog sent it. An update has to send back everything that is to stay. */
  stored: Record<string, unknown>;
}

/** Olog can only narrow a search down. The caller decides what really matches. */
export interface OlogSearch {
  /** Runs of letters and digits that all occur in `field`, perhaps inside longer words. */
  containing?: { field: 'title' | 'text'; fragments: readonly string[] };
  tag?: string;
  logbook?: string;
  start?: number;
  end?: number;
  offset: number;
  size: number;
}

/** A write that failed in a way that may have stored it all the same. */
export class UncertainWrite extends BackendError {
  /** @param isOver false while Olog may still be working on the request */
  constructor(
    cause: BackendError,
    readonly isOver: boolean,
  ) {
    super(LOGBOOK, cause.failure, cause.message);
  }
}

export interface Olog extends Checkable {
  /** Newest first. The page may hold entries from just outside the window. */
  search(search: OlogSearch, options: ReadOptions): Promise<OlogEntry[]>;
  /** Undefined when Olog works and has no such entry. */
  get(id: string, options: ReadOptions): Promise<OlogEntry | undefined>;
  names(kind: 'logbooks' | 'tags', options: ReadOptions): Promise<string[]>;
  /** Who a write would go as, in words. Throws `sign_in_expired` when it would be nobody. */
  writer(options: ReadOptions): string;
  create(content: EntryContent, permit: WritePermit, options: ReadOptions): Promise<OlogEntry>;
  update(
    entry: OlogEntry,
    changes: Partial<EntryContent>,
    permit: WritePermit,
    options: ReadOptions,
  ): Promise<OlogEntry>;
}

// The hub's daily copy of Olog. It cannot filter or sort by date, so the entries with the highest
// numbers are read, and filtered here.
import pLimit from 'p-limit';
import * as z from 'zod';
import { Cache } from '../../core/cache.js';
import type { ReadOptions } from '../../core/call.js';
import { SECOND } from '../../core/time.js';
import { type HubClient, type HubRead, REQUESTS_AT_ONCE } from './client.js';
import { documentsSchema, type ListedDocument, linkFields, linkOf, optionalText } from './records.js';
import type { HubLogbookEntries, HubLogbookEntry, HubLogbookQuery } from './types.js';

const TIMEOUT_MS = 5 * SECOND;
const LISTED_DOCUMENTS = 100;
const FEWEST_READ = 20;
const MOST_READ = 60;
const MAX_CACHED_ENTRIES = 2000;

const FIELD = /^\*\*(Logged|By|Level|Logbooks|Tags):\*\*(.*)$/s;
const LOGGED = /^(\d{4}-\d\d-\d\d) (\d\d:\d\d(?::\d\d)?)(?: UTC)?$/;

const documentSchema = z.object({
  found: z.boolean().default(true),
  body_markdown: optionalText,
  truncated: z.boolean().nullish(),
  ...linkFields,
});

type HubDocument = z.output<typeof documentSchema>;

export class HubLogbook {
  private readonly documents: Cache<HubDocument>;

  constructor(
    private readonly client: HubClient,
    ttlMs: number,
  ) {
    this.documents = new Cache({ ttlMs, maxSize: MAX_CACHED_ENTRIES });
  }

  async search(query: HubLogbookQuery, options: ReadOptions): Promise<HubLogbookEntries> {
    const read = { ...options, timeoutMs: TIMEOUT_MS };
    const { parts, notes } = await this.client.gather(read, (id) => this.searchWorkspace(id, query, read));
    const byCode = new Map(parts.flatMap((part) => part.entries).map((entry) => [entry.id, entry]));
    const entries = [...byCode.values()].sort((a, b) => (b.createdAt ?? 0) - (a.createdAt ?? 0));
    return {
      entries: entries.slice(0, query.limit),
      more: entries.length > query.limit || parts.some((part) => part.more),
      notes: [...notes, ...parts.flatMap((part) => part.notes)],
    };
  }

  private async searchWorkspace(
    workspace: string,
    query: HubLogbookQuery,
    read: HubRead,
  ): Promise<HubLogbookEntries> {
    const args = {
      workspace,
      type: 'Logbook Entry',
      query: query.text ?? query.tags?.[0],
      limit: LISTED_DOCUMENTS,
    };
    const { documents, total } = await this.client.call('search_documents', args, documentsSchema, read);
    const newest = documents
      .toSorted((a, b) => numberOf(b.code, workspace) - numberOf(a.code, workspace))
      .slice(0, Math.min(MOST_READ, Math.max(FEWEST_READ, 3 * query.limit)));
    const outcomes = await pLimit(REQUESTS_AT_ONCE).map(newest, (listed) =>
      this.entry(listed, workspace, read),
    );
    const entries = outcomes.filter((entry) => entry !== undefined);

    const listsAll = documents.length >= (total ?? 0);
    const reachesBack = query.window && (entries.at(-1)?.createdAt ?? Infinity) < query.window.start;
    const more = !listsAll || (newest.length < documents.length && !reachesBack);
    const notes: string[] = [];
    if (more) {
      const matching = total ?? documents.length;
      notes.push(
        `Only ${newest.length} of ${matching} candidate entries in workspace "${workspace}" were read.`,
      );
    }
    if (entries.length < newest.length) {
      notes.push(
        `Workspace "${workspace}" withheld ${newest.length - entries.length} of the matching entries.`,
      );
    }
    return { entries: entries.filter((entry) => matches(entry, query)), more, notes };
  }

  /** Undefined for an entry that is confidential, or gone. */
  private async entry(
    listed: ListedDocument,
    workspace: string,
    read: HubRead,
  ): Promise<HubLogbookEntry | undefined> {
    const args = { workspace, uid_or_code: listed.uid ?? listed.code };
    const document = await this.documents.get(
      this.client.keyFor(read, workspace, listed.code),
      read,
      (signal) => this.client.call('get_document', args, documentSchema, { ...read, signal }),
    );
    return document.found ? entryOf(listed, document) : undefined;
  }
}

/** The Olog id in OLOG-<FACILITY>-<id>, which has -<WORKSPACE> after it where two codes clashed. */
function numberOf(code: string, workspace: string): number {
  const suffix = `-${workspace}`.toUpperCase();
  const plain = code.toUpperCase().endsWith(suffix) ? code.slice(0, -suffix.length) : code;
  return Number(plain.split('-').findLast((part) => /^\d+$/.test(part)) ?? 0);
}

function entryOf(listed: ListedDocument, document: HubDocument): HubLogbookEntry {
  const body = (document.body_markdown ?? '').trim();
  const [heading = ''] = body.split(/\r?\n\r?\n/, 1);
  const fields = new Map<string, string>();
  for (const part of heading.split(' · ')) {
    const [, name, value = ''] = FIELD.exec(part) ?? [];
    if (name) fields.set(name, value.trim());
  }
  const text = fields.size > 0 ? body.slice(heading.length).trim() : body;
  const [, date, clock] = LOGGED.exec(fields.get('Logged') ?? '') ?? [];
  const listIn = (name: string): string[] =>
    (fields.get(name) ?? '').split(',').flatMap((item) => item.trim() || []);
  return {
    id: listed.code,
    title: listed.title,
    text: document.truncated ? `${text}…` : text,
    createdAt: date ? Date.parse(`${date}T${clock}Z`) || undefined : undefined,
    author: fields.get('By'),
    level: fields.get('Level'),
    logbooks: listIn('Logbooks'),
    tags: listIn('Tags'),
    url: linkOf(document) ?? linkOf(listed),
  };
}

function matches(entry: HubLogbookEntry, { tags, window, accepts }: HubLogbookQuery): boolean {
  const { createdAt = Number.NaN } = entry;
  const inWindow = !window || (createdAt >= window.start && createdAt <= window.end);
  return inWindow && hasAny(entry.tags, tags) && (accepts?.(entry) ?? true);
}

function hasAny(names: readonly string[], wanted: readonly string[] = []): boolean {
  const known = new Set(names.map((name) => name.toLowerCase()));
  return wanted.length === 0 || wanted.some((name) => known.has(name.toLowerCase()));
}

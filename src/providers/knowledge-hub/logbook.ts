// The hub's daily copy of Olog. It cannot filter or sort by date, so the entries with the highest
// numbers are read, and filtered here.
import pLimit from 'p-limit';
import * as z from 'zod';
import { Cache } from '../../core/cache.js';
import type { ReadOptions } from '../../core/call.js';
import { SECOND } from '../../core/time.js';
import { type LogbookEntry, type LogbookMatches, mergeMatches } from '../olog/types.js';
import { type HubClient, type HubRead, REQUESTS_AT_ONCE } from './client.js';
import { documentsSchema, type ListedDocument, linkFields, linkOf, optionalText } from './records.js';
import type { HubLogbookQuery } from './types.js';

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

  async search(query: HubLogbookQuery, options: ReadOptions): Promise<LogbookMatches> {
    const read = { ...options, timeoutMs: TIMEOUT_MS };
    const { parts, notes } = await this.client.gather(read, (id) => this.searchWorkspace(id, query, read));
    const found = mergeMatches(parts, query.limit);
    return { ...found, notes: [...notes, ...found.notes] };
  }

  private async searchWorkspace(
    workspace: string,
    query: HubLogbookQuery,
    read: HubRead,
  ): Promise<LogbookMatches> {
    const args = { workspace, type: 'Logbook Entry', query: query.text, limit: LISTED_DOCUMENTS };
    const { documents, total } = await this.client.call('search_documents', args, documentsSchema, read);
    const newest = documents
      .toSorted((a, b) => numberOf(b.code, workspace) - numberOf(a.code, workspace))
      .slice(0, Math.min(MOST_READ, Math.max(FEWEST_READ, 3 * query.limit)));
    const outcomes = await pLimit(REQUESTS_AT_ONCE).map(newest, (listed) =>
      this.entry(listed, workspace, read),
    );
    const entries = outcomes.filter((entry) => entry !== undefined);

    const listsAll = documents.length >= (total ?? 0);
    const reachesBack = (entries.at(-1)?.createdAt ?? Infinity) < (query.start ?? 0);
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
    return { entries: entries.filter(query.accepts), more, notes };
  }

  /** Undefined for an entry that is confidential, or gone. */
  private async entry(
    listed: ListedDocument,
    workspace: string,
    read: HubRead,
  ): Promise<LogbookEntry | undefined> {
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

function entryOf(listed: ListedDocument, document: HubDocument): LogbookEntry {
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
    createdAt: date ? Date.parse(`${date}T${clock}Z`) || null : null,
    author: fields.get('By') ?? null,
    logbooks: listIn('Logbooks'),
    tags: listIn('Tags'),
    url: linkOf(document) ?? linkOf(listed) ?? null,
  };
}

import * as z from 'zod';
import type { EntryContent, OlogEntry } from './types.js';

const named = z.looseObject({ name: z.string() });

export const storedEntry = z.looseObject({
  id: z.union([z.number(), z.string()]),
  owner: z.string().nullish(),
  title: z.string().nullish(),
  source: z.string().nullish(),
  description: z.string().nullish(),
  createdDate: z.number().min(0).max(8e15).nullish(),
  modifyDate: z.number().nullish(),
  logbooks: z.array(named).nullish(),
  tags: z.array(named).nullish(),
  attachments: z.array(z.looseObject({ filename: z.string().nullish() })).nullish(),
});

export const searchReply = z.object({ logs: z.array(storedEntry) });
export const nameList = z.array(named);

export function entryOf(stored: z.output<typeof storedEntry>): OlogEntry {
  return {
    id: String(stored.id),
    title: stored.title ?? '',
    text: stored.source || stored.description || '',
    logbooks: stored.logbooks?.map(({ name }) => name) ?? [],
    tags: stored.tags?.map(({ name }) => name) ?? [],
    createdAt: stored.createdDate ?? null,
    author: stored.owner ?? null,
    url: null,
    modifiedAt: stored.modifyDate ?? null,
    attachments: stored.attachments?.flatMap(({ filename }) => filename ?? []) ?? [],
    stored,
  };
}

/** Only the fields that `content` has. Olog rebuilds `description` from `source`, but old versions need both. */
export function fieldsOf({ title, text, logbooks, tags }: Partial<EntryContent>): Record<string, unknown> {
  return {
    ...(title !== undefined && { title }),
    ...(text !== undefined && { source: text, description: text }),
    ...(logbooks && { logbooks: logbooks.map((name) => ({ name })) }),
    ...(tags && { tags: tags.map((name) => ({ name })) }),
  };
}

// The hub's search by meaning, or by words in a workspace that has no embedding model.
import * as z from 'zod';
import type { ReadOptions } from '../../core/call.js';
import { redactedStart, redactText } from '../../core/redaction.js';
import { bestOf, EXCERPT_LENGTH, type FoundPassages, type Passage } from '../documents/types.js';
import type { HubClient } from './client.js';
import { documentsSchema, linkFields, linkOf, optionalText } from './records.js';

const MAX_PASSAGES = 20;

const knowledgeSchema = z.union([
  z.object({ available: z.literal(false) }),
  z.object({
    results: z.array(
      z.object({
        title: optionalText,
        where: optionalText,
        excerpt: optionalText,
        record: z.object(linkFields).nullish(),
        score: z.number().nullish(),
        rerank_score: z.number().nullish(),
      }),
    ),
  }),
]);

export async function searchPassages(
  client: HubClient,
  query: string,
  limit: number,
  read: ReadOptions,
): Promise<FoundPassages> {
  async function search(workspace: string): Promise<Passage[]> {
    const args = { workspace, query, limit: Math.min(limit, MAX_PASSAGES) };
    const knowledge = await client.call('search_knowledge', args, knowledgeSchema, read);
    if ('results' in knowledge) {
      return knowledge.results.map(({ title, where, excerpt, record, score, rerank_score }) => {
        const name = linkOf(record ?? {}) ?? title ?? workspace;
        const source = where ? `${name} (${where})` : name;
        return passageOf(source, excerpt ?? '', rerank_score ?? score ?? 0);
      });
    }
    const { documents } = await client.call('search_documents', args, documentsSchema, read);
    return documents.map((document) => {
      const { code, title, excerpt, matched } = document;
      return passageOf(
        linkOf(document) ?? `${code} ${title}`,
        excerpt ?? title,
        matched === 'title' ? 1 : 0.5,
      );
    });
  }

  const { parts, notes } = await client.gather(read, search);
  return { passages: bestOf(parts.flat(), limit), notes };
}

function passageOf(source: string, text: string, score: number): Passage {
  return { source: redactText(source), excerpt: redactedStart(text, EXCERPT_LENGTH), score };
}

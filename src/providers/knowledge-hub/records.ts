// What the hub's records have in common.
import * as z from 'zod';

export const optionalText = z.string().nullish();

/** Present when the hub knows its own web address. */
export const linkFields = { link: optionalText, url: optionalText };

export function linkOf(record: { link?: string | null; url?: string | null }): string | undefined {
  return record.link ?? record.url ?? undefined;
}

export const documentsSchema = z.object({
  total: z.number().nullish(),
  documents: z.array(
    z.object({
      uid: optionalText,
      code: z.string(),
      title: z.string(),
      matched: optionalText,
      excerpt: optionalText,
      ...linkFields,
    }),
  ),
});

export type ListedDocument = z.output<typeof documentsSchema>['documents'][number];

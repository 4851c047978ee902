import type * as z from 'zod';

/** A field of a reply that may be absent or null. Both become undefined. */
export function maybe<T>(schema: z.ZodType<T>): z.ZodType<T | undefined> {
  return schema.nullish().transform((value) => value ?? undefined);
}

// The pieces that all Kubernetes objects are made of, Argo CD's too. Empty fields may be absent or null.
import * as z from 'zod';
import { redactedStart } from '../../core/redaction.js';
import { maybe } from '../nullable.js';

const MAX_MESSAGE_LENGTH = 1000;

export function listOf<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
}

/** An object all of whose fields may be absent, as may the object itself. */
export function part<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  return z.preprocess((value) => value ?? {}, z.object(shape));
}

export const text = maybe(z.string());
export const count = maybe(z.number());
export const flag = maybe(z.boolean());
export const instant = text.transform((time) => (time ? Date.parse(time) || undefined : undefined));
/** Free text, which may quote a command line or a URL with its password. */
export const message = text.transform((said) => said && redactedStart(said, MAX_MESSAGE_LENGTH));
export const labels = z
  .record(z.string(), z.coerce.string())
  .nullish()
  .transform((pairs) => pairs ?? {});

// Arguments that several tools take, described once.
import * as z from 'zod';

/** Something's name: trimmed, on one line, and not empty. */
export const name = z
  .string()
  .trim()
  .min(1)
  .max(500)
  .refine((text) => !/\p{Cc}/u.test(text), 'must not contain control characters');

/** Words to search for. */
export const words = z.string().trim().min(1).max(1000);

export const pvName = name.describe('Exact PV name');
export const deviceName = name.describe('Device name or alias, such as QF12; or an IOC, pod or PV name');
export const namespace = name.optional().describe('Kubernetes namespace');
export const start = name.optional().describe('ISO 8601 (UTC unless zoned), or an age such as -2h');
export const end = name.optional().describe('Like start; default now');

export function integer(min: number, max: number): z.ZodNumber {
  return z.number().int().min(min).max(max);
}

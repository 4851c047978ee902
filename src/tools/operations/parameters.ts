// Arguments that several operations tools take.
import * as z from 'zod';
import { DEFAULT_TOLERANCES } from '../../services/supplies.js';
import { integer, name } from '../parameters.js';

/** Inside the 60 s after which clients give up, with room for planning. */
const LONGEST_WAIT_S = 50;

export const configuration = name.describe('Path such as /Ring/Quads, or id');
export const snapshot = name.describe('Id; or, with configuration, a name or latest');
export const folder = name.describe('Path or id');
export const nodeName = name.refine(
  (text) => !text.includes('/'),
  'must not contain "/", which separates folders',
);
export const comment = z.string().max(10_000).optional();
export const offset = integer(0, 1_000_000).default(0);

export const PAGE_ADVICE = 'For the rest, call again with offset raised by the number of rows shown.';
export const JOB_ADVICE = 'job_status with this job_id and full=true gives all of it.';

export function waitSeconds(usual: number): z.ZodDefault<z.ZodNumber> {
  return z.number().min(0).max(LONGEST_WAIT_S).default(usual);
}

export const tolerances = {
  tolerance: z.number().positive().default(DEFAULT_TOLERANCES.tolerance).describe('Magnet amperes'),
  zero_tolerance: z.number().positive().default(DEFAULT_TOLERANCES.zero_tolerance),
  timeout_s: z
    .number()
    .positive()
    .max(3600)
    .default(DEFAULT_TOLERANCES.timeout_s)
    .describe('Per magnet phase'),
};

export const magnetFile = {
  file_text: z.string().optional(),
  path: name.optional().describe('In git, in place of file_text'),
  repo: name.optional(),
  ref: name.optional(),
};

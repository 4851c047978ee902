import * as z from 'zod';

export const writePolicySchema = z.unknown().optional();

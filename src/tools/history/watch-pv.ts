import * as z from 'zod';
import { COMPARISONS } from '../../services/history/conditions.js';
import { name } from '../parameters.js';
import { readTool } from '../tool.js';

/** Most clients give up on a call after 60 s. */
const MAX_DURATION_S = 55;

export const watchPv = readTool({
  name: 'watch_pv',
  title: 'Watch PVs',
  description:
    'Follows live PVs for a time, or until a condition holds (until=within, target=12, tolerance=0.1). ' +
    'Gives a summary and the changes.',
  toolset: 'history',
  input: {
    pv_names: z.array(name).min(1).max(20),
    duration_s: z.number().min(0.1).max(MAX_DURATION_S).default(10),
    until: z.enum(COMPARISONS).optional(),
    target: z.string().max(500).optional().describe('Number, state or text'),
    tolerance: z.number().min(0).optional(),
    until_pv: name.optional().describe('The PV to test; default all'),
  },
  run: (args, { watchPvs }, call) => watchPvs(args, call),
});

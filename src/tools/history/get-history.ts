import * as z from 'zod';
import { end, integer, name, pvName, start } from '../parameters.js';
import { readTool } from '../tool.js';

export const getHistory = readTool({
  name: 'get_history',
  title: 'PV history',
  description:
    'Archived values of a PV: a window (default the last hour), or its value at one past instant. ' +
    'Many samples are binned, keeping spikes. Values in gaps are unknown.',
  toolset: 'history',
  input: {
    pv_name: pvName,
    start,
    end,
    at: name.optional().describe('One instant, instead of start and end'),
    max_points: integer(10, 2000).optional().describe('Default 120'),
    compare_with: z.array(name).max(5).optional().describe('Further PVs'),
    page_size: integer(1, 50_000).optional().describe('For export: exact samples, in pages'),
  },
  wantsVolume: (args) => (args.max_points ?? args.page_size) !== undefined,
  whenCut: 'Narrow the window, or set max_points or page_size to get it whole.',
  run: (args, { historyReports }, call) => historyReports.answer(args, call),
});

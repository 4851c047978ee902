import * as z from 'zod';
import { end, integer, name, start } from '../parameters.js';
import { readTool } from '../tool.js';

export const getHistory = readTool({
  name: 'get_history',
  title: 'PV history',
  description:
    'Archived values of a PV in a window (default 1 h), binned with spikes kept, or at one instant.',
  toolset: 'history',
  input: {
    pv_name: name,
    start,
    end,
    at: name.optional().describe('One past instant'),
    max_points: integer(10, 2000).optional().describe('Default 120'),
    compare_with: z.array(name).max(5).optional().describe('PVs'),
    page_size: integer(1, 50_000).optional().describe('Raw export'),
  },
  wantsVolume: (args) => (args.max_points ?? args.page_size) !== undefined,
  whenCut: 'Narrow the window, or set max_points or page_size to get it whole.',
  run: (args, { historyReports }, call) => historyReports.answer(args, call),
});

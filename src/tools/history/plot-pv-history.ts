import { randomBytes } from 'node:crypto';
import * as z from 'zod';
import type { PlotReport } from '../../services/history/plots/plot.js';
import { end, integer, name, start } from '../parameters.js';
import { ATTACHMENTS, type Attachments, readTool } from '../tool.js';

export const plotPvHistory = readTool({
  name: 'plot_pv_history',
  title: 'Plot PV history',
  description:
    'A chart of archived PVs with statistics (default the last hour). ' +
    'difference (A-B) and scatter (B against A) take two PVs; fft finds oscillations.',
  toolset: 'history',
  input: {
    pvs: z.array(name).min(1).max(6),
    kind: z.enum(['trend', 'histogram', 'difference', 'scatter', 'fft']).default('trend'),
    start,
    end,
    bins: integer(5, 200).default(50).describe('Of a histogram'),
    title: z.string().trim().max(500).optional(),
  },
  listed: ({ history }) => history.configured,
  async run(args, { plotHistory }, call): Promise<PlotReport> {
    const { report, png, html } = await plotHistory(args, call);
    const uri = `ui://argus/plot/${randomBytes(16).toString('hex')}`;
    const attachments: Attachments = { png, page: { uri, html } };
    return Object.assign(report, { [ATTACHMENTS]: attachments });
  },
});

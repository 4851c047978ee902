import * as z from 'zod';
import { pvName } from '../parameters.js';
import { writeTool } from '../tool.js';

export const setPv = writeTool({
  name: 'set_pv',
  title: 'Write a PV',
  toolset: 'pvs',
  description:
    'Write one PV on the real machine, only when the user asks. It checks limits and site policy, waits for ' +
    'completion and reads back: report verified and readback.',
  input: {
    pv_name: pvName,
    value: z
      .unknown()
      .refine((value) => value !== undefined)
      .describe('A number without its unit, text, an enum label or index, or an array'),
  },
  plan: ({ pv_name, value }, { pvWrites }, call) => pvWrites.planOne({ name: pv_name, value }, call),
});

import * as z from 'zod';
import type { Call } from '../../core/call.js';
import { unique } from '../../core/collections.js';
import { invalid } from '../../core/errors.js';
import type { Services } from '../../services/index.js';
import {
  type ManyReadings,
  type OneReading,
  type PvMetadata,
  showMany,
  showMetadata,
  showOne,
} from '../../services/pvs/readings.js';
import { integer, name, pvName } from '../parameters.js';
import { readTool } from '../tool.js';

const MAX_NAMES = 10_000;
const MAX_MATCHES = 500;

type PatternReadings = ManyReadings & { pattern: string; truncated?: string; note?: string };

export type GetPvResult = (OneReading & Partial<PvMetadata>) | ManyReadings | PatternReadings;

export const getPv = readTool({
  name: 'get_pv',
  title: 'Read PVs',
  toolset: 'pvs',
  description:
    'Read live values. Give one of pv_name (with units, time and alarm), pv_names or pattern. ' +
    'For what is wrong with a device, use diagnose_device.',
  input: {
    pv_name: pvName.optional(),
    // Not `name`: in a long list, one that is unfit fails alone.
    pv_names: z.array(z.string()).min(1).max(MAX_NAMES).optional(),
    pattern: name
      .optional()
      .describe(`* within one ":" level, ** across, ?, {a,b}; ${MAX_MATCHES} matches at most`),
    metadata: z.boolean().optional().describe('With pv_name: add limits, states and write access'),
    as_text: z.boolean().optional().describe('Read a byte array or long string as text'),
    max_elements: integer(1, 5_000_000).optional().describe('With pv_name: array elements to return'),
  },
  wantsVolume: (args) => Boolean(args.pv_names ?? args.max_elements ?? args.as_text),
  whenCut: 'Narrow the pattern, list the PVs in pv_names, or set max_elements or as_text.',
  async run(args, services, call): Promise<GetPvResult> {
    const { pv_name, pv_names, pattern, as_text: asText, max_elements: maxElements } = args;
    const given = [pv_name, pv_names, pattern].filter((argument) => argument !== undefined);
    if (given.length !== 1) throw invalid('Give exactly one of pv_name, pv_names and pattern.');
    if (pattern) return readMatching(pattern, services, call);

    const { pvs } = services;
    const options = { signal: call.signal, asText, withUnits: pv_name !== undefined };
    if (!pv_name) return showMany(await pvs.many(unique(pv_names?.map((one) => one.trim()) ?? []), options));
    if (!args.metadata) return showOne(await pvs.one(pv_name, options), { maxElements, asText });
    const described = await pvs.describe(pv_name, options);
    return { ...showOne(described, { maxElements, asText }), ...showMetadata(described) };
  },
});

async function readMatching(
  pattern: string,
  { channels, pvs }: Services,
  call: Call,
): Promise<PatternReadings> {
  const { names, truncated } = await channels.matching(pattern, MAX_MATCHES, call);
  return {
    pattern,
    truncated: truncated ? `Only the first ${MAX_MATCHES} matches were read. Narrow the pattern.` : undefined,
    note:
      names.length === 0 ? 'No listed PV matches. * stays within one ":" level; ** crosses them.' : undefined,
    ...showMany(await pvs.many(names, { signal: call.signal })),
  };
}

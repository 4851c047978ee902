import * as z from 'zod';
import type { Services } from '../../services/index.js';
import { integer, name } from '../parameters.js';
import { readTool, writeTool } from '../tool.js';
import {
  comment,
  configuration,
  folder,
  JOB_ADVICE,
  magnetFile,
  nodeName,
  offset,
  PAGE_ADVICE,
  snapshot,
  tolerances,
  waitSeconds,
} from './parameters.js';

const listed = ({ snapshots }: Services): boolean => snapshots.isConfigured;

export const checkMagnetFile = readTool({
  name: 'check_magnet_file',
  title: 'Check a magnet file',
  description:
    'Read a magnet file (CSV Name,Prefix,Current,State, or .dat), and show its faults and each row beside the live supply.',
  toolset: 'operations',
  input: { ...magnetFile, offset },
  listed,
  whenCut: PAGE_ADVICE,
  run: (args, { magnetSets }, call) => magnetSets.files.check(args, call),
});

export const createMagnetSet = writeTool({
  name: 'create_magnet_set',
  title: 'Store a magnet file',
  description: "Store a magnet file's values as a snapshot, for apply_magnet_set. Writes no PV.",
  toolset: 'operations',
  onlyAdds: true,
  input: { ...magnetFile, name: nodeName, folder, create_folders: z.boolean().default(false), comment },
  listed,
  plan: (args, { magnetSets }, call) => magnetSets.planCreate(args, call),
});

export const applyMagnetSet = writeTool({
  name: 'apply_magnet_set',
  title: 'Apply a magnet set',
  description:
    "Move magnet supplies. set: to a snapshot. pretune: 1/steps_left of the way there. standby, on: a configuration's supplies. None is switched off under current.",
  toolset: 'operations',
  confirm: 'always',
  input: {
    action: z.enum(['set', 'pretune', 'standby', 'on']),
    snapshot: snapshot.optional(),
    configuration: configuration.optional(),
    steps_left: integer(1, 10_000).optional(),
    magnets: z.array(name).min(1).max(2000).optional().describe('Default: all'),
    ...tolerances,
    wait_s: waitSeconds(40),
  },
  listed,
  whenCut: JOB_ADVICE,
  plan: (args, { magnetSets }, call) => magnetSets.planApply(args, call),
});

export const archivePvs = writeTool({
  name: 'archive_pvs',
  title: 'Archive PVs',
  description:
    'Ask the archiver to record up to 2000 PVs: named, matched, or those of a magnet file or a configuration.',
  toolset: 'operations',
  onlyAdds: true,
  input: {
    pv_names: z.array(name).max(2000).optional(),
    patterns: z.array(name).max(100).optional(),
    ...magnetFile,
    configuration: configuration.optional(),
    include_readbacks: z.boolean().default(true),
    include_not_answering: z.boolean().default(false),
  },
  listed: ({ archiveRequests }) => archiveRequests.isConfigured,
  whenCut: 'The summary counts them all.',
  plan: (args, { archiveRequests }, call) => archiveRequests.plan(args, call),
});

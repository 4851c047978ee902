import * as z from 'zod';
import { integer, name, words } from '../parameters.js';
import { readTool, writeTool } from '../tool.js';
import {
  comment,
  configuration,
  folder,
  JOB_ADVICE,
  nodeName,
  offset,
  PAGE_ADVICE,
  snapshot,
  tolerances,
  waitSeconds,
} from './parameters.js';

const MAX_PVS = 20_000;

/** A bare name is taken too, but not published: Gemini rejects a schema with a union. */
const savedPv = z.preprocess(
  (pv) => (typeof pv === 'string' ? { setpoint: pv } : pv),
  z.strictObject({ setpoint: name, readback: z.preprocess((pv) => pv || undefined, name.optional()) }),
);

export const searchSnapshots = readTool({
  name: 'search_snapshots',
  title: 'Find snapshots',
  description:
    "Browse save-and-restore, newest first: a configuration's snapshots, a node's children, or nodes that match words or one tag (golden). With no argument, the top folders.",
  toolset: 'operations',
  input: {
    configuration: configuration.optional(),
    node_id: name.optional(),
    query: words.optional(),
    offset,
  },
  whenCut: PAGE_ADVICE,
  run: (args, { snapshots }, call) => snapshots.reader.search(args, call),
});

export const getSnapshot = readTool({
  name: 'get_snapshot',
  title: 'Show a snapshot',
  description: "A snapshot's saved values, or a configuration's PVs.",
  toolset: 'operations',
  input: { node_id: name.describe('Id or path'), offset },
  whenCut: PAGE_ADVICE,
  run: (args, { snapshots }, call) => snapshots.reader.content(args.node_id, args.offset, call),
});

export const compareSnapshot = readTool({
  name: 'compare_snapshot',
  title: 'Compare a snapshot',
  description:
    'What differs between a snapshot and the live machine, or another snapshot. Largest differences first.',
  toolset: 'operations',
  input: {
    snapshot: name.describe('Id or name; or, with configuration, latest'),
    configuration: configuration.optional(),
    against: name.optional().describe('Another snapshot; default live'),
    limit: integer(1, 20_000).default(100),
  },
  listed: ({ snapshots }) => snapshots.isConfigured,
  wantsVolume: ({ limit }) => limit > 100,
  whenCut: 'A limit above 100 lifts the size cap.',
  run: (args, { snapshots }, call) => snapshots.compare(args, call),
});

export const createConfiguration = writeTool({
  name: 'create_saverestore_configuration',
  title: 'Create a configuration',
  description: "Create the list of PVs that snapshots will save, from devices' setpoints and from PV names.",
  toolset: 'operations',
  onlyAdds: true,
  input: {
    name: nodeName,
    folder,
    devices: z.array(name).max(2000).optional(),
    include_readbacks: z.boolean().default(true),
    pvs: z.array(savedPv).max(MAX_PVS).optional(),
    description: comment,
    create_folders: z.boolean().default(false),
  },
  whenCut: 'get_snapshot lists all its PVs.',
  plan: (args, { snapshots }, call) => snapshots.writer.planConfiguration(args, call),
});

export const takeSnapshot = writeTool({
  name: 'take_saverestore_snapshot',
  title: 'Take a snapshot',
  description: "Save the present values of a configuration's PVs.",
  toolset: 'operations',
  onlyAdds: true,
  input: { configuration, name: name.optional(), comment },
  whenCut: 'get_snapshot lists all its PVs.',
  plan: (args, { snapshots }, call) => snapshots.writer.planSnapshot(args, call),
});

export const restoreSnapshot = writeTool({
  name: 'restore_saverestore_snapshot',
  title: 'Restore a snapshot',
  description:
    "Write a snapshot's values to the machine, and read them back. To undo a restore, pass its result's undo as snapshot.",
  toolset: 'operations',
  confirm: 'always',
  input: {
    snapshot,
    configuration: configuration.optional(),
    exclude: z.array(name).max(MAX_PVS).optional().describe('PVs to leave alone'),
    ...tolerances,
    wait_s: waitSeconds(40),
  },
  whenCut: JOB_ADVICE,
  plan: (args, { snapshots }, call) => snapshots.planRestore(args, call),
});

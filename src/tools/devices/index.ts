import { shownProperties } from '../../services/devices/summary.js';
import { deviceName, integer, name, words } from '../parameters.js';
import { readTool } from '../tool.js';

const USUAL_CHANNELS = 50;

export interface PvSearchResult {
  count: number;
  truncated?: string;
  note?: string;
  candidates?: string[];
  channels: {
    name: string;
    owner: string | null;
    properties: Record<string, string>;
    tags: readonly string[];
  }[];
}

const getDevice = readTool({
  name: 'get_device',
  title: 'Look up a device',
  description:
    "A device's PVs (setpoints, readbacks, interlocks), IOC, pod and ArgoCD app, with no live values. " +
    'Spoken names work; a typo gives candidates. For its health use diagnose_device.',
  toolset: 'devices',
  input: { device_name: deviceName },
  whenCut: 'Use search_pvs for the rest of its PVs.',
  run: ({ device_name }, { deviceReports, iocs }, call) => deviceReports.of(device_name, iocs, call),
});

const searchPvs = readTool({
  name: 'search_pvs',
  title: 'Find PVs',
  description: 'Find PV names and their IOCs in ChannelFinder. All given arguments must match.',
  toolset: 'devices',
  input: {
    query: name.optional().describe('Glob (SR:Q*), part of a name, or words (linac quad current)'),
    tag: name.optional(),
    property: name.optional().describe('name or name=glob, such as iocName=ps01'),
    limit: integer(1, 50_000).default(USUAL_CHANNELS),
  },
  wantsVolume: ({ limit }) => limit > USUAL_CHANNELS,
  whenCut: 'Narrow the search, or raise limit.',
  async run(search, services, call): Promise<PvSearchResult> {
    const { channels, truncated, note, candidates } = await services.channels.search(search, call);
    return {
      count: channels.length,
      truncated: truncated
        ? `More than ${channels.length} match. Narrow the search, or raise limit.`
        : undefined,
      note,
      candidates,
      channels: channels.map((channel) => ({
        name: channel.name,
        owner: channel.owner ?? null,
        properties: shownProperties(channel.properties),
        tags: channel.tags,
      })),
    };
  },
});

const listBeamlineDevices = readTool({
  name: 'list_beamline_devices',
  title: 'List devices',
  description:
    "List the inventory's devices with their key PVs, a page at a time. device_count is the total.",
  toolset: 'devices',
  input: {
    query: words.optional().describe('Plain words, such as linac quads'),
    devgroup: name.optional().describe('mag, vac, mot, cam, cool...'),
    devfunc: name.optional().describe('QUA, COR, DIP, SOL...'),
    zone: name.optional(),
    limit: integer(1, 10_000).optional(),
    offset: integer(0, 1_000_000).default(0),
    repo: name.optional(),
    path: name.optional(),
    ref: name.optional(),
    workspace: name.optional(),
  },
  wantsVolume: ({ limit }) => limit !== undefined,
  whenCut: 'Ask for fewer with limit, and page with offset.',
  run: (query, { beamlineList }, call) => beamlineList.page(query, call),
});

export const deviceTools = [getDevice, searchPvs, listBeamlineDevices] as const;

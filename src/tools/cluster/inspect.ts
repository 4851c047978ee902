import * as z from 'zod';
import { MAX_TARGETS } from '../../services/cluster/connectivity.js';
import type { Services } from '../../services/index.js';
import { integer, name, namespace } from '../parameters.js';
import { readTool } from '../tool.js';

/** A number out of range is brought into it, not refused. */
function clamped(min: number, max: number, usual: number): z.ZodDefault<z.ZodNumber> {
  return z
    .number()
    .overwrite((value) => Math.min(max, Math.max(min, Math.round(value))))
    .default(usual)
    .describe(`${min} to ${max}`);
}

const windowMinutes = clamped(1, 60, 5);

function canInspect({ iocs }: Services): boolean {
  return iocs.hasKubernetes || iocs.hasPrometheus;
}

export const inspectPod = readTool({
  name: 'inspect_pod',
  title: 'Inspect a pod',
  toolset: 'cluster',
  description:
    'Why a pod is unwell: containers, last termination, events, node and network figures, with findings. Give pod or ioc.',
  input: { pod: name.optional(), ioc: name.optional(), namespace, window_minutes: windowMinutes },
  listed: canInspect,
  run: (args, { inspection }, call) => inspection.pod(args, args.window_minutes, call),
});

export const inspectNode = readTool({
  name: 'inspect_node',
  title: 'Inspect a node',
  toolset: 'cluster',
  description:
    'When several IOCs on one node suffer: its state, pods, dropped UDP, link saturation, CPU and memory, with findings.',
  input: { node: name, window_minutes: windowMinutes },
  listed: canInspect,
  run: (args, { inspection }, call) => inspection.node(args.node, args.window_minutes, call),
});

export const checkConnectivity = readTool({
  name: 'check_connectivity',
  title: 'Probe hardware',
  toolset: 'cluster',
  description:
    "Is an IOC's hardware reachable? Ping, TCP and GigE camera probes from ARGUS and the IOC's pod. " +
    `Only inventory addresses and networks that the site allows; ${MAX_TARGETS} at most.`,
  input: {
    ioc: name.optional(),
    hosts: z.array(name).max(MAX_TARGETS).optional(),
    port: integer(1, 65_535).optional(),
    namespace,
    vantage: z.enum(['auto', 'argus', 'ioc', 'both']).default('auto'),
    count: clamped(1, 5, 3).describe('Pings, 1 to 5'),
  },
  listed: ({ connectivity }) => connectivity.isSetUp,
  run: (args, { connectivity }, call) => connectivity.check(args, call),
});

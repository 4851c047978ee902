import * as z from 'zod';
import { SECOND } from '../../core/time.js';
import { deviceName, integer, name, namespace } from '../parameters.js';
import { readTool } from '../tool.js';

const diagnoseDevice = readTool({
  name: 'diagnose_device',
  title: 'Diagnose a device',
  description:
    'Start here for "what is wrong with X?", "is it live?" or "why did it not move?". Joins live PVs, trend, pod, logs, deployment, logbook and manuals into a verdict, root cause, evidence, next step and timeline. At most 8 KB.',
  toolset: 'diagnosis',
  input: {
    device_name: deviceName,
    detail: z.enum(['summary', 'full']).default('summary').describe('full: whole log and trend'),
    timeout_s: z.number().min(0.1).max(60).optional().describe('Default 3'),
  },
  wantsVolume: ({ detail }) => detail === 'full',
  run: ({ device_name, detail, timeout_s }, { diagnosis }, call) =>
    diagnosis.diagnose(
      device_name,
      { full: detail === 'full', timeoutMs: timeout_s && timeout_s * SECOND },
      call,
    ),
});

const deviceStatus = readTool({
  name: 'device_status',
  title: 'Device status',
  description:
    "A quick verdict on one device from its live PVs (up to 30 listed) and its IOC's pod. For the why, use diagnose_device.",
  toolset: 'diagnosis',
  input: { device_name: deviceName },
  run: ({ device_name }, { diagnosis }, call) => diagnosis.status(device_name, call),
});

const beamlineStatus = readTool({
  name: 'beamline_status',
  title: 'Beamline status',
  description:
    'Checks every device of a zone, IOC or name pattern, and groups the faults by common cause. Lists devices worst first, in pages.',
  toolset: 'diagnosis',
  input: {
    beamline: name.describe('Zone, beamline, IOC, or a glob of device or PV names such as SR:*'),
    offset: integer(0, 1_000_000).default(0).describe('Devices to skip'),
  },
  run: ({ beamline, offset }, { diagnosis }, call) => diagnosis.beamlineStatus(beamline, offset, call),
});

const machineSummary = readTool({
  name: 'machine_summary',
  title: 'Machine summary',
  description:
    'For "what is down or in alarm now?". Checks all devices and IOCs, and groups the faults by common cause (the 20 worst).',
  toolset: 'diagnosis',
  input: { namespace },
  run: (args, { diagnosis }, call) => diagnosis.machineSummary(call, args.namespace),
});

export const diagnosisTools = [diagnoseDevice, deviceStatus, beamlineStatus, machineSummary] as const;

import { MAX_WAIT_SECONDS } from '../../services/cluster/restart.js';
import { integer, name, namespace } from '../parameters.js';
import { readTool, writeTool } from '../tool.js';

export const listIocs = readTool({
  name: 'list_iocs',
  title: 'List IOCs',
  toolset: 'cluster',
  description:
    "The IOCs' pods with readiness, restarts and node; unready ones first, about 100 a page. For the health of devices, use machine_summary.",
  input: { namespace, offset: integer(0, 1_000_000).default(0) },
  run: (args, services, call) => services.listIocs(args.namespace, args.offset, call),
});

export const restartIoc = writeTool({
  name: 'restart_ioc',
  title: 'Restart an IOC',
  toolset: 'cluster',
  description:
    'Restart an IOC by deleting its pod, and report what came back. Its devices drop meanwhile: to see which, use beamline_status with the IOC name, not this. ' +
    'Use diagnose_device first: a restart cures no hardware fault, interlock or bad configuration.',
  input: {
    pod_name: name.describe('Exact pod name, from list_iocs'),
    namespace: name,
    timeout_s: integer(0, MAX_WAIT_SECONDS).default(MAX_WAIT_SECONDS).describe('How long to wait for it'),
  },
  plan: (args, { restarts }, call) =>
    restarts.plan({ name: args.pod_name, namespace: args.namespace }, args.timeout_s, call),
});

import * as z from 'zod';
import { WORKLOAD_KINDS } from '../../providers/kubernetes/types.js';
import { REMOVAL_ACTIONS } from '../../services/cluster/leftover-removal.js';
import { name, namespace } from '../parameters.js';
import { readTool, writeTool } from '../tool.js';

export const findLeftoverIocs = readTool({
  name: 'find_leftover_iocs',
  title: 'Find leftover IOCs',
  toolset: 'cluster',
  description:
    'IOC workloads that neither Argo CD nor the inventory has any more. They cause duplicate PVs and fights over hardware.',
  input: { namespace },
  listed: ({ iocs }) => iocs.hasKubernetes,
  run: (args, { leftovers, iocs }, call) => leftovers.find(args.namespace ?? iocs.defaultNamespace, call),
});

export const removeLeftoverIoc = writeTool({
  name: 'remove_leftover_ioc',
  title: 'Remove a leftover IOC',
  toolset: 'cluster',
  description: 'Stop (the default, reversible) or delete a workload that find_leftover_iocs calls removable.',
  input: {
    name,
    kind: z.enum(WORKLOAD_KINDS).default('StatefulSet'),
    namespace,
    action: z.enum(REMOVAL_ACTIONS).default('scale_to_zero'),
  },
  confirm: 'always',
  listed: ({ iocs }) => iocs.hasKubernetes,
  plan: ({ action, namespace, ...workload }, { leftoverRemoval, iocs }, call) =>
    leftoverRemoval.plan({ ...workload, namespace: namespace ?? iocs.defaultNamespace }, action, call),
});

import { checkConnectivity, inspectNode, inspectPod } from './inspect.js';
import { listIocsTool, restartIoc } from './iocs.js';
import { findLeftoverIocs, removeLeftoverIoc } from './leftovers.js';

export const clusterTools = [
  listIocsTool,
  restartIoc,
  inspectPod,
  inspectNode,
  checkConnectivity,
  findLeftoverIocs,
  removeLeftoverIoc,
] as const;

import { checkConnectivity, inspectNode, inspectPod } from './inspect.js';
import { listIocs, restartIoc } from './iocs.js';
import { findLeftoverIocs, removeLeftoverIoc } from './leftovers.js';

export const clusterTools = [
  listIocs,
  restartIoc,
  inspectPod,
  inspectNode,
  checkConnectivity,
  findLeftoverIocs,
  removeLeftoverIoc,
] as const;

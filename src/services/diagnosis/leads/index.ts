import type { Lead } from '../investigation.js';
import * as archive from './archive.js';
import * as cluster from './cluster.js';
import * as epics from './epics.js';
import * as knowledge from './knowledge.js';

/** What PVs and the pod can tell. */
export const QUICK_LEADS: readonly Lead[] = [
  epics.livePvs,
  cluster.pod,
  epics.secondLooks,
  epics.neighbours,
  cluster.workload,
  cluster.node,
  cluster.previousLog,
];

export const ALL_LEADS: readonly Lead[] = [
  ...QUICK_LEADS,
  archive.primaryTrend,
  cluster.application,
  cluster.podLog,
  knowledge.recentEntries,
  knowledge.manuals,
  epics.duplicates,
  epics.witnesses,
  archive.setpointTrends,
  archive.suspectTrends,
  archive.lastActiveTrend,
  cluster.events,
  cluster.initLog,
  cluster.wholeLog,
  cluster.figures,
  knowledge.earlierEntries,
  knowledge.manualsOnCause,
];

import { applyMagnetSet, archivePvs, checkMagnetFile, createMagnetSet } from './magnets.js';
import { cancelJob, executeProcedure, jobStatus, listProcedures } from './procedures.js';
import {
  compareSnapshot,
  createConfiguration,
  getSnapshot,
  restoreSnapshot,
  searchSnapshots,
  takeSnapshot,
} from './snapshots.js';

export const operationTools = [
  searchSnapshots,
  getSnapshot,
  compareSnapshot,
  createConfiguration,
  takeSnapshot,
  restoreSnapshot,
  checkMagnetFile,
  createMagnetSet,
  applyMagnetSet,
  archivePvs,
  listProcedures,
  executeProcedure,
  jobStatus,
  cancelJob,
] as const;

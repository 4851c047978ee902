// The one place that wires providers to services.
import type { Log } from '../core/log.js';
import type { Settings } from '../core/settings.js';
import type { Providers } from '../providers/index.js';
import type { Store } from '../providers/store/types.js';
import { type ClusterServices, createClusterServices } from './cluster/index.js';
import { createDeviceServices, type DeviceServices } from './devices/index.js';
import { createDiagnosisServices, type DiagnosisServices } from './diagnosis/index.js';
import { createHistoryServices, type HistoryServices } from './history/index.js';
import { createKnowledgeServices, type KnowledgeServices } from './knowledge/index.js';
import { createLogbookServices, type LogbookServices } from './logbook/index.js';
import { createLogServices, type LogServices } from './logs/index.js';
import { createOperationServices, type OperationServices } from './operations/index.js';
import { createPvServices, type PvServices } from './pvs/index.js';
import { createShiftServices, type ShiftServices } from './shift/index.js';
import type { Site } from './site.js';
import { StatusService } from './status.js';
import { createWriteServices, type WriteServices } from './writes/index.js';

/** All that a tool can reach. Providers are not part of it. */
export type Services = DeviceServices &
  PvServices &
  WriteServices &
  HistoryServices &
  ClusterServices &
  LogbookServices &
  LogServices &
  KnowledgeServices &
  DiagnosisServices &
  ShiftServices &
  OperationServices & { status: StatusService };

interface Foundations extends Providers {
  settings: Settings;
  site: Site;
  store: Store;
  log: Log;
  secrets: readonly string[];
  /** Registers work for shutdown. The latest runs first, and all before the providers close. */
  onClose(stop: () => void | Promise<void>): void;
}

/** Each area declares what it needs, and may use the providers and every area above it. */
export function createServices(needs: Foundations): Services {
  const withDevices = { ...needs, ...createDeviceServices(needs) };
  const withPvs = { ...withDevices, ...createPvServices(withDevices) };
  const withWrites = { ...withPvs, ...createWriteServices(withPvs) };
  const withHistory = { ...withWrites, ...createHistoryServices(withWrites) };
  const withCluster = { ...withHistory, ...createClusterServices(withHistory) };
  const withLogbook = { ...withCluster, ...createLogbookServices(withCluster) };
  const withLogs = { ...withLogbook, ...createLogServices(withLogbook) };
  const withKnowledge = { ...withLogs, ...createKnowledgeServices(withLogs) };
  const withDiagnosis = { ...withKnowledge, ...createDiagnosisServices(withKnowledge) };
  const withShift = { ...withDiagnosis, ...createShiftServices(withDiagnosis) };
  const withOperations = { ...withShift, ...createOperationServices(withShift) };
  return { ...withOperations, status: new StatusService(withOperations) };
}

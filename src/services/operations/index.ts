import type { Call } from '../../core/call.js';
import type { Log } from '../../core/log.js';
import type { Settings } from '../../core/settings.js';
import type { Archiver } from '../../providers/archiver/types.js';
import type { Epics } from '../../providers/epics/types.js';
import type { Git } from '../../providers/git/types.js';
import type { SaveRestore } from '../../providers/save-restore/types.js';
import type { Store } from '../../providers/store/types.js';
import type { Channels, Devices } from '../devices/types.js';
import type { WritePlan } from '../writes/plan.js';
import { type ArchiveRequest, type ArchiveResult, planArchiving } from './archiving.js';
import { JobRunner } from './jobs/runner.js';
import { Live } from './live.js';
import { MagnetSetApplier } from './magnets/applying.js';
import { type CreatedMagnetSet, type MagnetSetDraft, planMagnetSet } from './magnets/creating.js';
import { MagnetFiles } from './magnets/files.js';
import { ProcedureRunner } from './procedures/execution.js';
import { ProcedureLibrary } from './procedures/library.js';
import type { StepNeeds } from './procedures/step-planner.js';
import { SnapshotReader } from './snapshots/reading.js';
import { Restorer } from './snapshots/restore.js';
import { SnapshotWriter } from './snapshots/saving.js';
import { SavedStates } from './snapshots/sources.js';
import { SnapshotTree } from './snapshots/tree.js';

export interface OperationServices {
  snapshots: { isConfigured: boolean; reader: SnapshotReader; writer: SnapshotWriter; restorer: Restorer };
  magnetSets: {
    files: MagnetFiles;
    applier: MagnetSetApplier;
    planCreate(draft: MagnetSetDraft, call: Call): Promise<WritePlan<CreatedMagnetSet>>;
  };
  archiveRequests: {
    isConfigured: boolean;
    plan(request: ArchiveRequest, call: Call): Promise<WritePlan<ArchiveResult>>;
  };
  procedures: { isConfigured: boolean; library: ProcedureLibrary; runner: ProcedureRunner };
  jobs: JobRunner;
}

interface Needs extends Omit<StepNeeds, 'live' | 'writer'> {
  settings: Pick<Settings, 'ARGUS_PROCEDURES_PATH'>;
  epics: Epics | undefined;
  saveRestore: SaveRestore | undefined;
  archiver: Archiver | undefined;
  git: Git | undefined;
  devices: Devices;
  channels: Channels;
  store: Store;
  log: Log;
}

export function createOperationServices(needs: Needs): OperationServices {
  const jobs = new JobRunner(needs);
  const base = { ...needs, jobs, live: new Live(needs.epics), tree: new SnapshotTree(needs.saveRestore) };
  const parts = {
    ...base,
    states: new SavedStates(base),
    writer: new SnapshotWriter(base),
    files: new MagnetFiles(base),
    library: new ProcedureLibrary(needs.settings.ARGUS_PROCEDURES_PATH),
  };
  return {
    snapshots: {
      isConfigured: needs.saveRestore !== undefined,
      reader: new SnapshotReader(parts),
      writer: parts.writer,
      restorer: new Restorer(parts),
    },
    magnetSets: {
      files: parts.files,
      applier: new MagnetSetApplier(parts),
      planCreate: (draft, call) => planMagnetSet(draft, parts, call),
    },
    archiveRequests: {
      isConfigured: needs.archiver !== undefined,
      plan: (request, call) => planArchiving(request, parts, call),
    },
    procedures: {
      isConfigured: needs.settings.ARGUS_PROCEDURES_PATH !== undefined,
      library: parts.library,
      runner: new ProcedureRunner(parts),
    },
    jobs,
  };
}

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
import { type JobAnswer, JobRunner } from './jobs/runner.js';
import { Live } from './live.js';
import { type AppliedMagnetSet, type MagnetSetRequest, planMagnetMoves } from './magnets/applying.js';
import { type CreatedMagnetSet, type MagnetSetDraft, planMagnetSet } from './magnets/creating.js';
import { MagnetFiles } from './magnets/files.js';
import { type ProcedureRequest, type ProcedureResult, planProcedure } from './procedures/execution.js';
import { ProcedureLibrary } from './procedures/library.js';
import type { StepNeeds } from './procedures/step-planner.js';
import { type ComparisonRequest, compareSnapshot, type SnapshotComparison } from './snapshots/comparing.js';
import { SnapshotReader } from './snapshots/reading.js';
import { planRestoreJob, type RestoreRequest, type RestoreResult } from './snapshots/restore.js';
import { SnapshotWriter } from './snapshots/saving.js';
import { SavedStates } from './snapshots/sources.js';
import { SnapshotTree } from './snapshots/tree.js';

type Planner<Request, Result> = (request: Request, call: Call) => Promise<WritePlan<Result>>;

export interface OperationServices {
  snapshots: {
    isConfigured: boolean;
    reader: SnapshotReader;
    writer: SnapshotWriter;
    compare(request: ComparisonRequest, call: Call): Promise<SnapshotComparison>;
    planRestore: Planner<RestoreRequest, JobAnswer<RestoreResult>>;
  };
  magnetSets: {
    files: MagnetFiles;
    planCreate: Planner<MagnetSetDraft, CreatedMagnetSet>;
    planApply: Planner<MagnetSetRequest, JobAnswer<AppliedMagnetSet>>;
  };
  archiveRequests: { isConfigured: boolean; plan: Planner<ArchiveRequest, ArchiveResult> };
  procedures: {
    isConfigured: boolean;
    library: ProcedureLibrary;
    plan: Planner<ProcedureRequest, JobAnswer<ProcedureResult>>;
  };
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
      reader: new SnapshotReader(parts.tree),
      writer: parts.writer,
      compare: (request, call) => compareSnapshot(request, parts, call),
      planRestore: (request, call) => planRestoreJob(request, parts, call),
    },
    magnetSets: {
      files: parts.files,
      planApply: (request, call) => planMagnetMoves(request, parts, call),
      planCreate: (draft, call) => planMagnetSet(draft, parts, call),
    },
    archiveRequests: {
      isConfigured: needs.archiver !== undefined,
      plan: (request, call) => planArchiving(request, parts, call),
    },
    procedures: {
      isConfigured: needs.settings.ARGUS_PROCEDURES_PATH !== undefined,
      library: parts.library,
      plan: (request, call) => planProcedure(request, parts, call),
    },
    jobs,
  };
}

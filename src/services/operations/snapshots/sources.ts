// What can be restored or compared: a snapshot, or the values that one of our own jobs overwrote.
import type { ReadOptions } from '../../../core/call.js';
import { invalid } from '../../../core/errors.js';
import type { PvValue } from '../../../providers/epics/types.js';
import type { ConfiguredPv, SnapshotItem } from '../../../providers/save-restore/types.js';
import type { PreviousValue } from '../jobs/records.js';
import { isUndoId, type JobRunner } from '../jobs/runner.js';
import type { Comparable } from './differences.js';
import { labelOf, type SnapshotTree } from './tree.js';

export interface SnapshotName {
  unique_id: string;
  name: string;
  label: string;
}

export interface SavedPv extends ConfiguredPv {
  /** Absent when there is no value to go by, and `unusable` then says why. */
  saved?: Comparable;
  unusable?: string;
  savedReadback?: PvValue;
}

export interface SavedState {
  snapshot: SnapshotName;
  pvs: SavedPv[];
}

export class SavedStates {
  constructor(private readonly needs: { tree: SnapshotTree; jobs: JobRunner }) {}

  /** Like `load`, but a name needs no configuration if only one snapshot has it. */
  async find(reference: string, configuration: string | undefined, read: ReadOptions): Promise<SavedState> {
    const isLocated = configuration !== undefined || isUndoId(reference);
    const located = isLocated ? reference : await this.needs.tree.snapshotIdOf(reference, read);
    return this.load(located, configuration, read);
  }

  async load(reference: string, configuration: string | undefined, read: ReadOptions): Promise<SavedState> {
    if (isUndoId(reference)) return this.overwritten(reference);
    const { tree } = this.needs;
    const node = await tree.snapshot(reference, configuration, read);
    const items = await tree.service.items(node, read);
    return {
      snapshot: { unique_id: node.id, name: node.name, label: labelOf(node) },
      pvs: items.map(savedPvOf),
    };
  }

  private async overwritten(undoId: string): Promise<SavedState> {
    const { job_id, started_at, previous_values } = await this.needs.jobs.recordToUndo(undoId);
    if (!previous_values) throw invalid(`${job_id} kept no previous values, so it cannot be undone.`);
    return {
      snapshot: {
        unique_id: undoId,
        name: undoId,
        label: `the values from before ${job_id} (${started_at})`,
      },
      pvs: Object.entries(previous_values).map(([name, previous]) => overwrittenPvOf(name, previous)),
    };
  }
}

/** An undo is needed in a hurry, so a value that can never be written does not hold up the others. */
function overwrittenPvOf(name: string, { unusable, ...saved }: PreviousValue): SavedPv {
  return unusable ? { name, readOnly: false, unusable } : { name, readOnly: false, saved };
}

function savedPvOf({ pv, value, readback }: SnapshotItem): SavedPv {
  if (!value) return { ...pv, unusable: 'null when saved: it was not connected' };
  if (value.severity === 'INVALID') return { ...pv, unusable: 'INVALID when saved' };
  if (value.elementType === 'structure') return { ...pv, unusable: 'a table or other structure' };
  return { ...pv, saved: value, savedReadback: readback?.value };
}

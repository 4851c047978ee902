// Stores a magnet file's values, never live ones, as a configuration and a snapshot.
import type { Call } from '../../../core/call.js';
import { counted } from '../../../core/text.js';
import type { SavedValue, SnapshotItem } from '../../../providers/save-restore/types.js';
import { commandedState, pvOf, type SupplyState } from '../../supplies.js';
import type { WritePlan } from '../../writes/plan.js';
import { type FollowUp, followUp } from '../follow-up.js';
import type { Live, LiveValues } from '../live.js';
import { section } from '../previews.js';
import { type CreatedNode, haveSameNames, type SnapshotWriter } from '../snapshots/saving.js';
import { nameTaken, type SnapshotTree } from '../snapshots/tree.js';
import { type FileArguments, type FileMagnet, type MagnetFiles, outsideLimits } from './files.js';

export interface MagnetSetDraft extends FileArguments {
  name: string;
  folder: string;
  create_folders: boolean;
  comment?: string;
}

export interface CreatedMagnetSet extends FollowUp {
  /** `created` is false when one with the same PVs was there already. */
  configuration: { unique_id: string; path: string; created: boolean };
  snapshot: CreatedNode;
  verified: boolean;
  folders_created: string[];
  magnets: number;
  pv_count: number;
  notes: string[];
  problems_in_file: string[];
}

type FileValue = Omit<SavedValue, 'severity' | 'status' | 'timestamp'>;

interface Needs {
  tree: SnapshotTree;
  writer: SnapshotWriter;
  files: MagnetFiles;
  live: Live;
}

export async function planMagnetSet(
  draft: MagnetSetDraft,
  { tree, writer, files, live }: Needs,
  call: Call,
): Promise<WritePlan<CreatedMagnetSet>> {
  const { name } = draft;
  const folder = await tree.folder(draft.folder, draft.create_folders, call);
  const { source, magnets, problems } = await files.read(draft, call);
  const setpoints = magnets.flatMap((magnet) => [pvOf(magnet, 'CURRENT_SP'), pvOf(magnet, 'STATE_SP')]);
  // A set can be prepared while the machine is out of reach.
  const values: LiveValues = live.isConfigured
    ? await live.read(setpoints, call)
    : (pv) => ({ state: 'silent', name: pv });
  const items = magnets.flatMap((magnet) => itemsOf(magnet, values));
  const pvs = items.map(({ pv }) => pv);
  const notes = notesOn(magnets, values);

  const existing = await tree.configurationIn(folder, name, call);
  if (existing) {
    if (!haveSameNames(await tree.service.configuredPvs(existing.id, call), pvs)) {
      throw nameTaken(`The configuration ${existing.path} exists already, with other PVs.`);
    }
    await writer.assertFree(existing, name, call);
  }
  const what = `${counted(magnets.length, 'magnet')} from ${source} as ${folder.path}/${name}`;
  const node = { name, description: draft.comment || `Magnet set from ${source}` };
  return {
    preview: [`Store ${what}. No PV is written.`, ...section('Rows left out', problems), ...notes].join('\n'),
    intent: { folder: folder.path, node, magnets },
    apply: async (permit) => {
      const author = { permit, userToken: call.userToken };
      const { configuration, made } = existing
        ? { configuration: existing, made: [] }
        : await writer.createConfiguration(folder, node, pvs, author);
      return {
        configuration: { unique_id: configuration.id, path: configuration.path, created: !existing },
        ...(await writer.saveSnapshot(configuration, node, items, author)),
        folders_created: made,
        magnets: magnets.length,
        pv_count: items.length,
        notes,
        problems_in_file: problems,
        ...followUp(`New magnet set ${name}`, `Stored ${what}.`),
      };
    },
  };
}

function itemsOf(magnet: FileMagnet, live: LiveValues): SnapshotItem[] {
  const item = (kind: 'CURRENT' | 'STATE', value: FileValue): SnapshotItem => ({
    pv: { name: pvOf(magnet, `${kind}_SP`), readbackName: pvOf(magnet, `${kind}_RB`), readOnly: false },
    value: { severity: 'NO_ALARM', status: 'NO_ALARM', timestamp: null, ...value },
  });
  const current = item('CURRENT', { value: magnet.current, elementType: 'float64', units: 'A' });
  if (!magnet.state) return [current];
  const command = live(pvOf(magnet, 'STATE_SP'));
  return [current, item('STATE', stateValue(magnet.state, command.state === 'ok' ? command.choices : []))];
}

/** Phoebus restores an enum by its index, so only the IOC's own list will do. Without it the state is saved as text. */
function stateValue(state: SupplyState, choices: string[] = []): FileValue {
  const index = choices.findIndex((label) => commandedState(label) === state);
  const label = choices[index];
  return label
    ? { value: label, index, choices, elementType: 'enum' }
    : { value: state, elementType: 'string' };
}

function notesOn(magnets: readonly FileMagnet[], live: LiveValues): string[] {
  const uncommanded = magnets
    .filter(({ state, stateInFile }) => stateInFile && !state)
    .map(({ name, stateInFile }) => `${name} (${stateInFile})`);
  const silent = magnets
    .filter((magnet) => live(pvOf(magnet, 'CURRENT_SP')).state !== 'ok')
    .map(({ name }) => name);
  return [
    ...section('These states will be left alone', uncommanded),
    ...section('Not connected, so their limits are not checked', silent),
    ...section('Outside their limits, so applying the set will be refused', outsideLimits(magnets, live)),
  ];
}

// Which supplies an action moves, and where to: from a snapshot's values, or from a configuration's PVs.
import type { ReadOptions } from '../../../core/call.js';
import { unique } from '../../../core/collections.js';
import { invalid } from '../../../core/errors.js';
import { listed } from '../../../core/text.js';
import { commandedState, namer, type SupplyTarget, shortName, supplyPrefix } from '../../supplies.js';
import { PREVIEWED } from '../previews.js';
import type { SavedStates } from '../snapshots/sources.js';
import type { SnapshotTree } from '../snapshots/tree.js';

export interface MagnetChoice {
  action: 'set' | 'pretune' | 'standby' | 'on';
  snapshot?: string;
  configuration?: string;
  magnets?: string[];
}

interface Member extends SupplyTarget {
  /** Why it cannot be applied. */
  fault?: string;
}

export interface MagnetSet {
  /** The id of the snapshot or configuration. */
  id: string;
  label: string;
  supplies: Member[];
}

export async function loadMagnetSet(
  choice: MagnetChoice,
  { states, tree }: { states: SavedStates; tree: SnapshotTree },
  read: ReadOptions,
): Promise<MagnetSet> {
  const hasValues = choice.action === 'set' || choice.action === 'pretune';
  const set = await (hasValues ? fromSnapshot(choice, states, read) : fromConfiguration(choice, tree, read));
  if (set.supplies.length === 0) {
    throw invalid(`${set.label} holds no magnet supply: no PV in it ends in :CURRENT_SP.`);
  }
  const chosen = choice.magnets?.map((name) => supplyNamed(name, set)) ?? set.supplies;
  // In a fixed order, since the service keeps none.
  return { ...set, supplies: unique(chosen).sort((a, b) => a.prefix.localeCompare(b.prefix)) };
}

async function fromSnapshot(
  choice: MagnetChoice,
  states: SavedStates,
  read: ReadOptions,
): Promise<MagnetSet> {
  if (!choice.snapshot) throw invalid(`The action ${choice.action} needs a snapshot.`);
  const { snapshot, pvs } = await states.load(choice.snapshot, choice.configuration, read);
  const supplies = new Map<string, Member>();
  for (const { name, readOnly, saved, unusable } of pvs) {
    const ofCurrent = supplyPrefix(name, 'CURRENT_SP');
    const prefix = ofCurrent ?? supplyPrefix(name, 'STATE_SP');
    if (!prefix || readOnly) continue;
    const supply = supplies.getOrInsertComputed(prefix, (): Member => ({ prefix }));
    if (!ofCurrent) supply.state = commandedState(saved?.value);
    else if (saved) supply.current = Number(saved.value);
    else supply.fault = `its current was ${unusable}`;
  }
  // A STATE_SP without a current beside it may be a valve's.
  const magnets = [...supplies.values()].filter(({ current, fault }) => current !== undefined || fault);
  return { id: snapshot.unique_id, label: snapshot.label, supplies: magnets };
}

async function fromConfiguration(
  { action, configuration }: MagnetChoice,
  tree: SnapshotTree,
  read: ReadOptions,
): Promise<MagnetSet> {
  if (!configuration) throw invalid(`The action ${action} needs a configuration.`);
  const { id, path } = await tree.configuration(configuration, read);
  const writable = (await tree.service.configuredPvs(id, read)).filter(({ readOnly }) => !readOnly);
  const prefixes = unique(writable.flatMap(({ name }) => supplyPrefix(name, 'CURRENT_SP') ?? []));
  const wanted = action === 'on' ? ({ state: 'ON' } as const) : ({ state: 'STANDBY', current: 0 } as const);
  return { id, label: path, supplies: prefixes.map((prefix) => ({ prefix, ...wanted })) };
}

function supplyNamed(name: string, { label, supplies }: MagnetSet): Member {
  const fitting = supplies.filter(({ prefix }) =>
    [prefix, shortName(prefix)].some((spelling) => spelling.toLowerCase() === name.toLowerCase()),
  );
  const [only, other] = fitting;
  if (only && !other) return only;
  const options = listed((only ? fitting : supplies).map(namer(supplies)), PREVIEWED);
  throw invalid(`"${name}" names ${fitting.length || 'no'} supplies of ${label}. Choose from: ${options}.`);
}

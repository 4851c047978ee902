// Creating configurations and taking snapshots.
import type { Call, ReadOptions } from '../../../core/call.js';
import { BackendError, invalid } from '../../../core/errors.js';
import { counted, listed } from '../../../core/text.js';
import { toIso, toIsoSeconds } from '../../../core/time.js';
import { EPICS } from '../../../providers/epics/types.js';
import type {
  Author,
  ConfiguredPv,
  SavedValue,
  SnapshotItem,
  TreeNode,
} from '../../../providers/save-restore/types.js';
import type { Devices } from '../../devices/types.js';
import type { WritePlan } from '../../writes/plan.js';
import { type FollowUp, followUp } from '../follow-up.js';
import type { Live } from '../live.js';
import { isEqual } from './differences.js';
import { gatherSetpoints, type PvChoice } from './setpoints.js';
import { type FolderToBe, nameTaken, type Placed, type SnapshotTree, under } from './tree.js';

interface ConfigurationDraft extends PvChoice {
  name: string;
  folder: string;
  create_folders: boolean;
  description?: string;
}

interface SnapshotDraft {
  configuration: string;
  name?: string;
  comment?: string;
}

export interface CreatedNode {
  unique_id: string;
  name: string;
  owner: string | null;
}

export interface CreatedConfiguration extends FollowUp {
  configuration: CreatedNode & { path: string };
  /** Whether the service, asked again, holds what was sent. */
  verified: boolean;
  pv_count: number;
  readback_count: number;
  folders_created: string[];
  devices: Record<string, string[]>;
  skipped_devices: Record<string, string>;
}

export interface TakenSnapshot extends FollowUp {
  snapshot: CreatedNode;
  configuration: { unique_id: string; path: string };
  verified: boolean;
  pv_count: number;
  not_connected: string[];
  /** Saved, but a restore will skip them. */
  invalid: string[];
}

export class SnapshotWriter {
  constructor(private readonly needs: { tree: SnapshotTree; devices: Devices; live: Live }) {}

  async planConfiguration(draft: ConfigurationDraft, call: Call): Promise<WritePlan<CreatedConfiguration>> {
    const { tree } = this.needs;
    const { name, description = '' } = draft;
    const folder = await tree.folder(draft.folder, draft.create_folders, call);
    const existing = await tree.configurationIn(folder, name, call);
    if (existing) throw nameTaken(`The configuration ${existing.path} exists already.`);
    const { pvs, devices, skipped } = await gatherSetpoints(draft, this.needs.devices, call);
    const skips = Object.entries(skipped).map(([device, reason]) => `${device} (${reason})`);
    if (pvs.length === 0) {
      throw invalid(`There is no PV to save. Give devices or pvs. ${listed(skips)}`.trim());
    }

    const names = pvs.map((pv) => pv.name);
    const what = `configuration ${folder.path}/${name} with ${counted(pvs.length, 'PV')}`;
    return {
      preview: `Create the ${what}: ${listed(names, 20)}${skips.length > 0 ? `. Left out: ${listed(skips)}` : ''}`,
      intent: { folder: folder.path, name, description, pvs },
      apply: async (permit) => {
        const author = { permit, userToken: call.userToken };
        const { configuration, made } = await this.createConfiguration(
          folder,
          { name, description },
          pvs,
          author,
        );
        const stored = await tree.service.configuredPvs(configuration.id, { fresh: true }).catch(() => []);
        return {
          configuration: { ...createdNode(configuration), path: configuration.path },
          verified: haveSameNames(stored, pvs),
          pv_count: pvs.length,
          readback_count: pvs.filter(({ readbackName }) => readbackName).length,
          folders_created: made,
          skipped_devices: skipped,
          devices,
          ...followUp(`New save-and-restore configuration ${name}`, `Created the ${what}.`),
        };
      },
    };
  }

  async planSnapshot(draft: SnapshotDraft, call: Call): Promise<WritePlan<TakenSnapshot>> {
    const { tree } = this.needs;
    const configuration = await tree.configuration(draft.configuration, call);
    const [pvs, takenNames] = await Promise.all([
      tree.service.configuredPvs(configuration.id, call),
      this.assertFree(configuration, draft.name, call),
    ]);
    if (pvs.length === 0) throw invalid(`${configuration.path} has no PVs. Choose another configuration.`);
    const named = draft.name ? ` as "${draft.name}"` : '';
    return {
      preview: `Save the present values of the ${counted(pvs.length, 'PV')} of ${configuration.path}${named}`,
      intent: { ...draft, configuration: configuration.id, pvs: pvs.map(({ name }) => name).sort() },
      apply: async (permit) => {
        const items = await this.presentValues(configuration, pvs);
        const name = draft.name ?? nameByTime(configuration, takenNames);
        const node = { name, description: draft.comment || 'Taken with ARGUS' };
        const saved = await this.saveSnapshot(configuration, node, items, {
          permit,
          userToken: call.userToken,
        });
        const not_connected = items.filter(({ value }) => !value).map(({ pv }) => pv.name);
        const missing = not_connected.length > 0 ? ` Not connected: ${listed(not_connected)}.` : '';
        return {
          ...saved,
          configuration: { unique_id: configuration.id, path: configuration.path },
          pv_count: items.length,
          not_connected,
          invalid: items.filter(({ value }) => value?.severity === 'INVALID').map(({ pv }) => pv.name),
          ...followUp(
            `Snapshot ${name}`,
            `Saved ${counted(items.length, 'PV')} of ${configuration.path}.${missing}`,
          ),
        };
      },
    };
  }

  /** Refuses a snapshot name that is taken, and returns all that are. */
  async assertFree(configuration: Placed, name: string | undefined, read: ReadOptions): Promise<string[]> {
    const names = (await this.needs.tree.snapshotsOf(configuration, read)).map((snapshot) => snapshot.name);
    if (name && names.includes(name)) {
      throw nameTaken(`${configuration.path} has a snapshot "${name}" already.`);
    }
    return names;
  }

  async createConfiguration(
    place: FolderToBe,
    node: { name: string; description: string },
    pvs: readonly ConfiguredPv[],
    author: Author,
  ): Promise<{ configuration: Placed; made: string[] }> {
    const { tree } = this.needs;
    const { folder, made } = await tree.makeFolder(place, author);
    const created = await tree.service.createConfiguration({ ...node, parentId: folder.id }, pvs, author);
    return { configuration: under(folder, created), made };
  }

  async saveSnapshot(
    configuration: Placed,
    node: { name: string; description: string },
    items: readonly SnapshotItem[],
    author: Author,
  ): Promise<{ snapshot: CreatedNode; verified: boolean }> {
    const { service } = this.needs.tree;
    const created = await service.createSnapshot({ ...node, parentId: configuration.id }, items, author);
    const stored = await service.items(created, { fresh: true }).catch(() => []);
    const values = new Map(stored.map(({ pv, value }) => [pv.name, value]));
    const verified = items.every(({ pv, value }) => {
      const kept = values.get(pv.name);
      return value ? kept !== undefined && isEqual(kept, value) : values.has(pv.name);
    });
    return { snapshot: createdNode(created), verified };
  }

  /** The service waits 5 s for every ten dead PVs, so it is asked to read them only if ARGUS reaches none. */
  private async presentValues(configuration: Placed, pvs: ConfiguredPv[]): Promise<SnapshotItem[]> {
    const { live, tree } = this.needs;
    const hasValues = (items: SnapshotItem[]): boolean => items.some(({ value }) => value);
    const own = live.isConfigured ? await this.readItems(pvs) : [];
    const items = hasValues(own) ? own : await tree.service.readLive(configuration.id, { fresh: true });
    if (hasValues(items)) return items;
    const message = `No PV of ${configuration.path} answers, so no snapshot was saved. Check its IOCs.`;
    throw new BackendError(EPICS, 'unavailable', message);
  }

  private async readItems(pvs: ConfiguredPv[]): Promise<SnapshotItem[]> {
    const names = pvs.flatMap(({ name, readbackName }) => (readbackName ? [name, readbackName] : [name]));
    const live = await this.needs.live.read(names);
    const savable = (name = ''): SavedValue | undefined => {
      const pv = live(name);
      return pv.state === 'ok' && pv.elementType !== 'structure' ? pv : undefined;
    };
    return pvs.map((pv) => ({ pv, value: savable(pv.name), readback: savable(pv.readbackName) }));
  }
}

export function haveSameNames(a: readonly ConfiguredPv[], b: readonly ConfiguredPv[]): boolean {
  const names = new Set(a.map(({ name }) => name));
  return a.length === b.length && b.every(({ name }) => names.has(name));
}

function nameByTime(configuration: Placed, takenNames: string[]): string {
  const toTheSecond = `${configuration.name} ${toIsoSeconds(Date.now())}`;
  return takenNames.includes(toTheSecond) ? `${configuration.name} ${toIso(Date.now())}` : toTheSecond;
}

function createdNode({ id, name, owner }: TreeNode): CreatedNode {
  return { unique_id: id, name, owner: owner ?? null };
}

// Searching, showing and comparing snapshots.
import type { ReadOptions } from '../../../core/call.js';
import { counted } from '../../../core/text.js';
import { toIso } from '../../../core/time.js';
import type { PvValue } from '../../../providers/epics/types.js';
import type { TreeNode } from '../../../providers/save-restore/types.js';
import { isFaulty } from '../../writes/outcomes.js';
import type { Live } from '../live.js';
import {
  brief,
  type Comparable,
  type Difference,
  differenceOf,
  isEqual,
  largestFirst,
} from './differences.js';
import type { SavedPv, SavedStates, SnapshotName } from './sources.js';
import { newestFirst, type SnapshotTree } from './tree.js';

export interface NodeSummary {
  unique_id: string;
  name: string;
  node_type: string;
  description: string | null;
  created: string | null;
  last_modified: string | null;
  user_name: string | null;
  tags?: string[];
}

export interface SnapshotSearch {
  node_count?: number;
  nodes?: NodeSummary[];
  configuration?: { unique_id: string; path: string };
  snapshot_count?: number;
  snapshots?: (Pick<NodeSummary, 'unique_id' | 'name' | 'created' | 'node_type' | 'tags'> & {
    owner: string | null;
    comment: string | null;
  })[];
  truncated?: string;
}

export interface NodeContent {
  node: NodeSummary;
  pv_count?: number;
  snapshot?: {
    unique_id: string;
    items: {
      pv_name: string;
      value: PvValue;
      readback_value: PvValue;
      units: string | null;
      severity: string | null;
    }[];
  };
  configuration?: {
    unique_id: string;
    pv_list: { pv_name: string; readback_pv_name: string | null; read_only: boolean }[];
  };
  message?: string;
}

export interface SnapshotComparison {
  summary: string;
  /** True only if every PV could be compared, and none differs. */
  equal: boolean;
  snapshot: SnapshotName;
  against: SnapshotName | 'live';
  compared: number;
  different: number;
  /** Against another snapshot, `live` holds that one's value. */
  differences: Difference[];
  not_answering: string[];
  not_compared: { pv_name: string; reason: string }[];
  truncated?: string;
}

interface Other {
  name: SnapshotName | 'live';
  /** A value, or the reason why there is none. */
  lookUp(name: string): Comparable | string;
  extraPvs: string[];
}

const NOT_ANSWERING = 'not answering';

export class SnapshotReader {
  constructor(private readonly needs: { tree: SnapshotTree; states: SavedStates; live: Live }) {}

  async search(
    given: { configuration?: string; node_id?: string; query?: string; offset: number },
    read: ReadOptions,
  ): Promise<SnapshotSearch> {
    const { tree } = this.needs;
    if (given.configuration) {
      const configuration = await tree.configuration(given.configuration, read);
      const snapshots = await tree.snapshotsOf(configuration, read);
      return {
        configuration: { unique_id: configuration.id, path: configuration.path },
        snapshot_count: snapshots.length,
        snapshots: snapshots.slice(given.offset).map((node) => {
          const { user_name, description, last_modified, ...rest } = summaryOf(node);
          return { ...rest, owner: user_name, comment: description };
        }),
      };
    }
    const { nodes, isComplete } =
      given.query && !given.node_id
        ? await tree.service.search(given.query, read)
        : {
            nodes: await tree.service.children((await tree.node(given.node_id ?? '/', read)).id, read),
            isComplete: true,
          };
    return {
      node_count: nodes.length,
      nodes: newestFirst(nodes).slice(given.offset).map(summaryOf),
      truncated: isComplete ? undefined : 'More nodes match, and newer ones may be among them. Add a word.',
    };
  }

  async content(reference: string, offset: number, read: ReadOptions): Promise<NodeContent> {
    const { tree } = this.needs;
    const found = await tree.node(reference, read);
    const node = summaryOf(found);
    if (found.type === 'FOLDER') {
      return { node, message: 'This is a folder. search_snapshots with this node_id lists what it holds.' };
    }
    if (found.type === 'CONFIGURATION') {
      const pvs = await tree.service.configuredPvs(found.id, read);
      const pv_list = pvs.slice(offset).map((pv) => ({
        pv_name: pv.name,
        readback_pv_name: pv.readbackName ?? null,
        read_only: pv.readOnly,
      }));
      return { node, pv_count: pvs.length, configuration: { unique_id: found.id, pv_list } };
    }
    const saved = await tree.service.items(found, read);
    const items = saved.slice(offset).map(({ pv, value, readback }) => ({
      pv_name: pv.name,
      value: brief(value?.value ?? null),
      readback_value: brief(readback?.value ?? null),
      units: value?.units ?? null,
      severity: value?.severity ?? null,
    }));
    return { node, pv_count: saved.length, snapshot: { unique_id: found.id, items } };
  }

  async compare(
    given: { snapshot: string; configuration?: string; against?: string; limit: number },
    read: ReadOptions,
  ): Promise<SnapshotComparison> {
    const { snapshot, pvs } = await this.needs.states.find(given.snapshot, given.configuration, read);
    const other =
      given.against && given.against.toLowerCase() !== 'live'
        ? await this.savedSide(given.against, given.configuration, pvs, read)
        : await this.liveSide(pvs, read);

    const differences: Difference[] = [];
    const gaps = other.extraPvs.map((pv_name) => ({ pv_name, reason: 'only in the other snapshot' }));
    let compared = 0;
    for (const pv of pvs) {
      const now = pv.unusable ?? other.lookUp(pv.name);
      if (typeof now === 'string') gaps.push({ pv_name: pv.name, reason: now });
      if (typeof now === 'string' || !pv.saved) continue;
      compared++;
      const difference = isEqual(pv.saved, now) ? undefined : differenceOf(pv.name, pv.saved, now);
      if (difference && !isTolerated(difference, pv, now)) differences.push(difference);
    }

    // Limited apart, so that a supply that is off is never pushed out by small drifts.
    const numbers = largestFirst(differences.filter(({ delta }) => delta !== null)).slice(0, given.limit);
    const shown = [...numbers, ...differences.filter(({ delta }) => delta === null).slice(0, given.limit)];
    const unseen = gaps.length > 0 ? `, and ${gaps.length} could not be compared` : '';
    return {
      summary: `${differences.length} of ${counted(compared, 'PV')} differ from ${snapshot.label}${unseen}.`,
      equal: differences.length === 0 && gaps.length === 0,
      snapshot,
      against: other.name,
      compared,
      different: differences.length,
      differences: shown,
      not_answering: gaps.filter(({ reason }) => reason === NOT_ANSWERING).map(({ pv_name }) => pv_name),
      not_compared: gaps.filter(({ reason }) => reason !== NOT_ANSWERING),
      truncated:
        shown.length < differences.length
          ? `The largest ${shown.length} are shown. Raise limit for more.`
          : undefined,
    };
  }

  private async liveSide(pvs: SavedPv[], read: ReadOptions): Promise<Other> {
    const live = await this.needs.live.read(
      pvs.filter(({ saved }) => saved).map(({ name }) => name),
      read,
    );
    const lookUp = (name: string): Comparable | string => {
      const pv = live(name);
      if (pv.state !== 'ok') return NOT_ANSWERING;
      return isFaulty(pv) ? `INVALID now (${pv.status})` : pv;
    };
    return { name: 'live', lookUp, extraPvs: [] };
  }

  private async savedSide(
    reference: string,
    configuration: string | undefined,
    ours: SavedPv[],
    read: ReadOptions,
  ): Promise<Other> {
    const { snapshot, pvs } = await this.needs.states.find(reference, configuration, read);
    const values = new Map(pvs.map((pv) => [pv.name, pv.saved ?? `in the other snapshot, ${pv.unusable}`]));
    const ourNames = new Set(ours.map(({ name }) => name));
    return {
      name: snapshot,
      lookUp: (name) => values.get(name) ?? 'not in the other snapshot',
      extraPvs: [...values.keys()].filter((name) => !ourNames.has(name)),
    };
  }
}

function isTolerated({ delta }: Difference, { tolerance }: SavedPv, now: Comparable): boolean {
  if (delta === null || !tolerance) return false;
  return Math.abs(delta) <= tolerance.amount * (tolerance.isRelative ? Math.abs(Number(now.value)) : 1);
}

function summaryOf(node: TreeNode): NodeSummary {
  return {
    unique_id: node.id,
    name: node.name,
    node_type: node.type,
    description: node.description ?? null,
    created: node.created ? toIso(node.created) : null,
    last_modified: node.lastModified ? toIso(node.lastModified) : null,
    user_name: node.owner ?? null,
    tags: node.tags.length > 0 ? node.tags : undefined,
  };
}

// Searching and showing what save-and-restore holds.
import type { ReadOptions } from '../../../core/call.js';
import { toIso } from '../../../core/time.js';
import type { PvValue } from '../../../providers/epics/types.js';
import type { TreeNode } from '../../../providers/save-restore/types.js';
import { brief } from './differences.js';
import { newestFirst, type SnapshotTree } from './tree.js';

interface NodeSummary {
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

export class SnapshotReader {
  constructor(private readonly tree: SnapshotTree) {}

  async search(
    given: { configuration?: string; node_id?: string; query?: string; offset: number },
    read: ReadOptions,
  ): Promise<SnapshotSearch> {
    const { tree } = this;
    const { configuration, node_id, query, offset } = given;
    if (configuration) return this.snapshotsOf(configuration, offset, read);
    if (query && !node_id) {
      const { nodes, isComplete } = await tree.service.search(query, read);
      const truncated = isComplete
        ? undefined
        : 'More nodes match, and newer ones may be among them. Add a word.';
      return { ...pageOf(nodes, offset), truncated };
    }
    const parent = await tree.node(node_id ?? '/', read);
    return pageOf(await tree.service.children(parent.id, read), offset);
  }

  async content(reference: string, offset: number, read: ReadOptions): Promise<NodeContent> {
    const { tree } = this;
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

  private async snapshotsOf(reference: string, offset: number, read: ReadOptions): Promise<SnapshotSearch> {
    const configuration = await this.tree.configuration(reference, read);
    const snapshots = await this.tree.snapshotsOf(configuration, read);
    return {
      configuration: { unique_id: configuration.id, path: configuration.path },
      snapshot_count: snapshots.length,
      snapshots: snapshots.slice(offset).map((node) => {
        const { user_name, description, last_modified, ...rest } = summaryOf(node);
        return { ...rest, owner: user_name, comment: description };
      }),
    };
  }
}

function pageOf(nodes: TreeNode[], offset: number): SnapshotSearch {
  return { node_count: nodes.length, nodes: newestFirst(nodes).slice(offset).map(summaryOf) };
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

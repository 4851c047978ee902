// Finds folders, configurations and snapshots by what people call them. A miss lists what exists.
import type { ReadOptions } from '../../../core/call.js';
import { BackendError, configured, invalid } from '../../../core/errors.js';
import { counted, listed, shorten } from '../../../core/text.js';
import { toIsoSeconds } from '../../../core/time.js';
import {
  type Author,
  ROOT_FOLDER_ID,
  SAVE_RESTORE,
  type SaveRestore,
  type TreeNode,
} from '../../../providers/save-restore/types.js';

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const LATEST = /^(latest|last|newest)$/i;
const SNAPSHOT_TYPES = ['SNAPSHOT', 'COMPOSITE_SNAPSHOT'];
const ROOT: Placed = { id: ROOT_FOLDER_ID, name: '', type: 'FOLDER', tags: [], path: '' };

export type Placed = TreeNode & { path: string };

/** A folder of which the last levels may not exist yet. */
export interface FolderToBe {
  existing: Placed;
  missing: string[];
  path: string;
}

export class SnapshotTree {
  constructor(private readonly provider: SaveRestore | undefined) {}

  get service(): SaveRestore {
    return configured(this.provider, SAVE_RESTORE);
  }

  /** Any node, by its id or its path. */
  node(reference: string, read: ReadOptions): Promise<TreeNode> {
    const types = ['FOLDER', 'CONFIGURATION', ...SNAPSHOT_TYPES];
    return reference.includes('/') ? this.byPath(reference, types, read) : this.byId(reference, types, read);
  }

  configuration(reference: string, read: ReadOptions): Promise<Placed> {
    return this.placed(reference, ['CONFIGURATION'], read);
  }

  /** Newest first, by when they were taken. */
  async snapshotsOf(configuration: TreeNode, read: ReadOptions): Promise<TreeNode[]> {
    const children = await this.service.children(configuration.id, read);
    return newestFirst(children.filter(({ type }) => SNAPSHOT_TYPES.includes(type)));
  }

  async snapshot(reference: string, within: string | undefined, read: ReadOptions): Promise<Placed> {
    if (UUID.test(reference) || reference.startsWith('/')) {
      return this.placed(reference, SNAPSHOT_TYPES, read);
    }
    if (!within) {
      const advice = 'Give its configuration too, or its unique_id from search_snapshots.';
      throw miss(`The snapshot "${shorten(reference, 80)}" is not an id or a path. ${advice}`);
    }
    const configuration = await this.configuration(within, read);
    const snapshots = await this.snapshotsOf(configuration, read);
    const found = LATEST.test(reference) ? snapshots[0] : named(snapshots, reference);
    if (!found) throw missIn(configuration, reference, snapshots);
    return under(configuration, found);
  }

  /** The id of the one snapshot of this name, wherever it is. Only for reading: a write names its configuration. */
  async snapshotIdOf(reference: string, read: ReadOptions): Promise<string> {
    if (UUID.test(reference) || reference.startsWith('/') || LATEST.test(reference)) return reference;
    const { nodes, isComplete } = await this.service.search(reference, read);
    const fitting = nodes.filter(
      ({ type, name }) => SNAPSHOT_TYPES.includes(type) && name.toLowerCase() === reference.toLowerCase(),
    );
    if (fitting[0] && fitting.length === 1 && isComplete) return fitting[0].id;
    const paths = await Promise.all(fitting.slice(0, 10).map(({ id }) => this.service.pathOf(id, read)));
    const advice =
      paths.length > 0 ? `Give its path: ${listed(paths, 10)}.` : 'Find it with search_snapshots.';
    throw miss(`${counted(fitting.length, 'snapshot')} named "${shorten(reference, 80)}" found. ${advice}`);
  }

  async folder(reference: string, mayCreate: boolean, read: ReadOptions): Promise<FolderToBe> {
    const { reached, rest, siblings } = UUID.test(reference)
      ? { reached: await this.placed(reference, ['FOLDER'], read), rest: [], siblings: [] }
      : await this.walk(reference, () => ['FOLDER'], read);
    if (rest[0] && !mayCreate) throw missIn(reached, rest[0], siblings, ' create_folders would make it.');
    if (reached.id === ROOT.id && rest.length === 0) {
      throw invalid('A configuration cannot be in the root folder. Name a folder, such as /Ring.');
    }
    return { existing: reached, missing: rest, path: [reached.path, ...rest].join('/') };
  }

  async configurationIn(folder: FolderToBe, name: string, read: ReadOptions): Promise<Placed | undefined> {
    if (folder.missing.length > 0) return undefined;
    const children = await this.service.children(folder.existing.id, read);
    const found = named(
      children.filter(({ type }) => type === 'CONFIGURATION'),
      name,
    );
    return found && under(folder.existing, found);
  }

  async makeFolder(
    { existing, missing }: FolderToBe,
    author: Author,
  ): Promise<{ folder: Placed; made: string[] }> {
    let folder = existing;
    const made: string[] = [];
    for (const name of missing) {
      folder = under(
        folder,
        await this.service.createFolder({ parentId: folder.id, name, description: '' }, author),
      );
      made.push(folder.path);
    }
    return { folder, made };
  }

  private async placed(reference: string, types: string[], read: ReadOptions): Promise<Placed> {
    if (!UUID.test(reference)) return this.byPath(reference, types, read);
    const node = await this.byId(reference.toLowerCase(), types, read);
    return { ...node, path: await this.service.pathOf(node.id, read) };
  }

  private async byId(id: string, types: string[], read: ReadOptions): Promise<TreeNode> {
    const node = await this.service.node(id, read);
    if (!node) {
      throw miss(`There is no node with the id "${shorten(id, 80)}". Find it with search_snapshots.`);
    }
    if (types.includes(node.type)) return node;
    throw miss(
      `"${node.name}" is a ${node.type}, and a ${types[0]} is needed. Find it with search_snapshots.`,
    );
  }

  private async byPath(path: string, types: string[], read: ReadOptions): Promise<Placed> {
    const typesAt = (isLast: boolean): string[] => (isLast ? types : ['FOLDER', 'CONFIGURATION']);
    const { reached, rest, siblings } = await this.walk(path, typesAt, read);
    if (rest[0]) throw missIn(reached, rest[0], siblings);
    if (!types.includes(reached.type)) throw miss(`The root folder is not a ${types[0]}. Give a full path.`);
    return reached;
  }

  /** Follows a path as far as it goes. */
  private async walk(
    path: string,
    typesAt: (isLast: boolean) => string[],
    read: ReadOptions,
  ): Promise<{ reached: Placed; rest: string[]; siblings: TreeNode[] }> {
    const names = path.split('/').flatMap((name) => name.trim() || []);
    let reached = ROOT;
    for (const [depth, name] of names.entries()) {
      const siblings = await this.service.children(reached.id, read);
      const types = typesAt(depth === names.length - 1);
      const next = named(
        siblings.filter(({ type }) => types.includes(type)),
        name,
      );
      if (!next) return { reached, rest: names.slice(depth), siblings };
      reached = under(reached, next);
    }
    return { reached, rest: [], siblings: [] };
  }
}

export function newestFirst(nodes: TreeNode[]): TreeNode[] {
  const timeOf = ({ created, lastModified }: TreeNode): number => created ?? lastModified ?? 0;
  return nodes.toSorted((a, b) => timeOf(b) - timeOf(a));
}

export function labelOf({ path, created }: Placed): string {
  return created ? `${path} (taken ${toIsoSeconds(created)})` : path;
}

export function under(parent: Placed, node: TreeNode): Placed {
  return { ...node, path: `${parent.path}/${node.name}` };
}

export function nameTaken(what: string): BackendError {
  return new BackendError(SAVE_RESTORE, 'refused', `${what} Choose another name. Nothing was written.`);
}

/** In its exact case, else in any. */
function named(nodes: TreeNode[], name: string): TreeNode | undefined {
  const exact = nodes.filter((node) => node.name === name);
  const fitting =
    exact.length > 0 ? exact : nodes.filter((node) => node.name.toLowerCase() === name.toLowerCase());
  if (fitting.length <= 1) return fitting[0];
  throw miss(
    `"${name}" fits several nodes. Give an id: ${listed(fitting.map((node) => `${node.name} is ${node.id}`))}.`,
  );
}

function missIn(parent: Placed, name: string, existing: TreeNode[], advice = ''): BackendError {
  const names = existing.map((node) => `"${node.name}" (${node.type.toLowerCase()})`);
  return miss(
    `${parent.path || '/'} has no "${shorten(name, 80)}" that fits. It holds ${listed(names, 20) || 'nothing'}.${advice}`,
  );
}

function miss(message: string): BackendError {
  return new BackendError(SAVE_RESTORE, 'query_error', message);
}

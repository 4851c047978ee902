// The simulated service's folders, configurations and snapshots, kept in its wire format.
import { randomUUID } from 'node:crypto';
import { SECOND } from '../../core/time.js';
import { ROOT_FOLDER_ID } from '../../providers/save-restore/types.js';

/** Null is a PV that did not connect. `vType` is stored as it is. */
export type ValueSpec =
  number | bigint | string | number[] | { index: number; labels: string[] } | { vType: object } | null;

export interface ConfigPv {
  pvName: string;
  readbackPvName?: string | null;
  readOnly?: boolean;
  comparison?: { comparisonMode: 'ABSOLUTE' | 'RELATIVE'; tolerance: number } | null;
}

interface SnapshotSpec {
  name: string;
  created?: number;
  description?: string;
  tags?: string[];
  /** By PV name, readbacks included. */
  values: Record<string, ValueSpec>;
  /** The PVs that were INVALID when saved. */
  invalid?: string[];
}

export interface ConfigurationSpec {
  /** Such as `/Ring/Quads`. Its folders are made as needed. */
  path: string;
  /** Default: the PVs of its first snapshot. */
  pvs?: ConfigPv[];
  snapshots?: SnapshotSpec[];
}

export interface Item {
  configPv: ConfigPv;
  value: object | null;
  readbackValue?: object;
}

interface NodeFields {
  uniqueId: string;
  name: string;
  nodeType: string;
  description: string | null;
  userName: string | null;
  created: number;
  lastModified: number;
  tags: { name: string }[] | null;
}

export interface StoredNode {
  fields: NodeFields;
  parent?: StoredNode;
  pvList?: ConfigPv[];
  items?: Item[];
  /** What a composite snapshot includes. */
  members?: StoredNode[];
}

export class Tree {
  readonly nodes = new Map<string, StoredNode>();
  readonly root = this.add(undefined, { uniqueId: ROOT_FOLDER_ID, name: 'Root folder', nodeType: 'FOLDER' });

  add(
    parent: StoredNode | undefined,
    given: Partial<NodeFields>,
    data: Partial<StoredNode> = {},
  ): StoredNode {
    const { uniqueId = randomUUID(), name = '', nodeType = 'FOLDER', created = Date.now() } = given;
    const { description = null, userName = 'operator', tags = null } = given;
    const fields = { uniqueId, name, nodeType, description, userName, created, lastModified: created, tags };
    const node = { ...data, fields, parent };
    this.nodes.set(uniqueId, node);
    return node;
  }

  childrenOf(parent: StoredNode): StoredNode[] {
    return [...this.nodes.values()].filter((node) => node.parent === parent);
  }

  pathOf({ parent, fields }: StoredNode): string {
    return parent ? `${this.pathOf(parent).replace(/\/$/, '')}/${fields.name}` : '/';
  }

  /** The node at a path such as `/Ring/Quads/Golden`. */
  at(path: string): StoredNode {
    const found = [...this.nodes.values()].find((node) => this.pathOf(node) === path);
    if (!found) throw new Error(`The simulated save-and-restore has no ${path}`);
    return found;
  }

  addConfiguration({ path, snapshots = [], pvs }: ConfigurationSpec): void {
    const pvList = pvs ?? Object.keys(snapshots[0]?.values ?? {}).map((pvName) => ({ pvName }));
    this.addAt(path, 'CONFIGURATION', { pvList });
    for (const snapshot of snapshots) this.addSnapshot(path, snapshot);
  }

  addSnapshot(configurationPath: string, { values, invalid, tags, ...fields }: SnapshotSpec): StoredNode {
    const configuration = this.at(configurationPath);
    return this.add(
      configuration,
      { ...fields, nodeType: 'SNAPSHOT', tags: tags?.map((name) => ({ name })) },
      { items: itemsOf(configuration, values, invalid) },
    );
  }

  addComposite(path: string, memberPaths: string[]): StoredNode {
    return this.addAt(path, 'COMPOSITE_SNAPSHOT', { members: memberPaths.map((member) => this.at(member)) });
  }

  private addAt(path: string, nodeType: string, data: Partial<StoredNode>): StoredNode {
    const names = path.split('/').filter(Boolean);
    let folder = this.root;
    for (const name of names.slice(0, -1)) {
      folder =
        this.childrenOf(folder).find(({ fields }) => fields.name === name) ?? this.add(folder, { name });
    }
    return this.add(folder, { name: names.at(-1), nodeType }, data);
  }
}

export function itemsOf(
  { pvList = [] }: StoredNode,
  values: Record<string, ValueSpec>,
  invalid: string[] = [],
): Item[] {
  const saved = (name: string): object | undefined => vTypeOf(values[name] ?? null, invalid.includes(name));
  return pvList.map((configPv) => ({
    configPv: { readbackPvName: null, readOnly: false, comparison: null, ...configPv },
    value: saved(configPv.pvName) ?? null,
    readbackValue: saved(configPv.readbackPvName ?? ''),
  }));
}

function vTypeOf(spec: ValueSpec, isInvalid: boolean): object | undefined {
  if (spec === null) return undefined;
  const typed = (name: string, value: unknown, extra: object = {}): object => ({
    type: { name, version: 1 },
    value,
    alarm: isInvalid
      ? { severity: 'INVALID', status: 'DRIVER', name: 'UDF' }
      : { severity: 'NONE', status: 'NONE', name: 'NO_ALARM' },
    time: { unixSec: Math.floor(Date.now() / SECOND), nanoSec: 0 },
    ...extra,
  });
  const numeric = { display: { units: '' } };
  if (typeof spec === 'string') return typed('VString', spec);
  if (typeof spec === 'bigint') return typed('VLong', spec, numeric);
  if (typeof spec === 'number') return typed('VDouble', Number.isFinite(spec) ? spec : String(spec), numeric);
  if (Array.isArray(spec)) return typed('VDoubleArray', spec, numeric);
  return 'vType' in spec ? spec.vType : typed('VEnum', spec.index, { enum: { labels: spec.labels } });
}

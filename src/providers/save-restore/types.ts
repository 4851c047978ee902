// What the rest of ARGUS knows of Phoebus save-and-restore.
import type { Checkable, ReadOptions } from '../../core/call.js';
import type { Backend } from '../../core/errors.js';
import type { WritePermit } from '../../core/permit.js';
import type { ElementType, PvValue, Severity } from '../epics/types.js';

export const SAVE_RESTORE: Backend = {
  code: 'saverestore',
  label: 'Save-and-restore',
  setting: 'SAVERESTORE_BASE_URL',
};

/** The same on every installation. Only recent versions also take the word `root`. */
export const ROOT_FOLDER_ID = '44bef5de-e8e6-4014-af37-b8f6c8a939a2';

export interface TreeNode {
  id: string;
  name: string;
  /** `FOLDER`, `CONFIGURATION`, `SNAPSHOT` or `COMPOSITE_SNAPSHOT`. */
  type: string;
  description?: string;
  owner?: string;
  created?: number;
  /** Tagging or renaming moves it, so it says nothing of when the values were taken. */
  lastModified?: number;
  tags: string[];
}

export interface ConfiguredPv {
  name: string;
  readbackName?: string;
  readOnly: boolean;
  /** How far from its saved value the PV still counts as equal. A relative amount is a fraction. */
  tolerance?: { amount: number; isRelative: boolean };
}

/** A `PvDescription` is one. */
export interface SavedValue {
  /** An enum is its label here, and its number in `index`. */
  value: PvValue;
  index?: number;
  choices?: string[];
  elementType: ElementType;
  severity: Severity;
  status: string;
  timestamp: number | null;
  units?: string;
}

export interface SnapshotItem {
  pv: ConfiguredPv;
  /** Absent if the PV did not connect when the snapshot was taken. */
  value?: SavedValue;
  readback?: SavedValue;
}

export interface NewNode {
  parentId: string;
  name: string;
  description: string;
}

/** A write goes as the signed-in user if there is a token, else as the configured account. */
export interface Author {
  permit: WritePermit;
  userToken?: string;
}

/** It has no restore: the service's own would pass by every check, and reads nothing back. */
export interface SaveRestore extends Checkable {
  /** Undefined if there is no such node. */
  node(id: string, read: ReadOptions): Promise<TreeNode | undefined>;
  children(id: string, read: ReadOptions): Promise<TreeNode[]>;
  /** Such as `/Ring/Quads`. */
  pathOf(id: string, read: ReadOptions): Promise<string>;
  /** Nodes with all the words in their name, all in their description, or a single word in a tag. In no useful order. */
  search(words: string, read: ReadOptions): Promise<{ nodes: TreeNode[]; isComplete: boolean }>;
  configuredPvs(configurationId: string, read: ReadOptions): Promise<ConfiguredPv[]>;
  /** The items of a snapshot, or of all that a composite snapshot includes. */
  items(snapshot: TreeNode, read: ReadOptions): Promise<SnapshotItem[]>;
  /** Has the service read a configuration's PVs, and saves nothing. Slow when many are dead. */
  readLive(configurationId: string, read: ReadOptions): Promise<SnapshotItem[]>;
  createFolder(node: NewNode, author: Author): Promise<TreeNode>;
  createConfiguration(node: NewNode, pvs: readonly ConfiguredPv[], author: Author): Promise<TreeNode>;
  createSnapshot(node: NewNode, items: readonly SnapshotItem[], author: Author): Promise<TreeNode>;
}

import type { Checkable, ReadOptions } from '../../core/call.js';
import type { Backend } from '../../core/errors.js';
import type { TimeWindow } from '../../core/time.js';
import type { PassageSource } from '../documents/types.js';

export const KNOWLEDGE_HUB: Backend = {
  code: 'knowledge_hub',
  label: 'The Knowledge Hub',
  setting: 'KNOWLEDGE_HUB_URL and KNOWLEDGE_HUB_TOKEN',
};

export interface HubWorkspace {
  id: string;
  name: string;
  shared: boolean;
}

/** An object of type "Control Device". */
export interface HubDevice {
  uid: string;
  name: string;
  /** As the hub holds them: `ioc`, `system`, `devtype`, `function`, `zones`, `pv_prefix`, `pv` and others. */
  attributes: Record<string, unknown>;
  /** Where it was read. */
  workspace: string;
  /** The record's Markdown link, else its address. */
  link?: string;
}

export interface HubDevices {
  devices: HubDevice[];
  /** One sentence for each workspace that failed, holds no import or was cut short. */
  notes: string[];
  /** False when a workspace failed or was cut short, so that a device's absence proves nothing. */
  complete: boolean;
}

export interface HubLogbookQuery {
  /** What the hub searches titles and texts for. Without it, the first tag. */
  text?: string;
  /** Any of these, in any case. */
  tags?: readonly string[];
  /** An undated entry is in no window. */
  window?: TimeWindow;
  /** A further test, applied before the limit. */
  accepts?(entry: HubLogbookEntry): boolean;
  limit: number;
}

export interface HubLogbookEntry {
  /** The document code, such as OLOG-BTF-1234. */
  id: string;
  title: string;
  /** Not yet redacted. */
  text: string;
  createdAt?: number;
  author?: string;
  level?: string;
  logbooks: string[];
  tags: string[];
  url?: string;
}

export interface HubLogbookEntries {
  /** Newest first. */
  entries: HubLogbookEntry[];
  /** True when further entries match, or may: the hub cannot filter by date or tag itself. */
  more: boolean;
  /** One sentence for each workspace or entry that could not be read. */
  notes: string[];
}

/** With KNOWLEDGE_HUB_AS_CALLER, each read uses `userToken` and is cached under it. */
export interface KnowledgeHub extends Checkable, PassageSource {
  /** KNOWLEDGE_HUB_WORKSPACES. Empty means all that are readable. */
  readonly restrictedTo: readonly string[];
  /** Every workspace that the credential can read. */
  workspaces(read: ReadOptions): Promise<HubWorkspace[]>;
  /**
   * Of one workspace, or of all in use. Cached per credential: while it is, the same object comes back,
   * so whatever is derived from it can be kept in a WeakMap.
   */
  controlDevices(workspace: string | undefined, read: ReadOptions): Promise<HubDevices>;
  /** Its errors have `logbook_*` codes. */
  logbookEntries(query: HubLogbookQuery, read: ReadOptions): Promise<HubLogbookEntries>;
}

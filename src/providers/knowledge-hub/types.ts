import type { Checkable, ReadOptions } from '../../core/call.js';
import type { Backend } from '../../core/errors.js';
import type { PassageSource } from '../documents/types.js';
import type { LogbookEntry, LogbookMatches } from '../olog/types.js';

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
  /** What the hub searches titles and texts for. It can filter by nothing else. */
  text?: string;
  /** Entries before this time need not be read. */
  start?: number;
  /** Decides what matches, before the limit is applied. */
  accepts(entry: LogbookEntry): boolean;
  limit: number;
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
  /** Not yet redacted; each `id` is a document code, such as OLOG-BTF-1234. Its errors have `logbook_*` codes. */
  logbookEntries(query: HubLogbookQuery, read: ReadOptions): Promise<LogbookMatches>;
}

interface SimulatedHubDevice {
  name: string;
  /** Such as `ioc`, `system`, `devtype`, `function`, `zones` and `pv_prefix`. */
  attributes: Record<string, unknown>;
}

export interface SimulatedHubEntry {
  /** Its number in Olog. */
  id: number;
  title: string;
  text: string;
  /** Unix milliseconds. */
  time?: number;
  author?: string;
  logbooks?: string[];
  tags?: string[];
}

export interface SimulatedWorkspace {
  id: string;
  devices?: SimulatedHubDevice[];
  manuals?: { title: string; heading?: string; text: string }[];
  entries?: SimulatedHubEntry[];
  /** Makes every tool fail in this workspace, with this text. */
  failure?: string;
}

/** The simulator's `env` switches nothing to the hub: set INVENTORY_BACKEND and its siblings as needed. */
export interface KnowledgeHubSpec {
  workspaces: SimulatedWorkspace[];
  /** Users' tokens, each with the ids of the workspaces that it may read. The service's token reads all. */
  userTokens?: Record<string, string[]>;
  /** An older hub, which ignores `offset` and `with_attributes`. */
  old?: boolean;
  /** A hub with no embedding model, where `search_knowledge` is unavailable. */
  withoutEmbeddings?: boolean;
}

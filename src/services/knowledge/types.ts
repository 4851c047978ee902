import type { ReadOptions } from '../../core/call.js';
import type { TimeWindow } from '../../core/time.js';
import type { HubWorkspace } from '../../providers/knowledge-hub/types.js';

export interface Doc {
  /** The file or record, then its heading or page in parentheses. */
  source_path: string;
  /** The part that matches: redacted, and 400 characters at most. */
  excerpt: string;
  score: number;
}

export interface DocumentationResult {
  /** Best first. */
  results: Doc[];
  /** What could not be searched. */
  notes?: string[];
}

/** The manuals, on whichever backend DOCUMENTATION_BACKEND names. */
export interface Documentation {
  /** Throws `documentation_unconfigured` when that backend is unset. */
  search(query: string, limit: number, read: ReadOptions): Promise<DocumentationResult>;
}

export interface ConfigCommit {
  sha: string;
  author: string;
  /** ISO 8601 UTC. */
  date: string;
  /** Redacted. */
  message: string;
  url: string | null;
}

export interface ConfigHistory {
  repo: string;
  path: string;
  /** Newest first. */
  history: ConfigCommit[];
  truncated?: string;
}

/** The repositories of GIT_DEFAULT_REPOS. Every method throws `git_unconfigured` when there are none. */
export interface Repositories {
  readonly isConfigured: boolean;
  /** The commits to the beamline file in `window`. */
  beamlineCommits(window: TimeWindow, read: ReadOptions): Promise<ConfigHistory>;
}

export interface WorkspaceList {
  workspaces: HubWorkspace[];
  restricted_to: readonly string[] | null;
  notes?: string[];
}

export interface HubWorkspaces {
  readonly isConfigured: boolean;
  list(read: ReadOptions): Promise<WorkspaceList>;
}

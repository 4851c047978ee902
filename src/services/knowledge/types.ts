import type { ReadOptions } from '../../core/call.js';
import type { TimeWindow } from '../../core/time.js';
import type { CommitQuery, FileAddress, FileChange, GitFile, IssueQuery } from '../../providers/git/types.js';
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

interface ConfigCommit {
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
  note?: string;
  truncated?: string;
}

export interface ConfigFile extends GitFile {
  /** Redacted. */
  content: string;
  truncated?: string;
}

export interface ConfigDiff {
  commit_sha: string;
  /** Their patches are redacted. */
  diff: FileChange[];
  truncated?: string;
}

export interface DiffQuery {
  repo?: string;
  sha: string;
  /** The file to put first, so that its patch gets the room. */
  path?: string;
  /** Where the first patch begins. */
  startLine: number;
}

export interface IssueSearch extends Pick<IssueQuery, 'words' | 'state'> {
  /** Default: all. */
  repos?: readonly string[];
}

export interface FoundIssue {
  id: number;
  repo: string;
  title: string;
  state: string;
  url: string | null;
  labels: string[];
  created_at: string;
  updated_at: string;
  body_excerpt: string;
}

export interface FoundIssues {
  /** Latest update first. */
  issues: FoundIssue[];
  /** One sentence for each repository that could not be searched. */
  notes?: string[];
  truncated?: string;
}

/** The repositories of GIT_DEFAULT_REPOS. Every method throws `git_unconfigured` when there are none. */
export interface Repositories {
  readonly isConfigured: boolean;
  /** The commits to the beamline file in `window`. */
  beamlineCommits(window: TimeWindow, read: ReadOptions): Promise<ConfigHistory>;
  history(query: CommitQuery, read: ReadOptions): Promise<ConfigHistory>;
  /** As much of the file as fits in a result, from `startLine` on. */
  file(address: FileAddress, startLine: number, read: ReadOptions): Promise<ConfigFile>;
  diff(query: DiffQuery, read: ReadOptions): Promise<ConfigDiff>;
  /** Fails only if every repository does. */
  searchIssues(search: IssueSearch, read: ReadOptions): Promise<FoundIssues>;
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

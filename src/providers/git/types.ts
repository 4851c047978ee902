import type { Checkable, ReadOptions } from '../../core/call.js';
import type { Backend } from '../../core/errors.js';
import type { TimeWindow } from '../../core/time.js';

export const GIT: Backend = { code: 'git', label: 'Git', setting: 'GIT_DEFAULT_REPOS' };

/** Where an epik8s repository describes its beamline. */
export const BEAMLINE_FILE = 'deploy/values.yaml';

export interface FileAddress {
  /** One of GIT_DEFAULT_REPOS, in any spelling of its address. Default: the first. */
  repo?: string;
  path: string;
  /** A branch, tag or commit. Default, and in place of HEAD: GIT_DEFAULT_REF. */
  ref?: string;
}

export interface GitFile extends Required<FileAddress> {
  /** Not yet redacted. */
  content: string;
  /** Of the content, so it changes only when the file does. */
  sha: string;
}

export interface CommitQuery extends FileAddress {
  window?: TimeWindow;
  limit: number;
}

export interface Commit {
  sha: string;
  author: string;
  /** When it was committed, which after a rebase is later than when it was written. */
  time: number;
  message: string;
  url: string | null;
}

export interface FileChange {
  path: string;
  /** Not yet redacted. Null for a binary file, or a change too large for the host to show. */
  patch: string | null;
  additions: number;
  deletions: number;
  /** `added`, `removed`, `modified` or `renamed`. */
  status: string;
}

export interface IssueQuery {
  repo: string;
  words: string;
  state: 'all' | 'open' | 'closed';
  limit: number;
}

export interface Issue {
  /** The number that people cite. */
  id: number;
  title: string;
  state: 'open' | 'closed';
  url: string | null;
  labels: string[];
  createdAt: number;
  updatedAt: number;
  body: string;
}

/** The start of a list. */
export interface Listing<Item> {
  items: Item[];
  more: boolean;
}

/** Reads the repositories of GIT_DEFAULT_REPOS, and refuses any other. */
export interface Git extends Checkable {
  /** Their addresses, without credentials. The beamline's is first. */
  readonly repositories: readonly string[];
  /** The entry of `repositories` that `repo` spells. */
  resolve(repo: string | undefined): string;
  /** Cached: while it is, the same object comes back. A missing file is `github_not_found` or `gitlab_not_found`. */
  file(address: FileAddress, read: ReadOptions): Promise<GitFile>;
  /** Those that touched the path, newest first. */
  commits(query: CommitQuery, read: ReadOptions): Promise<Listing<Commit>>;
  changes(repo: string | undefined, sha: string, read: ReadOptions): Promise<Listing<FileChange>>;
  /** Latest update first. */
  issues(query: IssueQuery, read: ReadOptions): Promise<Listing<Issue>>;
}

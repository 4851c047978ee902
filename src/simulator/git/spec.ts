export interface SimulatedCommit {
  /** Default: made from its place in the history. */
  sha?: string;
  message: string;
  author?: string;
  /** Unix milliseconds. */
  time: number;
  /** The new content of each file that it touches; null removes the file. */
  files: Record<string, string | null>;
}

export interface SimulatedIssue {
  title: string;
  body?: string;
  closed?: boolean;
  labels?: string[];
  /** Unix milliseconds. */
  time: number;
}

export interface SimulatedRepository {
  host: 'github' | 'gitlab';
  /** Such as `controls/beamline`. GitLab allows subgroups. */
  name: string;
  /** The branch `main`, oldest first. */
  commits: SimulatedCommit[];
  /** Numbered from 1. */
  issues?: SimulatedIssue[];
  /** Keeps it out of GIT_DEFAULT_REPOS. */
  unlisted?: boolean;
}

export interface GitSpec {
  /** The beamline's is first. */
  repositories: SimulatedRepository[];
  /** Until this time, every request is refused as over the rate limit. */
  limitedUntil?: number;
}

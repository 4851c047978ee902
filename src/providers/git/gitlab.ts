import * as z from 'zod';
import type { ReadOptions } from '../../core/call.js';
import type { HttpConnections } from '../http/connections.js';
import { route } from '../http/requests.js';
import { describe, GitHost, instant, type Location, type PagedList, type StoredFile } from './host.js';
import type { Commit, FileChange, Issue, IssueQuery, Listing } from './types.js';

const STATES = { all: undefined, open: 'opened', closed: 'closed' };

const fileSchema = z.object({ content: z.string(), blob_id: z.string().default('') });

const commitsSchema = z.array(
  z
    .object({
      id: z.string(),
      author_name: z.string().nullish(),
      committed_date: instant.nullish(),
      created_at: instant.nullish(),
      authored_date: instant.nullish(),
      message: z.string().nullish(),
      title: z.string().default(''),
      web_url: z.string().nullish(),
    })
    .transform(
      (commit): Commit => ({
        sha: commit.id,
        author: commit.author_name ?? 'unknown',
        time: commit.committed_date ?? commit.created_at ?? commit.authored_date ?? 0,
        message: commit.message ?? commit.title,
        url: commit.web_url ?? null,
      }),
    ),
);

const diffSchema = z.object({
  new_path: z.string(),
  /** Empty when it is too large to show. */
  diff: z.string().nullish(),
  new_file: z.boolean().optional(),
  deleted_file: z.boolean().optional(),
  renamed_file: z.boolean().optional(),
});
const changesSchema = z.array(diffSchema.transform(changeOf));

const issuesSchema = z.array(
  z
    .object({
      iid: z.number(),
      title: z.string(),
      state: z.string(),
      web_url: z.string().nullish(),
      labels: z.array(z.string()).default([]),
      created_at: instant,
      updated_at: instant,
      description: z.string().nullish(),
    })
    .transform(
      (issue): Issue => ({
        id: issue.iid,
        title: issue.title,
        state: issue.state === 'closed' ? 'closed' : 'open',
        url: issue.web_url ?? null,
        labels: issue.labels,
        createdAt: issue.created_at,
        updatedAt: issue.updated_at,
        body: issue.description ?? '',
      }),
    ),
);

export class GitLab extends GitHost {
  constructor(http: HttpConnections, baseUrl: string, token: string | undefined) {
    super(http, 'GitLab', `${baseUrl}/api/v4`, { 'private-token': token });
  }

  async file(at: Location, read: ReadOptions): Promise<StoredFile> {
    const path = route`/projects/${at.project}/repository/files/${at.path}`;
    const request = { ...read, path, query: { ref: at.ref ?? 'HEAD' }, subject: `file ${describe(at)}` };
    const { content, blob_id } = await this.json(request, fileSchema);
    return { bytes: Buffer.from(content, 'base64'), sha: blob_id };
  }

  issues(project: string, { words, state, limit }: IssueQuery, read: ReadOptions): Promise<Listing<Issue>> {
    const path = route`/projects/${project}/issues`;
    const query = { search: words, state: STATES[state], order_by: 'updated_at', sort: 'desc' };
    return this.list({ ...read, path, query, schema: issuesSchema, subject: `issues in ${project}` }, limit);
  }

  protected commitList({ project, path, ref }: Location): PagedList<Commit> {
    const query = { path, ref_name: ref };
    return { path: route`/projects/${project}/repository/commits`, query, schema: commitsSchema };
  }

  protected changeList(project: string, sha: string): PagedList<FileChange> {
    return { path: route`/projects/${project}/repository/commits/${sha}/diff`, schema: changesSchema };
  }
}

function changeOf(file: z.output<typeof diffSchema>): FileChange {
  const lines = (file.diff ?? '').split('\n');
  // Some versions put the `---` and `+++` file names before the first hunk.
  const hunks = lines.slice(lines.findIndex((line) => line.startsWith('@@')) + 1);
  return {
    path: file.new_path,
    patch: file.diff || null,
    additions: hunks.filter((line) => line.startsWith('+')).length,
    deletions: hunks.filter((line) => line.startsWith('-')).length,
    status: statusOf(file),
  };
}

function statusOf(file: z.output<typeof diffSchema>): string {
  if (file.new_file) return 'added';
  if (file.deleted_file) return 'removed';
  return file.renamed_file ? 'renamed' : 'modified';
}

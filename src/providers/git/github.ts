import * as z from 'zod';
import type { ReadOptions } from '../../core/call.js';
import { invalid } from '../../core/errors.js';
import { VERSION } from '../../core/version.js';
import type { HttpConnections } from '../http/connections.js';
import { bearerAuth, route } from '../http/requests.js';
import { describe, GitHost, instant, type Location, type PagedList, type StoredFile } from './host.js';
import type { Commit, FileChange, Issue, IssueQuery, Listing } from './types.js';

const MAX_SEARCH_LENGTH = 256;

const contentsSchema = z.union([
  z.array(z.unknown()).transform(() => undefined),
  z.object({ sha: z.string(), content: z.string().optional(), encoding: z.string().optional() }),
]);

const signature = z.object({ name: z.string().nullish(), date: instant.nullish() }).nullish();
const commitsSchema = z.array(
  z
    .object({
      sha: z.string(),
      html_url: z.string().nullish(),
      commit: z.object({ message: z.string(), author: signature, committer: signature }),
    })
    .transform(({ sha, html_url, commit: { message, author, committer } }): Commit => {
      const time = committer?.date ?? author?.date ?? 0;
      return { sha, author: author?.name ?? 'unknown', time, message, url: html_url ?? null };
    }),
);

const fileChangeSchema = z
  .object({
    filename: z.string(),
    patch: z.string().nullish(),
    additions: z.number().default(0),
    deletions: z.number().default(0),
    status: z.string().default('modified'),
  })
  .transform(
    ({ filename, patch, ...counts }): FileChange => ({ path: filename, patch: patch ?? null, ...counts }),
  );
const changesSchema = z.object({ files: z.array(fileChangeSchema) }).transform(({ files }) => files);

const labelSchema = z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)]);
const issueSchema = z.object({
  number: z.number(),
  title: z.string(),
  state: z.string(),
  html_url: z.string().nullish(),
  repository_url: z.string().nullish(),
  pull_request: z.unknown().optional(),
  labels: z.array(labelSchema).default([]),
  created_at: instant,
  updated_at: instant,
  body: z.string().nullish(),
});
const searchSchema = z.object({
  total_count: z.number().default(0),
  /** The search ran out of time. */
  incomplete_results: z.boolean().default(false),
  items: z.array(issueSchema),
});

type FoundItem = z.output<typeof issueSchema>;

export class GitHub extends GitHost {
  constructor(http: HttpConnections, baseUrl: string, token: string | undefined) {
    super(http, 'GitHub', baseUrl, {
      authorization: bearerAuth(token),
      accept: 'application/vnd.github+json',
      // GitHub refuses a request without one.
      'user-agent': `argus/${VERSION}`,
    });
  }

  async file(at: Location, read: ReadOptions): Promise<StoredFile> {
    const path = `/repos${nested(at.project)}/contents${nested(at.path)}`;
    const request = { ...read, path, query: { ref: at.ref }, subject: `file ${describe(at)}` };
    const file = await this.json(request, contentsSchema);
    if (file?.content === undefined) throw invalid(`${describe(at)} is not a file. Give the path of one.`);
    if (file.encoding !== 'none') return { bytes: Buffer.from(file.content, 'base64'), sha: file.sha };
    // Above 1 MB the content comes only raw.
    const { body } = await this.send({ ...request, headers: { accept: 'application/vnd.github.raw+json' } });
    return { bytes: body, sha: file.sha };
  }

  async issues(
    project: string,
    { words, state, limit }: IssueQuery,
    read: ReadOptions,
  ): Promise<Listing<Issue>> {
    const qualifiers = [`repo:${project}`, 'is:issue', ...(state === 'all' ? [] : [`state:${state}`])];
    const q = [...literal(words), ...qualifiers].join(' ');
    const query = { q, sort: 'updated', order: 'desc', per_page: limit };
    const search = { path: '/search/issues', query, quota: 'search', subject: `issues in ${project}` };
    const found = await this.json({ ...read, ...search }, searchSchema);
    return {
      items: found.items.filter((item) => isIssueOf(project, item)).map(issueOf),
      more: found.incomplete_results || found.total_count > found.items.length,
    };
  }

  protected commitList({ project, path, ref }: Location): PagedList<Commit> {
    return { path: `/repos${nested(project)}/commits`, query: { path, sha: ref }, schema: commitsSchema };
  }

  protected changeList(project: string, sha: string): PagedList<FileChange> {
    return { path: `/repos${nested(project)}${route`/commits/${sha}`}`, schema: changesSchema };
  }
}

function isIssueOf(project: string, { pull_request, repository_url }: FoundItem): boolean {
  return !pull_request && (repository_url?.toLowerCase().endsWith(`/${project.toLowerCase()}`) ?? true);
}

function issueOf(item: FoundItem): Issue {
  return {
    id: item.number,
    title: item.title,
    state: item.state === 'closed' ? 'closed' : 'open',
    url: item.html_url ?? null,
    labels: item.labels,
    createdAt: item.created_at,
    updatedAt: item.updated_at,
    body: item.body ?? '',
  };
}

/** A path whose slashes stay, and whose every part stays one segment. */
function nested(path: string): string {
  return path
    .split('/')
    .map((part) => route`/${part}`)
    .join('');
}

/** Quotes what GitHub would read as syntax: `repo:other/private` would widen the search, and a PV name break it. */
function literal(words: string): string[] {
  if (words.length > MAX_SEARCH_LENGTH) {
    throw invalid(`GitHub searches for at most ${MAX_SEARCH_LENGTH} characters. Use fewer words.`);
  }
  const isPlain = (word: string): boolean => /^[\p{L}\p{N}]+$/u.test(word) && !/^(AND|OR|NOT)$/.test(word);
  const parts = words.split(/[\s"\\]+/).filter(Boolean);
  if (parts.length === 0) throw invalid('query holds no word to search for.');
  return parts.map((word) => (isPlain(word) ? word : `"${word}"`));
}

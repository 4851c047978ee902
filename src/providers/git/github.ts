import * as z from 'zod';
import type { ReadOptions } from '../../core/call.js';
import { type Backend, invalid } from '../../core/errors.js';
import type { Settings } from '../../core/settings.js';
import type { TimeWindow } from '../../core/time.js';
import { VERSION } from '../../core/version.js';
import type { HttpConnections } from '../http/connections.js';
import { bearerAuth, route } from '../http/requests.js';
import { StatusError } from '../http/rest-client.js';
import {
  describe,
  ERROR_ENDINGS,
  type GitHost,
  HostApi,
  instant,
  type Location,
  windowQuery,
} from './host.js';
import type { Commit, FileChange, Issue, IssueQuery, Listing } from './types.js';

const GITHUB: Backend = {
  code: 'github',
  label: 'GitHub',
  setting: 'GITHUB_BASE_URL',
  endings: ERROR_ENDINGS,
};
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

const searchSchema = z.object({
  total_count: z.number().default(0),
  /** The search ran out of time. */
  incomplete_results: z.boolean().default(false),
  items: z.array(
    z.object({
      number: z.number(),
      title: z.string(),
      state: z.string(),
      html_url: z.string().nullish(),
      repository_url: z.string().nullish(),
      pull_request: z.unknown().optional(),
      labels: z
        .array(z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)]))
        .default([]),
      created_at: instant,
      updated_at: instant,
      body: z.string().nullish(),
    }),
  ),
});

export class GitHub implements GitHost {
  private readonly api: HostApi;

  constructor(http: HttpConnections, settings: Pick<Settings, 'GITHUB_BASE_URL' | 'GITHUB_TOKEN'>) {
    this.api = new HostApi(http, {
      backend: GITHUB,
      baseUrl: settings.GITHUB_BASE_URL,
      headers: {
        authorization: bearerAuth(settings.GITHUB_TOKEN),
        accept: 'application/vnd.github+json',
        // GitHub refuses a request without one.
        'user-agent': `argus/${VERSION}`,
      },
    });
  }

  async file(at: Location, read: ReadOptions): Promise<{ bytes: Buffer; sha: string }> {
    const path = `/repos${nested(at.project)}/contents${nested(at.path)}`;
    const request = { ...read, path, query: { ref: at.ref }, subject: `file ${describe(at)}` };
    const file = await this.api.json(request, contentsSchema);
    if (file?.content === undefined) throw invalid(`${describe(at)} is not a file. Give the path of one.`);
    if (file.encoding !== 'none') return { bytes: Buffer.from(file.content, 'base64'), sha: file.sha };
    // Above 1 MB the content comes only raw.
    const { body } = await this.api.send({
      ...request,
      headers: { accept: 'application/vnd.github.raw+json' },
    });
    return { bytes: body, sha: file.sha };
  }

  commits(
    at: Location,
    limit: number,
    window: TimeWindow | undefined,
    read: ReadOptions,
  ): Promise<Listing<Commit>> {
    const path = `/repos${nested(at.project)}/commits`;
    const query = { path: at.path, sha: at.ref, ...windowQuery(window) };
    return this.api.list(
      { ...read, path, query, subject: `history of ${describe(at)}` },
      limit,
      commitsSchema,
    );
  }

  async changes(
    project: string,
    sha: string,
    limit: number,
    read: ReadOptions,
  ): Promise<Listing<FileChange>> {
    const path = `/repos${nested(project)}${route`/commits/${sha}`}`;
    const subject = `commit ${sha} in ${project}`;
    try {
      return await this.api.list({ ...read, path, subject }, limit, changesSchema);
    } catch (error) {
      throw error instanceof StatusError && error.reply.status === 422 ? this.api.notFound(subject) : error;
    }
  }

  async issues(
    project: string,
    { words, state, limit }: IssueQuery,
    read: ReadOptions,
  ): Promise<Listing<Issue>> {
    if (words.length > MAX_SEARCH_LENGTH) {
      throw invalid(`GitHub searches for at most ${MAX_SEARCH_LENGTH} characters. Use fewer words.`);
    }
    const qualifiers = [`repo:${project}`, 'is:issue', ...(state === 'all' ? [] : [`state:${state}`])];
    const q = [...literal(words), ...qualifiers].join(' ');
    const query = { q, sort: 'updated', order: 'desc', per_page: limit };
    const request = {
      ...read,
      path: '/search/issues',
      query,
      quota: 'search',
      subject: `issues in ${project}`,
    };
    const found = await this.api.json(request, searchSchema);
    const ending = `/${project}`.toLowerCase();
    const items = found.items
      .filter(
        (issue) => !issue.pull_request && (issue.repository_url ?? ending).toLowerCase().endsWith(ending),
      )
      .map((issue) => ({
        id: issue.number,
        title: issue.title,
        state: issue.state === 'closed' ? ('closed' as const) : ('open' as const),
        url: issue.html_url ?? null,
        labels: issue.labels,
        createdAt: issue.created_at,
        updatedAt: issue.updated_at,
        body: issue.body ?? '',
      }));
    return { items, more: found.incomplete_results || found.total_count > found.items.length };
  }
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
  const isPlain = (word: string): boolean => /^[\p{L}\p{N}]+$/u.test(word) && !/^(AND|OR|NOT)$/.test(word);
  const parts = words.split(/[\s"\\]+/).filter(Boolean);
  if (parts.length === 0) throw invalid('query holds no word to search for.');
  return parts.map((word) => (isPlain(word) ? word : `"${word}"`));
}

// What GitHub and GitLab share: paging, rate limits, and the questions that each must answer.
import * as z from 'zod';
import type { ReadOptions } from '../../core/call.js';
import { type Backend, BackendError } from '../../core/errors.js';
import { MEGABYTE } from '../../core/files.js';
import { MINUTE, SECOND, toIsoSeconds } from '../../core/time.js';
import type { HttpConnections } from '../http/connections.js';
import { ListingClock } from '../http/listing-clock.js';
import type { RequestHeaders, RestRequest } from '../http/requests.js';
import { RestClient, type RestReply, StatusError } from '../http/rest-client.js';
import type { Commit, CommitQuery, FileChange, Issue, IssueQuery, Listing } from './types.js';

const MAX_PAGE_SIZE = 100;
const MAX_CHANGED_FILES = 300;
const MAX_REPLY_BYTES = 16 * MEGABYTE;
/** No limit of either host lasts longer, whatever a header or our clock may say. */
const LONGEST_PAUSE_MS = 60 * MINUTE;

/** An ISO 8601 time, as Unix milliseconds. */
export const instant = z.string().transform(Date.parse).pipe(z.number());

export interface Location {
  /** Such as `controls/beamline`. */
  project: string;
  path: string;
  /** Undefined for the default branch. */
  ref: string | undefined;
}

export interface StoredFile {
  bytes: Buffer;
  sha: string;
}

/** Where a host keeps a list, and how to read one page of it. */
export interface PagedList<Item> extends Pick<RestRequest, 'path' | 'query'> {
  schema: z.ZodType<Item[]>;
}

interface HostRequest extends RestRequest {
  /** What is asked for, to end "GitHub has no ...". */
  subject: string;
  /** A status besides 404 that says there is no such thing. */
  alsoMissing?: number;
  /** Names a rate limit that is counted apart from the general one. */
  quota?: string;
}

export abstract class GitHost {
  private readonly rest: RestClient;
  private readonly backend: Backend;
  private readonly tokenSetting: string;
  private readonly pausedUntil = new Map<string | undefined, number>();

  constructor(http: HttpConnections, label: 'GitHub' | 'GitLab', baseUrl: string, headers: RequestHeaders) {
    const endings = { query_error: 'error', auth_error: 'error' };
    this.backend = { code: label.toLowerCase(), label, setting: `${label.toUpperCase()}_BASE_URL`, endings };
    this.tokenSetting = `${label.toUpperCase()}_TOKEN`;
    this.rest = new RestClient(http, { backend: this.backend, baseUrl, headers });
  }

  abstract file(at: Location, read: ReadOptions): Promise<StoredFile>;
  abstract issues(project: string, query: IssueQuery, read: ReadOptions): Promise<Listing<Issue>>;
  protected abstract commitList(at: Location): PagedList<Commit>;
  protected abstract changeList(project: string, sha: string): PagedList<FileChange>;

  commits(at: Location, { limit, window }: CommitQuery, read: ReadOptions): Promise<Listing<Commit>> {
    const list = this.commitList(at);
    // The hosts take only whole seconds.
    const period = window && { since: toIsoSeconds(window.start), until: toIsoSeconds(window.end + SECOND) };
    const query = { ...list.query, ...period };
    return this.list({ ...read, ...list, query, subject: `history of ${describe(at)}` }, limit);
  }

  changes(project: string, sha: string, read: ReadOptions): Promise<Listing<FileChange>> {
    // GitHub answers 422 for a commit that it does not have.
    const about = { subject: `commit ${sha} in ${project}`, alsoMissing: 422 };
    return this.list({ ...read, ...this.changeList(project, sha), ...about }, MAX_CHANGED_FILES);
  }

  /** Both hosts ask that a client which was told to wait sends nothing until then. */
  protected async send(request: HostRequest): Promise<RestReply> {
    const pausedUntil = this.pausedUntil.get(request.quota) ?? 0;
    if (Date.now() < pausedUntil) throw this.rateLimited(pausedUntil);
    try {
      return await this.rest.send({ ...request, maxBytes: MAX_REPLY_BYTES });
    } catch (error) {
      if (!(error instanceof StatusError)) throw error;
      const pause = pauseAskedBy(error.reply);
      if (pause !== undefined) {
        const until = Date.now() + Math.min(pause, LONGEST_PAUSE_MS);
        this.pausedUntil.set(request.quota, until);
        throw this.rateLimited(until);
      }
      throw [404, request.alsoMissing].includes(error.reply.status) ? this.notFound(request.subject) : error;
    }
  }

  protected async json<T>(request: HostRequest, schema: z.ZodType<T>): Promise<T> {
    return this.rest.parse(await this.send(request), schema);
  }

  /** Pages are asked for by number. The address in a Link header is not followed, as it would get the token. */
  protected async list<Item>(request: HostRequest & PagedList<Item>, limit: number): Promise<Listing<Item>> {
    const perPage = Math.min(limit + 1, MAX_PAGE_SIZE);
    const items: Item[] = [];
    const clock = new ListingClock(this.backend);
    for (let page = 1; items.length <= limit; page++) {
      clock.assertTimeLeft();
      const reply = await this.send({ ...request, query: { ...request.query, per_page: perPage, page } });
      const rows = this.rest.parse(reply, request.schema);
      items.push(...rows);
      const namesNext = String(reply.headers.link).includes('rel="next"') || reply.headers['x-next-page'];
      if (rows.length === 0 || (rows.length < perPage && !namesNext)) break;
    }
    return { items: items.slice(0, limit), more: items.length > limit };
  }

  private notFound(subject: string): BackendError {
    const message = `${this.backend.label} has no ${subject}, or ${this.tokenSetting} may not read it. Check the spelling.`;
    return new BackendError(this.backend, 'not_found', message);
  }

  private rateLimited(until: number): BackendError {
    const message =
      `${this.backend.label}'s rate limit is used up. Try again after ${toIsoSeconds(until + SECOND)}. ` +
      `The limit is lower without ${this.tokenSetting}.`;
    return new BackendError(this.backend, 'unavailable', message);
  }
}

/** Milliseconds to wait, if the reply is about a rate limit. GitHub says so with 403 as well as 429. */
function pauseAskedBy({ status, headers, body }: RestReply): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  const retryAfter = Number(headers['retry-after']);
  if (retryAfter >= 0) return retryAfter * SECOND;
  const isUsedUp = (headers['x-ratelimit-remaining'] ?? headers['ratelimit-remaining']) === '0';
  const reset = Number(headers['x-ratelimit-reset'] ?? headers['ratelimit-reset']);
  if (isUsedUp && reset > 0) return reset * SECOND - Date.now();
  return status === 429 || isUsedUp || /rate limit/i.test(body.toString()) ? MINUTE : undefined;
}

export function describe({ project, path, ref }: Location): string {
  return `${path} in ${project}${ref ? ` at ${ref}` : ''}`;
}

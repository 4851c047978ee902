// Requests to the Kubernetes API: credentials that rotate, paged lists, and errors that name the fix.

import type { Dispatcher } from 'undici';
import * as z from 'zod';
import type { ReadOptions } from '../../core/call.js';
import { BackendError, messageOf } from '../../core/errors.js';
import { redactedStart } from '../../core/redaction.js';
import { MINUTE, SECOND } from '../../core/time.js';
import { lazily, TIMED_OUT, untilAborted, within } from '../../core/waiting.js';
import type { HttpConnections } from '../http/connections.js';
import { ListingClock } from '../http/listing-clock.js';
import type { RestRequest } from '../http/requests.js';
import { RestClient, type RestReply, StatusError } from '../http/rest-client.js';
import type { ClusterSettings, Credentials } from './credentials.js';
import { KUBERNETES } from './types.js';

/** As in the Go client: service-account tokens are replaced on disk well before they expire. */
const CREDENTIALS_TTL_MS = MINUTE;
const CREDENTIALS_TIMEOUT_MS = 10 * SECOND;
const PAGE_SIZE = 500;
const MAX_PAGES = 100;

/** The role lacks a right. Callers that can do without the answer go on, and state this reason. */
export class ForbiddenError extends BackendError {}

/** The API does not know a whole kind of resource, or the object of a subresource. */
export class NotFoundError extends BackendError {}

/** True when this role or cluster has no such thing to show, as opposed to a failure that may pass. */
export function isOutOfReach(error: unknown): boolean {
  return error instanceof ForbiddenError || error instanceof NotFoundError;
}

interface Connection extends Credentials {
  rest: RestClient;
  dispatcher(): Promise<Dispatcher>;
}

export class KubernetesApi {
  private connecting = lazily(() => this.connect());
  private latest?: Connection;
  private renewAt = Number.POSITIVE_INFINITY;
  private readonly pageSchemas = new WeakMap<z.ZodType, z.ZodType>();

  constructor(
    private readonly settings: ClusterSettings,
    private readonly http: HttpConnections,
  ) {}

  connection({ signal }: ReadOptions): Promise<Connection> {
    if (Date.now() >= this.renewAt) {
      this.renewAt = Number.POSITIVE_INFINITY;
      this.connecting = lazily(() => this.connect());
    }
    return untilAborted(this.connecting(), signal);
  }

  async send(request: RestRequest): Promise<RestReply> {
    const { rest, headers } = await this.connection(request);
    try {
      return await rest.send({ ...request, headers: { ...headers, ...request.headers } });
    } catch (error) {
      throw error instanceof StatusError ? this.explained(error) : error;
    }
  }

  async object<T>(path: string, schema: z.ZodType<T>, read: ReadOptions): Promise<T | undefined> {
    const reply = await this.send({ ...read, path, expect: [404] });
    return reply.status === 404 ? undefined : (await this.connection(read)).rest.parse(reply, schema);
  }

  async list<T>(
    path: string,
    query: RestRequest['query'],
    schema: z.ZodType<T>,
    read: ReadOptions,
  ): Promise<T[]> {
    const { rest } = await this.connection(read);
    const items: T[] = [];
    let next: string | undefined;
    const clock = new ListingClock(KUBERNETES);
    for (let pages = 0; pages < MAX_PAGES; pages++) {
      clock.assertTimeLeft();
      const reply = await this.send({ ...read, path, query: { ...query, limit: PAGE_SIZE, continue: next } });
      const page = rest.parse(reply, this.pageOf(schema));
      for (const item of page.items ?? []) items.push(item);
      next = page.metadata?.continue || undefined;
      if (!next) return items;
    }
    throw new BackendError(
      KUBERNETES,
      'error',
      `${path} has more than ${MAX_PAGES * PAGE_SIZE} items. Name a narrower namespace.`,
    );
  }

  /** Kept, because zod compiles a schema when it is first used. */
  private pageOf<T>(item: z.ZodType<T>): z.ZodType<Page<T>> {
    const page = this.pageSchemas.getOrInsertComputed(item, () =>
      z.object({
        items: z.array(item).nullable(),
        metadata: z.object({ continue: z.string().nullish() }).nullish(),
      }),
    );
    return page as z.ZodType<Page<T>>;
  }

  private async connect(): Promise<Connection> {
    const credentials = await this.credentials();
    const { server, tls } = credentials;
    // The connections stay open for as long as only the token changes.
    const isSame = this.latest?.server === server && JSON.stringify(this.latest.tls) === JSON.stringify(tls);
    const { rest, dispatcher } = (isSame ? this.latest : undefined) ?? {
      rest: new RestClient(this.http, { backend: KUBERNETES, baseUrl: server, tls }),
      dispatcher: this.http.withTls(tls),
    };
    this.latest = { ...credentials, rest, dispatcher };
    this.renewAt = Date.now() + CREDENTIALS_TTL_MS;
    return this.latest;
  }

  private async credentials(): Promise<Credentials> {
    const { loadCredentials } = await import('./credentials.js');
    try {
      const credentials = await within(CREDENTIALS_TIMEOUT_MS, loadCredentials(this.settings));
      if (credentials === TIMED_OUT) throw new Error('its credential plugin does not answer');
      return credentials;
    } catch (error) {
      const source = this.settings.KUBECONFIG ? 'KUBECONFIG' : "The pod's service account";
      const reason = redactedStart(messageOf(error), 300);
      throw new BackendError(KUBERNETES, 'error', `${source} cannot be used for Kubernetes: ${reason}`);
    }
  }

  private explained(error: StatusError): BackendError {
    const { status } = error.reply;
    if (status === 401) this.renewAt = 0;
    if (status === 403) {
      const message = `Kubernetes says that this is forbidden (${reasonOf(error.reply)}). Add that right to the role of ARGUS.`;
      return new ForbiddenError(KUBERNETES, 'error', message);
    }
    if (status !== 404) return error;
    return new NotFoundError(
      KUBERNETES,
      'resource_not_found',
      `Kubernetes answered 404 (${reasonOf(error.reply)}).`,
    );
  }
}

interface Page<T> {
  items: T[] | null;
  metadata?: { continue?: string | null } | null;
}

/** The `message` of a Status reply, or else the reply's text. */
export function reasonOf({ body }: Pick<RestReply, 'body'>): string {
  let reason = body.toString('utf8', 0, 4000).trim();
  try {
    reason = String(JSON.parse(reason).message ?? reason);
  } catch {
    // Proxies, and the API's own router, answer in plain text.
  }
  return redactedStart(reason, 300);
}

// Calls the hub's tools with the right credential, in each workspace that is in use.
import * as z from 'zod';
import { Cache } from '../../core/cache.js';
import type { ReadOptions } from '../../core/call.js';
import { unique } from '../../core/collections.js';
import { BackendError } from '../../core/errors.js';
import type { Settings } from '../../core/settings.js';
import { listed } from '../../core/text.js';
import { HOUR, MINUTE, SECOND } from '../../core/time.js';
import type { HttpConnections } from '../http/connections.js';
import { RestClient, StatusError } from '../http/rest-client.js';
import type { Deadline, HubSession } from './session.js';
import { type HubWorkspace, KNOWLEDGE_HUB } from './types.js';

const MAX_CREDENTIALS = 100;
/** How many requests one question may have open in one workspace. */
export const REQUESTS_AT_ONCE = 8;

const SCOPES =
  'A personal token needs the scopes "read" and "write": every MCP call is a POST, which "read" alone may not send. ' +
  "A user's sign-in token must come from a client that the hub's OIDC_AUDIENCE covers.";

/** The hub refuses a workspace with plain text, just as it reports a failure. */
const FORBIDDEN = /forbidden|\bno (?:read )?access|access denied|not have access|not a member|\b403\b/i;

export interface HubRead extends ReadOptions {
  /** Shortens the configured limit for each request. */
  timeoutMs?: number;
}

interface Gathered<T> {
  /** One for each workspace that answered. */
  parts: T[];
  /** One sentence for each that did not. */
  notes: string[];
  /** False if one failed. One that the credential may not read is named in `notes`, but has not failed. */
  complete: boolean;
}

const workspacesSchema = z.object({
  workspaces: z.array(
    z.object({ id: z.string(), name: z.string().nullish(), shared: z.boolean().nullish() }),
  ),
});

export class HubClient {
  private readonly rest: RestClient;
  /** By token. A session holds no socket, so one that is dropped needs no closing. */
  private readonly sessions = new Cache<HubSession>({ ttlMs: HOUR, maxSize: MAX_CREDENTIALS });
  private readonly workspaceLists = new Cache<HubWorkspace[]>({
    ttlMs: 5 * MINUTE,
    maxSize: MAX_CREDENTIALS,
  });
  private readonly timeoutMs: number;

  constructor(
    http: HttpConnections,
    baseUrl: string,
    private readonly settings: Settings,
  ) {
    this.timeoutMs = settings.KNOWLEDGE_HUB_TIMEOUT_SECONDS * SECOND;
    this.rest = new RestClient(http, {
      backend: { ...KNOWLEDGE_HUB, setting: 'KNOWLEDGE_HUB_URL' },
      baseUrl,
      headers: { 'x-workspace-id': settings.KNOWLEDGE_HUB_WORKSPACES[0] },
      timeoutMs: this.timeoutMs,
    });
  }

  /** A cache key that no other credential shares. */
  keyFor(read: ReadOptions, ...subject: string[]): string {
    return JSON.stringify([this.tokenFor(read), ...subject]);
  }

  async call<T>(
    tool: string,
    args: Record<string, unknown>,
    schema: z.ZodType<T>,
    read: HubRead,
  ): Promise<T> {
    try {
      const text = await this.callInSession(tool, args, read);
      return this.rest.parse({ status: 200, headers: {}, body: Buffer.from(text) }, schema);
    } catch (error) {
      throw error instanceof StatusError ? this.explained(error) : error;
    }
  }

  async workspaces(read: HubRead): Promise<HubWorkspace[]> {
    return this.workspaceLists.get(this.keyFor(read), read, async (signal) => {
      const { workspaces } = await this.call('list_workspaces', {}, workspacesSchema, { ...read, signal });
      return workspaces.map(({ id, name, shared }) => ({ id, name: name ?? id, shared: shared ?? false }));
    });
  }

  /** Asks every workspace in use, or `only` one, at the same time. It fails only if they all do. */
  async gather<T>(
    read: HubRead,
    ask: (workspace: string) => Promise<T>,
    only?: string,
  ): Promise<Gathered<T>> {
    const { usable, notes } = await this.choose(read, only);
    const outcomes = await Promise.allSettled(usable.map(ask));
    const parts: T[] = [];
    const errors: BackendError[] = [];
    for (const [index, outcome] of outcomes.entries()) {
      if (outcome.status === 'fulfilled') parts.push(outcome.value);
      else if (outcome.reason instanceof BackendError) {
        errors.push(outcome.reason);
        notes.push(`Workspace "${usable[index]}" could not be read: ${outcome.reason.message}`);
      } else throw outcome.reason;
    }
    const [first] = errors;
    if (!first || parts.length > 0) return { parts, notes, complete: errors.every(isForbidden) };
    const ending = first.code.slice(KNOWLEDGE_HUB.code.length + 1);
    throw new BackendError(KNOWLEDGE_HUB, ending, notes.slice(0, 5).join(' '));
  }

  private async choose(read: HubRead, only?: string): Promise<{ usable: string[]; notes: string[] }> {
    const readable = (await this.workspaces(read)).map(({ id }) => id);
    const { KNOWLEDGE_HUB_WORKSPACES: configured } = this.settings;
    const wanted = unique(configured.length > 0 ? configured : readable);
    const usable = wanted.filter((id) => readable.includes(id));
    if (usable.length === 0) {
      const message = `No workspace can be used. The token can read: ${listed(readable) || 'none'}. Check it and KNOWLEDGE_HUB_WORKSPACES.`;
      throw new BackendError(KNOWLEDGE_HUB, 'query_error', message);
    }
    if (only === undefined) {
      const missing = wanted.filter((id) => !readable.includes(id));
      return {
        usable,
        notes: missing.map((id) => `Workspace "${id}" is not one that the token can read.`),
      };
    }
    if (usable.includes(only)) return { usable: [only], notes: [] };
    const message = `Workspace "${only}" is not in use here. Choose from ${listed(usable)}.`;
    throw new BackendError(KNOWLEDGE_HUB, 'query_error', message);
  }

  private tokenFor({ userToken }: ReadOptions): string {
    const token = this.settings.KNOWLEDGE_HUB_AS_CALLER ? userToken : this.settings.KNOWLEDGE_HUB_TOKEN;
    if (token) return token;
    const message = `${KNOWLEDGE_HUB.label} is asked as the caller, and this call has no X-Argus-User-Token. Sign in and ask again.`;
    throw new BackendError(KNOWLEDGE_HUB, 'auth_error', message);
  }

  private async callInSession(tool: string, args: Record<string, unknown>, read: HubRead): Promise<string> {
    const token = this.tokenFor(read);
    const deadline = { signal: read.signal, timeoutMs: Math.min(read.timeoutMs ?? Infinity, this.timeoutMs) };
    const session = await this.sessionFor(token, deadline);
    try {
      return await session.call(tool, args, deadline);
    } catch (error) {
      const isForgotten = session.hasState && error instanceof StatusError && error.reply.status === 404;
      if (!isForgotten) throw error;
      this.sessions.delete(token);
      return (await this.sessionFor(token, deadline)).call(tool, args, deadline);
    }
  }

  private sessionFor(token: string, deadline: Deadline): Promise<HubSession> {
    return this.sessions.get(token, deadline, async (signal) => {
      const { HubSession } = await import('./session.js');
      return new HubSession(this.rest, token).open({ ...deadline, signal });
    });
  }

  private explained({ reply: { status }, message }: StatusError): BackendError {
    if (status === 401 || status === 403) {
      return new BackendError(KNOWLEDGE_HUB, 'auth_error', `${message} ${SCOPES}`);
    }
    const lacksWorkspace = status === 400 && this.settings.KNOWLEDGE_HUB_WORKSPACES.length === 0;
    const hint = lacksWorkspace ? ' A token with no fixed workspace needs KNOWLEDGE_HUB_WORKSPACES.' : '';
    return new BackendError(KNOWLEDGE_HUB, 'unavailable', message + hint);
  }
}

function isForbidden({ code, message }: BackendError): boolean {
  return code.endsWith('auth_error') || (code.endsWith('query_error') && FORBIDDEN.test(message));
}

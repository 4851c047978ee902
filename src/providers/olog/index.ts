// Phoebus Olog. Reads are anonymous; a write goes as the signed-in user, else as the configured account.
import { decodeJwt } from 'jose/jwt/decode';
import type { ReadOptions } from '../../core/call.js';
import { ArgusError, BackendError } from '../../core/errors.js';
import type { WritePermit } from '../../core/permit.js';
import type { Settings } from '../../core/settings.js';
import { counted } from '../../core/text.js';
import { SECOND } from '../../core/time.js';
import { lazily } from '../../core/waiting.js';
import type { HttpConnections } from '../http/connections.js';
import { basicAuth, bearerAuth, type RestRequest, route } from '../http/requests.js';
import { NoReplyError, RestClient, type RestReply, StatusError } from '../http/rest-client.js';
import { asGlob, windowAsAges } from '../phoebus.js';
import {
  type EntryContent,
  LOGBOOK,
  type Olog,
  type OlogEntry,
  type OlogSearch,
  UncertainWrite,
} from './types.js';

interface Needs {
  settings: Pick<Settings, 'LOGBOOK_BASE_URL' | 'LOGBOOK_USERNAME' | 'LOGBOOK_PASSWORD'>;
  http: HttpConnections;
}

const SEARCH_KEYS = { title: 'title', text: 'desc' } as const;

const wire = lazily(() => import('./wire.js'));

export function createOlog({ settings, http }: Needs): Olog | undefined {
  const baseUrl = settings.LOGBOOK_BASE_URL?.replace(/\/Olog$/, '');
  return baseUrl ? new OlogClient(new RestClient(http, { backend: LOGBOOK, baseUrl }), settings) : undefined;
}

class OlogClient implements Olog {
  private readonly account: string | undefined;

  constructor(
    private readonly rest: RestClient,
    private readonly settings: Needs['settings'],
  ) {
    this.account = basicAuth(settings.LOGBOOK_USERNAME, settings.LOGBOOK_PASSWORD);
  }

  async search(search: OlogSearch, options: ReadOptions): Promise<OlogEntry[]> {
    const { containing, tag, logbook, offset, size } = search;
    const query = {
      // Where words end depends on the version that made the index. Between wildcards it does not matter.
      ...(containing && {
        [SEARCH_KEYS[containing.field]]: containing.fragments.map((fragment) => `*${fragment}*`).join(','),
      }),
      tags: tag && asGlob(tag),
      logbooks: logbook && asGlob(logbook),
      ...windowAsAges(search),
      sort: 'down',
      from: offset || undefined,
      size,
    };
    const reply = await this.read({ path: '/Olog/logs/search', query }, options);
    const { searchReply, entryOf } = await wire();
    return this.rest.parse(reply, searchReply).logs.map(entryOf);
  }

  async get(id: string, options: ReadOptions): Promise<OlogEntry | undefined> {
    // From Olog 6, an unknown id arrives as 401.
    const reply = await this.read({ path: route`/Olog/logs/${id}`, expect: [401, 404] }, options);
    if (reply.status < 300) return this.entryIn(reply);
    // Olog answers the same when its database is down, which a search gives away.
    await this.search({ offset: 0, size: 1 }, options);
    return undefined;
  }

  async names(kind: 'logbooks' | 'tags', options: ReadOptions): Promise<string[]> {
    const reply = await this.read({ path: `/Olog/${kind}` }, options);
    return this.rest.parse(reply, (await wire()).nameList).map(({ name }) => name);
  }

  writer({ userToken }: ReadOptions): string {
    if (userToken && hasExpired(userToken)) throw signInExpired('Your sign-in has expired. Sign in again.');
    if (userToken) return 'the signed-in user';
    if (this.account) return `the account ${this.settings.LOGBOOK_USERNAME}`;
    throw signInExpired(
      'The logbook needs an author. Sign in, or set LOGBOOK_USERNAME and LOGBOOK_PASSWORD.',
    );
  }

  async create(content: EntryContent, permit: WritePermit, options: ReadOptions): Promise<OlogEntry> {
    const body = (await wire()).fieldsOf(content);
    return this.write({ method: 'PUT', path: '/Olog/logs', body, permit }, options);
  }

  async update(
    entry: OlogEntry,
    changes: Partial<EntryContent>,
    permit: WritePermit,
    options: ReadOptions,
  ): Promise<OlogEntry> {
    const body = { ...entry.stored, ...(await wire()).fieldsOf(changes) };
    return this.write({ method: 'POST', path: route`/Olog/logs/${entry.id}`, body, permit }, options);
  }

  async check(options: ReadOptions): Promise<string> {
    const logbooks = await this.names('logbooks', options);
    const writers = this.account ? 'an account is set for writes' : 'only signed-in users can write';
    return `${counted(logbooks.length, 'logbook')}; ${writers}`;
  }

  private async entryIn(reply: RestReply): Promise<OlogEntry> {
    const { storedEntry, entryOf } = await wire();
    return entryOf(this.rest.parse(reply, storedEntry));
  }

  private async read(request: RestRequest, { signal, fresh }: ReadOptions): Promise<RestReply> {
    try {
      return await this.rest.send({ ...request, signal, fresh });
    } catch (error) {
      if (!isRefusal(error)) throw error;
      const ofBadRead =
        'The logbook refused a read (HTTP 401). Olog 6 answers so to a request that it cannot serve, and ' +
        'reads need no sign-in. Check LOGBOOK_BASE_URL, and any proxy in front of Olog.';
      throw new BackendError(LOGBOOK, 'refused', error.reply.status === 401 ? ofBadRead : error.message);
    }
  }

  private async write(request: RestRequest, { userToken }: ReadOptions): Promise<OlogEntry> {
    const headers = { authorization: bearerAuth(userToken) ?? this.account };
    try {
      return await this.entryIn(await this.rest.send({ ...request, headers }));
    } catch (error) {
      throw writeFailure(error, userToken);
    }
  }
}

function isRefusal(error: unknown): error is StatusError {
  return error instanceof StatusError && error.reply.status < 500;
}

function writeFailure(error: unknown, userToken: string | undefined): unknown {
  if (!(error instanceof BackendError)) return error;
  if (error instanceof NoReplyError && !error.mayHaveArrived) return error;
  if (!isRefusal(error)) {
    // Only Olog's own answer proves that it has stopped working on the request. A proxy's 502 or 504 does not.
    const isOver = error instanceof StatusError && [500, 503].includes(error.reply.status);
    return new UncertainWrite(error, isOver);
  }
  if (error.reply.status === 401 && userToken) {
    return signInExpired('The logbook did not accept your sign-in. Sign in again.');
  }
  const ofAccount =
    'The logbook did not accept LOGBOOK_USERNAME and LOGBOOK_PASSWORD. Correct them, or sign in.';
  const reason = error.reply.status === 401 ? ofAccount : error.message;
  return new BackendError(LOGBOOK, 'refused', `${reason} Nothing was written.`);
}

function signInExpired(reason: string): ArgusError {
  return new ArgusError('sign_in_expired', `${reason} Nothing was written.`);
}

function hasExpired(token: string): boolean {
  try {
    return (decodeJwt(token).exp ?? Infinity) * SECOND < Date.now();
  } catch {
    // Only Olog can judge an opaque token.
    return false;
  }
}

// Phoebus Olog, with the differences between its versions.
import type { SimulatedBackend } from '../backend.js';
import { type HttpService, type SimulatedReply, type SimulatedRequest, serveHttp } from '../http-service.js';
import { isAtLeast } from '../phoebus.js';
import { type EntrySpec, plainText, type StoredEntry, storedEntry } from './entries.js';
import { searchEntries } from './search.js';

interface OlogSpec {
  entries?: EntrySpec[];
  /** Besides those that the entries use. Default: `operations`, and the tag `alarm`. */
  logbooks?: string[];
  tags?: string[];
  /** Default 6.0.1. The word index changed in 4.7.4, `tz` came in 5.1.2, and the 401s in 6.0.0. */
  version?: string;
  /** How far the server's zone is ahead of UTC. */
  zoneHours?: number;
  /** Bearer tokens, and whose they are. */
  tokens?: Record<string, string>;
}

interface SimulatedOlog extends SimulatedBackend {
  service: HttpService;
  entries: StoredEntry[];
  add(entry: EntrySpec): StoredEntry;
  /** While false, searches fail and every entry seems unknown. */
  elasticUp: boolean;
  /** Stores a new entry, and then answers 500. */
  failsAfterSaving: boolean;
}

const ACCOUNT = { username: 'argus', password: 'simulated-olog-password' };

export async function startOlog(spec: OlogSpec): Promise<SimulatedOlog> {
  const { version = '6.0.1', zoneHours = 0, entries: initial = [] } = spec;
  const known = {
    logbooks: new Set([...(spec.logbooks ?? ['operations']), ...initial.flatMap((it) => it.logbooks ?? [])]),
    tags: new Set([...(spec.tags ?? ['alarm']), ...initial.flatMap((it) => it.tags ?? [])]),
  };
  const find = (id: string | undefined): StoredEntry | undefined =>
    olog.elasticUp ? olog.entries.find((entry) => String(entry.id) === id) : undefined;

  function read({ path, query }: SimulatedRequest): SimulatedReply {
    const [, , resource, id] = path.split('/');
    if (!resource) {
      const elastic = { status: olog.elasticUp ? 'Connected' : 'Failed to connect to elastic' };
      return { body: { name: 'Olog Service', version, elastic } };
    }
    if (resource === 'logs' && id && id !== 'search') return find(id) ? { body: find(id) } : { status: 404 };
    if (!olog.elasticUp) return { status: 500 };
    if (resource === 'logbooks' || resource === 'tags') {
      return { body: [...known[resource]].slice(0, 100).map((name) => ({ name, state: 'Active' })) };
    }
    const found = searchEntries(olog.entries, query, {
      splitsOnWhitespace: isAtLeast(version, '4.7.4'),
      zoneHours: isAtLeast(version, '5.1.2') && query.get('tz') === 'UTC' ? 0 : zoneHours,
    });
    return found ? { body: id ? found : found.logs } : { status: 400 };
  }

  function write({ method, path, headers, body }: SimulatedRequest): SimulatedReply {
    const [scheme, credential = ''] = headers.authorization?.split(' ') ?? [];
    const isAccount = scheme === 'Basic' && atob(credential) === `${ACCOUNT.username}:${ACCOUNT.password}`;
    const owner = isAccount ? ACCOUNT.username : spec.tokens?.[credential];
    if (!owner) return { status: 401 };
    const sent: Partial<StoredEntry> = JSON.parse(body.toString());
    const source = sent.source ?? sent.description;
    if (sent.title === undefined || typeof source !== 'string') return { status: 500 };
    const { title, level = 'Info', logbooks = [], tags = [], properties = [], attachments = [] } = sent;
    const content = {
      title,
      level,
      logbooks,
      tags,
      properties,
      owner,
      source,
      description: plainText(source),
    };

    if (method === 'PUT') {
      const areKnown = (kind: 'logbooks' | 'tags'): boolean =>
        content[kind].every(({ name }) => known[kind].has(name));
      if (!title || logbooks.length === 0 || !areKnown('logbooks') || !areKnown('tags'))
        return { status: 400 };
      const entry = Object.assign(olog.add({ title, text: source }), content);
      return olog.failsAfterSaving ? { status: 500 } : { body: entry };
    }
    const entry = find(path.split('/').at(-1));
    if (!entry) return { status: 404 };
    if (sent.id !== entry.id) return { status: 400 };
    if (isAtLeast(version, '6.0.2')) {
      entry.attachments = entry.attachments.filter((old) =>
        attachments.some(({ filename }) => filename === old.filename),
      );
    }
    return { body: Object.assign(entry, content, { modifyDate: Date.now() }) };
  }

  const service = await serveHttp((request) => {
    if (request.path.split('/')[1] !== 'Olog') return { status: 404 };
    if (request.method !== 'GET') return write(request);
    const reply = read(request);
    // From 6.0.0 the error page itself needs a sign-in.
    return (reply.status === 400 || reply.status === 404) && isAtLeast(version, '6.0.0')
      ? { status: 401 }
      : reply;
  });
  let lastId = 0;
  const olog: SimulatedOlog = {
    service,
    entries: [],
    add(entry: EntrySpec): StoredEntry {
      const stored = storedEntry(entry, entry.id ?? lastId + 1);
      lastId = Math.max(lastId, stored.id);
      olog.entries.push(stored);
      return stored;
    },
    elasticUp: true,
    failsAfterSaving: false,
    env: {
      LOGBOOK_BASE_URL: service.url,
      LOGBOOK_USERNAME: ACCOUNT.username,
      LOGBOOK_PASSWORD: ACCOUNT.password,
    },
    close: () => service.close(),
  };
  for (const entry of initial) olog.add(entry);
  return olog;
}

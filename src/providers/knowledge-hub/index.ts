import { type Backend, BackendError } from '../../core/errors.js';
import type { Settings } from '../../core/settings.js';
import { listed } from '../../core/text.js';
import { SECOND } from '../../core/time.js';
import { DOCUMENTATION } from '../documents/types.js';
import type { HttpConnections } from '../http/connections.js';
import { HubClient } from './client.js';
import { ControlDevices } from './devices.js';
import { HubLogbook } from './logbook.js';
import { searchPassages } from './passages.js';
import { KNOWLEDGE_HUB, type KnowledgeHub } from './types.js';

const AS_DOCUMENTATION: Backend = {
  ...DOCUMENTATION,
  endings: { timeout: 'unavailable', error: 'unavailable' },
};
const AS_LOGBOOK: Backend = {
  ...KNOWLEDGE_HUB,
  code: 'logbook',
  endings: { unavailable: 'query_error', error: 'query_error' },
};

/** Gives the hub's failures the codes of the backend that it stands in for. */
async function standingIn<T>(backend: Backend, work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    throw error instanceof BackendError ? new BackendError(backend, error.failure, error.message) : error;
  }
}

export function createKnowledgeHub(needs: {
  settings: Settings;
  http: HttpConnections;
}): KnowledgeHub | undefined {
  const { settings, http } = needs;
  const { KNOWLEDGE_HUB_URL: url, KNOWLEDGE_HUB_AS_CALLER: asCaller } = settings;
  if (!url || !(settings.KNOWLEDGE_HUB_TOKEN || asCaller)) return undefined;
  const client = new HubClient(http, url, settings);
  const devices = new ControlDevices(client, settings.CACHE_DEVICE_TTL_SECONDS * SECOND);
  const logbook = new HubLogbook(client, settings.CACHE_KNOWLEDGE_TTL_SECONDS * SECOND);
  return {
    restrictedTo: settings.KNOWLEDGE_HUB_WORKSPACES,
    workspaces: (read) => client.workspaces(read),
    controlDevices: (workspace, read) => devices.list(workspace, read),
    passages: (query, limit, read) =>
      standingIn(AS_DOCUMENTATION, searchPassages(client, query, limit, read)),
    logbookEntries: (query, read) => standingIn(AS_LOGBOOK, logbook.search(query, read)),
    async check(read): Promise<string> {
      if (asCaller && !read.userToken) return "Not contacted: it is asked only with each caller's own token.";
      const { parts, notes } = await client.gather(read, async (workspace) => workspace);
      return [`Workspaces in use: ${listed(parts)}.`, ...notes].join(' ');
    },
  };
}

import type { ReadOptions } from '../../core/call.js';
import { configured, messageOf } from '../../core/errors.js';
import type { Settings } from '../../core/settings.js';
import { KNOWLEDGE_HUB, type KnowledgeHub } from '../../providers/knowledge-hub/types.js';
import { LOGBOOK, type Olog } from '../../providers/olog/types.js';
import type { Store } from '../../providers/store/types.js';
import type { Devices } from '../devices/types.js';
import { planCreate } from './create.js';
import { lookUpDevice } from './device-names.js';
import { presentEntry, presentMatches, redactEntry } from './entries.js';
import { existingEntry, knownNames } from './lookup.js';
import { searchHub, searchOlog } from './search.js';
import type { FoundEntries, Logbook, LogbookMatches, LogbookQuery } from './types.js';
import { planUpdate } from './update.js';

export interface LogbookServices {
  logbook: Logbook;
}

interface Needs {
  settings: Pick<Settings, 'LOGBOOK_BACKEND'>;
  olog: Olog | undefined;
  hub: KnowledgeHub | undefined;
  store: Store;
  devices: Devices;
}

export function createLogbookServices(needs: Needs): LogbookServices {
  const searchesHub = needs.settings.LOGBOOK_BACKEND === 'knowledge_hub';
  const olog = (): Olog => configured(needs.olog, LOGBOOK);
  const hub = (): KnowledgeHub => configured(needs.hub, { ...LOGBOOK, setting: KNOWLEDGE_HUB.setting });

  async function search(query: LogbookQuery, read: ReadOptions): Promise<LogbookMatches> {
    const found = await (searchesHub ? searchHub(hub(), query, read) : searchOlog(olog(), query, read));
    return { ...found, entries: found.entries.map(redactEntry) };
  }

  /** A mistyped tag or logbook finds nothing, just as a quiet one does. */
  async function unknownNames({ tag, logbook }: LogbookQuery, read: ReadOptions): Promise<string[]> {
    const checks = await Promise.allSettled([
      tag && knownNames(olog(), 'tags', [tag], read),
      logbook && knownNames(olog(), 'logbooks', [logbook], read),
    ]);
    return checks.flatMap((check) => (check.status === 'rejected' ? messageOf(check.reason) : []));
  }

  return {
    logbook: {
      search,
      async find({ device, ...query }, read): Promise<FoundEntries> {
        const names =
          device === undefined ? query.names : (await lookUpDevice(needs.devices, device, read)).names;
        const found = await search({ ...query, names }, read);
        if (found.entries.length === 0 && !searchesHub)
          found.notes.push(...(await unknownNames(query, read)));
        return presentMatches(found);
      },
      get: async (id, read) => presentEntry(redactEntry(await existingEntry(olog(), id, read))),
      planCreate: async (draft, call) => planCreate({ olog: olog(), store: needs.store }, draft, call),
      planUpdate: async (id, changes, call) => planUpdate(olog(), id, changes, call),
    },
  };
}

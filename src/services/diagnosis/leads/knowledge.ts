// Leads that the logbook and the manuals answer.
import { unique } from '../../../core/collections.js';
import { DAY, MINUTE } from '../../../core/time.js';
import type { Lead } from '../investigation.js';
import { passagesOn, searchManuals } from '../precedents.js';
import { isFault } from '../verdict.js';

const RECENT_DAYS = 7;
const RECENT_ENTRIES = 20;
const EARLIER_DAYS = 3 * 365;
const EARLIER_ENTRIES = 50;

export const recentEntries: Lead = {
  async follow({ device, instruments, fanOut, sections }): Promise<void> {
    const query = { names: [device.name], start: daysAgo(RECENT_DAYS), limit: RECENT_ENTRIES };
    sections.logbook = await fanOut.section('logbook', 'logbook', async () =>
      instruments.needs.logbook.search(query, fanOut.read),
    );
  },
};

export const earlierEntries: Lead = {
  isDue: ({ isTroubled }) => isTroubled,
  async follow(investigation): Promise<void> {
    const { device, instruments, fanOut } = investigation;
    const names = unique([device.name, device.ioc?.name, device.aliases[0]].flatMap((name) => name ?? []));
    const found = await investigation.ask('earlier logbook entries', 'logbook', async () =>
      instruments.needs.logbook.search(
        { names, start: daysAgo(EARLIER_DAYS), limit: EARLIER_ENTRIES },
        fanOut.read,
      ),
    );
    investigation.earlierEntries = found?.entries ?? [];
  },
};

export const manuals: Lead = {
  async follow(investigation): Promise<void> {
    const { device, fanOut, sections } = investigation;
    sections.documentation = await fanOut.section('documentation', 'documentation', () =>
      searchManuals(device.name, investigation),
    );
  },
};

/** The cause seldom changes once a fault has shown, so its passages are fetched now, for the report to find cached. */
export const manualsOnCause: Lead = {
  isDue: (investigation) => Boolean(investigation.sections.documentation?.data) && investigation.isTroubled,
  async follow(investigation): Promise<void> {
    const root = investigation.findings.find(isFault);
    if (root) await passagesOn(root, investigation);
  },
};

/** To the minute, so that diagnoses at the same time share one request. */
function daysAgo(days: number): number {
  return Math.floor(Date.now() / MINUTE) * MINUTE - days * DAY;
}

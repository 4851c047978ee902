// From the ids and names that people give to those that Olog has.
import type { ReadOptions } from '../../core/call.js';
import { unique } from '../../core/collections.js';
import { BackendError, invalid } from '../../core/errors.js';
import { listed } from '../../core/text.js';
import { type EntryContent, LOGBOOK, type Olog, type OlogEntry } from '../../providers/olog/types.js';
import { sameName } from './matching.js';

/** Olog lists no more names than this by default, so a full list proves no name wrong. */
const FULL_LIST = 100;

export async function existingEntry(olog: Olog, given: string, read: ReadOptions): Promise<OlogEntry> {
  const id = entryNumber(given);
  const entry = await olog.get(id, read);
  if (entry) return entry;
  throw new BackendError(
    LOGBOOK,
    'refused',
    `Logbook entry ${id} was not found. Find it with search_logbook.`,
  );
}

/** The hub's codes are OLOG-<facility>-<number>, sometimes followed by a workspace. */
function entryNumber(given: string): string {
  const parts = /^OLOG-/i.test(given) ? given.split('-').slice(2) : [given.replace(/^#/, '')];
  const [number, ...others] = parts.filter((part) => /^\d{1,15}$/.test(part));
  if (number && others.length === 0) return String(Number(number));
  throw invalid(`entry_id "${given}" does not name one entry. Give its number, such as 1234.`);
}

/** Those of the two lists that are given, as Olog spells them. An entry may keep a name that was since retired. */
export async function withKnownNames<Content extends Partial<EntryContent>>(
  olog: Olog,
  content: Content,
  read: ReadOptions,
  previous?: EntryContent,
): Promise<Content> {
  const [logbooks, tags] = await Promise.all([
    content.logbooks && knownNames(olog, 'logbooks', content.logbooks, read, previous?.logbooks),
    content.tags && knownNames(olog, 'tags', content.tags, read, previous?.tags),
  ]);
  return { ...content, logbooks, tags };
}

/** Olog's own spelling of each name. It checks none on an update, and minds the case on a new entry. */
export async function knownNames(
  olog: Olog,
  kind: 'logbooks' | 'tags',
  given: readonly string[],
  read: ReadOptions,
  alreadyHeld: readonly string[] = [],
): Promise<string[]> {
  if (given.length === 0) return [];
  const active = await olog.names(kind, read).catch((error: unknown) => {
    // A proxy may expose only some paths. That must not stop a write, so the names then go as given.
    if (error instanceof BackendError && error.code === 'logbook_refused') return undefined;
    throw error;
  });
  if (!active) return unique(given);
  const known = [...active, ...alreadyHeld];
  const spelled = given.map((name) => {
    const match = known.includes(name) ? name : known.find((candidate) => sameName(candidate, name));
    if (match !== undefined || active.length >= FULL_LIST) return match ?? name;
    const message = `"${name}" is not one of the ${kind}. They are: ${listed(active, FULL_LIST) || 'none'}.`;
    throw new BackendError(LOGBOOK, 'refused', message);
  });
  return unique(spelled);
}

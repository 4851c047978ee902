import type { ReadOptions } from '../../core/call.js';
import { messageOf } from '../../core/errors.js';
import type { EntryContent, Olog, OlogEntry } from '../../providers/olog/types.js';
import { presentEntry, redactEntry } from './entries.js';
import type { WrittenEntry } from './types.js';

/** The writer has the text already, and the result must leave room for the rest. */
const ECHOED_TEXT_LENGTH = 6000;

type Intended = Partial<EntryContent & Pick<OlogEntry, 'attachments'>>;

const FIELDS = ['title', 'text', 'logbooks', 'tags', 'attachments'] as const;

/** The fields in which the entry is not as intended. Olog keeps lists in no particular order. */
export function differences(entry: OlogEntry, intended: Intended): string[] {
  const comparable = (value: string | string[]): string =>
    typeof value === 'string' ? value.trim() : value.toSorted().join('\n');
  return FIELDS.filter((field) => comparable(intended[field] ?? entry[field]) !== comparable(entry[field]));
}

export function written(entry: OlogEntry, verified: boolean, note?: string): WrittenEntry {
  return { ...presentEntry(redactEntry(entry), ECHOED_TEXT_LENGTH), verified, note };
}

/** The entry is stored by now, so a failure here must not read as a failed write. */
export async function readBack(
  olog: Olog,
  acknowledged: OlogEntry,
  intended: Intended,
  read: ReadOptions,
): Promise<WrittenEntry> {
  const unverified = (reason: string): WrittenEntry =>
    written(acknowledged, false, `The logbook accepted this, so do not write it again. ${reason}`);
  try {
    const stored = await olog.get(acknowledged.id, read);
    if (!stored) return unverified('It could not be found afterwards.');
    const wrong = differences(stored, intended);
    const note = wrong.length > 0 ? `Read back, the entry differs in: ${wrong.join(', ')}.` : undefined;
    return written(stored, wrong.length === 0, note);
  } catch (error) {
    return unverified(`It could not be read back. ${messageOf(error)}`);
  }
}

// What creating and updating an entry share: how the text is previewed, and how the outcome is told.
import type { ReadOptions } from '../../core/call.js';
import { BackendError, messageOf } from '../../core/errors.js';
import { shorten } from '../../core/text.js';
import {
  type EntryContent,
  LOGBOOK,
  type Olog,
  type OlogEntry,
  type UncertainWrite,
} from '../../providers/olog/types.js';
import { presentEntry, redactEntry } from './entries.js';
import type { WrittenEntry } from './types.js';

const PREVIEW_TEXT_LENGTH = 2000;
/** The writer has the text already, and the result must leave room for the rest. */
const ECHOED_TEXT_LENGTH = 6000;

type Intended = Partial<EntryContent & Pick<OlogEntry, 'attachments'>>;

const FIELDS = ['title', 'text', 'logbooks', 'tags', 'attachments'] as const;

export function previewOf(text: string): string {
  return shorten(text, PREVIEW_TEXT_LENGTH);
}

/** The fields in which the entry is not as intended. Olog keeps lists in no particular order. */
export function differences(entry: OlogEntry, intended: Intended): string[] {
  const comparable = (value: string | string[]): string =>
    typeof value === 'string' ? value.trim() : value.toSorted().join('\n');
  return FIELDS.filter((field) => comparable(intended[field] ?? entry[field]) !== comparable(entry[field]));
}

/** The result for an entry as Olog now holds it. */
export function compared(stored: OlogEntry, intended: Intended, remark?: string): WrittenEntry {
  const wrong = differences(stored, intended);
  const notes = [remark, wrong.length > 0 && `Read back, the entry differs in: ${wrong.join(', ')}.`];
  return written(stored, wrong.length === 0, notes.filter(Boolean).join(' ') || undefined);
}

export function outcomeUnknown(error: UncertainWrite, advice: string): BackendError {
  return new BackendError(LOGBOOK, error.failure, `${error.message} Outcome unknown: ${advice}`);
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
    return stored ? compared(stored, intended) : unverified('It could not be found afterwards.');
  } catch (error) {
    return unverified(`It could not be read back. ${messageOf(error)}`);
  }
}

function written(entry: OlogEntry, verified: boolean, note?: string): WrittenEntry {
  return { ...presentEntry(redactEntry(entry), ECHOED_TEXT_LENGTH), verified, note };
}

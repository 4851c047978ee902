import type { Call } from '../../core/call.js';
import { invalid } from '../../core/errors.js';
import type { WritePermit } from '../../core/permit.js';
import { type EntryContent, type Olog, type OlogEntry, UncertainWrite } from '../../providers/olog/types.js';
import { hashOf, type WritePlan } from '../writes/plan.js';
import { redactEntry } from './entries.js';
import { withHiddenParts } from './hidden-parts.js';
import { existingEntry, withKnownNames } from './lookup.js';
import type { WrittenEntry } from './types.js';
import { compared, differences, outcomeUnknown, previewOf, readBack } from './writing.js';

type Changes = Partial<EntryContent>;

export async function planUpdate(
  olog: Olog,
  id: string,
  given: Changes,
  call: Call,
): Promise<WritePlan<WrittenEntry>> {
  if (Object.values(given).every((value) => value === undefined)) {
    throw invalid('Give at least one of title, text, logbooks and tags.');
  }
  const writer = olog.writer(call);
  const entry = await existingEntry(olog, id, call);
  const shown = await withKnownNames(olog, given, call, entry);
  const changes = {
    ...shown,
    title: given.title && withHiddenParts('title', given.title, entry.title),
    text: given.text && withHiddenParts('text', given.text, entry.text),
  };
  const previous = redactEntry(entry);
  return {
    preview:
      `Change logbook entry ${entry.id} ("${previous.title}", by ${entry.author ?? 'an unknown author'}). ` +
      `Olog will then name ${writer} as its author. ${describe(shown, previous)}`,
    // Olog does not notice conflicting edits, so the confirmation is bound to the version that was seen.
    intent: { id: entry.id, changes: shown, version: versionOf(entry) },
    previous,
    apply: (permit) => apply(olog, entry, changes, permit, call),
  };
}

function versionOf({ title, text, logbooks, tags, attachments, modifiedAt }: OlogEntry): string {
  return hashOf([title, text, logbooks.toSorted(), tags.toSorted(), attachments.toSorted(), modifiedAt]);
}

function describe({ title, text, logbooks, tags }: Changes, previous: EntryContent): string {
  const names = (list: string[]): string => list.join(', ') || 'none';
  const sentences = [
    title && `New title: "${title}".`,
    logbooks && `Logbooks: from ${names(previous.logbooks)} to ${names(logbooks)}.`,
    tags && `Tags: from ${names(previous.tags)} to ${names(tags)}.`,
    text && `Its text of ${previous.text.length} characters becomes: ${previewOf(text)}`,
  ];
  return sentences.filter(Boolean).join(' ');
}

async function apply(
  olog: Olog,
  entry: OlogEntry,
  changes: Changes,
  permit: WritePermit,
  call: Call,
): Promise<WrittenEntry> {
  if (differences(entry, changes).length === 0) {
    return compared(entry, changes, 'The entry already reads so. Nothing was written.');
  }
  const intended = {
    title: changes.title ?? entry.title,
    text: changes.text ?? entry.text,
    logbooks: changes.logbooks ?? entry.logbooks,
    tags: changes.tags ?? entry.tags,
    attachments: entry.attachments,
  };
  try {
    return await readBack(olog, await olog.update(entry, changes, permit, call), intended, call);
  } catch (error) {
    if (!(error instanceof UncertainWrite)) throw error;
    const result = await readBack(olog, entry, intended, call);
    if (result.verified) return result;
    throw outcomeUnknown(error, 'read the entry with get_logbook_entry before trying again.');
  }
}

// New entries. Olog can neither delete an entry nor spot a repeated one, so an attempt whose outcome
// the caller may have missed is remembered, and the next one looks for its entry first.
import type { Call } from '../../core/call.js';
import { BackendError } from '../../core/errors.js';
import type { WritePermit } from '../../core/permit.js';
import { HOUR, MINUTE, SECOND } from '../../core/time.js';
import {
  type EntryContent,
  LOGBOOK,
  type Olog,
  type OlogEntry,
  UncertainWrite,
} from '../../providers/olog/types.js';
import type { Store } from '../../providers/store/types.js';
import { hashOf, type WritePlan } from '../writes/plan.js';
import { withKnownNames } from './lookup.js';
import type { EntryDraft, WrittenEntry } from './types.js';
import { compared, differences, outcomeUnknown, previewOf, readBack } from './writing.js';

const REMEMBERED_MS = HOUR;
/** How long after it was sent an unanswered request may still be carried out. */
const SETTLING_MS = 2 * MINUTE;
/** A client may have stopped waiting for a write that took longer. */
const PROMPT_MS = SECOND;
const MAX_RECENT_ENTRIES = 1000;

interface Attempt {
  sentAt: number;
  settledAt: number;
}

interface Needs {
  olog: Olog;
  store: Pick<Store, 'offer' | 'take'>;
}

export async function planCreate(
  needs: Needs,
  draft: EntryDraft,
  call: Call,
): Promise<WritePlan<WrittenEntry>> {
  const writer = needs.olog.writer(call);
  const content = await withKnownNames(needs.olog, { ...draft, tags: draft.tags ?? [] }, call);
  const { title, text, logbooks, tags } = content;
  const tagged = tags.length > 0 ? `, tagged ${tags.join(', ')}` : '';
  return {
    preview:
      `Add the entry "${title}" to the logbook ${logbooks.join(' and ')}${tagged}, as ${writer}: ` +
      previewOf(text),
    intent: content,
    apply: (permit) => new Creation(needs, content, call).run(permit),
  };
}

class Creation {
  private readonly key: string;

  constructor(
    private readonly needs: Needs,
    private readonly content: EntryContent,
    private readonly call: Call,
  ) {
    this.key = `logbook-attempt-${hashOf([content.title, content.text.trim(), content.logbooks.toSorted()])}`;
  }

  async run(permit: WritePermit): Promise<WrittenEntry> {
    const earlier = await this.entryOfEarlierAttempt();
    if (earlier) {
      const note = 'An earlier attempt had already stored this entry, so it was not written again.';
      return compared(earlier, this.content, note);
    }
    const sentAt = Date.now();
    await this.remember({ sentAt, settledAt: sentAt + SETTLING_MS });
    let entry: OlogEntry;
    try {
      entry = await this.needs.olog.create(this.content, permit, this.call);
    } catch (error) {
      if (error instanceof UncertainWrite) return this.recover(error, sentAt);
      await this.forget();
      throw error;
    }
    const result = await readBack(this.needs.olog, entry, this.content, this.call);
    if (Date.now() - sentAt < PROMPT_MS) await this.forget();
    return result;
  }

  private async entryOfEarlierAttempt(): Promise<OlogEntry | undefined> {
    const json = await this.needs.store.take(this.key);
    if (!json) return undefined;
    const attempt: Attempt = JSON.parse(json);
    await this.remember(attempt);
    const entry = await this.lookFor(attempt.sentAt);
    const waitSeconds = Math.ceil((attempt.settledAt - Date.now()) / SECOND);
    if (entry || waitSeconds <= 0) return entry;
    throw new BackendError(
      LOGBOOK,
      'timeout',
      'The outcome of an earlier attempt at this entry is unknown: the logbook may still store it. ' +
        `Nothing was written now. Call again with the same arguments in ${waitSeconds} s.`,
    );
  }

  private async recover(error: UncertainWrite, sentAt: number): Promise<WrittenEntry> {
    if (error.isOver) await this.remember({ sentAt, settledAt: sentAt });
    const entry = await this.lookFor(sentAt).catch(() => undefined);
    if (entry)
      return compared(entry, this.content, 'The logbook gave no clear answer, but it has stored the entry.');
    throw outcomeUnknown(
      error,
      'the entry may have been stored. Calling again with the very same arguments is safe, because ARGUS then looks for it first.',
    );
  }

  private async lookFor(sentAt: number): Promise<OlogEntry | undefined> {
    const { title, text, logbooks } = this.content;
    const recent = await this.needs.olog.search(
      { start: sentAt, offset: 0, size: MAX_RECENT_ENTRIES },
      this.call,
    );
    return recent.find((entry) => differences(entry, { title, text, logbooks }).length === 0);
  }

  private remember(attempt: Attempt): Promise<void> {
    const ttlMs = Math.max(SECOND, attempt.sentAt + REMEMBERED_MS - Date.now());
    return this.needs.store.offer(this.key, JSON.stringify(attempt), ttlMs);
  }

  /** The outcome is known by now, and a store that fails must not hide it. */
  private async forget(): Promise<void> {
    await this.needs.store.take(this.key).catch(() => undefined);
  }
}

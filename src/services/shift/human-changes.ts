// What people did: logbook entries, commits to the beamline file, and writes made through ARGUS.
import { redactedStart } from '../../core/redaction.js';
import { shorten, wholeName } from '../../core/text.js';
import { MINUTE } from '../../core/time.js';
import type { AuditRecord } from '../../providers/store/audit-log.js';
import { entryEvents } from '../diagnosis/events.js';
import type { Inquiry } from './inquiry.js';
import type { Scope } from './scope.js';
import type { Change, Needs } from './types.js';

const MAX_ENTRIES = 200;
const MAX_WRITES = 5000;
const MAX_QUOTE_LENGTH = 160;
/** A write's outcome is recorded at most this long after its intent. */
const LONGEST_WRITE_MS = 2 * MINUTE;
/** Their writes are in the timeline already, as entries. */
const LOGBOOK_TOOLS = new Set(['create_logbook_entry', 'update_logbook_entry']);

export async function humanChanges(needs: Needs, scope: Scope, inquiry: Inquiry): Promise<Change[]> {
  const changes = await Promise.all([
    inquiry.ask('logbook entries', 'the logbook', () => entries(needs, scope, inquiry)),
    inquiry.ask('commits', 'git', () => commits(needs, scope, inquiry)),
    inquiry.ask("ARGUS's writes", 'the audit log', () => writes(needs, scope, inquiry)),
  ]);
  return changes.flatMap((found) => found ?? []);
}

async function entries({ logbook }: Needs, { names }: Scope, inquiry: Inquiry): Promise<Change[]> {
  const found = await logbook.search({ names, ...inquiry.window, limit: MAX_ENTRIES }, inquiry.read);
  if (found.more) inquiry.missed('logbook entries', 'Older ones may be left out. Use search_logbook.');
  for (const note of found.notes) inquiry.missed('logbook entries', note);
  return found.entries.flatMap(entryEvents);
}

/** All of them, because a change to shared defaults reaches a device without naming it. */
async function commits(
  { repositories }: Needs,
  { names, label }: Scope,
  inquiry: Inquiry,
): Promise<Change[]> {
  const { history, path, truncated } = await repositories.beamlineCommits(inquiry.window, inquiry.read);
  if (truncated) inquiry.missed('commits', truncated);
  const mention = names && wholeName(names);
  return history.map(({ sha, author, date, message }) => {
    const subject = sha.slice(0, 12);
    const headline = shorten(message.split('\n', 1).join(), MAX_QUOTE_LENGTH);
    const doubt = mention && !mention.test(message) ? ` (may not concern ${label})` : '';
    const statement = `Commit ${subject} to ${path} by ${author}${doubt}: ${headline}`;
    return { time: Date.parse(date), source: 'git', kind: 'commit', subject, message: statement };
  });
}

async function writes({ audit }: Needs, scope: Scope, inquiry: Inquiry): Promise<Change[]> {
  const { start, end } = inquiry.window;
  const concernsScope = concerns(scope);
  const found = new Map<string, { intent: AuditRecord; outcome?: AuditRecord }>();
  let isCut = false;
  for await (const record of audit.read({ start, end: end + LONGEST_WRITE_MS })) {
    const write = found.get(record.id);
    if (write && record.event === 'outcome') write.outcome = record;
    if (record.event !== 'intent' || LOGBOOK_TOOLS.has(record.tool) || !concernsScope(record)) continue;
    if (found.size < MAX_WRITES) found.set(record.id, { intent: record });
    else isCut = true;
  }
  if (audit.gap) inquiry.missed("ARGUS's writes", audit.gap);
  if (isCut) inquiry.missed("ARGUS's writes", `Only the first ${MAX_WRITES} were read.`);
  return [...found.values()].map(({ intent, outcome }) => {
    const action = redactedStart(String(intent.action), MAX_QUOTE_LENGTH);
    const [target, another] = targetsOf(intent);
    return {
      time: Date.parse(intent.time),
      source: 'argus',
      kind: 'write',
      subject: target && !another ? target : intent.tool,
      message: `ARGUS ran ${intent.tool} for ${intent.caller}${remarkOn(outcome)}: ${action}`,
    };
  });
}

function targetsOf({ targets }: AuditRecord): string[] {
  return Array.isArray(targets) ? targets.map(String) : [];
}

function concerns({ names, pvFilter }: Scope): (intent: AuditRecord) => boolean {
  if (!names) return () => true;
  const mention = wholeName(names);
  return (intent) => {
    const targets = targetsOf(intent);
    // An IOC named "mag" occurs in every PV under SR:MAG, so a write to PVs is judged by those alone.
    const isPvWrite = targets.some((target) => target.includes(':'));
    return targets.some(pvFilter.accepts) || (!isPvWrite && mention.test(String(intent.action)));
  };
}

function remarkOn(outcome: AuditRecord | undefined): string {
  if (!outcome) return ' (no outcome recorded)';
  const { error, result } = outcome as { error?: { code?: string }; result?: { verified?: boolean } };
  if (error) return ` (ended in ${error.code})`;
  return result?.verified === false ? ' (not verified)' : '';
}

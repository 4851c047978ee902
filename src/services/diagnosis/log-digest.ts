// Boils an IOC's log down to the few lines that matter, each with the kind of trouble it speaks of.
import { shorten, wholeName } from '../../core/text.js';
import type { PodLogLine } from '../../providers/kubernetes/types.js';

const MAX_LINE_LENGTH = 200;

/** The first kind that matches wins. Wording varies between versions, so each pattern is loose. */
const SIGNATURES = {
  booted: /all initialization complete/i,
  recovered:
    /returned to normal|\breconnected\b|connection (?:re-?established|restored|established)|(?:port \S+|now|successfully) connected/i,
  shared_port: /configured tcp port was unavailable/i,
  harmless: /ca repeater|dynamically assigned tcp port|connection failures\D{0,5}0\b|\b(?:0|no) errors?\b/i,
  probe_failed: /## *failed to connect|total connection failures|^failed to connect to \S+:\d+/i,
  restore_failed:
    /can.?t (?:open save file|find a file to restore)|(?:could not|unable to|failed to) restore/i,
  save_failed: /write_it\b.*(?:unable|can.?t|fail|error)|can.?t write (?:new backup|save) file/i,
  record_failed:
    /record initiali[sz]ation failed|can.?t find readable file|@init handler failed|port \S+ not found|init_?record.*(?:fail|error|illegal)|no device support|device support not found|protocol \S+ not found/i,
  load_failed:
    /failed to load|undefined macros?|macro \S+ is undefined|(?:syntax|parse|parsing) error|can.?t open (?:file )?\S+\.(?:db|dbd|cmd|template|substitutions)|segmentation fault|core dumped|^traceback|error while loading shared/i,
  overloaded:
    /ring buffer (?:full|overflow)|over-?runs?\b|dbscan warning|virtual circuit unresponsive|queue (?:is )?full|thread \S+.* suspend/i,
  garbled:
    /does not match format|mismatch(?:es)? (?:after|format)|input .*mismatch|surplus input|timeout after reading|(?:checksum|crc|framing|parity) (?:error|mismatch)/i,
  link_lost:
    /can.?t connect to|cannot connect to|failed to connect|broken (?:connection|pipe)|\bnot connected|connection (?:refused|reset|closed|lost|timed out)|no route to host|port \S+ disconnected|asynDisconnected/i,
  no_reply: /no (?:reply|response)|asynTimeout|(?:read|reply) time-?out/i,
  write_denied: /write access denied/i,
  duplicate: /identical process variable names/i,
  error: /\b(?:error|fatal|failed|failure|cannot|can't|exception|killed|out of memory|denied)\b/i,
} as const;

export type LogKind = keyof typeof SIGNATURES;

const KINDS = Object.keys(SIGNATURES) as LogKind[];
const ANY_SIGNATURE = new RegExp(KINDS.map((kind) => SIGNATURES[kind].source).join('|'), 'i');

/** At boot an IOC repeats its YAML and its start-up commands, where any alarming word may occur. */
const CONFIGURATION_ECHO =
  /^(?:(?: +|- +| +- +)(?!Error|ERROR|Warning|WARNING)[\w.-]+:(?: |$)|\s*"[\w.-]+":|(?:desc(?:ription)?|name|alias|comment|notes?|label|title|help):|\s*#(?!# *(?:failed|total))|\s*\w+ ?\(.*\)\s*$|[A-Z][A-Z0-9_]*=)/;

/** A line of one of these kinds ends the earlier troubles that are listed for it. */
const OUTDATED_BY: Partial<Record<LogKind, readonly LogKind[]>> = {
  recovered: ['link_lost', 'no_reply', 'garbled', 'error'],
  booted: ['probe_failed'],
};

/** A line, standing for all its repeats. */
export interface LogNote {
  kind: LogKind;
  text: string;
  count: number;
  /** Of the last repeat. */
  time?: number;
}

export interface LogDigest {
  /** In the order of their last repeats. */
  notes: LogNote[];
  hasBooted: boolean;
}

/** @param lines oldest first, and already cleaned and redacted, as the providers give them */
export function digestLog(lines: readonly PodLogLine[]): LogDigest {
  const notes = new Map<string, LogNote>();
  for (const { text, time } of lines) {
    const kind = kindOf(text.slice(0, 5 * MAX_LINE_LENGTH));
    if (!kind || kind === 'harmless') continue;
    const outdated = OUTDATED_BY[kind];
    if (outdated) forget(notes, outdated);
    const key = withoutVaryingNumbers(text);
    const count = (notes.get(key)?.count ?? 0) + 1;
    notes.delete(key);
    notes.set(key, { kind, text: shorten(text.trim(), MAX_LINE_LENGTH), count, time });
  }
  const all = [...notes.values()];
  // A log store holds many runs, and only the last one counts.
  const lastOfBoot = all.findLast(({ kind }) => kind === 'booted' || kind === 'load_failed');
  return { notes: all, hasBooted: lastOfBoot?.kind === 'booted' };
}

function forget(notes: Map<string, LogNote>, kinds: readonly LogKind[]): void {
  for (const [key, { kind }] of notes) if (kinds.includes(kind)) notes.delete(key);
}

function kindOf(text: string): LogKind | undefined {
  if (!ANY_SIGNATURE.test(text) || CONFIGURATION_ECHO.test(text)) return undefined;
  return KINDS.find((kind) => SIGNATURES[kind].test(text));
}

/** Times and counters differ between repeats. The digits of a name such as QF12 tell lines apart. */
function withoutVaryingNumbers(text: string): string {
  return text.slice(0, 2 * MAX_LINE_LENGTH).replace(/(?<![\p{L}\d_])\d[\d.:/T-]*/gu, '#');
}

export function notesOf(log: LogDigest | undefined, ...kinds: LogKind[]): LogNote[] {
  return log?.notes.filter(({ kind }) => kinds.includes(kind)) ?? [];
}

/** The notes that name the device or, if none does, all of them. */
export function preferringName(notes: readonly LogNote[], name: string): readonly LogNote[] {
  const own = mentioning(notes, name);
  return own.length > 0 ? own : notes;
}

export function mentioning(notes: readonly LogNote[], name: string): LogNote[] {
  if (notes.length === 0) return [];
  const pattern = wholeName(name);
  return notes.filter(({ text }) => pattern.test(text));
}

export function spokenNote({ text, count }: LogNote): string {
  return count > 1 ? `${text} (${count} times)` : text;
}

/** The last few notes, as a finding's evidence. */
export function quoted(notes: readonly LogNote[], source = 'Log'): string[] {
  return notes.slice(-3).map((note) => `${source}: ${spokenNote(note)}`);
}

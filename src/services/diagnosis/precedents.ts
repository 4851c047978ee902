// The earlier logbook entry about the same trouble, and the manual's passage for it.
import { unique } from '../../core/collections.js';
import { shorten } from '../../core/text.js';
import type { Doc, DocumentationResult } from '../knowledge/types.js';
import type { LogbookEntry } from '../logbook/types.js';
import type { Cause, Finding } from './findings.js';
import type { Investigation } from './investigation.js';
import { ago } from './signals.js';

const MANUAL_PASSAGES = 3;
/** A cause may be known only at the end, so its search gets this long even when the time is up. */
const SHORTEST_SEARCH_MS = 50;
const QUOTE_LENGTH = 220;

/** How people write of each cause. */
const WORDS: Record<Cause, string> = {
  node_down: 'node kubelet host',
  ioc_stopped: 'stopped disabled maintenance shutdown removed',
  ioc_out_of_memory: 'memory OOM',
  hardware_unreachable_at_boot: 'unreachable boot connect power',
  ioc_cannot_start: 'image pull pending mount clone schedule',
  ioc_crash_loop: 'crash macro configuration boot',
  ioc_hung: 'hung hang overload stuck unresponsive',
  ioc_partial_boot: 'boot protocol record missing',
  deployment_change: 'deploy sync rename upgrade',
  unknown_pv: 'rename spelling',
  network_path: 'gateway network firewall',
  ioc_not_answering: 'disconnect unreachable',
  duplicate_pv: 'duplicate leftover',
  link_down: 'link cable terminal communication moxa connect',
  device_silent: 'timeout reply respond communication',
  garbled_reply: 'baud garbled terminator firmware mismatch',
  interlock: 'interlock trip fault reset',
  settings_lost_at_restart: 'autosave restore lost',
  motor_blocked: 'limit stall stuck',
  write_blocked: 'access denied feedback overwrite',
  clock_skew: 'clock NTP timestamp',
  frozen_reading: 'frozen stale trigger simulation',
  not_following: 'local standby follow regulation ripple',
  limit_alarm: 'alarm threshold pressure temperature',
  archiver_not_recording: 'archive archiver paused',
};

/** What an alarm's own name may add, as WATER_ILK does. */
const PARTICULARS = /water|flow|cool|temp|vacuum|door|quench|earth|ground/gi;

export interface Precedents {
  /** Lines of evidence for the root cause. */
  lines: string[];
  passage?: Doc;
}

export async function precedentsOf(root: Finding, investigation: Investigation): Promise<Precedents> {
  const { sections, entries, evidence } = investigation;
  const scoreOf = scorerFor(root);
  const entry = best(entries, ({ title, text }) => scoreOf(`${title} ${text}`));
  const ofDevice = sections.documentation?.data?.results;
  const passages = ofDevice ? [...(await passagesOn(root, investigation)), ...ofDevice] : [];
  const passage = best(passages, ({ source_path, excerpt }) => scoreOf(`${source_path} ${excerpt}`));
  const lines = [
    entry && spokenEntry(entry, evidence.now),
    passage && `Manual ${passage.source_path}: ${quote(passage.excerpt)}`,
  ];
  return { lines: lines.filter((line) => line !== undefined), passage };
}

export async function passagesOn(root: Finding, investigation: Investigation): Promise<readonly Doc[]> {
  const { device, instruments, fanOut } = investigation;
  const query = [device.name, ...particularsOf(root), WORDS[root.cause]].join(' ');
  const { section } = instruments.runner.fanOut(
    fanOut.read,
    Math.max(fanOut.remainingMs(), SHORTEST_SEARCH_MS),
  );
  const found = await section('manual passage', 'documentation', () => searchManuals(query, investigation));
  return found.data?.results ?? [];
}

export function searchManuals(
  query: string,
  { instruments, fanOut }: Investigation,
): Promise<DocumentationResult> {
  const { userToken } = fanOut.read;
  return instruments.manualPassages.get(`${userToken} ${query}`, fanOut.read, async (signal) =>
    instruments.needs.documentation.search(query, MANUAL_PASSAGES, { signal, userToken }),
  );
}

function particularsOf({ message, evidence }: Finding): string[] {
  return unique(`${message} ${evidence[0]}`.toLowerCase().match(PARTICULARS) ?? []);
}

/** A text scores only if it speaks of the cause. Its particulars then count double. */
function scorerFor(root: Finding): (text: string) => number {
  const [general, particular] = [WORDS[root.cause].split(' '), particularsOf(root)];
  return (text) => {
    const hits = countIn(text, general);
    return hits && hits + 2 * countIn(text, particular);
  };
}

function countIn(text: string, words: readonly string[]): number {
  return words.filter((word) => new RegExp(`(?<![a-z])${word}`, 'i').test(text)).length;
}

/** The first of those that score highest, if any scores at all. */
function best<Item>(items: readonly Item[], scoreOf: (item: Item) => number): Item | undefined {
  const scores = items.map(scoreOf);
  const highest = Math.max(0, ...scores);
  return highest > 0 ? items[scores.indexOf(highest)] : undefined;
}

function spokenEntry({ id, createdAt, title, text }: LogbookEntry, now: number): string {
  return `Logbook entry ${id}${createdAt === null ? '' : `, ${ago(createdAt, now)}`}: ${quote(`${title}. ${text}`)}`;
}

function quote(text: string): string {
  const oneLine = text.slice(0, 4 * QUOTE_LENGTH).replace(/\s+/g, ' ');
  return `"${shorten(oneLine.trim(), QUOTE_LENGTH)}"`;
}

// The earlier logbook entry about the same trouble, and the manual's passage for it.
import { shorten } from '../../core/text.js';
import type { Doc } from '../knowledge/types.js';
import type { LogbookEntry } from '../logbook/types.js';
import type { Cause, Finding } from './findings.js';
import type { Investigation } from './investigation.js';
import { MANUAL_PASSAGES } from './leads/knowledge.js';
import { ago } from './signals.js';

/** The manuals are searched after everything else, so they get this long even when the time is up. */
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
  const { device, instruments, fanOut, sections, entries, evidence } = investigation;
  const general = WORDS[root.cause].split(' ');
  const particular = [...new Set(`${root.message} ${root.evidence[0]}`.toLowerCase().match(PARTICULARS))];
  const scoreOf = (text: string): number => {
    const hits = countIn(text, general);
    return hits && hits + 2 * countIn(text, particular);
  };

  const entry = best(entries, ({ title, text }) => scoreOf(`${title} ${text}`));

  const query = [device.name, ...particular, ...general].join(' ');
  const search = instruments.runner.fanOut(fanOut.read, Math.max(fanOut.remainingMs(), SHORTEST_SEARCH_MS));
  const ofDevice = sections.documentation?.data?.results;
  const found =
    ofDevice &&
    (await search.section('manual passage', 'documentation', () =>
      instruments.needs.documentation.search(query, MANUAL_PASSAGES, fanOut.read),
    ));
  const passage = best([...(found?.data?.results ?? []), ...(ofDevice ?? [])], (doc) =>
    scoreOf(`${doc.source_path} ${doc.excerpt}`),
  );

  const lines = [
    entry && spokenEntry(entry, evidence.now),
    passage && `Manual ${passage.source_path}: ${quote(passage.excerpt)}`,
  ];
  return { lines: lines.flatMap((line) => line ?? []), passage };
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

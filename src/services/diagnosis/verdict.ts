// From evidence to findings, and from findings to one word and one sentence.
import { counted } from '../../core/text.js';
import { blindSpot } from './blind-spots.js';
import type { Evidence } from './evidence.js';
import type { Cause, Finding, Health, Verdict } from './findings.js';
import { RULES } from './rules/index.js';
import { conclude, type DatedFinding } from './rules/rule.js';
import { readingOf, spokenReading } from './signals.js';

/** Faults that look like a case for a restart, which would only interrupt the IOC's other devices. */
const BEYOND_A_RESTART: readonly Cause[] = [
  'node_down',
  'ioc_out_of_memory',
  'hardware_unreachable_at_boot',
  'ioc_cannot_start',
  'ioc_crash_loop',
  'ioc_partial_boot',
  'deployment_change',
  'network_path',
  'link_down',
  'device_silent',
  'garbled_reply',
  'settings_lost_at_restart',
  'clock_skew',
];

export function findingsOf(evidence: Evidence): DatedFinding[] {
  return conclude(RULES, evidence);
}

export function isFault({ severity }: Finding): boolean {
  return severity !== 'info';
}

export interface Assessment {
  evidence: Evidence;
  health: Health;
  findings: Finding[];
}

export function assessmentOf(evidence: Evidence): Assessment {
  const findings = findingsOf(evidence);
  return { evidence, findings, health: healthOf(evidence, findings) };
}

function healthOf(evidence: Evidence, findings: readonly Finding[]): Health {
  const [root] = findings;
  if (!root || !isFault(root)) return (doubtIn(findings) ?? blindSpot(evidence)) ? 'unknown' : 'healthy';
  if (root.cause === 'ioc_stopped') return 'stopped';
  const mayNotExist =
    root.cause === 'unknown_pv' || (root.cause === 'ioc_not_answering' && root.confidence === 'low');
  if (mayNotExist) return 'unknown';
  return root.severity === 'critical' ? 'down' : 'degraded';
}

/** @param unseen what could hold the only sign of a fault, such as "its history" */
export function verdictOf(
  evidence: Evidence,
  findings: readonly Finding[],
  unseen: readonly string[],
): Verdict {
  const health = healthOf(evidence, findings);
  const [root, ...others] = findings.filter(isFault);
  if (root) return { health, summary: faultSummary(evidence.device.name, health, root, others.length) };
  const summary =
    health === 'unknown' ? unknownSummary(evidence, findings) : healthySummary(evidence, findings, unseen);
  return { health, summary };
}

function faultSummary(name: string, health: Health, root: Finding, otherFaults: number): string {
  const state = health === 'unknown' ? `The state of ${name} is unknown` : `${name} is ${health}`;
  const more = otherFaults > 0 ? `, with ${counted(otherFaults + 1, 'finding')}` : '';
  const isRestartFutile = root.confidence !== 'low' && BEYOND_A_RESTART.includes(root.cause);
  const caution = isRestartFutile ? ', and restarting its IOC will not help' : '';
  const hedge = root.confidence === 'low' && health !== 'unknown' ? 'Possibly: ' : '';
  return `${state}${more}${caution}. ${hedge}${withPronoun(root.message, name)}`;
}

function unknownSummary(evidence: Evidence, findings: readonly Finding[]): string {
  const { name } = evidence.device;
  const doubt = doubtIn(findings);
  const why = doubt ? `. ${withPronoun(doubt, name)}` : `: ${blindSpot(evidence)}.`;
  return `The state of ${name} is unknown${why}`;
}

function healthySummary(evidence: Evidence, findings: readonly Finding[], unseen: readonly string[]): string {
  const { name, primaryPv } = evidence.device;
  const reservation = unseen.length > 0 ? ` as far as can be told without ${anyOf(unseen)}` : '';
  const primary = readingOf(evidence, primaryPv);
  const remark = findings.find(({ cause }) => cause === 'not_following' || cause === 'limit_alarm')?.message;
  const detail = remark ? withPronoun(remark, name) : primary && `${spokenReading(primary)}.`;
  return [`${name} is healthy${reservation}.`, detail].filter(Boolean).join(' ');
}

/** "a, b or c" */
function anyOf(items: readonly string[]): string {
  return items.length > 1 ? `${items.slice(0, -1).join(', ')} or ${items.at(-1)}` : items.join();
}

function withPronoun(sentence: string, name: string): string {
  return sentence.startsWith(`${name} `) ? `It${sentence.slice(name.length)}` : sentence;
}

/** A fault that is too uncertain to warn of still rules out "healthy". */
function doubtIn(findings: readonly Finding[]): string | undefined {
  return findings.find(({ confidence }) => confidence === 'low')?.message;
}

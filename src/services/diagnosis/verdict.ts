// From evidence to findings, and from findings to one word and one sentence.
import { counted } from '../../core/text.js';
import type { Evidence } from './evidence.js';
import type { Cause, Finding, Health, Verdict } from './findings.js';
import { RULES } from './rules/index.js';
import { isRunning } from './rules/pod-state.js';
import { conclude, type DatedFinding } from './rules/rule.js';
import { isValid, isWritten, readingOf, spokenReading } from './signals.js';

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

export function verdictOf(evidence: Evidence, findings: readonly Finding[]): Verdict {
  const { name, primaryPv } = evidence.device;
  const health = healthOf(evidence, findings);
  const [root, ...others] = findings.filter(isFault);
  if (root) {
    const more = others.length > 0 ? `, with ${counted(others.length + 1, 'finding')}` : '';
    const state = health === 'unknown' ? `The state of ${name} is unknown` : `${name} is ${health}`;
    const hedge = root.confidence === 'low' && health !== 'unknown' ? 'Possibly: ' : '';
    const isRestartFutile = root.confidence !== 'low' && BEYOND_A_RESTART.includes(root.cause);
    const caution = isRestartFutile ? ', and restarting its IOC will not help' : '';
    return { health, summary: `${state}${more}${caution}. ${hedge}${withPronoun(root.message, name)}` };
  }
  const doubt = doubtIn(findings);
  const whyUnknown = doubt ? `. ${withPronoun(doubt, name)}` : `: ${blindSpot(evidence)}.`;
  if (health === 'unknown') return { health, summary: `The state of ${name} is unknown${whyUnknown}` };
  const primary = readingOf(evidence, primaryPv);
  const remark = findings.find(({ cause }) => cause === 'not_following' || cause === 'limit_alarm')?.message;
  const detail = remark ? withPronoun(remark, name) : primary && `${spokenReading(primary)}.`;
  return { health, summary: [`${name} is healthy.`, detail].filter(Boolean).join(' ') };
}

function withPronoun(sentence: string, name: string): string {
  return sentence.startsWith(`${name} `) ? `It${sentence.slice(name.length)}` : sentence;
}

/** A fault that is too uncertain to warn of still rules out "healthy". */
function doubtIn(findings: readonly Finding[]): string | undefined {
  return findings.find(({ confidence }) => confidence === 'low')?.message;
}

/** Why the lack of a finding does not amount to health. */
function blindSpot({ device, readings, absences, pod }: Evidence): string | undefined {
  const [unread] = absences.filter(
    ({ state, guessed, name }) => state !== 'silent' || (!guessed && name === device.primaryPv),
  );
  if (readings.length === 0 && !unread)
    return `${isRunning(pod) ? 'its pod runs, but ' : ''}no PV of it was read`;
  const primary = readings.find(({ name }) => name === device.primaryPv);
  if (!primary)
    return `${device.primaryPv} could not be read${unread?.state === 'denied' ? ', for lack of read access' : ''}`;
  if (Number.isNaN(primary.value)) return `${primary.name} is NaN`;
  const isProof = isValid(primary) || (isWritten(primary) && readings.some(isValid));
  return isProof ? undefined : spokenReading(primary);
}

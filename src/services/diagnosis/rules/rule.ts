// A rule is a pure function from evidence to conclusions. Where evidence is missing it says less, or nothing.
import { unique } from '../../../core/collections.js';
import type { Evidence } from '../evidence.js';
import { CAUSES, type Cause, FINDING_SEVERITIES, type Finding } from '../findings.js';

const MAX_EVIDENCE_LINES = 8;

/** A finding as a rule gives it. Lines of evidence that do not apply may be left undefined or false. */
export interface Conclusion extends Omit<Finding, 'evidence'> {
  evidence: readonly (string | false | null | undefined)[];
  /** Causes that are mere symptoms of this one. They fold into its evidence. */
  explains?: readonly Cause[];
  /** When the trouble began. */
  onset?: number;
  /** For trouble that happened earlier and explains nothing now. It goes after present faults of its severity. */
  isBackground?: boolean;
}

export type Rule<Seen = Evidence> = (evidence: Seen) => Conclusion | undefined;

export type DatedFinding = Finding & Pick<Conclusion, 'onset' | 'isBackground'>;

/** What follows when an IOC is not there to answer. */
export const SYMPTOMS_OF_ABSENCE: readonly Cause[] = [
  'ioc_hung',
  'ioc_partial_boot',
  'deployment_change',
  'unknown_pv',
  'network_path',
  'ioc_not_answering',
  'archiver_not_recording',
];

/** Applies the rules, folds each symptom into its cause, and puts the root cause first. */
export function conclude<Seen>(rules: readonly Rule<Seen>[], evidence: Seen): DatedFinding[] {
  const all = rules
    .map((rule) => rule(evidence))
    .filter((conclusion) => conclusion !== undefined)
    .sort(rootCauseFirst);
  // Of two that explain each other the first stands, or both would vanish.
  const outranks = (one: Conclusion, other: Conclusion): boolean =>
    accountsFor(one, other) && (!accountsFor(other, one) || all.indexOf(one) < all.indexOf(other));
  const byCause = Map.groupBy(all, (symptom) => all.find((cause) => outranks(cause, symptom)));
  const roots = byCause.get(undefined) ?? [];
  return roots.map((root) => withSymptoms(root, byCause.get(root) ?? [])).sort(rootCauseFirst);
}

/** A guess or a remark must not hide anything. */
function accountsFor({ severity, confidence, explains = [] }: Conclusion, symptom: Conclusion): boolean {
  return severity !== 'info' && confidence !== 'low' && explains.includes(symptom.cause);
}

function withSymptoms(root: Conclusion, explained: readonly Conclusion[]): DatedFinding {
  const { cause, confidence, scope, message, next_step, isBackground } = root;
  const symptoms = explained.filter(({ severity }) => severity !== 'info');
  // A symptom's message gives its own reading of the facts, which the root cause has just overruled.
  const facts = [...root.evidence, ...symptoms.map((symptom) => symptom.evidence.find(Boolean))];
  const isMadeCritical = cause !== 'ioc_stopped' && symptoms.some(({ severity }) => severity === 'critical');
  return {
    cause,
    severity: isMadeCritical ? 'critical' : root.severity,
    confidence,
    scope,
    message,
    evidence: unique(facts.filter((line): line is string => Boolean(line))).slice(0, MAX_EVIDENCE_LINES),
    next_step,
    onset: root.onset ?? symptoms.find((symptom) => symptom.onset)?.onset,
    isBackground,
  };
}

export function plainFinding({ onset, isBackground, ...finding }: DatedFinding): Finding {
  return finding;
}

export function rootCauseFirst(a: Conclusion, b: Conclusion): number {
  return (
    FINDING_SEVERITIES.indexOf(a.severity) - FINDING_SEVERITIES.indexOf(b.severity) ||
    Number(a.confidence === 'low') - Number(b.confidence === 'low') ||
    Number(a.isBackground ?? false) - Number(b.isBackground ?? false) ||
    CAUSES.indexOf(a.cause) - CAUSES.indexOf(b.cause)
  );
}

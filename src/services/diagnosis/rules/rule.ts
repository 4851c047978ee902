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
  const all = rules.flatMap((rule) => rule(evidence) ?? []).sort(rootCauseFirst);
  const causeOf = (symptom: Conclusion): Conclusion | undefined =>
    all.find((cause) => cause !== symptom && isFirm(cause) && cause.explains?.includes(symptom.cause));

  const roots = all.filter((conclusion) => !causeOf(conclusion));
  const findings = roots.map((root): DatedFinding => {
    const { explains, evidence: lines, next_step, ...rest } = root;
    const symptoms = all.filter((other) => other.severity !== 'info' && causeOf(other) === root);
    // A symptom's message gives its own reading of the facts, which the root cause has just overruled.
    const facts = [...lines, ...symptoms.map((symptom) => symptom.evidence.find(Boolean))];
    return {
      ...rest,
      severity: symptoms.some(isCritical) && root.cause !== 'ioc_stopped' ? 'critical' : root.severity,
      evidence: unique(facts.flatMap((line) => line || [])).slice(0, MAX_EVIDENCE_LINES),
      next_step,
      onset: root.onset ?? symptoms.find((symptom) => symptom.onset)?.onset,
    };
  });
  return findings.sort(rootCauseFirst);
}

export function plainFinding({ onset, isBackground, ...finding }: DatedFinding): Finding {
  return finding;
}

function isCritical({ severity }: Conclusion): boolean {
  return severity === 'critical';
}

/** A guess or a remark must not hide anything. */
function isFirm({ severity, confidence }: Conclusion): boolean {
  return severity !== 'info' && confidence !== 'low';
}

export function rootCauseFirst(a: Conclusion, b: Conclusion): number {
  return (
    FINDING_SEVERITIES.indexOf(a.severity) - FINDING_SEVERITIES.indexOf(b.severity) ||
    Number(a.confidence === 'low') - Number(b.confidence === 'low') ||
    Number(a.isBackground ?? false) - Number(b.isBackground ?? false) ||
    CAUSES.indexOf(a.cause) - CAUSES.indexOf(b.cause)
  );
}

// What `inspect_pod` and `inspect_node` say of their subjects: the diagnosis rules, and lesser troubles.
import { counted, listed } from '../../core/text.js';
import type { ClusterNode, Pod } from '../../providers/kubernetes/types.js';
import { type ClusterFacts, clusterFindings } from '../diagnosis/cluster-findings.js';
import { conditionText } from './details.js';
import { type Figures, figureFindings } from './figure-findings.js';
import { type ClusterFinding, type Parts, worstFirst } from './reports.js';
import { troubleOf } from './summaries.js';

export function podFindings(
  evidence: Omit<ClusterFacts, 'now'>,
  figures: Figures,
  parts: Parts,
): ClusterFinding[] {
  const ruled = clusterFindings({ now: Date.now(), ...evidence });
  const isExplained = ruled.some(({ severity }) => severity === 'critical');
  return worstFirst([
    ...ruled.map((finding) => ({ ...finding, source: finding.scope === 'node' ? 'node' : 'pod' })),
    ...(isExplained ? [] : podNotReady(evidence.pod)),
    ...nodeTroubles(evidence.node),
    ...fromFigures(figures),
    ...unknownState('pod', parts),
  ]);
}

export function nodeFindings(
  node: ClusterNode | undefined,
  unreadyIocs: readonly string[],
  figures: Figures,
  parts: Parts,
): ClusterFinding[] {
  const unready = `${counted(unreadyIocs.length, 'IOC')} on this node not ready: ${listed(unreadyIocs)}.`;
  return worstFirst([
    ...clusterFindings({ now: Date.now(), node }).map((finding) => ({ ...finding, source: 'node' })),
    ...nodeTroubles(node),
    ...(unreadyIocs.length > 0 ? [warning('pods', unready)] : []),
    ...fromFigures(figures),
    ...unknownState('node', parts),
  ]);
}

function warning(source: string, message: string): ClusterFinding {
  return { severity: 'warning', source, message };
}

function podNotReady(pod: Pod | undefined): ClusterFinding[] {
  if (!pod || (pod.ready && pod.deletedAt === undefined)) return [];
  return [warning('pod', `Pod ${pod.name} is not ready (${troubleOf(pod) ?? pod.phase}).`)];
}

/** Troubles of a node that fall short of its being down. */
function nodeTroubles(node: ClusterNode | undefined): ClusterFinding[] {
  if (!node) return [];
  const pressures = node.problems.filter(({ type }) => type !== 'Ready').map(conditionText);
  const findings = pressures.map((pressure) =>
    warning('node', `Node ${node.name} reports ${pressure}, so its pods may be slowed or evicted.`),
  );
  const cordon = `Node ${node.name} is cordoned: a pod that is restarted will not come back on it.`;
  return node.unschedulable ? [...findings, { severity: 'info', source: 'node', message: cordon }] : findings;
}

function fromFigures(figures: Figures): ClusterFinding[] {
  return figureFindings(figures).map(({ severity, source, message }) => ({ severity, source, message }));
}

/** So that an empty list of findings never stands for a subject that could not be read. */
function unknownState(subject: 'pod' | 'node', parts: Parts): ClusterFinding[] {
  if (parts.wasRead(subject)) return [];
  const reason = parts.sources[subject] ?? '';
  if (!/^(skipped|unconfigured)/.test(reason)) {
    return [warning(subject, `The state of the ${subject} is unknown (${reason})`)];
  }
  // Without Kubernetes, or for a machine outside the cluster, the figures are all that there is to read.
  const hasReadAnything = Object.keys(parts.sources).some((part) => parts.wasRead(part));
  return hasReadAnything
    ? []
    : [warning(subject, `Nothing could be read of the ${subject}; sources says why.`)];
}

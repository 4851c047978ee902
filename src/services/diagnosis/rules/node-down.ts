import type { ClusterNode } from '../../../providers/kubernetes/types.js';
import type { ClusterEvidence } from '../evidence.js';
import { ago } from '../signals.js';
import { spokenPod } from './pod-state.js';
import { type Conclusion, SYMPTOMS_OF_ABSENCE } from './rule.js';

const LOST_NODE = /^Node(?:NotReady|Lost|StatusUnknown)$/;

export function nodeDown(evidence: ClusterEvidence): Conclusion | undefined {
  const { node, pod, now, isSilent } = evidence;
  const name = node?.name ?? pod?.node;
  if (name === undefined || !(node ? !node.ready : podSaysNodeIsLost(evidence))) return undefined;
  const onset = readyCondition(node)?.since;
  const stillAnswers = isSilent === false;
  return {
    cause: 'node_down',
    severity: stillAnswers ? 'warning' : 'critical',
    confidence: node && !stillAnswers ? 'high' : 'medium',
    scope: 'node',
    message: `Node ${name} is not ready${stillAnswers ? ', though the IOC still answers' : ''}.`,
    evidence: [
      onset !== undefined && `Node ${name} stopped being ready ${ago(onset, now)}`,
      readyCondition(node)?.message,
      pod && `${spokenPod(evidence)}, which is only the node's last report`,
    ],
    next_step: `Have node ${name} checked: power, network, kubelet. Restarting the IOC will not help while it is down. inspect_node lists what else runs there.`,
    explains: [...SYMPTOMS_OF_ABSENCE, 'ioc_out_of_memory', 'ioc_cannot_start', 'ioc_crash_loop'],
    onset,
  };
}

function readyCondition(node: ClusterEvidence['node']): ClusterNode['conditions'][number] | undefined {
  return node?.conditions.find(({ type }) => type === 'Ready');
}

/** For a role that may not read nodes. */
function podSaysNodeIsLost({ pod, events = [] }: ClusterEvidence): boolean {
  if (!pod || pod.ready) return false;
  const reasons = [pod, ...pod.conditions, ...events.slice(0, 1)].map(({ reason }) => reason ?? '');
  return reasons.some((reason) => LOST_NODE.test(reason));
}

// The rules that need no PV, for tools that look at a pod or a node alone.
import type { ClusterEvent, ClusterNode, Pod, PodLogLine } from '../../providers/kubernetes/types.js';
import type { Finding } from './findings.js';
import { digestLog } from './log-digest.js';
import { nodeDown } from './rules/node-down.js';
import { cannotStart, crashLoop, hardwareUnreachableAtBoot, outOfMemory } from './rules/pod-failures.js';
import { conclude, plainFinding } from './rules/rule.js';

const CLUSTER_RULES = [nodeDown, outOfMemory, hardwareUnreachableAtBoot, cannotStart, crashLoop];

export interface ClusterFacts {
  now: number;
  ioc?: string;
  pod?: Pod;
  node?: ClusterNode;
  events?: readonly ClusterEvent[];
  /** Of the run before the last restart. It tells bad configuration from unreachable hardware. */
  previousLog?: readonly PodLogLine[];
}

/** Root cause first. Empty for a healthy pod, and for a node that is ready. */
export function clusterFindings({ previousLog, ...facts }: ClusterFacts): Finding[] {
  const evidence = { ...facts, ioc: facts.ioc ?? facts.pod?.name, previousLog: digestLog(previousLog ?? []) };
  return conclude(CLUSTER_RULES, evidence).map(plainFinding);
}

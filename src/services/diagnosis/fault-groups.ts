// A survey's findings, gathered by common cause.
import { unique } from '../../core/collections.js';
import { counted } from '../../core/text.js';
import type { Finding } from './findings.js';
import { rootCauseFirst } from './rules/rule.js';
import type { Survey } from './survey.js';
import type { FaultGroup } from './types.js';
import { type Assessment, isFault } from './verdict.js';

const NAMES_PER_GROUP = 15;

interface Fault extends Assessment {
  finding: Finding;
  /** False for an IOC that no directory gives a device. */
  isDevice: boolean;
}

/** Worst and widest first. A device with two unrelated faults is in two groups. */
export function faultGroups({ devices, bareIocs }: Survey): FaultGroup[] {
  const faults = [...faultsOf(devices, true), ...faultsOf(bareIocs, false)];
  const alike = Map.groupBy(faults, (fault) => `${fault.finding.cause} ${placeOf(fault)}`);
  const isCritical = ({ severity }: FaultGroup): number => Number(severity === 'critical');
  return [...alike.values()]
    .map(groupOf)
    .sort((a, b) => isCritical(b) - isCritical(a) || b.device_count - a.device_count);
}

function faultsOf(assessments: readonly Assessment[], isDevice: boolean): Fault[] {
  return assessments.flatMap((assessment) =>
    assessment.findings.filter(isFault).map((finding) => ({ finding, isDevice, ...assessment })),
  );
}

/** Where a fault sits, as far as devices can have it in common. */
function placeOf({ finding: { scope }, evidence }: Fault): string | undefined {
  if (scope === 'node') return evidence.pod?.node;
  return scope === 'ioc' ? evidence.ioc : undefined;
}

function groupOf(members: readonly Fault[]): FaultGroup {
  const worst = members.reduce((a, b) => (rootCauseFirst(a.finding, b.finding) <= 0 ? a : b));
  const { cause, severity, confidence, scope, next_step } = worst.finding;
  const names = members.filter(({ isDevice }) => isDevice).map(({ evidence }) => evidence.device.name);
  return {
    cause,
    severity,
    confidence,
    scope,
    message: spokenGroup(worst, names.length),
    device_count: names.length,
    devices: names.slice(0, NAMES_PER_GROUP),
    iocs: unique(members.flatMap(({ evidence }) => evidence.ioc ?? [])).slice(0, NAMES_PER_GROUP),
    next_step,
  };
}

/** "14 devices down: node k8s-3 is not ready." */
function spokenGroup({ health, finding: { scope, message } }: Fault, deviceCount: number): string {
  if (deviceCount === 0) return message;
  const isOneOfMany = deviceCount > 1 && (scope === 'pv' || scope === 'device');
  const clause = message.replace(/^(?:Node|Several|The) /, (word) => word.toLowerCase());
  return `${counted(deviceCount, 'device')} ${health}${isOneOfMany ? ' in the same way, such as' : ''}: ${clause}`;
}

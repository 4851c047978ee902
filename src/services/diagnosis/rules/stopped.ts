import type { Evidence } from '../evidence.js';
import { silenceOnset, spokenSilence } from './archive-facts.js';
import { iocName } from './pod-state.js';
import { type Conclusion, SYMPTOMS_OF_ABSENCE } from './rule.js';

export function stoppedOnPurpose(evidence: Evidence): Conclusion | undefined {
  const { device, pod, workload, application, isSilent } = evidence;
  // What answers or runs is not stopped, whatever a file says.
  if (isSilent === false || (pod && pod.deletedAt === undefined)) return undefined;
  const signs = [
    device.ioc?.disabled && 'The inventory marks the IOC as disabled',
    workload?.replicas === 0 && `${workload.kind} ${workload.name} is scaled to zero`,
    application?.labels.STOPPED === '1' && `Application ${application.name} is labelled STOPPED`,
  ].filter(Boolean);
  if (signs.length === 0) return undefined;
  return {
    cause: 'ioc_stopped',
    severity: 'warning',
    confidence: pod === undefined ? 'medium' : 'high',
    scope: 'ioc',
    message: `${iocName(evidence)} was stopped on purpose.`,
    evidence: [...signs, pod === null && 'It has no pod', spokenSilence(evidence)],
    next_step: 'This is intended. If the device is needed, see the logbook or ask whoever stopped the IOC.',
    explains: [...SYMPTOMS_OF_ABSENCE, 'ioc_cannot_start', 'ioc_crash_loop'],
    onset: silenceOnset(evidence),
  };
}

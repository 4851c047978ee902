import { MINUTE, spokenDuration, toIsoSeconds } from '../../../core/time.js';
import type { Evidence, Reading } from '../evidence.js';
import { CLOCK_TOLERANCE_MS } from '../signals.js';
import { iocName } from './pod-state.js';
import type { Conclusion } from './rule.js';

/** By default the archiver drops samples whose time is further off than this. */
const ARCHIVER_TOLERANCE_MS = 30 * MINUTE;

export function clockSkew(evidence: Evidence): Conclusion | undefined {
  const reading = evidence.readings.find((candidate) => Math.abs(leadOf(candidate)) > CLOCK_TOLERANCE_MS);
  if (!reading) return undefined;
  const lead = leadOf(reading);
  const isDropped = Math.abs(lead) > ARCHIVER_TOLERANCE_MS;
  return {
    cause: 'clock_skew',
    severity: 'warning',
    confidence: 'high',
    scope: 'ioc',
    message: `The clock of ${iocName(evidence, 'its IOC')} is ${spokenDuration(lead)} ${lead > 0 ? 'ahead' : 'behind'}.`,
    evidence: [
      `At ${toIsoSeconds(reading.seenAt)} ${reading.name} was stamped ${toIsoSeconds(reading.timestamp ?? 0)}${lead < 0 ? ', and it is updating' : ''}`,
      isDropped
        ? 'The archiver drops samples that are this far off'
        : 'The order of events across IOCs cannot be trusted',
    ],
    next_step: "Have the time service of the IOC's host checked. Restarting the IOC will not help.",
    explains: ['frozen_reading', 'archiver_not_recording'],
  };
}

/** A stamp from the future speaks for itself. An old one shows a slow clock only if it was made just now. */
function leadOf({ timestamp, seenAt, later = [] }: Reading): number {
  if (timestamp === null) return 0;
  if (timestamp > seenAt) return timestamp - seenAt;
  const newer = later.find((sighting) => (sighting.timestamp ?? 0) > timestamp);
  return newer?.timestamp ? Math.min(0, newer.timestamp - seenAt) : 0;
}

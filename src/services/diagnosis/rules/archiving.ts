import { MINUTE } from '../../../core/time.js';
import type { ArchivingStatus } from '../../../providers/archiver/types.js';
import type { Evidence, Reading } from '../evidence.js';
import { ago, cadenceOf, isValid, numberOf, readingOf, spokenReading, spokenValue } from '../signals.js';
import { archivingOf, isLongPause } from './archive-facts.js';
import type { Conclusion } from './rule.js';

const STOPPAGES: Partial<Record<ArchivingStatus['state'], string>> = {
  paused: 'archiving is paused',
  disconnected: 'the archiver cannot reach it, though it answers here',
  pending: 'it is still waiting to be sampled',
  appliance_down: 'its appliance is down',
};
/** The archiver's engine may hold samples back for a few minutes. */
const LONGEST_DELAY_MS = 15 * MINUTE;
/** A smaller change may have fallen within the archive's deadband. */
const BEYOND_DEADBAND = 0.05;

export function archiverNotRecording(evidence: Evidence): Conclusion | undefined {
  const { device, readings, trends, now } = evidence;
  const primary = readingOf(evidence, device.primaryPv);
  const pv = [...(primary ? [primary] : []), ...readings].find((reading) => stoppageOf(reading, evidence));
  if (!pv) return primary && neverArchived(primary, evidence);
  const last = trends.get(pv.name)?.last;
  const status = trends.get(pv.name)?.archiving;
  return {
    cause: 'archiver_not_recording',
    severity: 'warning',
    confidence: status && STOPPAGES[status.state] ? 'high' : 'medium',
    scope: 'pv',
    message: `${pv.name} is not being recorded: ${stoppageOf(pv, evidence)}.`,
    evidence: [
      status && `The archiver says: ${status.detail}`,
      last && `Its last sample is ${spokenValue(last.value)}, from ${ago(last.time, now)}`,
      spokenReading(pv),
    ],
    next_step:
      "The device itself is not affected. Have the PV resumed in the archiver's management page, and look there for dropped events.",
    onset: last?.time,
  };
}

function stoppageOf(pv: Reading, evidence: Evidence): string | undefined {
  const state = archivingOf(evidence, pv.name);
  if (state === 'not_archived' && evidence.trends.get(pv.name)?.last)
    return 'it was taken out of the archiver';
  return (
    (state && STOPPAGES[state]) ??
    (hasMovedUnrecorded(pv, evidence) ? 'it changes, but its history has stopped' : undefined)
  );
}

function hasMovedUnrecorded(pv: Reading, { trends, device }: Evidence): boolean {
  const trend = trends.get(pv.name);
  const [live, archived] = [pv.value, trend?.last?.value].map(numberOf);
  if (pv.name !== device.primaryPv || !trend?.last || !isValid(pv) || pv.timestamp === null) return false;
  if (live === undefined || archived === undefined || pv.timestamp - trend.last.time < LONGEST_DELAY_MS)
    return false;
  if (cadenceOf(trend) !== undefined)
    return live !== archived && isLongPause(trend, trend.last.time, pv.timestamp);
  return Math.abs(live - archived) > BEYOND_DEADBAND * Math.max(Math.abs(live), Math.abs(archived));
}

function neverArchived({ name }: Reading, evidence: Evidence): Conclusion | undefined {
  if (archivingOf(evidence, name) !== 'not_archived') return undefined;
  return {
    cause: 'archiver_not_recording',
    severity: 'info',
    confidence: 'high',
    scope: 'pv',
    message: `${name} is not archived, so it has no history.`,
    evidence: ['The archiver does not know the name'],
    next_step: 'Ask for it to be archived (archive_pvs) if its history matters.',
  };
}

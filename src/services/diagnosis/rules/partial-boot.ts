import { listed } from '../../../core/text.js';
import type { Absence, Evidence, Reading } from '../evidence.js';
import { type LogNote, mentioning, notesOf, preferringName, quoted } from '../log-digest.js';
import { isKeyPv, isNeverProcessed, isWritten, namesOf, scanPeriodMs, spokenReading } from '../signals.js';
import { isKnownToArchive, stillReceived } from './archive-facts.js';
import { iocName, isRunning, runningSince, spokenPod, syncBefore } from './pod-state.js';
import type { Conclusion } from './rule.js';

export function partialBoot(evidence: Evidence): Conclusion | undefined {
  const { device, pod, log, isSilent } = evidence;
  const errors = bootErrors(evidence);
  const ownErrors = mentioning(errors, device.name);
  const bootedBadly =
    isRunning(pod) && (ownErrors.length > 0 || (errors.length > 0 && !stillReceived(evidence)));
  const missing = iocAnswers(evidence) || bootedBadly ? missingPvs(evidence, errors.length > 0) : [];
  // A record that has never reached its hardware is undefined too, and is the link's fault.
  const linkTells = errors.length === 0 && notesOf(log, 'link_lost', 'no_reply', 'garbled').length > 0;
  const dead = linkTells ? [] : deadRecords(evidence, ownErrors.length > 0);
  if (missing.length === 0 && dead.length === 0) return undefined;

  const names = namesOf([...missing, ...dead]);
  const withoutLog = dead.length > 0 ? 'medium' : 'low';
  return {
    cause: 'ioc_partial_boot',
    severity: isSilent || names.some((name) => isKeyPv(evidence, name)) ? 'critical' : 'warning',
    confidence: errors.length > 0 ? 'high' : withoutLog,
    scope: isSilent ? 'device' : 'pv',
    message: `${iocName(evidence)} runs, but some of ${device.name}'s records did not come up.`,
    evidence: [
      missing.length > 0 && `No answer from ${listed(namesOf(missing), 3)}`,
      ...dead.slice(0, 2).map(spokenReading),
      ...quoted(preferringName(errors, device.name), 'Boot log'),
      iocAnswers(evidence) && missing.length > 0 && 'Other PVs of the same IOC answer',
      spokenPod(evidence),
      syncBefore(runningSince(pod), evidence),
    ],
    next_step:
      "Fix what the IOC's boot log complains of (search_pod_logs): a protocol file, port or database. A restart will not help before that.",
    explains: [
      ...(errors.length > 0 ? (['deployment_change'] as const) : []),
      'unknown_pv',
      'network_path',
      'ioc_not_answering',
      'archiver_not_recording',
    ],
    onset: runningSince(pod),
  };
}

export function bootErrors({ log }: Evidence): LogNote[] {
  return notesOf(log, 'record_failed', 'load_failed');
}

export function iocAnswers({ isSilent, neighbours }: Evidence): boolean {
  return isSilent === false || Boolean(neighbours?.readings.length);
}

/** A device may be spread over several IOCs. */
export function isOfAnotherIoc({ iocName: own }: Absence, { device }: Evidence): boolean {
  return own !== undefined && device.ioc !== undefined && own.toLowerCase() !== device.ioc.name.toLowerCase();
}

/**
 * Silent PVs that are known to exist. A name that was only guessed, or that the directory has
 * marked inactive, counts if it is a key one and something else has given cause for suspicion.
 */
export function missingPvs(evidence: Evidence, isSuspect: boolean): Absence[] {
  const isListed = evidence.device.directories.length > 0;
  const isExpected = ({ name, guessed, inactive }: Absence): boolean => {
    const isKey = isListed && isKeyPv(evidence, name);
    if (guessed) return isKnownToArchive(evidence, name) || (isSuspect && isKey && evidence.askedPv !== name);
    return !inactive || isSuspect || isKey;
  };
  return evidence.absences.filter(
    (absence) => absence.state === 'silent' && !isOfAnotherIoc(absence, evidence) && isExpected(absence),
  );
}

/** Records that should have been processed since boot. A setpoint or a command need not have been. */
export function deadRecords(evidence: Evidence, logNamesDevice = false): Reading[] {
  const isExpected = (reading: Reading): boolean => {
    if (scanPeriodMs(reading) !== undefined || isKeyPv(evidence, reading.name) || logNamesDevice) return true;
    return reading.role !== 'other' && reading.fields.SCAN === undefined;
  };
  return evidence.readings.filter((pv) => isNeverProcessed(pv) && !isWritten(pv) && isExpected(pv));
}

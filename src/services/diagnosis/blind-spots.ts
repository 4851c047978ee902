// Why the lack of a finding may not amount to health.
import type { Absence, Evidence } from './evidence.js';
import { isRunning } from './rules/pod-state.js';
import { isKeyPv, isValid, isWritten, primaryTrend, readingOf, spokenReading } from './signals.js';

/** The end of a sentence, or undefined when there is enough evidence to say "healthy". */
export function blindSpot(evidence: Evidence): string | undefined {
  return unprovenPrimary(evidence) ?? unreadKeyPv(evidence) ?? missedAnswer(evidence);
}

function unprovenPrimary(evidence: Evidence): string | undefined {
  const { device, readings, absences, pod } = evidence;
  const primary = readingOf(evidence, device.primaryPv);
  if (!primary) {
    const absence = absences.find(({ name }) => name === device.primaryPv);
    return absence
      ? spokenAbsence(absence)
      : `${isRunning(pod) ? 'its pod runs, but ' : ''}no PV of it was read`;
  }
  if (Number.isNaN(primary.value)) return `${primary.name} is NaN`;
  const isProof = isValid(primary) || (isWritten(primary) && readings.some(isValid));
  return isProof ? undefined : spokenReading(primary);
}

/** A PV that exists, could show a trip, and gave no value. The rules judge those that are silent. */
function unreadKeyPv(evidence: Evidence): string | undefined {
  const unread = evidence.absences.find(
    ({ name, role, state }) =>
      state !== 'silent' && (role === 'interlock' || role === 'state_readback' || isKeyPv(evidence, name)),
  );
  return unread && spokenAbsence(unread);
}

function spokenAbsence({ name, state }: Absence): string {
  return `${name} could not be read${state === 'denied' ? ', for lack of read access' : ''}`;
}

/** A configured backend failed, and the others leave open what it would have settled. */
function missedAnswer(evidence: Evidence): string | undefined {
  const { device, readings, trends, isDirectoryDown, isKubernetesDown, untracedSetpoint } = evidence;
  if (isDirectoryDown && !device.directories.includes('channelfinder')) {
    return 'the PVs that were found read well, but a directory did not answer, so it may have others';
  }
  if (untracedSetpoint) {
    return `its PVs read well, but the archiver did not say whether ${untracedSetpoint} was lost or put back lately`;
  }
  if (!isKubernetesDown) return undefined;
  // An unbroken archive shows that the IOC stayed up, unless a setpoint's step may have come with a restart.
  const hasStepped = readings.some(({ name, role }) => role === 'setpoint' && trends.get(name)?.stepCount);
  const hasStayedUp = primaryTrend(evidence)?.last !== undefined && !hasStepped;
  return hasStayedUp
    ? undefined
    : 'its PVs read well, but Kubernetes did not say whether its IOC has restarted';
}

// The IOC is up and its values are INVALID: the link is down, the device is mute, or it talks nonsense.
import { counted } from '../../../core/text.js';
import { MINUTE } from '../../../core/time.js';
import type { Evidence, Reading } from '../evidence.js';
import type { Confidence } from '../findings.js';
import { type LogKind, type LogNote, notesOf, preferringName, quoted } from '../log-digest.js';
import { ago, isKeyPv, isValid, isWritten, lacksBeam, primaryTrend, spokenReading } from '../signals.js';
import { alarmOnset, earliest } from './archive-facts.js';
import { deadRecords } from './partial-boot.js';
import type { Conclusion } from './rule.js';

const LINK_FAULTS = {
  link_down: {
    log: 'link_lost',
    says: 'has lost the link to its hardware',
    fix: 'Check the power, cable and terminal server (check_connectivity).',
  },
  device_silent: {
    log: 'no_reply',
    says: 'does not reply to its IOC',
    fix: 'Check that the device is powered, and its address and cable.',
  },
  garbled_reply: {
    log: 'garbled',
    says: 'sends replies that its IOC cannot understand',
    fix: 'Check the baud rate, terminators and firmware, and that no second client uses the port.',
  },
} as const satisfies Record<string, { log: LogKind; says: string; fix: string }>;

type LinkFault = keyof typeof LINK_FAULTS;

const FAULTS = Object.keys(LINK_FAULTS) as LinkFault[];
/** These statuses name the fault. Any other leaves it to the log. */
const TELLING_STATUSES: Record<string, LinkFault> = {
  COMM: 'link_down',
  TIMEOUT: 'device_silent',
  CALC: 'garbled_reply',
};
const OTHER_RULES_STATUSES = /^(?:UDF|SCAN|DISABLE|SIMM|HIHI|HIGH|LOW|LOLO|HWLIMIT)$/;
const FEWEST_FLAPS = 3;
const RECENT_FLAP_MS = 20 * MINUTE;

export function hardwareLink(evidence: Evidence): Conclusion | undefined {
  const notes = linkNotes(evidence);
  // With no beam, a position is a division by zero.
  const isExcused = ({ status }: Reading): boolean =>
    status === 'CALC' && notes.length === 0 && lacksBeam(evidence);
  const faulty = evidence.readings.filter((pv) => showsLinkFault(pv, notes.length > 0) && !isExcused(pv));
  const neverConnected = notes.length > 0 && notesOf(evidence.log, 'record_failed').length === 0;
  const affected = faulty.length > 0 || !neverConnected ? faulty : deadRecords(evidence);
  const worst = affected.find(({ name }) => isKeyPv(evidence, name)) ?? affected[0];
  if (!worst) return flapping(evidence, notes);

  const { cause, confidence } = identify(worst.status, notes);
  const others = evidence.neighbours?.readings ?? [];
  const othersFaulty = others.filter((reading) => showsLinkFault(reading, true));
  const isShared = othersFaulty.length > 0;
  return {
    cause,
    severity: isKeyPv(evidence, worst.name) || affected.length > 1 ? 'critical' : 'warning',
    confidence,
    scope: isShared ? 'ioc' : 'device',
    message: `${evidence.device.name} ${LINK_FAULTS[cause].says}${isShared ? ', like other devices on that IOC' : ''}, though the IOC itself is up.`,
    evidence: [
      `${spokenReading(worst)}${affected.length > 1 ? `, like ${counted(affected.length - 1, 'more PV')}` : ''}: the value is not live`,
      ...quoted(notes.filter(({ kind }) => kind === LINK_FAULTS[cause].log)),
      others.length > 0 &&
        (isShared
          ? `${othersFaulty.length} of ${counted(others.length, 'other device')} on the IOC show it too, which points at the shared line`
          : 'The other devices on the IOC read well, which points at this device'),
    ],
    next_step: `${isShared ? 'Start with what the devices share. ' : ''}${LINK_FAULTS[cause].fix} Restarting the IOC will not help.`,
    explains: ['not_following', 'frozen_reading', 'write_blocked'],
    onset: earliest(affected.map((reading) => alarmOnset(evidence, reading))),
  };
}

function linkNotes({ log, device }: Evidence): readonly LogNote[] {
  return preferringName(notesOf(log, 'link_lost', 'no_reply', 'garbled'), device.name);
}

function showsLinkFault(reading: Reading, logComplains: boolean): boolean {
  const { severity, status } = reading;
  // A written record keeps the alarm of its last write, however long ago the link came back.
  if (isWritten(reading) || OTHER_RULES_STATUSES.test(status)) return false;
  if (isValid(reading)) return severity === 'MAJOR' && /^(?:COMM|TIMEOUT|READ)$/.test(status);
  return status !== 'LINK' || logComplains;
}

function identify(status: string, notes: readonly LogNote[]): { cause: LinkFault; confidence: Confidence } {
  const isLogged = (fault: LinkFault): boolean => notes.some(({ kind }) => kind === LINK_FAULTS[fault].log);
  const told = TELLING_STATUSES[status];
  // CALC is also what a calculation that went wrong reports.
  if (told) return { cause: told, confidence: status !== 'CALC' || isLogged(told) ? 'high' : 'medium' };
  const logged = FAULTS.find((fault) => LINK_FAULTS[fault].log === notes.at(-1)?.kind);
  if (logged) return { cause: logged, confidence: 'high' };
  return status === 'READ'
    ? { cause: 'garbled_reply', confidence: 'medium' }
    : { cause: 'link_down', confidence: 'low' };
}

/** An intermittent fault, caught in a good moment. */
function flapping(evidence: Evidence, notes: readonly LogNote[]): Conclusion | undefined {
  const { device, now, isSilent } = evidence;
  const flaps = primaryTrend(evidence)?.alarmChanges.filter(
    ({ severity, previousSeverity, status }) =>
      severity === 'INVALID' && previousSeverity !== 'INVALID' && status !== 'UDF',
  );
  const last = flaps?.at(-1);
  if (isSilent || !flaps || !last || flaps.length < FEWEST_FLAPS || now - last.time > RECENT_FLAP_MS)
    return undefined;
  const known = identify(last.status, notes);
  const cause = known.confidence === 'low' ? 'garbled_reply' : known.cause;
  return {
    cause,
    severity: 'warning',
    confidence: known.confidence === 'low' ? 'low' : 'medium',
    scope: 'device',
    message: `On and off, ${device.name} ${LINK_FAULTS[cause].says}.`,
    evidence: [
      `${device.primaryPv} went INVALID/${last.status} ${flaps.length} times in the last hour, last ${ago(last.time, now)}`,
      ...quoted(notes),
    ],
    next_step: `${LINK_FAULTS[cause].fix} Restarting the IOC will not help.`,
    onset: flaps[0]?.time,
  };
}

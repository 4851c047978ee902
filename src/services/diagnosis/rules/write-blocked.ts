// A write that is refused, clipped or overwritten.
import { counted } from '../../../core/text.js';
import { HOUR, MINUTE, SECOND } from '../../../core/time.js';
import type { Evidence, Reading } from '../evidence.js';
import { mentioning, notesOf, quoted } from '../log-digest.js';
import {
  ageOf,
  isNeverProcessed,
  isSet,
  isValid,
  isWritten,
  numberOf,
  spokenReading,
  spokenValue,
} from '../signals.js';
import type { Conclusion } from './rule.js';

/** A value that is back within this time, more than once, was not put back by hand. */
const REVERT_MS = MINUTE;
/** Nobody is this quick even once. */
const INSTANT_REVERT_MS = 5 * SECOND;

type Obstacle = Pick<Conclusion, 'message' | 'next_step'> & Partial<Conclusion>;
type Check = (pv: Reading, evidence: Evidence) => Obstacle | false;

const CHECKS: readonly Check[] = [
  ({ name, fields, status }) =>
    (isSet(fields.DISP) || status === 'DISABLE') && {
      message: `Writes to ${name} are disabled in its record.`,
      evidence: [status === 'DISABLE' ? `${name} has the status DISABLE` : `${name}.DISP is set`],
      next_step: 'Ask who disabled it and why, before it is enabled again.',
      explains: ['not_following'],
    },
  ({ name, fields }) =>
    (fields.OMSL === 'closed_loop' || fields.OMSL === 1) && {
      message: `${name} is driven by another record, which overwrites whatever is written to it.`,
      evidence: [`${name}.OMSL is closed_loop`],
      next_step: `Set it at its source, which ${name}.DOL names, or have the feedback switched off.`,
    },
  (pv, evidence) => {
    const delays = revertDelays(pv, evidence);
    return (
      (delays.length > 1 || delays.some((delay) => delay < INSTANT_REVERT_MS)) && {
        confidence: 'medium',
        message: `Something puts ${pv.name} back each time it is changed.`,
        evidence: [
          `In the last hour it returned to ${spokenValue(pv.value, pv.units)} ${counted(delays.length, 'time')}, within a minute of being changed`,
        ],
        next_step: 'Find the feedback, script or restore that writes it (what_changed).',
      }
    );
  },
  ({ name }, { log }) => {
    const denials = mentioning(notesOf(log, 'write_denied'), name);
    const next_step = "Check the IOC's and the gateway's access rules for that user and host.";
    return (
      denials.length > 0 && {
        confidence: 'medium',
        message: `A write to ${name} was denied.`,
        evidence: quoted(denials),
        next_step,
      }
    );
  },
  ({ name, writable }, { isReadOnly }) =>
    writable === false && {
      severity: isReadOnly ? 'info' : 'warning',
      message: `Access security denies writes to ${name} from here.`,
      evidence: [`The server grants read access only to ${name}`],
      next_step:
        "Check the IOC's and the gateway's access rules: they may depend on the user, the host or the machine's mode.",
    },
  (pv) =>
    !isValid(pv) &&
    !isNeverProcessed(pv) && {
      confidence: 'medium',
      message: `The last write to ${pv.name} did not reach the hardware.`,
      evidence: [spokenReading(pv)],
      next_step: 'Compare it with its readback, and write it again if the link is back.',
    },
  (pv) =>
    isAtDriveLimit(pv) && {
      confidence: 'low',
      message: `${pv.name} is at its drive limit, where the IOC silently clips any larger request.`,
      evidence: [`${spokenReading(pv)}, with DRVL ${pv.fields.DRVL} and DRVH ${pv.fields.DRVH}`],
      next_step: 'If more was asked for, that is all it can give. Leave the limit as it is.',
    },
];

export function writeBlocked(evidence: Evidence): Conclusion | undefined {
  const settings = evidence.readings.filter(
    (pv) => (isWritten(pv) && pv.role !== 'command') || pv.role === 'motor',
  );
  const found = CHECKS.flatMap((check) =>
    settings.map((pv) => check(pv, evidence)).filter((one) => one !== false),
  );
  const obstacle = found.find(({ severity }) => severity !== 'info') ?? found[0];
  return (
    obstacle && {
      cause: 'write_blocked',
      severity: 'warning',
      confidence: 'high',
      scope: 'pv',
      evidence: [],
      ...obstacle,
    }
  );
}

/** Healthy devices rest at zero, and some run at their limit for good: only a recent write is suspect. */
function isAtDriveLimit(pv: Reading): boolean {
  const { value } = pv;
  const { DRVL, DRVH } = pv.fields;
  if ((ageOf(pv) ?? 0) > HOUR) return false;
  return (numberOf(DRVH) ?? 0) > (numberOf(DRVL) ?? 0) && value !== 0 && (value === DRVH || value === DRVL);
}

/** For each recent change that was undone at once, how long it lasted. */
function revertDelays({ name, value }: Reading, { trends, now }: Evidence): number[] {
  const trend = trends.get(name);
  if (!trend || trend.binned) return [];
  const path = [...(trend.before ? [trend.before] : []), ...trend.points];
  return path.flatMap((sample, index) => {
    const [before, after] = [path[index - 1], path[index + 1]];
    const isRecentChange = sample.value !== value && now - sample.time < HOUR;
    if (!isRecentChange || before?.value !== value || after?.value !== value) return [];
    const delay = after.time - sample.time;
    return delay < REVERT_MS ? delay : [];
  });
}

// What became of a put, judged by what the IOC holds afterwards.
import type { PutOutcome, PvReading, PvResult, PvValue } from '../../providers/epics/types.js';
import type { CheckedWrite } from './pv-checks.js';
import { isSameValue, shown } from './values.js';

const COMMAND_NAME = /cmd|command|reset|rst|start|stop|abort|trig|exec|\.(TW[FR]|RLV)$/i;

export interface WriteOutcome {
  name: string;
  state:
    | 'written' // read back as sent
    | 'unverified' // the IOC acknowledged it, and then could not be read
    | 'in_progress' // accepted, and still processing
    | 'reset' // a command that went back to idle
    | 'differs' // the PV holds something else
    | 'alarmed' // it holds the value, but the record could not pass it on
    | 'refused' // certainly not written
    | 'unknown'; // it may or may not have been written
  verified: boolean;
  /** Null when it could not be read. */
  readback: PvValue;
  message: string;
}

/** A reading in the form in which `write.value` is given: text for a text write. */
export function comparableValue(reading: PvReading, written: PvValue): PvValue {
  return typeof written === 'string' && Array.isArray(reading.value) ? (reading.text ?? '') : reading.value;
}

export function outcomeOf(write: CheckedWrite, put: PutOutcome, after: PvResult | undefined): WriteOutcome {
  const reading = after?.state === 'ok' ? after : undefined;
  const readback = reading ? comparableValue(reading, write.value) : null;
  const [state, message] = judge(write, put, reading, readback);
  return { name: write.name, state, verified: state === 'written', readback, message };
}

function judge(
  write: CheckedWrite,
  put: PutOutcome,
  reading: PvReading | undefined,
  readback: PvValue,
): [WriteOutcome['state'], string] {
  const { name, previous } = write;
  const sent = shown(write.value, previous.units);
  const held = shown(readback, previous.units);
  if (put.state === 'refused') return ['refused', `${name} did not take the write. ${put.message}`];
  // A plain put to a field, such as a motor's stop, has no completion to wait for.
  const isFinished = put.state === 'completed' || (put.state === 'sent' && !write.isValueField);
  if (isFinished && !reading) {
    return [
      'unverified',
      `Written, but not verified: ${name} accepted ${sent} and then could not be read back, ` +
        'so what it holds now is unknown. Read it before trying again.',
    ];
  }
  if (put.state === 'unknown' || !reading) {
    const reason = put.state === 'unknown' ? put.message.replace(/\.$/, '') : 'it could not be read back';
    return [
      'unknown',
      `Outcome unknown: ${sent} was sent to ${name}, but ${reason}. Read it before trying again.`,
    ];
  }
  if (!isFinished) {
    return [
      'in_progress',
      `${sent} was sent to ${name} and is still in progress (it reads ${held}). Follow it with watch_pv.`,
    ];
  }
  if (isSameValue(readback, write.value, previous.elementType)) {
    const isStuck = write.isValueField && (reading.status === 'DISABLE' || isFaulty(reading));
    if (!isStuck) return ['written', `${name} is now ${held}.`];
    const alarm = `${reading.severity}/${reading.status}`;
    return ['alarmed', `${name} holds ${held} but is ${alarm}, so the hardware may not have received it.`];
  }
  if (hasResetItself(write, reading)) {
    return [
      'reset',
      `${name} accepted ${sent} and is back at ${held}, like a command PV that resets itself. ` +
        'Check its effect, and do not send it again.',
    ];
  }
  return ['differs', `${name} accepted ${sent} but reads back ${held}: something changed or overwrote it.`];
}

/** A setpoint that was never written is INVALID/UDF, and still holds what the record would send. */
export function isFaulty({ severity, status }: PvReading): boolean {
  return severity === 'INVALID' && status !== 'UDF';
}

/** An analogue value that falls back to zero is more likely overwritten, unless its name says otherwise. */
function hasResetItself({ name, previous }: CheckedWrite, reading: PvReading): boolean {
  const isIdle = Number(reading.index ?? reading.value) === 0 && !previous.isArray;
  const wasIdle = Number(previous.index ?? previous.value) === 0;
  const isDiscrete = previous.elementType === 'enum' || previous.elementType.includes('int');
  return isIdle && (COMMAND_NAME.test(name) || (isDiscrete && wasIdle));
}

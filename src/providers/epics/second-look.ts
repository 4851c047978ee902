// Two things that one reply cannot say, and a field of the same record can.
import { ALARM_STATUSES, type PvReading, type PvResult } from './types.js';
import { recordOf } from './values.js';

/** Channel Access cuts a string after 39 bytes, which may be as few as 13 characters. */
const CUT_STRING_BYTES = 39;
const STATUS_NAMES = new Set(ALARM_STATUSES);

export interface SecondLook {
  reading: PvReading;
  /** The PV that knows more. */
  name: string;
  apply(reading: PvReading, more: PvReading): void;
}

function completeString(reading: PvReading, { text }: PvReading): void {
  if (text !== undefined && text.length >= String(reading.value).length) reading.value = text;
}

function nameStatus(reading: PvReading, { value }: PvReading): void {
  if (typeof value === 'string' && value !== 'NO_ALARM' && STATUS_NAMES.has(value)) reading.status = value;
}

export function secondLookAt(reading: PvResult): SecondLook | undefined {
  if (reading.state !== 'ok') return undefined;
  const { protocol, value, status, index } = reading;
  const mayBeCut =
    protocol === 'ca' &&
    typeof value === 'string' &&
    index === undefined &&
    Buffer.byteLength(value) >= CUT_STRING_BYTES;
  // pvAccess has only a class of status, once a driver's own message has replaced the status name.
  const lacksStatus = protocol === 'pva' && !STATUS_NAMES.has(status);
  if (!mayBeCut && !lacksStatus) return undefined;
  const name = `${protocol}://${reading.name.replace(/^\w+:\/\//, '')}`;
  if (lacksStatus) return { reading, name: `${recordOf(name)}.STAT`, apply: nameStatus };
  return { reading, name: name.includes('.') ? `${name}$` : `${name}.VAL$`, apply: completeString };
}

// Two things that one reply cannot say, and a field of the same record can.
import { ALARM_STATUSES, type PvReading, type PvResult } from './types.js';
import { recordOf } from './values.js';

/** An IOC cuts a string there, over either protocol, unless it is asked for as `NAME.FIELD$`. */
const CUT_STRING_BYTES = 39;
const STATUS_NAMES = new Set(ALARM_STATUSES);

export interface SecondLook {
  reading: PvReading;
  /** The PV that knows more. */
  name: string;
  /** Without the answer the value may be wrong, so it is awaited as long as any read. */
  isNeeded: boolean;
  apply(reading: PvReading, more: PvReading): void;
}

function completeString(reading: PvReading, more: PvReading): void {
  const text = more.text ?? more.value;
  if (typeof text === 'string' && text.length >= String(reading.value).length) reading.value = text;
}

function nameStatus(reading: PvReading, { value }: PvReading): void {
  if (typeof value === 'string' && value !== 'NO_ALARM' && STATUS_NAMES.has(value)) reading.status = value;
}

/** In another encoding a character may be one byte, and a cut in UTF-8 may leave half of one. */
function mayBeCutString(value: string): boolean {
  return value.length <= CUT_STRING_BYTES && Buffer.byteLength(value) >= CUT_STRING_BYTES;
}

export function secondLookAt(reading: PvResult): SecondLook | undefined {
  if (reading.state !== 'ok') return undefined;
  const { protocol, value, status, index } = reading;
  const mayBeCut = typeof value === 'string' && index === undefined && mayBeCutString(value);
  // pvAccess has only a class of status, once a driver's own message has replaced the status name.
  const lacksStatus = protocol === 'pva' && !STATUS_NAMES.has(status);
  if (!mayBeCut && !lacksStatus) return undefined;
  const name = `${protocol}://${reading.name.replace(/^\w+:\/\//, '')}`;
  if (lacksStatus) return { reading, name: `${recordOf(name)}.STAT`, isNeeded: false, apply: nameStatus };
  const whole = name.includes('.') ? `${name}$` : `${name}.VAL$`;
  return { reading, name: whole, isNeeded: true, apply: completeString };
}

// From the parts of a Channel Access answer to our results, and from our values to its elements.
import type { Detail } from '../dialect.js';
import { floatOf, integerOf, textBytes, UnfitValue } from '../put-values.js';
import type { TextCodec } from '../text.js';
import type { PvDescription, PvFailure, PvReading, PvScalar } from '../types.js';
import { type Native, type Properties, STRING_BYTES } from './dbr.js';
import { Access, Status } from './messages.js';

/** What a server tells of a channel when it opens it. */
export interface Shape {
  native: Native;
  capacity: number;
  rights: number;
}

const STATUS_MESSAGES: Record<number, string> = {
  [Status.tooLarge]: "The array is larger than the IOC's EPICS_CA_MAX_ARRAY_BYTES.",
  [Status.badType]: 'The IOC cannot convert the value to this type.',
  [Status.getFailed]: 'The IOC could not read the value.',
  [Status.putFailed]: 'The IOC rejected the value. The record may be locked (DISP), or the field read-only.',
  [Status.badCount]: 'The IOC rejected the number of elements.',
  [Status.noReadAccess]: 'The IOC denies read access.',
  [Status.noWriteAccess]: 'The IOC denies write access.',
};

export function statusMessage(status: number): string {
  return STATUS_MESSAGES[status] ?? `The IOC answered with Channel Access status ${status}.`;
}

export function failureOf(name: string, status: number): PvFailure {
  return {
    state: status === Status.noReadAccess ? 'denied' : 'failed',
    name,
    message: statusMessage(status),
  };
}

export function withProperties(
  bare: PvReading,
  properties: Properties,
  detail: Detail,
  { native, capacity, rights }: Shape,
  server: string,
): PvReading | PvDescription {
  const reading: PvReading = { ...bare };
  if (properties.choices && typeof bare.value === 'number') {
    reading.index = bare.value;
    reading.value = properties.choices[bare.value] || bare.value;
  }
  if (detail === 'units' && properties.units) reading.units = properties.units;
  if (detail !== 'everything') return reading;
  return Object.assign(reading, properties, {
    elementType: native.name,
    isArray: Array.isArray(bare.value),
    capacity,
    ...(native.name === 'string' && { maxStringBytes: STRING_BYTES - 1 }),
    server,
    writable: (rights & Access.write) !== 0,
  });
}

/** Throws `UnfitValue` rather than let the wire format change the value. */
export function elementsToPut(
  value: PvScalar | PvScalar[],
  { native, capacity, rights }: Shape,
  text: TextCodec,
): (number | Uint8Array)[] {
  if (!(rights & Access.write)) throw new UnfitValue(statusMessage(Status.noWriteAccess));
  const elements = Array.isArray(value) ? value : [value];
  if (elements.length > capacity) throw new UnfitValue(`The PV holds at most ${capacity} elements.`);
  if (native.name === 'string') return elements.map((element) => textBytes(element, text, STRING_BYTES - 1));
  if (native.name.startsWith('float')) return elements.map(floatOf);
  return elements.map((element) => Number(integerOf(element, native.name)));
}

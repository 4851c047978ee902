// Channel Access messages to and from bytes. Nothing here knows a socket.
import { type ByteSink, MAX_MESSAGE_BYTES, oversized, viewOf } from '../bytes.js';

/** Protocol 4.13: the first in which a count of 0 asks for an array's present length. */
export const MINOR_VERSION = 13;

export const Command = {
  version: 0,
  eventAdd: 1,
  eventCancel: 2,
  write: 4,
  search: 6,
  error: 11,
  clearChannel: 12,
  readNotify: 15,
  createChannel: 18,
  writeNotify: 19,
  clientName: 20,
  hostName: 21,
  accessRights: 22,
  echo: 23,
  createChannelFailed: 26,
  serverDisconnect: 27,
} as const;

export const Status = {
  normal: 1,
  tooLarge: 72,
  badType: 114,
  getFailed: 152,
  putFailed: 160,
  badCount: 176,
  noReadAccess: 368,
  noWriteAccess: 376,
} as const;

export const Access = { read: 1, write: 2 } as const;
export const EventMask = { value: 1, alarm: 4, property: 8 } as const;
/** A subscription's payload: three unused floats, then the mask. */
export const EVENT_MASK_OFFSET = 12;
/** In a search reply: "the address that this came from". */
export const SENDER_ADDRESS = 0xffff_ffff;

export const HEADER_BYTES = 16;
const EXTENDED_HEADER_BYTES = 24;
const EXTENDED_MARK = 0xffff;
const MAX_PLAIN_PAYLOAD = 16_368;

/** What `type`, `count` and the two parameters mean depends on the command. */
export interface Message {
  command: number;
  type: number;
  count: number;
  parameter1: number;
  parameter2: number;
  /** The payload is `size` bytes from `start`. They are valid only while the message is being handled. */
  bytes: Buffer;
  view: DataView;
  start: number;
  size: number;
}

export function padded(payloadSize: number): number {
  return (payloadSize + 7) & ~7;
}

/** Adds a message whose payload is all zero, and returns the payload's offset in `out`. */
export function writeMessage(
  out: ByteSink,
  command: number,
  type = 0,
  count = 0,
  parameter1 = 0,
  parameter2 = 0,
  payloadSize = 0,
): number {
  const size = padded(payloadSize);
  const isExtended = size > MAX_PLAIN_PAYLOAD || count >= EXTENDED_MARK;
  const headerSize = isExtended ? EXTENDED_HEADER_BYTES : HEADER_BYTES;
  const offset = out.reserve(headerSize + size);
  const { view } = out;
  view.setUint16(offset, command);
  view.setUint16(offset + 2, isExtended ? EXTENDED_MARK : size);
  view.setUint16(offset + 4, type);
  view.setUint32(offset + 8, parameter1);
  view.setUint32(offset + 12, parameter2);
  if (isExtended) {
    view.setUint32(offset + 16, size);
    view.setUint32(offset + 20, count);
  } else view.setUint16(offset + 6, count);
  return offset + headerSize;
}

interface Named {
  name: string;
  nameBytes: number;
}

export function named(name: string): Named {
  return { name, nameBytes: Buffer.byteLength(name) };
}

/** Adds a message whose payload is a name. */
export function writeNamed(
  out: ByteSink,
  { name, nameBytes }: Named,
  command: number,
  type = 0,
  count = 0,
  parameter1 = 0,
  parameter2 = 0,
): void {
  const offset = writeMessage(out, command, type, count, parameter1, parameter2, nameBytes + 1);
  out.bytes.write(name, offset);
}

/** Handles the whole messages at the start of `bytes`, and returns their size. */
export function readMessages(bytes: Buffer, handle: (message: Message) => void): number {
  const view = viewOf(bytes);
  const end = bytes.length;
  let offset = 0;
  while (offset + HEADER_BYTES <= end) {
    const parameter2 = view.getUint32(offset + 12);
    let size = view.getUint16(offset + 2);
    let count = view.getUint16(offset + 6);
    let start = offset + HEADER_BYTES;
    if (size === EXTENDED_MARK) {
      start = offset + EXTENDED_HEADER_BYTES;
      if (start > end) break;
      size = view.getUint32(offset + 16);
      count = view.getUint32(offset + 20);
      if (size > MAX_MESSAGE_BYTES) throw oversized(parameter2);
    }
    if (start + size > end) break;
    const command = view.getUint16(offset);
    const type = view.getUint16(offset + 4);
    const parameter1 = view.getUint32(offset + 8);
    handle({ command, type, count, parameter1, parameter2, bytes, view, start, size });
    offset = start + size;
  }
  return offset;
}

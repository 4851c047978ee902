// pvAccess messages to and from bytes: headers and segments. Nothing here knows a socket.
import { ByteSink, MAX_MESSAGE_BYTES, oversized, viewOf, WireError } from '../bytes.js';
import type { TextCodec } from '../text.js';
import { Decoder, type Encoder } from './wire.js';

export const Command = {
  validation: 1,
  echo: 2,
  search: 3,
  searchReply: 4,
  createChannel: 7,
  destroyChannel: 8,
  validated: 9,
  get: 10,
  put: 11,
  monitor: 13,
  destroyRequest: 15,
} as const;

export const Control = { setByteOrder: 2, echoRequest: 3, echoReply: 4 } as const;

const MAGIC = 0xca;
const VERSION = 2;
const HEADER_BYTES = 8;
const Flag = { control: 0x01, moreFollows: 0x10, continues: 0x20, bigEndian: 0x80 } as const;

function writeHeader(encoder: Encoder, flags: number, command: number, size: number): void {
  const { out, isLittleEndian } = encoder;
  const offset = out.reserve(HEADER_BYTES);
  const allFlags = flags | (isLittleEndian ? 0 : Flag.bigEndian);
  out.view.setUint32(offset, (MAGIC << 24) | (VERSION << 16) | (allFlags << 8) | command);
  out.view.setUint32(offset + 4, size, isLittleEndian);
}

/** Returns where the payload starts, for `endMessage`. */
export function beginMessage(encoder: Encoder, command: number): number {
  writeHeader(encoder, 0, command, 0);
  return encoder.out.length;
}

export function endMessage({ out, isLittleEndian }: Encoder, start: number): void {
  out.view.setUint32(start - 4, out.length - start, isLittleEndian);
}

export function writeControl(encoder: Encoder, command: number, value: number): void {
  writeHeader(encoder, Flag.control, command, value);
}

export interface MessageHandler {
  /** The payload is valid only during the call. */
  onMessage(command: number, payload: Decoder): void;
  onControl?(command: number, value: number, isLittleEndian: boolean): void;
}

export class MessageReader {
  private segments: ByteSink | undefined;

  constructor(
    private readonly handler: MessageHandler,
    private readonly text: TextCodec,
  ) {}

  /** Handles the whole messages at the start of `bytes`, and returns their size. */
  read(bytes: Buffer): number {
    const view = viewOf(bytes);
    let offset = 0;
    while (offset + HEADER_BYTES <= bytes.length) {
      if (view.getUint8(offset) !== MAGIC) throw new WireError('This is not a pvAccess message.');
      const flags = view.getUint8(offset + 2);
      const command = view.getUint8(offset + 3);
      const isLittleEndian = !(flags & Flag.bigEndian);
      const size = view.getUint32(offset + 4, isLittleEndian);
      const start = offset + HEADER_BYTES;
      if (flags & Flag.control) {
        this.handler.onControl?.(command, size, isLittleEndian);
        offset = start;
        continue;
      }
      if (size + (this.segments?.length ?? 0) > MAX_MESSAGE_BYTES) {
        // A reply starts with the id of its request, which is worth waiting for.
        if (start + 4 > bytes.length) break;
        const { segments } = this;
        throw oversized(
          segments ? segments.view.getUint32(0, isLittleEndian) : view.getUint32(start, isLittleEndian),
        );
      }
      if (start + size > bytes.length) break;
      offset = start + size;
      if (flags & (Flag.moreFollows | Flag.continues) || this.segments) {
        this.addSegment(flags, command, bytes.subarray(start, offset));
      } else
        this.handler.onMessage(command, new Decoder(bytes, start, offset, isLittleEndian, this.text, view));
    }
    return offset;
  }

  private addSegment(flags: number, command: number, segment: Buffer): void {
    if (Boolean(flags & Flag.continues) !== Boolean(this.segments)) {
      throw new WireError('The segments of a message are out of order.');
    }
    const segments = this.segments ?? new ByteSink();
    segments.append(segment);
    this.segments = flags & Flag.moreFollows ? segments : undefined;
    if (this.segments) return;
    this.handler.onMessage(
      command,
      new Decoder(segments.bytes, 0, segments.length, !(flags & Flag.bigEndian), this.text),
    );
  }
}

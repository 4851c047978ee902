// Buffers for both protocols: building messages, and cutting a stream into them.

/** The largest message accepted from a server. */
export const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;

const INITIAL_BYTES = 2048;
const RETAINED_BYTES = 128 * 1024;

/** The peer broke the protocol, or a limit. `requestId` names the request whose reply did it. */
export class WireError extends Error {
  constructor(
    message: string,
    readonly requestId?: number,
  ) {
    super(message);
  }
}

export function oversized(requestId?: number): WireError {
  return new WireError(`The reply is larger than ${MAX_MESSAGE_BYTES / 2 ** 20} MiB.`, requestId);
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** A growing buffer that many messages share. Bytes past `length` are always zero. */
export class ByteSink {
  bytes: Buffer = Buffer.alloc(INITIAL_BYTES);
  view: DataView = viewOf(this.bytes);
  length = 0;

  /** Adds `size` zero bytes and returns their offset. It may replace `bytes` and `view`. */
  reserve(size: number): number {
    const offset = this.length;
    this.length += size;
    if (this.length > this.bytes.length) this.moveTo(Math.max(this.length, 2 * this.bytes.length), 0, offset);
    return offset;
  }

  append(bytes: Uint8Array): void {
    const offset = this.reserve(bytes.length);
    this.bytes.set(bytes, offset);
  }

  /** Empties the buffer into a copy. */
  take(): Buffer {
    const content = Buffer.allocUnsafe(this.length);
    this.bytes.copy(content, 0, 0, this.length);
    this.discard(this.length);
    return content;
  }

  /** Drops the first `size` bytes. */
  discard(size: number): void {
    if (size === 0) return;
    const rest = this.length - size;
    if (this.bytes.length > RETAINED_BYTES) this.moveTo(rest + INITIAL_BYTES, size, this.length);
    else this.bytes.copyWithin(0, size, this.length).fill(0, rest, this.length);
    this.length = rest;
  }

  private moveTo(capacity: number, start: number, end: number): void {
    const bytes = Buffer.alloc(capacity);
    this.bytes.copy(bytes, 0, start, end);
    this.bytes = bytes;
    this.view = viewOf(bytes);
  }
}

/** Handles the whole messages at the start of `bytes`, which it may not keep, and returns their size. */
export type ReadMessages = (bytes: Buffer) => number;

/** Joins the chunks of a stream. Memory follows the bytes received, never a size that a header claims. */
export class Reassembler {
  private readonly rest = new ByteSink();

  constructor(private readonly readMessages: ReadMessages) {}

  get isInsideMessage(): boolean {
    return this.rest.length > 0;
  }

  /** Returns whether any message was completed. */
  push(chunk: Buffer): boolean {
    if (!this.isInsideMessage) {
      const used = this.readMessages(chunk);
      if (used < chunk.length) this.rest.append(chunk.subarray(used));
      return used > 0;
    }
    this.rest.append(chunk);
    const used = this.readMessages(this.rest.bytes.subarray(0, this.rest.length));
    this.rest.discard(used);
    return used > 0;
  }
}

// The framing of the archiver's raw format: one escaped protobuf message per line.

/** Enough for a waveform of two million doubles. */
export const MAX_LINE_BYTES = 16 * 1024 * 1024;

export const NEWLINE = 0x0a;
export const ESCAPE = 0x1b;
/** `ESCAPE` followed by n stands for the nth of these. */
export const ESCAPED_BYTES: readonly number[] = [ESCAPE, NEWLINE, 0x0d];

/** Takes the first `length` of `bytes`, which are reused for the next line. Returns false to stop. */
type LineConsumer = (bytes: Uint8Array, length: number) => boolean;

/** Splits and unescapes lines that arrive in any pieces, holding one line at a time. */
export class RawLines {
  private line = new Uint8Array(256);
  private length = 0;
  private afterEscape = false;

  constructor(private readonly consume: LineConsumer) {}

  /** Returns false once the consumer has stopped. */
  push(piece: Uint8Array): boolean {
    // This loop sees every byte of a reply, and is much faster on locals than on fields.
    let { line, length, afterEscape } = this;
    for (let position = 0; position < piece.length; position++) {
      let byte = piece[position] as number;
      if (afterEscape) {
        byte = unescaped(byte);
        afterEscape = false;
      } else if (byte === ESCAPE) {
        afterEscape = true;
        continue;
      } else if (byte === NEWLINE) {
        if (!this.consume(line, length)) return false;
        length = 0;
        continue;
      }
      if (length === line.length) line = doubled(line);
      line[length++] = byte;
    }
    this.line = line;
    this.length = length;
    this.afterEscape = afterEscape;
    return true;
  }

  /** Hands over a last line that lacks its newline. */
  end(): void {
    if (this.length > 0 || this.afterEscape) this.push(Uint8Array.of(NEWLINE));
  }
}

function unescaped(code: number): number {
  const byte = ESCAPED_BYTES[code - 1];
  if (byte === undefined) throw new Error('it has an unknown escape');
  return byte;
}

function doubled(line: Uint8Array): Uint8Array<ArrayBuffer> {
  if (line.length >= MAX_LINE_BYTES)
    throw new Error(`one sample exceeds the limit of ${MAX_LINE_BYTES} bytes`);
  const larger = new Uint8Array(2 * line.length);
  larger.set(line);
  return larger;
}

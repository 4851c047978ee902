// MCP's stdio framing. The SDK's own transport ends the server on one oversized message, and leaves a
// malformed one unanswered.
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { ErrorCode, JSONRPCMessageSchema, RequestIdSchema } from '@modelcontextprotocol/sdk/types.js';
import { isToolCall } from './tool-requests.js';

/** Room for an array of a million numbers. */
const MAX_MESSAGE_BYTES = 10 * 1024 * 1024;
/** Parsed, an empty object takes twenty times the room of its text. */
const MAX_CONTAINERS = 500_000;
const MAX_UNREAD_BYTES = 32 * 1024 * 1024;
const MALFORMED = 'The line is not a JSON-RPC message.';
const NEWLINE = 0x0a;
/** Clients write a request's id before or after its parameters, so it is near one end of the line. */
const END_BYTES = 200;
const ID_AT_AN_END = /^\{[^{]*?"id": ?(\d+|"[\w-]*")|"id": ?(\d+|"[\w-]*")[^{}]*\}\s*$/;

export class StdioTransport implements Transport {
  onmessage?: Transport['onmessage'];
  onclose?: () => void;
  private pieces: Buffer[] = [];
  private length = 0;

  async start(): Promise<void> {
    process.stdin.on('data', this.receive);
  }

  async send(message: object): Promise<void> {
    const { stdin, stdout } = process;
    stdout.write(`${JSON.stringify(message)}\n`);
    if (stdout.writableLength <= MAX_UNREAD_BYTES || stdin.isPaused()) return;
    // Answers would pile up without end for a client that asks and never reads.
    stdin.pause();
    stdout.once('drain', () => stdin.resume());
  }

  async close(): Promise<void> {
    process.stdin.off('data', this.receive).pause();
    this.onclose?.();
  }

  private readonly receive = (chunk: Buffer): void => {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      const isTooLong = this.length + end - start > MAX_MESSAGE_BYTES;
      this.onLine(this.takeLine(chunk, start, end), isTooLong);
      start = end + 1;
    }
    if (start < chunk.length) this.keep(chunk.subarray(start));
  };

  private keep(piece: Buffer): void {
    this.pieces.push(piece);
    this.length += piece.length;
    if (this.length <= MAX_MESSAGE_BYTES) return;
    const line = Buffer.concat(this.pieces);
    this.pieces = [Buffer.concat([line.subarray(0, END_BYTES), line.subarray(-END_BYTES)])];
  }

  private takeLine(chunk: Buffer, start: number, end: number): string {
    if (this.length === 0) return chunk.toString('utf8', start, end);
    const line = Buffer.concat([...this.pieces, chunk.subarray(start, end)]).toString();
    this.pieces = [];
    this.length = 0;
    return line;
  }

  private onLine(line: string, isTooLong: boolean): void {
    if (isTooLong || hasTooManyContainers(line)) {
      const [, early, late] = ID_AT_AN_END.exec(line.slice(0, END_BYTES) + line.slice(-END_BYTES)) ?? [];
      const id = early ?? late;
      const message = `A message may have at most ${MAX_MESSAGE_BYTES} bytes and ${MAX_CONTAINERS} objects or lists. Send less.`;
      this.refuse(ErrorCode.InvalidRequest, message, id?.startsWith('"') ? id.slice(1, -1) : Number(id));
    } else if (line.trim()) {
      this.deliver(line);
    }
  }

  private deliver(line: string): void {
    try {
      const message = JSON.parse(line);
      if (isAnswerable(message)) this.onmessage?.(message);
      else this.refuse(ErrorCode.InvalidRequest, MALFORMED, requestIdOf(message));
    } catch {
      this.refuse(ErrorCode.ParseError, MALFORMED, null);
    }
  }

  private refuse(code: ErrorCode, message: string, id: string | number | null): void {
    void this.send({ jsonrpc: '2.0', id, error: { code, message } });
  }
}

type Unchecked = { method?: unknown; id?: unknown } | null;

/** The SDK drops any other message in silence. A tool call has its own checks, which are quicker. */
function isAnswerable(message: Unchecked): boolean {
  return isToolCall(message) || JSONRPCMessageSchema.safeParse(message).success;
}

/** A reply's id is one of ours, and the client could take a refusal with it for the answer to its own request. */
function requestIdOf(message: Unchecked): string | number | null {
  return message?.method === undefined ? null : (RequestIdSchema.safeParse(message.id).data ?? null);
}

function hasTooManyContainers(line: string): boolean {
  return line.length > MAX_CONTAINERS && line.replace(/[^{[]+/g, '').length > MAX_CONTAINERS;
}

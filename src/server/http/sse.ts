// The legacy SSE transport: a stream from `GET /sse`, and messages to `POST /messages/`.
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { JSONRPCMessageSchema } from '@modelcontextprotocol/sdk/types.js';
import { SECOND } from '../../core/time.js';
import { HttpRefusal, readJsonBody, unknownConnection } from './replies.js';

const MAX_STREAMS = 1000;
const KEEP_ALIVE_MS = 15 * SECOND;
const MAX_UNREAD_BYTES = 32 * 1024 * 1024;

export class SseConnections {
  private readonly streams = new Map<string, { transport: SSEServerTransport; response: ServerResponse }>();

  constructor(private readonly createServer: () => Server) {}

  get count(): number {
    return this.streams.size;
  }

  async open(response: ServerResponse): Promise<void> {
    // A client that left while the gate was deciding would never free its place.
    if (response.destroyed) return;
    // Not 429, which makes LibreChat stop reconnecting.
    if (this.count >= MAX_STREAMS)
      throw new HttpRefusal(503, `${MAX_STREAMS} streams are open. Try again later.`);
    const transport = new SSEServerTransport('/messages/', response);
    this.streams.set(transport.sessionId, { transport, response });
    // Comments, because LibreChat leaves most pings unanswered and drops a silent stream.
    const keepAlive = setInterval(
      () => response.writableEnded || response.write(': keep-alive\n\n'),
      KEEP_ALIVE_MS,
    );
    response.on('close', () => {
      clearInterval(keepAlive);
      this.streams.delete(transport.sessionId);
    });
    response.setHeader('x-accel-buffering', 'no');
    await this.createServer().connect(transport);
  }

  async receive(request: IncomingMessage, response: ServerResponse, query: URLSearchParams): Promise<void> {
    const body = await readJsonBody(request);
    const stream = this.streams.get(query.get('sessionId') ?? '');
    if (!stream) throw unknownConnection();
    if (stream.response.writableLength > MAX_UNREAD_BYTES) {
      stream.response.destroy();
      throw unknownConnection();
    }
    // The SDK's own refusal repeats the whole body.
    if (!JSONRPCMessageSchema.safeParse(body).success)
      throw new HttpRefusal(400, 'The body is not a JSON-RPC message.');
    await stream.transport.handlePostMessage(request, response, body);
  }

  async close(): Promise<void> {
    await Promise.all([...this.streams.values()].map(({ transport }) => transport.close()));
  }
}

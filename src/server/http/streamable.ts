// Streamable HTTP at `/mcp`.
import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { isInitializeRequest } from '@modelcontextprotocol/sdk/types.js';
import { LRUCache } from 'lru-cache';
import { HttpRefusal, readJsonBody, unknownConnection } from './replies.js';

const MAX_SESSIONS = 1000;

export class StreamableConnections {
  /** Clients rarely say goodbye, so the one that has been quiet the longest makes room. */
  private readonly sessions = new LRUCache<string, StreamableHTTPServerTransport>({
    max: MAX_SESSIONS,
    disposeAfter: (transport): void => void transport.close(),
  });

  /** @param isStateless for replicas, any of which may get a client's next request */
  constructor(
    private readonly createServer: (hasState: boolean) => Server,
    private readonly isStateless: boolean,
  ) {}

  get count(): number {
    return this.sessions.size;
  }

  async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const body = request.method === 'POST' ? await readJsonBody(request) : undefined;
    const transport = this.isStateless
      ? await this.forOneRequest(request, response)
      : await this.sessionOf(request, body);
    await transport.handleRequest(request, response, body);
  }

  close(): void {
    this.sessions.clear();
  }

  private async forOneRequest(
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<StreamableHTTPServerTransport> {
    if (request.method !== 'POST') throw new HttpRefusal(405, 'Only POST is served here.', { allow: 'POST' });
    const transport = new StreamableHTTPServerTransport();
    response.on('close', () => void transport.close());
    await this.createServer(false).connect(transport);
    return transport;
  }

  private async sessionOf(request: IncomingMessage, body: unknown): Promise<StreamableHTTPServerTransport> {
    const id = request.headers['mcp-session-id']?.toString();
    const known = this.sessions.get(id ?? '');
    if (known) return known;
    if (id) throw unknownConnection();
    if (!isInitializeRequest(body))
      throw new HttpRefusal(400, 'Send initialize first, then its Mcp-Session-Id.');
    const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (opened): void => void this.sessions.set(opened, transport),
      onsessionclosed: (closed): void => void this.sessions.delete(closed),
    });
    await this.createServer(true).connect(transport);
    return transport;
  }
}

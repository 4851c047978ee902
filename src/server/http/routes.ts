import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { AuthInfo } from '@modelcontextprotocol/sdk/server/auth/types.js';
import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { messageOf } from '../../core/errors.js';
import { createMcpServer } from '../mcp.js';
import type { Runtime } from '../runtime.js';
import type { Gate } from './gate.js';
import { Metrics } from './metrics.js';
import { HttpRefusal, sendJson, sendRefusal } from './replies.js';
import { SseConnections } from './sse.js';
import { StreamableConnections } from './streamable.js';

export class Routes {
  private readonly sse: SseConnections;
  private readonly streamable: StreamableConnections;
  private readonly metrics = new Metrics(() => this.sse.count + this.streamable.count);

  constructor(
    private readonly runtime: Runtime,
    private readonly gate: Gate,
  ) {
    // The id is not the transport's own, which is a secret and must stay out of logs.
    const createServer = (hasState = true): Server =>
      createMcpServer(runtime, {
        id: hasState ? randomUUID() : undefined,
        onCall: (call): void => this.metrics.countCall(call),
      });
    this.sse = new SseConnections(createServer);
    this.streamable = new StreamableConnections(createServer, runtime.settings.ARGUS_REDIS_URL !== undefined);
  }

  async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      await this.route(request, response);
    } catch (error) {
      if (!(error instanceof HttpRefusal))
        this.runtime.log.error({ error: messageOf(error) }, 'request failed');
      const refusal = error instanceof HttpRefusal ? error : new HttpRefusal(500, 'The request failed.');
      this.metrics.countRefusal(refusal.status);
      if (response.headersSent) response.end();
      else sendRefusal(response, refusal);
    }
  }

  async close(): Promise<void> {
    this.streamable.close();
    await this.sse.close();
  }

  private async route(
    request: IncomingMessage & { auth?: AuthInfo },
    response: ServerResponse,
  ): Promise<void> {
    const [path = '', query] = (request.url ?? '').split('?');
    if (path === '/healthz') return sendJson(response, 200, { status: 'ok' });

    const credential = await this.gate.admit(request.headers);
    // The SDK hands `auth` to the handler of this very request.
    request.auth = { token: '', clientId: '', scopes: [], extra: { ...credential } };
    switch (`${request.method} ${path.replace(/\/$/, '')}`) {
      case 'GET /sse':
        return this.sse.open(response);
      case 'POST /messages':
        return this.sse.receive(request, response, new URLSearchParams(query));
      case 'GET /mcp':
      case 'POST /mcp':
      case 'DELETE /mcp':
        return this.streamable.handle(request, response);
      case 'GET /metrics':
        return this.sendMetrics(response);
      default:
        throw new HttpRefusal(404, 'The routes are GET /sse, POST /messages/, /mcp, /healthz and /metrics.');
    }
  }

  private async sendMetrics(response: ServerResponse): Promise<void> {
    const { registry } = this.metrics;
    const text = await registry.metrics();
    response.writeHead(200, { 'content-type': registry.contentType }).end(text);
  }
}

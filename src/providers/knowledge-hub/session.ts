// One credential's MCP client. The SDK speaks the protocol, and our REST client carries each message,
// which gives it the shared connections, the proxy settings, a deadline and a size cap.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';
import { type CallToolResult, ErrorCode, McpError } from '@modelcontextprotocol/sdk/types.js';
import { ArgusError, BackendError } from '../../core/errors.js';
import { MEGABYTE } from '../../core/files.js';
import { NO_VALIDATOR } from '../../core/json-schema.js';
import { redactedStart } from '../../core/redaction.js';
import { SECOND } from '../../core/time.js';
import { VERSION } from '../../core/version.js';
import { bearerAuth } from '../http/requests.js';
import type { RestClient } from '../http/rest-client.js';
import { KNOWLEDGE_HUB } from './types.js';

/** The SDK would offer its own latest version, which is newer than the hub's. */
const PROTOCOL_VERSION = '2025-06-18';
const MAX_REPLY_BYTES = 16 * MEGABYTE;

export interface Deadline {
  signal?: AbortSignal;
  timeoutMs: number;
}

interface OutgoingMessage {
  id?: number;
  method?: string;
  params?: { protocolVersion?: string; requestId?: number };
}

export class HubSession {
  private readonly client = new Client(
    { name: 'argus-mcp-server', version: VERSION },
    { jsonSchemaValidator: NO_VALIDATOR },
  );
  private readonly transport: StreamableHTTPClientTransport;
  private readonly inFlight = new Map<number | undefined, AbortController>();

  constructor(
    private readonly rest: RestClient,
    private readonly token: string,
  ) {
    const fetch = (_url: unknown, init?: RequestInit): Promise<Response> => this.deliver(init);
    this.transport = new StreamableHTTPClientTransport(new URL(rest.urlOf('')), { fetch });
  }

  /** True when the hub gave a session id, which it may since have forgotten. */
  get hasState(): boolean {
    return this.transport.sessionId !== undefined;
  }

  async open(deadline: Deadline): Promise<this> {
    await this.request(deadline, (options) => this.client.connect(this.transport, options));
    return this;
  }

  /** Gives the text of the tool's result. */
  async call(name: string, args: Record<string, unknown>, deadline: Deadline): Promise<string> {
    const { content, isError } = (await this.request(deadline, (options) =>
      this.client.callTool({ name, arguments: args }, undefined, options),
    )) as CallToolResult;
    const text = content.map((block) => (block.type === 'text' ? block.text : '')).join('');
    if (isError) throw refusal(text);
    return text;
  }

  private async request<T>(deadline: Deadline, send: (options: RequestOptions) => Promise<T>): Promise<T> {
    const { signal, timeoutMs } = deadline;
    signal?.throwIfAborted();
    // The SDK never removes its listener, so it gets a signal that lasts only for this request.
    const controller = new AbortController();
    const abort = (): void => controller.abort();
    signal?.addEventListener('abort', abort);
    try {
      return await send({ signal: controller.signal, timeout: timeoutMs });
    } catch (error) {
      signal?.throwIfAborted();
      if (error instanceof ArgusError) throw error;
      if (!(error instanceof McpError)) throw this.rest.garbled('it is not an MCP reply');
      if (error.code !== ErrorCode.RequestTimeout) throw refusal(error.message);
      const message = `${KNOWLEDGE_HUB.label} did not answer within ${timeoutMs / SECOND} s. Check that it is running.`;
      throw new BackendError(KNOWLEDGE_HUB, 'timeout', message);
    } finally {
      signal?.removeEventListener('abort', abort);
    }
  }

  private async deliver(init: RequestInit | undefined): Promise<Response> {
    // The SDK's GET asks for a stream of notifications, and the hub has none.
    if (typeof init?.body !== 'string') return new Response(null, { status: 405 });
    const message: OutgoingMessage = JSON.parse(init.body);
    if (message.method === 'notifications/cancelled') {
      // The hub has no such method. Hanging up is what tells it.
      this.inFlight.get(message.params?.requestId)?.abort();
      return new Response(null, { status: 202 });
    }
    if (message.params?.protocolVersion) message.params.protocolVersion = PROTOCOL_VERSION;

    const controller = new AbortController();
    this.inFlight.set(message.id, controller);
    const reply = await this.rest
      .send({
        method: 'POST',
        onlyReads: true,
        fresh: true,
        path: '',
        headers: {
          'mcp-protocol-version': PROTOCOL_VERSION,
          ...Object.fromEntries(new Headers(init.headers)),
          authorization: bearerAuth(this.token),
        },
        body: message,
        maxBytes: MAX_REPLY_BYTES,
        signal: controller.signal,
      })
      .finally(() => this.inFlight.delete(message.id));
    const headers = new Headers();
    for (const name of ['content-type', 'mcp-session-id']) {
      if (reply.headers[name]) headers.set(name, String(reply.headers[name]));
    }
    return new Response(reply.body.length > 0 ? reply.body : null, { status: reply.status, headers });
  }
}

function refusal(reason: string): BackendError {
  const said = redactedStart(reason, 300) || 'no detail';
  return new BackendError(
    KNOWLEDGE_HUB,
    'query_error',
    `${KNOWLEDGE_HUB.label} refused the request (${said}).`,
  );
}

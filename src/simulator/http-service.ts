// A loopback HTTP server for one simulated backend, with the ways in which real ones fail.
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const MAX_RECORDED_REQUESTS = 1000;
const DRIP_INTERVAL_MS = 250;

export interface SimulatedRequest {
  method: string;
  /** Still percent-encoded. */
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export interface SimulatedReply {
  status?: number;
  headers?: Record<string, string>;
  /** Text and bytes are sent as they are; anything else as JSON. */
  body?: unknown;
}

type Handler = (request: SimulatedRequest) => SimulatedReply | Promise<SimulatedReply>;

/** `drip`, `truncate` and `lose_reply` carry the request out, and spoil only the reply. */
export const FAULTS = ['refuse', 'hang', 'garbage', 'error', 'drip', 'truncate', 'lose_reply'] as const;
export type Fault = (typeof FAULTS)[number];

export interface HttpService {
  url: string;
  /** Set this to make the service misbehave, and clear it to bring the service back. */
  fault?: Fault;
  /** Answers in the service's place, or leaves the request to it by returning nothing. */
  standIn?(request: SimulatedRequest): SimulatedReply | undefined;
  latencyMs: number;
  /** The most recent requests. */
  requests: SimulatedRequest[];
  requestCount: number;
  close(): Promise<void>;
}

export async function serveHttp(handle: Handler): Promise<HttpService> {
  const server = createServer(async (incoming, response) => {
    try {
      const { pathname: path, searchParams: query } = new URL(incoming.url ?? '/', service.url);
      const { method = 'GET', headers } = incoming;
      const request = { method, path, query, headers, body: await buffer(incoming) };
      service.requestCount++;
      if (service.requests.push(request) > MAX_RECORDED_REQUESTS) service.requests.shift();
      if (service.latencyMs > 0) await sleep(service.latencyMs);
      await answer(response, service.fault, () => service.standIn?.(request) ?? handle(request));
    } catch (error) {
      if (!response.headersSent) response.writeHead(500);
      response.end(String(error));
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const service: HttpService = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    latencyMs: 0,
    requests: [],
    requestCount: 0,
    async close(): Promise<void> {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
  return service;
}

async function answer(
  response: ServerResponse,
  fault: Fault | undefined,
  handle: () => ReturnType<Handler>,
): Promise<unknown> {
  if (fault === 'refuse') return response.socket?.resetAndDestroy();
  if (fault === 'hang') return;
  if (fault === 'garbage') return response.end('<html>\u0000ÿ{"not": [what you asked for');
  if (fault === 'error') return response.writeHead(503).end('Service Unavailable');

  const { status = 200, headers, body = '' } = await handle();
  if (fault === 'lose_reply') return;
  const isRaw = typeof body === 'string' || body instanceof Uint8Array;
  const bytes = Buffer.from(isRaw ? body : JSON.stringify(body));
  response.writeHead(status, {
    'content-type': isRaw ? 'text/plain' : 'application/json',
    'content-length': bytes.length,
    ...headers,
  });
  if (fault === 'truncate')
    return response.write(bytes.subarray(0, bytes.length / 2), () => response.destroy());
  if (fault !== 'drip') return response.end(bytes);
  for (let sent = 0; sent < bytes.length && !response.destroyed; sent++) {
    response.write(bytes.subarray(sent, sent + 1));
    await sleep(DRIP_INTERVAL_MS, undefined, { ref: false });
  }
  return response.end();
}

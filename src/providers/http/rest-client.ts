// The one door to every REST backend: deadlines, size caps, shared reads, the write permit, and errors
// that name the backend and the fix.
import type { IncomingHttpHeaders } from 'node:http';
import { unescape as decodePercents } from 'node:querystring';
import { Readable } from 'node:stream';
import stableStringify from 'safe-stable-stringify';
import type { Dispatcher } from 'undici';
import type * as z from 'zod';
import { ArgusError, type Backend, BackendError, messageOf, systemCodeOf } from '../../core/errors.js';
import { assertPermit } from '../../core/permit.js';
import { redactedStart } from '../../core/redaction.js';
import { SharedReads } from '../../core/shared-reads.js';
import { TIMED_OUT, untilAborted, within } from '../../core/waiting.js';
import type { HttpConnections, TlsOptions } from './connections.js';
import { withoutCredentials } from './echoed-credentials.js';
import { basicAuth, queryString, type RequestHeaders, type RestRequest } from './requests.js';

const DEFAULT_TIMEOUT_MS = 10_000;
const DEFAULT_MAX_BYTES = 64 * 1024 * 1024;
const MAX_ERROR_BYTES = 64 * 1024;
const MAX_REDIRECTS = 3;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const GATEWAY_FAILURES = new Set([502, 503, 504]);
/** Failures that come before any byte of the request has left. */
const NOT_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$|CERT/;

/** Unlike `JSON.stringify`, it writes a bigint as an exact integer. */
const serialise = stableStringify.configure({ deterministic: false, bigint: true });

export interface RestClientOptions {
  backend: Backend;
  baseUrl: string;
  headers?: RequestHeaders;
  timeoutMs?: number;
  tls?: TlsOptions;
}

interface ReplyHead {
  status: number;
  headers: IncomingHttpHeaders;
}

export interface RestReply extends ReplyHead {
  body: Buffer;
}

/** A reply with a status that the caller did not expect. */
export class StatusError extends BackendError {
  constructor(
    backend: Backend,
    readonly reply: RestReply,
  ) {
    const { status, body } = reply;
    const isDenied = status === 401 || status === 403;
    const ending = isDenied ? 'auth_error' : GATEWAY_FAILURES.has(status) ? 'unavailable' : 'query_error';
    const said = redactedStart(body.toString('utf8', 0, 4000).replace(/<[^>]*>/g, ' '), 300);
    const fix = isDenied ? 'Check its credentials.' : `Check the service and ${backend.setting}.`;
    const detail = said.replace(/\s+/g, ' ').trim() || 'no detail';
    super(
      { ...backend, endings: { auth_error: 'query_error', ...backend.endings } },
      ending,
      `${backend.label} answered HTTP ${status} (${detail}). ${fix}`,
    );
  }
}

/** No complete reply arrived. */
export class NoReplyError extends BackendError {
  /** False only when the request certainly never left, so that a write certainly did not happen. */
  mayHaveArrived = true;
}

export class RestClient {
  private readonly base: URL;
  private readonly headers: RequestHeaders;
  private readonly dispatcher: () => Promise<Dispatcher>;
  private readonly reads = new SharedReads<RestReply>();

  constructor(
    connections: HttpConnections,
    private readonly options: RestClientOptions,
  ) {
    this.base = new URL(options.baseUrl);
    const inAddress = basicAuth(decodePercents(this.base.username), decodePercents(this.base.password));
    this.headers = { ...options.headers, authorization: options.headers?.authorization ?? inAddress };
    this.dispatcher = options.tls ? connections.withTls(options.tls) : connections.shared;
  }

  /** The address of `path`, without credentials: safe to show. */
  urlOf(path: string, query?: RestRequest['query']): string {
    return `${this.base.origin}${this.base.pathname.replace(/\/$/, '')}${path}${queryString(query)}`;
  }

  async json<T>(request: RestRequest, schema: z.ZodType<T>): Promise<T> {
    return this.parse(await this.send(request), schema);
  }

  /** Reads a reply as JSON of the given shape. Anything else is the backend's error, never "no data". */
  parse<T>(reply: RestReply, schema: z.ZodType<T>, reviver?: Parameters<JSON['parse']>[1]): T {
    let value: unknown;
    try {
      value = JSON.parse(reply.body.toString(), reviver);
    } catch {
      throw this.garbled('it is not JSON');
    }
    const parsed = schema.safeParse(value);
    if (parsed.success) return parsed.data;
    const [issue] = parsed.error.issues;
    throw this.garbled(`${issue?.path.join('.') || 'top level'}: ${issue?.message}`);
  }

  garbled(reason: string): BackendError {
    const { backend } = this.options;
    return new BackendError(
      backend,
      'query_error',
      `${backend.label} sent a reply that cannot be read (${reason}). Check that ${backend.setting} points at it.`,
    );
  }

  send(request: RestRequest): Promise<RestReply> {
    const fetchWhole = (signal: AbortSignal | undefined): Promise<RestReply> =>
      this.stream({ ...request, signal }, async ({ status, headers }, chunks) => ({
        status,
        headers,
        body: await this.collect(chunks, request.maxBytes ?? DEFAULT_MAX_BYTES),
      }));
    if (request.permit) return fetchWhole(undefined);
    const { method, path, query, headers, body, expect, endsAt } = request;
    const reply = this.reads.run(
      serialise([method, path, query, headers, body, expect]),
      request,
      fetchWhole,
    );
    if (endsAt === undefined) return reply;
    // Only this caller stops waiting: others may share the request, and have more time.
    const leftMs = Math.max(0, Math.round(endsAt - performance.now()));
    return within(leftMs, reply).then((outcome) =>
      outcome === TIMED_OUT ? Promise.reject(this.timedOut(leftMs)) : outcome,
    );
  }

  /** Hands the body to `consume` piece by piece, with no size cap. The deadline covers all of it. */
  async stream<T>(
    request: RestRequest,
    consume: (head: ReplyHead, chunks: AsyncIterable<Buffer>) => Promise<T>,
  ): Promise<T> {
    if (request.permit || ((request.method ?? 'GET') !== 'GET' && !request.onlyReads)) {
      assertPermit(request.permit);
    }
    const dispatcher = await this.dispatcher();
    request.signal?.throwIfAborted();
    const timeoutMs = request.timeoutMs ?? this.options.timeoutMs ?? DEFAULT_TIMEOUT_MS;
    const headers = this.headersOf(request);
    const controller = new AbortController();
    const abort = (): void => controller.abort();
    const timer = setTimeout(abort, timeoutMs);
    request.signal?.addEventListener('abort', abort);
    let response: Dispatcher.ResponseData | undefined;
    try {
      // undici notices an abort only once it has a connection.
      response = await untilAborted(
        this.open(dispatcher, request, headers, controller.signal),
        controller.signal,
      );
      const head = { status: response.statusCode, headers: response.headers };
      if (head.status < 300) return await consume(head, response.body);
      if (request.expect?.includes(head.status)) {
        const body = await this.collect(response.body, request.maxBytes ?? DEFAULT_MAX_BYTES);
        return await consume(head, Readable.from([withoutCredentials(body, headers)]));
      }
      const body = await this.collect(response.body, MAX_ERROR_BYTES).catch(() => Buffer.alloc(0));
      throw new StatusError(this.options.backend, { ...head, body: withoutCredentials(body, headers) });
    } catch (error) {
      request.signal?.throwIfAborted();
      if (error instanceof ArgusError) throw error;
      throw controller.signal.aborted ? this.timedOut(timeoutMs) : this.unreachable(error);
    } finally {
      clearTimeout(timer);
      request.signal?.removeEventListener('abort', abort);
      // Destroying an unread body emits an error that nobody is left to hear.
      if (!response?.body.readableEnded) response?.body.on('error', () => {}).destroy();
    }
  }

  private headersOf(request: RestRequest): RequestHeaders {
    const contentType = request.body === undefined ? undefined : 'application/json';
    const headers: RequestHeaders = { 'content-type': contentType, ...this.headers };
    for (const [name, value] of Object.entries(request.headers ?? {})) headers[name] = value ?? headers[name];
    return headers;
  }

  private async open(
    dispatcher: Dispatcher,
    request: RestRequest,
    headers: RequestHeaders,
    signal: AbortSignal,
  ): Promise<Dispatcher.ResponseData> {
    const { method = 'GET' } = request;
    const body = request.body === undefined ? undefined : serialise(request.body);
    let url = new URL(this.urlOf(request.path, request.query));
    for (let redirects = 0; ; redirects++) {
      const path = url.pathname + url.search;
      const response = await dispatcher.request({ origin: url.origin, path, method, headers, body, signal });
      const { location } = response.headers;
      const follows = REDIRECTS.has(response.statusCode) && !request.permit && method === 'GET';
      if (!follows || typeof location !== 'string' || redirects === MAX_REDIRECTS) return response;
      await response.body.dump();
      const next = new URL(location, url);
      // Credentials may follow an upgrade to HTTPS, but never go to another server.
      const isUpgrade =
        next.hostname === url.hostname && url.protocol === 'http:' && next.protocol === 'https:';
      if (next.origin !== url.origin && !isUpgrade) headers = { accept: headers.accept };
      url = next;
    }
  }

  private async collect(chunks: AsyncIterable<Buffer>, maxBytes: number): Promise<Buffer> {
    const pieces: Buffer[] = [];
    let length = 0;
    for await (const chunk of chunks) {
      length += chunk.length;
      if (length > maxBytes) {
        const { backend } = this.options;
        const message = `${backend.label} sent more than the limit of ${maxBytes} bytes. Ask for less.`;
        throw new BackendError(backend, 'query_error', message);
      }
      pieces.push(chunk);
    }
    return Buffer.concat(pieces, length);
  }

  private timedOut(timeoutMs: number): NoReplyError {
    const { backend } = this.options;
    const message = `${backend.label} did not answer within ${timeoutMs / 1000} s. Check that it is running.`;
    return new NoReplyError(backend, 'timeout', message);
  }

  private unreachable(cause: unknown): NoReplyError {
    const { backend } = this.options;
    const code = systemCodeOf(cause) ?? messageOf(cause);
    const fix = code.includes('CERT')
      ? 'Name its certificate authority in NODE_EXTRA_CA_CERTS.'
      : `Check that it is running, and ${backend.setting}.`;
    const error = new NoReplyError(
      backend,
      'unavailable',
      `${backend.label} is not reachable (${code}). ${fix}`,
    );
    error.mayHaveArrived = !NOT_CONNECTED.test(code);
    return error;
  }
}

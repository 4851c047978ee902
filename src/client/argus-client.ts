import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { type CallToolResult, ErrorCode, McpError, type Tool } from '@modelcontextprotocol/sdk/types.js';
import { messageOf, systemCodeOf } from '../core/errors.js';
import { NO_VALIDATOR } from '../core/json-schema.js';
import { CLIENT_NAME, STATUS_URI, VERSION } from '../core/version.js';
import { within } from '../core/waiting.js';
import { AuthenticationError, ConnectionError, TimeoutError, ToolError } from './errors.js';
import type { Route } from './locate.js';
import type { Preview, Status, ToolArguments, ToolName, ToolResult } from './types.js';

const DEFAULT_TIMEOUT_MS = 60_000;
const CONNECT_TIMEOUT_MS = 15_000;
const GOODBYE_TIMEOUT_MS = 500;

export interface CallOptions {
  /** Gets the preview of every write. Only `true` carries it out; without a handler, all are declined. */
  onConfirm?(preview: Preview): boolean | Promise<boolean>;
  onProgress?(message: string): void;
  /** The longest silence. Each progress message starts it again. Default: 60 s. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

export interface Answer {
  result: Record<string, unknown>;
  /** The image of a plot. */
  png?: Buffer;
}

export class ArgusClient {
  private readonly mcp = new Client(
    { name: CLIENT_NAME, version: VERSION },
    { jsonSchemaValidator: NO_VALIDATOR },
  );

  private constructor(
    private readonly route: Route,
    private readonly defaults: CallOptions,
  ) {}

  static async over(route: Route, defaults: CallOptions = {}): Promise<ArgusClient> {
    const client = new ArgusClient(route, defaults);
    const timeout = defaults.timeoutMs ?? CONNECT_TIMEOUT_MS;
    await client.translating(client.mcp.connect(route.transport, { timeout }));
    return client;
  }

  /** Which server this client talks to, in words. */
  get server(): string {
    return this.route.description;
  }

  async call<Name extends ToolName>(
    tool: Name,
    args: ToolArguments<Name>,
    options?: CallOptions,
  ): Promise<ToolResult<Name>> {
    return (await this.callUntyped(tool, args, options)).result as ToolResult<Name>;
  }

  async callUntyped(tool: string, args: object, options: CallOptions = {}): Promise<Answer> {
    const settings = { ...this.defaults, ...options };
    const answer = await this.send(tool, args, settings);
    if (answer.result.status !== 'confirmation_required') return answer;
    const preview = answer.result as unknown as Preview;
    if ((await settings.onConfirm?.(preview)) !== true) {
      throw new ToolError('confirmation_declined', `Declined, and nothing was written: ${preview.action}`);
    }
    return this.send(tool, { ...args, confirmation_id: preview.confirmation_id }, settings);
  }

  async tools(): Promise<Tool[]> {
    return (await this.translating(this.mcp.listTools())).tools;
  }

  /** Contacts every configured backend. */
  async status(): Promise<Status> {
    const [content] = (await this.translating(this.mcp.readResource({ uri: STATUS_URI }))).contents;
    return JSON.parse(content && 'text' in content ? content.text : '');
  }

  async close(): Promise<void> {
    const { transport } = this.route as { transport: { terminateSession?(): Promise<void> } };
    // Saying goodbye only frees the server's slot early, so a failure does not matter.
    await within(GOODBYE_TIMEOUT_MS, Promise.allSettled([transport.terminateSession?.()]));
    await this.mcp.close();
  }

  private async send(
    name: string,
    args: object,
    { onProgress, timeoutMs, signal }: CallOptions,
  ): Promise<Answer> {
    const request = this.mcp.callTool({ name, arguments: { ...args } }, undefined, {
      signal,
      timeout: timeoutMs ?? DEFAULT_TIMEOUT_MS,
      resetTimeoutOnProgress: true,
      onprogress: ({ message }) => message && onProgress?.(message),
    });
    const { content } = (await this.translating(request, signal)) as CallToolResult;
    const result = JSON.parse(content.find((block) => block.type === 'text')?.text ?? '');
    if (result.status === 'error') {
      const { status: _status, code, message, ...details } = result;
      throw new ToolError(code, message, details);
    }
    const image = content.find((block) => block.type === 'image');
    return { result, png: image && Buffer.from(image.data, 'base64') };
  }

  private async translating<T>(request: Promise<T>, signal?: AbortSignal): Promise<T> {
    try {
      return await request;
    } catch (cause) {
      signal?.throwIfAborted();
      const { server } = this;
      if (cause instanceof McpError && cause.code === ErrorCode.RequestTimeout) {
        throw new TimeoutError(`No answer in time from ${server}. A write may still have happened.`, {
          cause,
        });
      }
      const status = (cause as { code?: unknown }).code;
      if (status === 401 || status === 403) {
        const fix =
          status === 401 ? 'Give a valid API key or token.' : 'Add its name to ARGUS_ALLOWED_HOSTS there.';
        throw new AuthenticationError(`Refused by ${server} (HTTP ${status}). ${fix}`, { cause });
      }
      const reason = this.route.output?.() || systemCodeOf((cause as Error).cause) || messageOf(cause);
      throw new ConnectionError(`No connection to ${server}: ${reason}`, { cause });
    }
  }
}

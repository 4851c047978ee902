// Takes `tools/call` off a transport before the SDK sees it. The SDK tries every message against one schema
// after another, which costs more than reading a PV.
import { setMaxListeners } from 'node:events';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  type CallToolResult,
  ErrorCode,
  type JSONRPCMessage,
  type JSONRPCRequest,
  type MessageExtraInfo,
  type RequestId,
} from '@modelcontextprotocol/sdk/types.js';

export interface IncomingCall {
  requestId: RequestId;
  name: string;
  args: Record<string, unknown>;
  /** The HTTP request that carried it, and what the gate proved. */
  origin: MessageExtraInfo;
  /** Aborts when the client cancels or leaves. */
  signal: AbortSignal;
  /** Does nothing unless the client asked for progress. */
  sendProgress(message: string): void;
  /** Tells the client that the server is stopping, and aborts the call. */
  abandon(): void;
}

/** A tool's failure is a result too. */
type Answer = (call: IncomingCall) => Promise<CallToolResult>;
type Outcome = { result: CallToolResult } | { error: { code: ErrorCode; message: string } };

const MALFORMED: Outcome = {
  error: {
    code: ErrorCode.InvalidParams,
    message: 'A tool call needs a name, and its arguments as an object.',
  },
};

const STOPPING: Outcome = {
  error: { code: ErrorCode.ConnectionClosed, message: 'The server stopped before this call was finished.' },
};

/** @param transport already connected to the SDK, which goes on getting all other messages */
export function takeToolCalls(transport: Transport, answer: Answer): void {
  const calls = new RunningCalls(transport, answer);
  const { onmessage, onclose } = transport;
  transport.onmessage = (message, origin) => {
    const { method, params } = message as Partial<JSONRPCRequest>;
    if (method === 'notifications/cancelled') calls.cancel(params?.requestId);
    if (isToolCall(message)) void calls.serve(message.id, params, origin ?? {});
    else onmessage?.(message, origin);
  };
  transport.onclose = () => {
    calls.cancelAll();
    onclose?.();
  };
}

/** Whether `takeToolCalls` answers it. */
export function isToolCall(message: unknown): message is JSONRPCRequest {
  return isObject(message) && message.method === 'tools/call' && isId(message.id);
}

class RunningCalls {
  /** Not by id, which a faulty client may use twice. */
  private readonly running = new Map<AbortController, RequestId>();
  /** Made while the client reads the last answer, because making one is slow. */
  private spare: AbortController | undefined;

  constructor(
    private readonly transport: Transport,
    private readonly answer: Answer,
  ) {}

  async serve(id: RequestId, params: JSONRPCRequest['params'], origin: MessageExtraInfo): Promise<void> {
    const { name, arguments: args = {}, _meta } = params ?? {};
    if (typeof name !== 'string' || !isObject(args)) return this.reply(id, MALFORMED);

    const controller = this.spare ?? newController();
    this.spare = undefined;
    const { signal } = controller;
    const progressToken = _meta?.progressToken;
    let progress = 0;
    const sendProgress = (message: string): void => {
      if (!isId(progressToken) || signal.aborted) return;
      const params = { progressToken, progress: ++progress, message };
      this.send(id, { jsonrpc: '2.0', method: 'notifications/progress', params });
    };
    const abandon = (): void => {
      if (!signal.aborted) this.reply(id, STOPPING);
      controller.abort();
    };

    this.running.set(controller, id);
    try {
      const result = await this.answer({ requestId: id, name, args, origin, signal, sendProgress, abandon });
      // At `/mcp` only an answer ends the call's own stream, so even a cancelled call gets one.
      if (!signal.aborted || 'closeSSEStream' in this.transport) this.reply(id, { result });
    } finally {
      this.running.delete(controller);
      this.spare ??= newController();
    }
  }

  cancel(requestId: unknown): void {
    for (const [controller, id] of this.running) if (id === requestId) controller.abort();
  }

  cancelAll(): void {
    for (const controller of this.running.keys()) controller.abort();
  }

  private reply(id: RequestId, outcome: Outcome): void {
    this.send(id, { jsonrpc: '2.0', id, ...outcome });
  }

  /** A client that has left must not stop the work. */
  private send(relatedRequestId: RequestId, message: JSONRPCMessage): void {
    this.transport.send(message, { relatedRequestId }).catch(() => {});
  }
}

function newController(): AbortController {
  const controller = new AbortController();
  // A fan-out has many reads waiting on this one signal.
  setMaxListeners(0, controller.signal);
  return controller;
}

function isId(value: unknown): value is RequestId {
  return typeof value === 'string' || Number.isInteger(value);
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

// The tool list bound to MCP. One server object serves one connection; all state is in the runtime.
import { setMaxListeners } from 'node:events';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import type { RequestHandlerExtra } from '@modelcontextprotocol/sdk/shared/protocol.js';
import {
  type CallToolRequestParams,
  CallToolRequestParamsSchema,
  type CallToolResult,
  ErrorCode,
  type JSONRPCRequest,
  ListToolsRequestSchema,
  McpError,
  type ServerNotification,
  type ServerRequest,
} from '@modelcontextprotocol/sdk/types.js';
import type { Call } from '../core/call.js';
import { hideSecrets } from '../core/redaction.js';
import { CLIENT_NAME, VERSION } from '../core/version.js';
import type { Consent } from '../services/writes/pipeline.js';
import type { Tool } from '../tools/tool.js';
import { consentFor } from './consent.js';
import { type Credential, type Identity, identify } from './identity.js';
import { INSTRUCTIONS, SIMULATION_NOTICE } from './instructions.js';
import { offerPrompts } from './prompts.js';
import { offerStatus } from './resources.js';
import type { Runtime } from './runtime.js';
import { callTool, type FinishedCall } from './tool-calls.js';

type Extra = RequestHandlerExtra<ServerRequest, ServerNotification>;

export interface Connection {
  /** Absent where requests share no state. */
  id?: string;
  /** Stands in for the confirmation header where there are no headers. */
  wantsConfirmation?: boolean;
  onCall?(call: FinishedCall): void;
}

export function createMcpServer(runtime: Runtime, connection: Connection): Server {
  const server = new Server(
    { name: 'argus', version: VERSION },
    {
      capabilities: { tools: {}, prompts: {}, resources: {} },
      instructions: runtime.simulated ? `${SIMULATION_NOTICE}\n\n${INSTRUCTIONS}` : INSTRUCTIONS,
      // The default compiles a validator for each connection. Our one form is checked where it is read.
      jsonSchemaValidator: {
        getValidator: () => (data) => ({ valid: true, data: data as never, errorMessage: undefined }),
      },
    },
  );

  const identityOf = (extra: Extra): Identity =>
    identify(
      extra.requestInfo?.headers ?? {},
      extra.authInfo?.extra as Credential | undefined,
      connection.id,
    );
  const consentOf = (tool: Tool, { requestId, signal }: Extra, { wantsConfirmation }: Identity): Consent =>
    consentFor(tool, runtime.settings.ARGUS_CONFIRM_WRITES, {
      server,
      requestId,
      signal,
      wantsConfirmation: wantsConfirmation || connection.wantsConfirmation === true,
    });

  server.setRequestHandler(ListToolsRequestSchema, (_request, extra) => {
    const identity = identityOf(extra);
    return { tools: runtime.catalog.list((tool) => consentOf(tool, extra, identity) === 'two_step') };
  });

  // As the fallback, because a registered handler has each request checked twice more, and its result too.
  server.fallbackRequestHandler = async (request, extra): Promise<CallToolResult> => {
    const params = toolCallIn(request);
    const identity = identityOf(extra);
    const running = callTool(runtime, {
      name: params.name,
      args: params.arguments ?? {},
      call: callOf(runtime, identity, extra),
      rendersPages: isLibreChat(server, identity, extra),
      consentFor: (tool) => consentOf(tool, extra, identity),
    });
    runtime.calls.add(running);
    const { reply, ...finished } = await running.finally(() => runtime.calls.delete(running));
    logCall(runtime, finished, identity, extra);
    connection.onCall?.(finished);
    return reply;
  };

  offerPrompts(server);
  offerStatus(server, runtime);
  return server;
}

function toolCallIn({ method, params }: JSONRPCRequest): CallToolRequestParams {
  if (method !== 'tools/call') throw new McpError(ErrorCode.MethodNotFound, 'Method not found');
  const parsed = CallToolRequestParamsSchema.safeParse(params);
  if (parsed.success) return parsed.data;
  throw new McpError(ErrorCode.InvalidParams, 'A tool call needs a name, and its arguments as an object.');
}

function callOf({ secrets }: Runtime, { caller, userToken }: Identity, extra: Extra): Call {
  const progressToken = extra._meta?.progressToken;
  let progress = 0;
  // A fan-out has many reads waiting on this one signal.
  setMaxListeners(0, extra.signal);
  return {
    caller,
    userToken,
    signal: extra.signal,
    isAwaited: () => !extra.signal.aborted,
    progress(text): void {
      if (progressToken === undefined) return;
      const message = JSON.parse(hideSecrets(JSON.stringify(text), secrets));
      const params = { progressToken, progress: ++progress, message };
      // A client that has left must not stop the work.
      extra.sendNotification({ method: 'notifications/progress', params }).catch(() => {});
    },
  };
}

function isLibreChat(server: Server, identity: Identity, extra: Extra): boolean {
  const clientName = server.getClientVersion()?.name ?? '';
  const headerNames = Object.keys(extra.requestInfo?.headers ?? {});
  return (
    (identity.wantsConfirmation && clientName !== CLIENT_NAME) ||
    /librechat/i.test(clientName) ||
    headerNames.some((name) => name.startsWith('x-librechat-'))
  );
}

function logCall(
  { log }: Runtime,
  { tool, outcome, durationMs }: FinishedCall,
  identity: Identity,
  extra: Extra,
): void {
  // A stdio parent may never read our stderr, and a full pipe would stop the server.
  const level = extra.requestInfo || tool?.kind === 'write' ? 'info' : 'debug';
  const duration_ms = Math.round(durationMs * 10) / 10;
  log[level](
    { tool: tool?.name, outcome, duration_ms, caller: identity.caller.id, ...identity.correlation },
    'call',
  );
}

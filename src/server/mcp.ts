// The tool list bound to MCP. One server object serves one connection; all state is in the runtime.
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  type CallToolResult,
  ListToolsRequestSchema,
  type MessageExtraInfo,
} from '@modelcontextprotocol/sdk/types.js';
import type { Call } from '../core/call.js';
import { NO_VALIDATOR } from '../core/json-schema.js';
import { hideSecrets } from '../core/redaction.js';
import { CLIENT_NAME, VERSION } from '../core/version.js';
import type { Consent } from '../services/writes/pipeline.js';
import type { Tool } from '../tools/tool.js';
import { type Asking, consentFor } from './consent.js';
import { type Credential, type Identity, identify } from './identity.js';
import { INSTRUCTIONS, SIMULATION_NOTICE } from './instructions.js';
import { offerPrompts } from './prompts.js';
import { offerStatus } from './resources.js';
import type { Runtime } from './runtime.js';
import { callTool, type FinishedCall } from './tool-calls.js';
import { type IncomingCall, takeToolCalls } from './tool-requests.js';

interface Connection {
  /** Absent where requests share no state. */
  id?: string;
  /** Stands in for the confirmation header where there are no headers. */
  wantsConfirmation?: boolean;
  onCall?(call: FinishedCall): void;
}

export function createMcpServer(runtime: Runtime, connection: Connection): Server {
  return new ArgusServer(runtime, connection);
}

class ArgusServer extends Server {
  constructor(
    private readonly runtime: Runtime,
    private readonly connection: Connection,
  ) {
    super(
      { name: 'argus', version: VERSION },
      {
        capabilities: { tools: {}, prompts: {}, resources: {} },
        instructions: runtime.simulated ? `${SIMULATION_NOTICE}\n\n${INSTRUCTIONS}` : INSTRUCTIONS,
        jsonSchemaValidator: NO_VALIDATOR,
      },
    );
    this.setRequestHandler(ListToolsRequestSchema, (_request, extra) => {
      const identity = this.identityOf(extra);
      return { tools: runtime.catalog.list((tool) => this.consentOf(tool, identity, extra) === 'two_step') };
    });
    offerPrompts(this);
    offerStatus(this, runtime);
  }

  override connect(transport: Transport): Promise<void> {
    const connected = super.connect(transport);
    takeToolCalls(transport, (incoming) => this.answer(incoming));
    return connected;
  }

  private async answer(incoming: IncomingCall): Promise<CallToolResult> {
    const { runtime } = this;
    const identity = this.identityOf(incoming.origin);
    const running = callTool(runtime, {
      name: incoming.name,
      args: incoming.args,
      call: callOf(incoming, identity, runtime),
      rendersPages: () => this.isLibreChat(identity, incoming.origin),
      consentFor: (tool) => this.consentOf(tool, identity, incoming),
    });
    runtime.calls.set(running, incoming.abandon);
    const finished = await running;
    runtime.calls.delete(running);
    logCall(runtime, finished, identity, incoming.origin);
    this.connection.onCall?.(finished);
    return finished.reply;
  }

  private identityOf({ requestInfo, authInfo }: MessageExtraInfo): Identity {
    return identify(
      requestInfo?.headers ?? {},
      authInfo?.extra as Credential | undefined,
      this.connection.id,
    );
  }

  private consentOf(
    tool: Tool,
    identity: Identity,
    { requestId, signal }: Pick<Asking, 'requestId' | 'signal'>,
  ): Consent {
    const wantsConfirmation = identity.wantsConfirmation || this.connection.wantsConfirmation === true;
    const asking = { server: this, requestId, signal, wantsConfirmation };
    return consentFor(tool, this.runtime.settings.ARGUS_CONFIRM_WRITES, asking);
  }

  private isLibreChat({ wantsConfirmation }: Identity, { requestInfo }: MessageExtraInfo): boolean {
    const clientName = this.getClientVersion()?.name ?? '';
    return (
      (wantsConfirmation && clientName !== CLIENT_NAME) ||
      /librechat/i.test(clientName) ||
      Object.keys(requestInfo?.headers ?? {}).some((name) => name.startsWith('x-librechat-'))
    );
  }
}

function callOf({ signal, sendProgress }: IncomingCall, identity: Identity, { secrets }: Runtime): Call {
  return {
    caller: identity.caller,
    userToken: identity.userToken,
    signal,
    isAwaited: () => !signal.aborted,
    progress: (text) => sendProgress(JSON.parse(hideSecrets(JSON.stringify(text), secrets))),
  };
}

function logCall(
  { log }: Runtime,
  { tool, outcome, durationMs }: FinishedCall,
  { caller, correlation }: Identity,
  { requestInfo }: MessageExtraInfo,
): void {
  // A stdio parent may never read our stderr, and a full pipe would stop the server.
  const level = requestInfo || tool?.kind === 'write' ? 'info' : 'debug';
  if (!log.isLevelEnabled(level)) return;
  const duration_ms = Math.round(durationMs * 10) / 10;
  log[level]({ tool: tool?.name, outcome, duration_ms, caller: caller.id, ...correlation }, 'call');
}

// The Knowledge Hub: a stateless MCP server behind the hub's rules for tokens.
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js';
import {
  CallToolRequestSchema,
  type CallToolResult,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
} from '@modelcontextprotocol/sdk/types.js';
import type { SimulatedBackend } from '../backend.js';
import { type HttpService, type SimulatedReply, type SimulatedRequest, serveHttp } from '../http-service.js';
import type { KnowledgeHubSpec, SimulatedWorkspace } from './spec.js';
import { type ToolArguments, WORKSPACE_TOOLS } from './tools.js';

const SERVICE_TOKEN = 'argus_pat_simulated';
/** A token with only the `read` scope, which may not POST. */
export const READ_ONLY_TOKEN = 'argus_pat_read_only';

interface SimulatedHub extends SimulatedBackend {
  service: HttpService;
  /** Read anew for each request, so a test may change it. */
  state: KnowledgeHubSpec;
}

export async function startKnowledgeHub(state: KnowledgeHubSpec): Promise<SimulatedHub> {
  const service = await serveHttp((request) => answer(state, request));
  const env = {
    KNOWLEDGE_HUB_URL: `${service.url}/mcp`,
    KNOWLEDGE_HUB_TOKEN: SERVICE_TOKEN,
    KNOWLEDGE_HUB_WORKSPACES: state.workspaces.map(({ id }) => id).join(','),
  };
  return { service, state, env, close: service.close };
}

async function answer(hub: KnowledgeHubSpec, request: SimulatedRequest): Promise<SimulatedReply> {
  const { method, headers, body } = request;
  const token = headers.authorization?.replace('Bearer ', '') ?? '';
  const readable = token === SERVICE_TOKEN ? hub.workspaces.map(({ id }) => id) : hub.userTokens?.[token];
  if (method !== 'POST') return { status: 405 };
  if (token === READ_ONLY_TOKEN) return { status: 403, body: { detail: 'This token may only read' } };
  if (!readable) return { status: 401, body: { detail: 'Invalid token' } };
  if (!headers['x-workspace-id']) return { status: 400, body: { detail: 'X-Workspace-Id is required' } };

  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  const workspaces = hub.workspaces.filter(({ id }) => readable.includes(id));
  await serverFor(hub, workspaces).connect(transport);
  const response = await transport.handleRequest(
    new Request('http://127.0.0.1/mcp', { method, headers: headers as Record<string, string>, body }),
  );
  return {
    status: response.status,
    headers: Object.fromEntries(response.headers),
    body: await response.text(),
  };
}

function serverFor(hub: KnowledgeHubSpec, workspaces: SimulatedWorkspace[]): Server {
  const server = new Server({ name: 'knowledge-hub', version: '1' }, { capabilities: { tools: {} } });
  const names = ['list_workspaces', ...Object.keys(WORKSPACE_TOOLS)];
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: names.map((name) => ({ name, inputSchema: { type: 'object' as const } })),
  }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
    if (params.name === 'list_workspaces') {
      const listed = workspaces.map(({ id }) => ({ id, name: id.toUpperCase(), shared: false }));
      return resultOf(JSON.stringify({ current: listed[0]?.id, workspaces: listed }));
    }
    const tool = WORKSPACE_TOOLS[params.name];
    if (!tool) throw new McpError(ErrorCode.InvalidParams, `Unknown tool ${params.name}`);
    const args: ToolArguments = params.arguments ?? {};
    const workspace = workspaces.find(({ id }) => id === args.workspace);
    if (workspace && !workspace.failure) return resultOf(JSON.stringify(tool(workspace, args, hub)));
    return { ...resultOf(workspace?.failure ?? 'No access to that workspace'), isError: true };
  });
  return server;
}

function resultOf(text: string): CallToolResult {
  return { content: [{ type: 'text', text }] };
}

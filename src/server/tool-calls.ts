// The one wrapper around every tool: argument checks, the write pipeline, errors, encoding and the log.
import { randomUUID } from 'node:crypto';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import type { Call } from '../core/call.js';
import { ArgusError, invalid } from '../core/errors.js';
import { hideSecrets } from '../core/redaction.js';
import { shorten } from '../core/text.js';
import type { Consent } from '../services/writes/pipeline.js';
import type { WritePlan } from '../services/writes/plan.js';
import { ATTACHMENTS, type Attachments, type Tool } from '../tools/tool.js';
import { parseArguments, tidyArguments } from './arguments.js';
import { encodeWithin, USUAL_MAX_BYTES, VOLUME_MAX_BYTES } from './results.js';
import type { Runtime } from './runtime.js';

const MAX_MESSAGE_LENGTH = 8000;

interface ToolRequest {
  name: string;
  args: Record<string, unknown>;
  call: Call;
  rendersPages(): boolean;
  consentFor(tool: Tool): Consent;
}

interface Outcome {
  args: Record<string, unknown>;
  result: object;
}

export interface FinishedCall {
  tool?: Tool;
  /** `success`, `confirmation_required` or an error code. */
  outcome: string;
  durationMs: number;
  reply: CallToolResult;
}

export async function callTool(runtime: Runtime, request: ToolRequest): Promise<FinishedCall> {
  const startedAt = performance.now();
  const { userToken } = request.call;
  const secrets = userToken ? [...runtime.secrets, userToken] : runtime.secrets;
  let tool: Tool | undefined;
  const textBlock = (result: object, maxBytes: number): CallToolResult['content'][number] => {
    const labelled = runtime.simulated && !tool?.legacy ? { ...result, simulated: true } : result;
    const json = encodeWithin(labelled, maxBytes, tool?.whenCut ?? 'Ask for less to see the rest.');
    return { type: 'text', text: hideSecrets(json, secrets) };
  };

  try {
    tool = runtime.catalog.find(request.name);
    const outcome = await (tool.kind === 'read'
      ? read(runtime, tool, request)
      : write(runtime, tool, request));
    const { result } = outcome;
    const answer = { status: 'success', ...result };
    const content = [textBlock(answer, maxBytesOf(tool, outcome))];
    const { [ATTACHMENTS]: attachments } = result as { [ATTACHMENTS]?: Attachments };
    if (attachments) content.push(...(await attachmentBlocks(attachments, request.rendersPages())));
    return { tool, outcome: answer.status, durationMs: performance.now() - startedAt, reply: { content } };
  } catch (thrown) {
    const { code, message, details } = asExpectedError(runtime, request, thrown);
    const answer = { status: 'error', code, message: shorten(message, MAX_MESSAGE_LENGTH), ...details };
    const reply = { content: [textBlock(answer, USUAL_MAX_BYTES)], ...(!tool?.legacy && { isError: true }) };
    return { tool, outcome: code, durationMs: performance.now() - startedAt, reply };
  }
}

async function read(
  { services }: Runtime,
  tool: Tool & { kind: 'read' },
  request: ToolRequest,
): Promise<Outcome> {
  const args = parseArguments(tool, tidyArguments(tool, request.args));
  return { args, result: await tool.run(args, services, request.call) };
}

async function write(
  { services }: Runtime,
  tool: Tool & { kind: 'write' },
  request: ToolRequest,
): Promise<Outcome> {
  // Said before any complaint about the arguments, which would only invite another try.
  services.pipeline.assertWritable();
  const { confirmation_id: id, ...sent } = request.args;
  const consent = request.consentFor(tool);
  // Where nothing is confirmed, the id is one more unknown argument, which the legacy tool ignores.
  const confirmationId = tool.legacy && consent === 'none' ? undefined : (id ?? undefined);
  if (confirmationId !== undefined && typeof confirmationId !== 'string') {
    throw invalid('confirmation_id must be the text from the preview.');
  }
  // Taken first, because any attempt spends the id, even one whose arguments are not valid.
  const confirmation = confirmationId
    ? await services.pipeline.confirmations.take(confirmationId)
    : undefined;
  const tidied = tidyArguments(tool, sent);
  const args = parseArguments(tool, tidied);
  const plan = (call: Call): Promise<WritePlan> => tool.plan(args, services, call);
  const result = await services.pipeline.run(
    { tool: tool.name, args: tidied, sent, consent, confirmation, plan },
    request.call,
  );
  return { args, result };
}

function maxBytesOf(tool: Tool, { args, result }: Outcome): number {
  // A preview is never cut: it echoes the arguments that the second call must repeat.
  const wantsVolume = tool.legacy || 'confirmation_id' in result || tool.wantsVolume?.(args);
  return wantsVolume ? VOLUME_MAX_BYTES : USUAL_MAX_BYTES;
}

async function attachmentBlocks(
  { png, page }: Attachments,
  rendersPages: boolean,
): Promise<CallToolResult['content']> {
  const blocks: CallToolResult['content'] = [];
  if (page && rendersPages) {
    blocks.push({
      type: 'resource',
      resource: { uri: page.uri, mimeType: 'text/html', text: await page.html() },
    });
  }
  if (png) blocks.push({ type: 'image', mimeType: 'image/png', data: Buffer.from(png).toString('base64') });
  return blocks;
}

function asExpectedError({ log }: Runtime, { name, call }: ToolRequest, thrown: unknown): ArgusError {
  if (thrown instanceof ArgusError) return thrown;
  if (call.signal.aborted) return new ArgusError('cancelled', 'The call was cancelled.');
  const errorId = randomUUID().slice(0, 8);
  log.error({ error_id: errorId, tool: name, stack: thrown instanceof Error ? thrown.stack : thrown }, 'bug');
  return new ArgusError(
    'internal_error',
    `ARGUS failed unexpectedly. The server's log has the details under ${errorId}.`,
  );
}

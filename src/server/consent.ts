// How each write gets the person's agreement, from the server's mode and what the client can do.
import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import type { RequestId } from '@modelcontextprotocol/sdk/types.js';
import type { Settings } from '../core/settings.js';
import { SECOND } from '../core/time.js';
import type { Consent } from '../services/writes/pipeline.js';
import type { Tool } from '../tools/tool.js';

const ANSWER_TIMEOUT_MS = 120 * SECOND;

export interface Asking {
  server: Server;
  requestId: RequestId;
  signal: AbortSignal;
  wantsConfirmation: boolean;
}

export function consentFor(tool: Tool, mode: Settings['ARGUS_CONFIRM_WRITES'], asking: Asking): Consent {
  if (tool.kind === 'read' || tool.confirm === 'never') return 'none';
  if (mode === 'header' && !asking.wantsConfirmation && tool.confirm !== 'always') return 'none';
  const canAsk = mode === 'ask' && asking.server.getClientCapabilities()?.elicitation?.form;
  return canAsk ? { ask: (preview) => askPerson(preview, asking) } : 'two_step';
}

async function askPerson(preview: string, { server, requestId, signal }: Asking): Promise<boolean> {
  try {
    const answer = await server.elicitInput(
      {
        message: preview,
        // Codex may accept a form without fields by itself, so there is one, with no default.
        requestedSchema: {
          type: 'object',
          properties: { confirm: { type: 'boolean', title: 'Carry this out' } },
          required: ['confirm'],
        },
      },
      { relatedRequestId: requestId, timeout: ANSWER_TIMEOUT_MS, signal },
    );
    return answer.action === 'accept' && answer.content?.confirm === true;
  } catch {
    // No answer, or a broken one, is a no.
    return false;
  }
}

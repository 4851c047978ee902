import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  ErrorCode,
  ListResourcesRequestSchema,
  ListResourceTemplatesRequestSchema,
  McpError,
  ReadResourceRequestSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { toJson } from '../core/json.js';
import { hideSecrets } from '../core/redaction.js';
import { STATUS_URI } from '../core/version.js';
import { userTokenOf } from './identity.js';
import type { Runtime } from './runtime.js';

const STATUS = { uri: STATUS_URI, mimeType: 'application/json' };

export function offerStatus(server: Server, { services, secrets, simulated }: Runtime): void {
  const description = 'Which backends are configured and answering, and whether writes are possible.';
  server.setRequestHandler(ListResourcesRequestSchema, () => ({
    resources: [{ ...STATUS, name: 'status', description }],
  }));
  server.setRequestHandler(ListResourceTemplatesRequestSchema, () => ({ resourceTemplates: [] }));
  server.setRequestHandler(ReadResourceRequestSchema, async ({ params }, { signal, requestInfo }) => {
    if (params.uri !== STATUS_URI)
      throw new McpError(ErrorCode.InvalidParams, `The only resource is ${STATUS_URI}.`);
    const status = await services.status.report({
      signal,
      userToken: userTokenOf(requestInfo?.headers ?? {}),
    });
    return { contents: [{ ...STATUS, text: hideSecrets(toJson({ ...status, simulated }), secrets) }] };
  });
}

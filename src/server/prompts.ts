import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  ErrorCode,
  GetPromptRequestSchema,
  ListPromptsRequestSchema,
  McpError,
} from '@modelcontextprotocol/sdk/types.js';
import { prompts } from '../tools/diagnosis/prompts.js';

export function offerPrompts(server: Server): void {
  server.setRequestHandler(ListPromptsRequestSchema, () => ({
    prompts: prompts.map(({ text: _text, ...listing }) => listing),
  }));
  server.setRequestHandler(GetPromptRequestSchema, ({ params: { name, arguments: args = {} } }) => {
    const prompt = prompts.find((candidate) => candidate.name === name);
    if (!prompt) throw new McpError(ErrorCode.InvalidParams, `There is no prompt "${name}".`);
    const missing = prompt.arguments.find((argument) => argument.required && !args[argument.name]);
    if (missing) throw new McpError(ErrorCode.InvalidParams, `The prompt ${name} needs ${missing.name}.`);
    return { messages: [{ role: 'user', content: { type: 'text', text: prompt.text(args) } }] };
  });
}

import type { jsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/types.js';

/** Replaces the MCP SDK's validator, which is slow to set up for each connection. We check data where we read it. */
export const NO_VALIDATOR: jsonSchemaValidator = {
  getValidator: () => (data) => ({ valid: true, data: data as never, errorMessage: undefined }),
};

export type { Answer, ArgusClient, CallOptions } from './argus-client.js';
export { type ConnectOptions, connect } from './connect.js';
export { ArgusClientError, AuthenticationError, ConnectionError, TimeoutError, ToolError } from './errors.js';
export type { Preview, Status, ToolArguments, ToolName, ToolResult } from './types.js';

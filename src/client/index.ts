export type { ConfirmationRequired as Preview } from '../services/writes/pipeline.js';
export type { Answer, ArgusClient, CallOptions } from './argus-client.js';
export { type ConnectOptions, connect } from './connect.js';
export { ArgusClientError, AuthenticationError, ConnectionError, TimeoutError, ToolError } from './errors.js';
export type { ToolArguments, ToolName, ToolResult } from './types.js';

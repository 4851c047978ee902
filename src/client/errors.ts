export class ArgusClientError extends Error {}

/** The server could not be reached or started, or went away. After a write, its outcome is unknown. */
export class ConnectionError extends ArgusClientError {
  override readonly name = 'ConnectionError';
}

export class AuthenticationError extends ArgusClientError {
  override readonly name = 'AuthenticationError';
}

/** No answer and no progress in time. After a write, its outcome is unknown. */
export class TimeoutError extends ArgusClientError {
  override readonly name = 'TimeoutError';
}

/** The tool answered with an error, or its preview was declined (`confirmation_declined`). */
export class ToolError extends ArgusClientError {
  override readonly name = 'ToolError';

  constructor(
    readonly code: string,
    message: string,
    /** The error's further keys, such as `candidates`. */
    readonly details: Record<string, unknown> = {},
  ) {
    super(message);
  }
}

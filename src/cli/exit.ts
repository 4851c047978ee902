import { AuthenticationError, ConnectionError, TimeoutError, ToolError } from '../client/errors.js';
import { ArgusError, messageOf } from '../core/errors.js';
import { printJson, printProgress } from './output.js';

export const EXIT = { failed: 1, usage: 2, unreachable: 3, declined: 4, unhealthy: 5 } as const;

const EXIT_OF_CODE: Record<string, number> = {
  validation_error: EXIT.usage,
  unknown_tool: EXIT.usage,
  invalid_settings: EXIT.usage,
  confirmation_declined: EXIT.declined,
  server_unreachable: EXIT.unreachable,
};

/** Prints the failure, and returns its exit code. */
export function reportFailure(error: unknown, asJson: boolean): number {
  const isUnreachable = [ConnectionError, AuthenticationError, TimeoutError].some(
    (kind) => error instanceof kind,
  );
  const { code, details } =
    error instanceof ToolError || error instanceof ArgusError
      ? error
      : { code: isUnreachable ? 'server_unreachable' : 'argus_error', details: {} };
  if (asJson) printJson({ status: 'error', code, message: messageOf(error), ...details });
  printProgress(`Error (${code}): ${messageOf(error)}`);
  return EXIT_OF_CODE[code] ?? EXIT.failed;
}

import { AuthenticationError, ConnectionError, TimeoutError, ToolError } from '../client/errors.js';
import { ArgusError, messageOf, systemCodeOf } from '../core/errors.js';
import { printJson, printProgress } from './output.js';

export const EXIT = {
  failed: 1,
  usage: 2,
  unreachable: 3,
  declined: 4,
  unhealthy: 5,
  interrupted: 130,
} as const;

const EXIT_OF_CODE: Record<string, number> = {
  validation_error: EXIT.usage,
  unknown_tool: EXIT.usage,
  invalid_settings: EXIT.usage,
  confirmation_declined: EXIT.declined,
  server_unreachable: EXIT.unreachable,
  interrupted: EXIT.interrupted,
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

/** A reader that has gone, such as `head`, is no failure, and must not end a write half-way. A full disk is one. */
export function watchOutput(): void {
  process.stderr.on('error', () => {});
  process.stdout.on('error', (error) => {
    if (systemCodeOf(error) === 'EPIPE') return;
    const failure = new ArgusError('file_error', `The output cannot be written (${systemCodeOf(error)}).`);
    process.exitCode = reportFailure(failure, false);
  });
}

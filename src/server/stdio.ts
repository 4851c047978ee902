import { setImmediate } from 'node:timers/promises';
import { createMcpServer } from './mcp.js';
import type { Runtime } from './runtime.js';
import { StdioTransport } from './stdio-transport.js';

/** A transport that is serving. */
export interface Serving {
  /** Resolves when no client can come any more. */
  ended: Promise<void>;
  /** Closes the runtime too. */
  close(): Promise<void>;
}

export async function serveStdio(runtime: Runtime): Promise<Serving> {
  const server = createMcpServer(runtime, { id: `stdio-${process.pid}` });
  const ended = new Promise<void>((resolve) => {
    process.stdin.once('end', resolve).on('error', () => resolve());
    process.stdout.on('error', () => resolve());
  });
  await server.connect(new StdioTransport());
  return {
    ended,
    async close(): Promise<void> {
      await runtime.close();
      // The answers to the last calls are still on their way out.
      await setImmediate();
      await new Promise((flushed) => process.stdout.write('', flushed));
      await server.close();
    },
  };
}

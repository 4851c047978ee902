import { setImmediate } from 'node:timers/promises';
import { within } from '../core/waiting.js';
import { createMcpServer } from './mcp.js';
import type { Runtime } from './runtime.js';
import { StdioTransport } from './stdio-transport.js';

/** A client that has stopped reading must not keep the process from ending. */
const FLUSH_MS = 3000;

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
      await within(FLUSH_MS, new Promise((flushed) => process.stdout.write('', flushed)));
      await server.close();
    },
  };
}

import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import type { Route } from '../client/locate.js';
import { createMcpServer } from '../server/mcp.js';
import { type LaunchFlags, launch } from './launch.js';

export interface InProcessServer extends Route {
  close(): Promise<void>;
}

/** A server for one command, which previews every write. */
export async function startInProcess(flags: LaunchFlags): Promise<InProcessServer> {
  const runtime = await launch(flags, { ARGUS_LOG_LEVEL: 'error' });
  const [transport, serverSide] = InMemoryTransport.createLinkedPair();
  await createMcpServer(runtime, { id: `cli-${process.pid}`, wantsConfirmation: true }).connect(serverSide);
  const description = runtime.simulated ? 'a simulated beamline in this process' : 'an in-process server';
  return { transport, description, close: runtime.close };
}

// The built `argus` command on HTTP, on a free loopback port.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { startProgram } from '../real/support/programs.js';
import { ARGUS_COMMAND, connectClient, scratchFolder } from './argus.js';

export async function spawnHttpArgus(env: Record<string, string> = {}, { args = [], nodeArgs = [] } = {}) {
  const stateFolder = env.ARGUS_STATE_DIR ?? scratchFolder();
  const program = await startProgram(
    process.execPath,
    [...nodeArgs, ARGUS_COMMAND, '--transport', 'http', '--port', '0', ...args],
    { ready: /listening/, env: { ARGUS_STATE_DIR: stateFolder, ...env }, cwd: scratchFolder() },
  );
  const { url } = JSON.parse(readFileSync(join(stateFolder, 'server.json'), 'utf8'));
  const { origin } = new URL(url);

  /** `headers` is read again for every request, so a test can change it between calls. */
  function connect(kind: 'sse' | 'http', { headers = {}, ...clientOptions } = {}) {
    const options = {
      fetch: (address, init) =>
        fetch(address, {
          ...init,
          headers: { ...Object.fromEntries(new Headers(init?.headers)), ...headers },
        }),
    };
    const transport =
      kind === 'sse'
        ? new SSEClientTransport(new URL('/sse', origin), options)
        : new StreamableHTTPClientTransport(new URL(url), options);
    return connectClient(transport, clientOptions);
  }
  return { ...program, origin, url, stateFolder, connect };
}

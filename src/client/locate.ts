// Finds the server: at a given URL, named by `server.json`, or started for this client.
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  apiKeysOf,
  type Environment,
  parseSettings,
  readEnvironment,
  stateDirectory,
} from '../core/environment.js';
import { isRunning } from '../core/processes.js';
import { readServerFile } from '../core/server-file.js';
import { ConnectionError } from './errors.js';

const MAX_STDERR_LENGTH = 2000;

export interface LocateOptions {
  /** A server's address, with or without `/mcp` or `/sse`. Without it, `server.json` is tried. */
  url?: string;
  /** An API key or an OIDC access token. The server of `server.json` gets this machine's own key by default. */
  key?: string;
  /** The signed-in user's token, under which logbook entries are written. */
  userToken?: string;
  /** Always starts a server of this client's own, with these further settings and flags. */
  spawn?: { env?: Environment; args?: string[] };
}

export interface Route {
  transport: Transport;
  /** Which server this is, in words. */
  description: string;
  /** What a started server printed, which tells why it ended. */
  output?(): string;
}

export async function runningServer(options: LocateOptions): Promise<Route | undefined> {
  // Only these two, because a bad value in another is no reason not to reach a server.
  const own = Object.entries(await readEnvironment()).filter(([name]) =>
    /^ARGUS_(STATE_DIR|API_KEYS)$/i.test(name),
  );
  const settings = parseSettings(Object.fromEntries(own));
  const file = await readServerFile(stateDirectory(settings));
  const running = file && isRunning(file.pid) ? file : undefined;
  const address = options.url ?? running?.url;
  if (address === undefined) return undefined;
  const url = endpointOf(address);
  // This machine's keys go to this machine's server, and to no other.
  const ownKey = running?.url === url.href ? (running.key ?? apiKeysOf(settings)[0]?.key) : undefined;
  const key = options.key ?? ownKey;
  const headers = {
    'x-argus-confirm-writes': 'true',
    ...(key && { authorization: `Bearer ${key}` }),
    ...(options.userToken && { 'x-argus-user-token': options.userToken }),
  };
  const { StreamableHTTPClientTransport } = await import(
    '@modelcontextprotocol/sdk/client/streamableHttp.js'
  );
  return {
    transport: new StreamableHTTPClientTransport(url, { requestInit: { headers } }),
    description: `the server at ${url.origin}${url.pathname}`,
  };
}

function endpointOf(address: string): URL {
  if (!/^https?:\/\//.test(address) || !URL.canParse(address)) {
    throw new ConnectionError(
      `"${address}" is not a server's address. Give one like http://127.0.0.1:8000/mcp.`,
    );
  }
  const url = new URL(address);
  url.pathname = url.pathname.replace(/(\/mcp|\/sse)?\/?$/, '/mcp');
  return url;
}

export function spawnedServer({ env, args = [] }: LocateOptions['spawn'] = {}): Route {
  const packageFolder = dirname(createRequire(import.meta.url).resolve('argus-mcp/package.json'));
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [join(packageFolder, 'dist', 'argus.js'), ...args, '--transport', 'stdio'],
    // There are no headers on stdio, so the mode is what brings every write to `onConfirm`.
    env: { ...(process.env as Record<string, string>), ...env, ARGUS_CONFIRM_WRITES: 'always' },
    stderr: 'pipe',
  });
  let output = '';
  transport.stderr?.on('data', (chunk: Buffer) => {
    output = (output + chunk).slice(-MAX_STDERR_LENGTH);
  });
  return { transport, description: 'a server started for this client', output: () => output.trim() };
}

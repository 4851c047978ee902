// ARGUS behind a real MCP client, in this process or spawned. Each sees only the settings it is given.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { parseSettings } from '../../src/core/environment.js';
import { createMcpServer } from '../../src/server/mcp.js';
import { createRuntime } from '../../src/server/runtime.js';

export const ARGUS_COMMAND = fileURLToPath(new URL('../../dist/argus.js', import.meta.url));

const scratchRoot = mkdtempSync(join(tmpdir(), 'argus-test-'));
process.once('exit', () => rmSync(scratchRoot, { recursive: true, force: true }));

/** A new temporary folder that holds `files`. */
export function scratchFolder(files: Record<string, string | Uint8Array> = {}) {
  const folder = mkdtempSync(join(scratchRoot, 'scratch-'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export async function connectClient(transport, { name = 'argus-tests', capabilities = {} } = {}) {
  const client = new Client({ name, version: '1' }, { capabilities });
  await client.connect(transport);
  const raw = (tool: string, args = {}, options?) =>
    client.callTool({ name: tool, arguments: args }, undefined, options);
  const call = async (tool: string, args = {}, options?) =>
    JSON.parse((await raw(tool, args, options)).content[0].text);
  return {
    client,
    /** The whole MCP result. */
    raw,
    /** The parsed JSON of the result's text block. */
    call,
    /** Both steps of a confirmed write. */
    async confirmed(tool: string, args = {}, options?) {
      const preview = await call(tool, args);
      if (preview.status !== 'confirmation_required')
        throw new Error(`No preview: ${JSON.stringify(preview)}`);
      return call(tool, { ...args, confirmation_id: preview.confirmation_id }, options);
    },
    close: () => client.close(),
  };
}

export async function startArgus(env: Record<string, string | undefined> = {}, options = {}) {
  const stateFolder = env.ARGUS_STATE_DIR ?? scratchFolder();
  const runtime = await createRuntime(
    parseSettings({ ARGUS_LOG_LEVEL: 'error', ARGUS_STATE_DIR: stateFolder, ...env }),
  );
  let connections = 0;

  /** One more client of the same server. `headers` reach it as those of an HTTP request would. */
  async function connect({ headers = undefined, ...clientOptions } = {}) {
    const [clientSide, serverSide] = InMemoryTransport.createLinkedPair();
    await createMcpServer(runtime, { id: `test-${++connections}` }).connect(serverSide);
    const deliver = serverSide.onmessage;
    const requestInfo = headers && { headers: Object.fromEntries(new Headers(headers)) };
    serverSide.onmessage = (message) => deliver(message, { requestInfo });
    return connectClient(clientSide, clientOptions);
  }

  const first = await connect(options);
  async function close() {
    await runtime.close();
    await first.close();
  }
  return { ...first, connect, runtime, stateFolder, close };
}

/** The built `argus` command on stdio. */
export async function spawnArgus(
  env: Record<string, string> = {},
  { args = [], cwd = scratchFolder(), ...options } = {},
) {
  const stateFolder = env.ARGUS_STATE_DIR ?? scratchFolder();
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [ARGUS_COMMAND, ...args],
    env: { ARGUS_STATE_DIR: stateFolder, ...env },
    cwd,
    stderr: 'pipe',
  });
  let stderr = '';
  transport.stderr.on('data', (chunk) => {
    stderr += chunk;
  });
  return {
    ...(await connectClient(transport, options)),
    pid: transport.pid,
    stateFolder,
    stderr: () => stderr,
  };
}

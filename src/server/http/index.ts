import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { stateDirectory } from '../../core/environment.js';
import { ArgusError, messageOf, systemCodeOf } from '../../core/errors.js';
import { removeServerFile, serverFilePath, writeServerFile } from '../../core/server-file.js';
import { SECOND } from '../../core/time.js';
import type { Runtime } from '../runtime.js';
import type { Serving } from '../stdio.js';
import { Gate } from './gate.js';
import { Routes } from './routes.js';

const MAX_SOCKETS = 4096;
const FLUSH_MS = 50;
const WILDCARD_TO_LOOPBACK: Record<string, string> = { '0.0.0.0': '127.0.0.1', '::': '::1' };

export async function serveHttp(runtime: Runtime): Promise<Serving & { origin: string }> {
  const { settings, log } = runtime;
  const gate = new Gate(settings, runtime.http);
  if (gate.launchKey) runtime.secrets.push(gate.launchKey);
  const routes = new Routes(runtime, gate);
  const server = createServer(
    {
      requestTimeout: 30 * SECOND,
      headersTimeout: 15 * SECOND,
      // Longer than any client or proxy keeps an idle socket, so that none is closed under a request.
      keepAliveTimeout: 75 * SECOND,
      // A token with many roles is larger than the default allows.
      maxHeaderSize: 64 * 1024,
    },
    (request, response) => void routes.answer(request, response),
  );
  server.maxConnections = MAX_SOCKETS;
  const origin = await listen(server, settings.ARGUS_SSE_HOST, settings.ARGUS_SSE_PORT);

  const stateFolder = stateDirectory(settings);
  const endpoints = { url: `${origin}/mcp`, sse_url: `${origin}/sse` };
  try {
    await writeServerFile(stateFolder, { version: 1, ...endpoints, pid: process.pid, key: gate.launchKey });
  } catch (error) {
    const message = `server.json cannot be written (${messageOf(error)}). Correct ARGUS_STATE_DIR.`;
    // Without the file, nobody could learn this launch's key.
    if (gate.launchKey) throw new ArgusError('invalid_settings', message);
    log.warn(message);
  }
  log.info({ ...endpoints, key_file: gate.launchKey && serverFilePath(stateFolder) }, 'listening');

  return {
    origin,
    ended: new Promise(() => {}),
    async close(): Promise<void> {
      server.close();
      await removeServerFile(stateFolder);
      await runtime.close();
      // The answers to the last writes are still on their way out.
      await sleep(FLUSH_MS);
      await routes.close();
      server.closeAllConnections();
    },
  };
}

/** Returns the origin at which this machine reaches the server. */
async function listen(server: Server, host: string, port: number): Promise<string> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const message = `Cannot listen on ${host}:${port} (${systemCodeOf(error)}). Choose another --host or --port.`;
    throw new ArgusError('cannot_listen', message);
  }
  const bound = server.address() as AddressInfo;
  const address = WILDCARD_TO_LOOPBACK[bound.address] ?? bound.address;
  return `http://${bound.family === 'IPv6' ? `[${address}]` : address}:${bound.port}`;
}

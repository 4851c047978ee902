import { ArgusClient, type CallOptions } from './argus-client.js';
import { ConnectionError } from './errors.js';
import { type LocateOptions, type Route, runningServer, spawnedServer } from './locate.js';

export type ConnectOptions = LocateOptions & Omit<CallOptions, 'signal'>;

/** Connects to the running server, or to one that it starts and that ends with `close`. */
export function connect(options: ConnectOptions = {}): Promise<ArgusClient> {
  return connectOrStart(options, async () => spawnedServer(options.spawn));
}

export async function connectOrStart(
  options: ConnectOptions,
  start: () => Promise<Route>,
): Promise<ArgusClient> {
  const running = options.spawn ? undefined : await runningServer(options);
  try {
    if (running) return await ArgusClient.over(running, options);
  } catch (error) {
    // `server.json` outlives a server that was killed. An address that was asked for has no substitute.
    if (options.url || !(error instanceof ConnectionError)) throw error;
  }
  return ArgusClient.over(await start(), options);
}

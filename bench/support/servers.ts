// The built command, behind real MCP clients.
import { spawnArgus } from '../../test/support/argus.js';
import { spawnHttpArgus } from '../../test/support/http-argus.js';
import { closing } from './processes.js';

type Settings = Record<string, string>;

export type StdioServer = Awaited<ReturnType<typeof onStdio>>;

export async function onStdio(settings: Settings) {
  return closing(await spawnArgus(settings));
}

export async function onHttp(settings: Settings) {
  const server = await spawnHttpArgus(settings);
  const clients = [];
  return closing({
    pid: server.child.pid,
    url: server.url,
    async connect(kind: 'sse' | 'http') {
      const client = await server.connect(kind);
      clients.push(client);
      return client;
    },
    async close() {
      await Promise.all(clients.map((client) => client.close()));
      await server.stop();
    },
  });
}

// Finds every server that claims a name. An ordinary read takes the first and never learns of the rest.
import { setTimeout as sleep } from 'node:timers/promises';
import type { ReadOptions } from '../../core/call.js';
import { untilAborted } from '../../core/waiting.js';
import { readBatch } from './batch.js';
import { Channel } from './channel.js';
import type { ChannelCache } from './channel-cache.js';
import type { Finder, Server } from './network.js';
import type { PvDescription } from './types.js';

const MAX_SERVERS = 16;

export async function readFromEveryServer(
  cache: ChannelCache,
  label: string,
  windowMs: number,
  { signal }: ReadOptions,
): Promise<PvDescription[]> {
  const channels = (await findServers(cache, label, windowMs, signal)).flatMap((server) => {
    // With no network to search, it cannot move to one of the other servers.
    const channel = cache.create(label, []);
    if (!(channel instanceof Channel)) return [];
    channel.connect(server.circuit());
    return [channel];
  });
  try {
    const results = await readBatch(channels, 'everything', { signal });
    return results.filter((result): result is PvDescription => result.state === 'ok');
  } finally {
    for (const channel of channels) channel.release();
  }
}

/** One IOC answers over both protocols and is no duplicate, so only the protocol with more servers counts. */
async function findServers(
  cache: ChannelCache,
  label: string,
  windowMs: number,
  signal: AbortSignal | undefined,
): Promise<Server[]> {
  const template = cache.create(label);
  if (!(template instanceof Channel)) return [];
  const servers = new Map<string, Server>();
  const finder: Finder = {
    id: template.id,
    name: template.name,
    nameBytes: template.nameBytes,
    isWanted: true,
    isSwept: false,
    onSearchSent: () => {},
    onFound: (server) => {
      if (servers.size < MAX_SERVERS) servers.set(`${server.protocol} ${server.address}`, server);
    },
  };
  for (const network of template.networks) network.search(finder, performance.now());
  try {
    await untilAborted(sleep(windowMs, undefined, { signal }), signal);
  } finally {
    for (const network of template.networks) network.stopSearch(finder);
  }
  const byProtocol = Map.groupBy(servers.values(), ({ protocol }) => protocol);
  const [overCa = [], overPva = []] = [byProtocol.get('ca'), byProtocol.get('pva')];
  return overCa.length > overPva.length ? overCa : overPva;
}

import type { Log } from '../../core/log.js';
import type { Settings } from '../../core/settings.js';
import { parseAddressList, type Resolve } from './addresses.js';
import { CHANNEL_ACCESS } from './ca/index.js';
import type { CacheLimits } from './channel-cache.js';
import { EpicsClient } from './client.js';
import { Network, type NetworkOptions } from './network.js';
import { textCodec } from './text.js';
import type { Epics } from './types.js';

interface Needs {
  settings: Settings;
  log: Log;
  /** Default: the system's resolver. */
  resolveHost?: Resolve;
  channelLimits?: CacheLimits;
}

type Reach = Omit<NetworkOptions, 'text' | 'log'>;

export function createEpics({ settings, log, resolveHost, channelLimits }: Needs): Epics | undefined {
  const configured = [channelAccess(settings), pvAccess(settings)].filter(
    ({ addresses, nameServers, broadcastPort }) => addresses.length + nameServers.length > 0 || broadcastPort,
  );
  if (configured.length === 0) return undefined;
  const text = textCodec(settings.ARGUS_PV_ENCODING);
  const networks = configured.map((reach) => new Network({ ...reach, text, log, resolve: resolveHost }));
  return new EpicsClient(networks, text, channelLimits);
}

function channelAccess(settings: Settings): Reach {
  const port = settings.EPICS_CA_SERVER_PORT;
  return {
    protocol: 'ca',
    addresses: parseAddressList('EPICS_CA_ADDR_LIST', settings.EPICS_CA_ADDR_LIST, port),
    broadcastPort: settings.EPICS_CA_AUTO_ADDR_LIST ? port : undefined,
    nameServers: parseAddressList('EPICS_CA_NAME_SERVERS', settings.EPICS_CA_NAME_SERVERS, port),
    quietMs: settings.EPICS_CA_CONN_TMO * 1000,
    loadDialect: async () => CHANNEL_ACCESS,
  };
}

function pvAccess(settings: Settings): Reach {
  const { EPICS_PVA_BROADCAST_PORT: searchPort, EPICS_PVA_SERVER_PORT: serverPort } = settings;
  return {
    protocol: 'pva',
    addresses: parseAddressList('EPICS_PVA_ADDR_LIST', settings.EPICS_PVA_ADDR_LIST, searchPort),
    broadcastPort: settings.EPICS_PVA_AUTO_ADDR_LIST ? searchPort : undefined,
    nameServers: parseAddressList('EPICS_PVA_NAME_SERVERS', settings.EPICS_PVA_NAME_SERVERS, serverPort),
    quietMs: settings.EPICS_PVA_CONN_TMO * 1000,
    loadDialect: async () => (await import('./pva/index.js')).PV_ACCESS,
  };
}

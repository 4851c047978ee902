import type { Settings } from '../../core/settings.js';
import type { HttpConnections } from '../http/connections.js';
import { basicAuth } from '../http/requests.js';
import { RestClient } from '../http/rest-client.js';
import { ChannelFinderClient } from './client.js';
import { CHANNELFINDER, type ChannelFinder } from './types.js';

interface Needs {
  settings: Settings;
  http: HttpConnections;
}

export function createChannelFinder({ settings, http }: Needs): ChannelFinder | undefined {
  if (!settings.CHANNELFINDER_BASE_URL) return undefined;
  const authorization = basicAuth(settings.CHANNELFINDER_USERNAME, settings.CHANNELFINDER_PASSWORD);
  return new ChannelFinderClient(
    new RestClient(http, {
      backend: CHANNELFINDER,
      baseUrl: settings.CHANNELFINDER_BASE_URL.replace(/(?<!\/)(\/ChannelFinder)?$/, '/ChannelFinder'),
      headers: { authorization, accept: 'application/json' },
    }),
  );
}

import type { Settings } from '../../core/settings.js';
import { textCodec } from '../epics/text.js';
import type { HttpConnections } from '../http/connections.js';
import { RestClient } from '../http/rest-client.js';
import { Appliance } from './appliance.js';
import { ARCHIVER, type Archiver } from './types.js';

interface Needs {
  settings: Pick<Settings, 'ARCHIVER_BASE_URL' | 'ARCHIVER_MGMT_URL' | 'ARGUS_PV_ENCODING'>;
  http: HttpConnections;
}

export function createArchiver({ settings, http }: Needs): Archiver | undefined {
  const baseUrl = settings.ARCHIVER_BASE_URL;
  if (!baseUrl) return undefined;
  const retrieval = new RestClient(http, { backend: ARCHIVER, baseUrl: rootOf(baseUrl) });
  const management = new RestClient(http, {
    backend: { ...ARCHIVER, label: "The archiver's management side", setting: 'ARCHIVER_MGMT_URL' },
    baseUrl: rootOf(settings.ARCHIVER_MGMT_URL ?? baseUrl),
  });
  return new Appliance(retrieval, management, textCodec(settings.ARGUS_PV_ENCODING));
}

/** Other clients are configured with these paths included, so people paste them. */
function rootOf(url: string): string {
  return url.replace(/\/(?:retrieval|mgmt(?:\/bpl)?)\/?$/, '');
}

import type { Settings } from '../../core/settings.js';
import type { HttpConnections } from '../http/connections.js';
import { bearerAuth } from '../http/requests.js';
import { RestClient } from '../http/rest-client.js';
import type { Kubernetes } from '../kubernetes/types.js';
import { ArgoCdResources } from './resources.js';
import { ArgoCdRest } from './rest.js';
import { ARGOCD, type ArgoCd } from './types.js';

interface Needs {
  settings: Pick<Settings, 'ARGOCD_SERVER_URL' | 'ARGOCD_AUTH_TOKEN' | 'ARGOCD_NAMESPACE'>;
  http: HttpConnections;
  kubernetes: Kubernetes | undefined;
}

export function createArgoCd({ settings, http, kubernetes }: Needs): ArgoCd | undefined {
  const resources = kubernetes && new ArgoCdResources(kubernetes, settings.ARGOCD_NAMESPACE);
  if (!settings.ARGOCD_SERVER_URL) return resources;
  const headers = { authorization: bearerAuth(settings.ARGOCD_AUTH_TOKEN) };
  return new ArgoCdRest(
    new RestClient(http, { backend: ARGOCD, baseUrl: settings.ARGOCD_SERVER_URL, headers }),
    resources,
  );
}

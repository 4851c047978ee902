import type { Settings } from '../../core/settings.js';
import type { HttpConnections } from '../http/connections.js';
import { KubernetesApi } from './api.js';
import { KubernetesClient } from './client.js';
import type { Kubernetes } from './types.js';

export type { Kubernetes };

/** `~/.kube/config` is never picked up by itself: it may point at the real machine. */
export function createKubernetes({
  settings,
  http,
}: {
  settings: Settings;
  http: HttpConnections;
}): Kubernetes | undefined {
  if (!settings.KUBECONFIG && !settings.KUBERNETES_SERVICE_HOST) return undefined;
  return new KubernetesClient(new KubernetesApi(settings, http), settings.K8S_NAMESPACE_DEFAULT);
}

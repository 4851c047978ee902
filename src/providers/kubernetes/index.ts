import type { Settings } from '../../core/settings.js';
import type { HttpConnections } from '../http/connections.js';
import { KubernetesApi } from './api.js';
import { KubernetesClient } from './client.js';
import type { Kubernetes } from './types.js';

interface Needs {
  settings: Settings;
  http: HttpConnections;
}

/** `~/.kube/config` is never picked up by itself: it may point at the real machine. */
export function createKubernetes(
  { settings, http }: Needs,
  serviceAccountFolder = '/var/run/secrets/kubernetes.io/serviceaccount',
): Kubernetes | undefined {
  if (!settings.KUBECONFIG && !settings.KUBERNETES_SERVICE_HOST) return undefined;
  const api = new KubernetesApi({ ...settings, serviceAccountFolder }, http);
  return new KubernetesClient(api, settings.K8S_NAMESPACE_DEFAULT);
}

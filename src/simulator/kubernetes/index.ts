import { join } from 'node:path';
import type { SimulatedBackend } from '../backend.js';
import { type HttpService, serveHttp } from '../http-service.js';
import { temporaryFolder } from '../temporary-folder.js';
import { answer, type ClusterState, failure } from './api.js';
import { buildCluster, USUAL_NAMESPACE } from './charts.js';
import type { ClusterSpec } from './spec.js';

const TOKEN = 'simulated-kubernetes-token';

interface SimulatedKubernetes extends SimulatedBackend {
  service: HttpService;
  state: ClusterState;
}

export async function startKubernetes(spec: ClusterSpec): Promise<SimulatedKubernetes> {
  const state: ClusterState = {
    ...buildCluster(spec),
    forbidden: new Set(spec.forbidden),
    hasApplications: spec.hasApplications ?? true,
    replacement: {},
  };
  const service = await serveHttp((request) =>
    request.headers.authorization === `Bearer ${TOKEN}`
      ? answer(state, request)
      : failure(401, 'Unauthorized'),
  );
  const folder = await temporaryFolder('argus-cluster-');
  await folder.write('kubeconfig', kubeconfig({ server: service.url }, { token: TOKEN }));
  return {
    env: {
      KUBECONFIG: join(folder.path, 'kubeconfig'),
      K8S_NAMESPACE_DEFAULT: spec.namespace ?? USUAL_NAMESPACE,
    },
    service,
    state,
    async close(): Promise<void> {
      await Promise.all([service.close(), folder.remove()]);
    },
  };
}

/** The text of a kubeconfig with one cluster and one user. */
export function kubeconfig(cluster: object, user: object): string {
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': 'local',
    contexts: [{ name: 'local', context: { cluster: 'local', user: 'argus' } }],
    clusters: [{ name: 'local', cluster }],
    users: [{ name: 'argus', user }],
  });
}

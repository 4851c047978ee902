// Argo CD's REST API, which answers 403 for a missing application and null for an empty list.
import type { SimulatedBackend } from '../backend.js';
import { type HttpService, type SimulatedReply, serveHttp } from '../http-service.js';
import { buildCluster } from '../kubernetes/charts.js';
import type { ClusterSpec, Manifest } from '../kubernetes/spec.js';

const TOKEN = 'simulated-argocd-token';
const ROUTE = /^\/api\/v1\/applications(?:\/([^/]+))?$/;

interface SimulatedArgoCd extends SimulatedBackend {
  service: HttpService;
  state: { applications: Manifest[] };
}

export async function startArgoCd(spec: ClusterSpec): Promise<SimulatedArgoCd> {
  const state = { applications: buildCluster(spec).objects.filter(({ kind }) => kind === 'Application') };

  const service = await serveHttp(({ path, query, headers }) => {
    if (headers.authorization !== `Bearer ${TOKEN}`) return failure(401, 16, 'invalid session');
    const [route, name] = ROUTE.exec(path) ?? [];
    if (!route) return failure(404, 5, 'Not Found');
    if (!name) return { body: { items: state.applications.length > 0 ? state.applications : null } };
    const namespace = query.get('appNamespace') ?? 'argocd';
    const application = state.applications.find(
      ({ metadata }) => metadata.name === name && metadata.namespace === namespace,
    );
    return application ? { body: application } : failure(403, 7, 'permission denied');
  });
  return {
    env: { ARGOCD_SERVER_URL: service.url, ARGOCD_AUTH_TOKEN: TOKEN },
    service,
    state,
    close: service.close,
  };
}

function failure(status: number, code: number, message: string): SimulatedReply {
  return { status, body: { error: message, code, message } };
}

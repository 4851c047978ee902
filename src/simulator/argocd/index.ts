// Argo CD's REST API, which answers 403 for a missing application and null for an empty list.
import { toIsoSeconds } from '../../core/time.js';
import type { SimulatedBackend } from '../backend.js';
import { type HttpService, type SimulatedReply, serveHttp } from '../http-service.js';
import { buildCluster } from '../kubernetes/charts.js';
import type { ClusterSpec, Manifest } from '../kubernetes/spec.js';

const TOKEN = 'simulated-argocd-token';
const ROUTE = /^\/api\/v1\/applications(?:\/([^/]+))?(?:\/revisions\/([^/]+)\/metadata)?$/;

export interface SimulatedArgoCd extends SimulatedBackend {
  service: HttpService;
  state: { applications: Manifest[] };
}

export async function startArgoCd(spec: ClusterSpec): Promise<SimulatedArgoCd> {
  const state = { applications: buildCluster(spec).objects.filter(({ kind }) => kind === 'Application') };
  const commits = (spec.iocs ?? []).flatMap(({ application }) =>
    application ? (application.history ?? []) : [],
  );

  const service = await serveHttp(({ path, query, headers }) => {
    if (headers.authorization !== `Bearer ${TOKEN}`) return failure(401, 16, 'invalid session');
    const [route, name, revision] = ROUTE.exec(path) ?? [];
    if (!route) return failure(404, 5, 'Not Found');
    if (!name) return { body: { items: state.applications.length > 0 ? state.applications : null } };
    const namespace = query.get('appNamespace') ?? 'argocd';
    const application = state.applications.find(
      ({ metadata }) => metadata.name === name && metadata.namespace === namespace,
    );
    if (!application) return failure(403, 7, 'permission denied');
    if (!revision) return { body: application };
    const commit = commits.find((candidate) => candidate.revision === revision);
    if (!commit) return failure(500, 2, `unable to resolve '${revision}' to a commit SHA`);
    return { body: { author: commit.author, date: toIsoSeconds(commit.time), message: commit.message } };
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

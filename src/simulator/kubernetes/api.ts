// The part of the Kubernetes API that ARGUS uses, with a StatefulSet controller that acts at once.
import { meets, parseSelector } from '../../providers/kubernetes/selectors.js';
import type { SimulatedReply, SimulatedRequest } from '../http-service.js';
import { type Cluster, USUAL_NODE } from './charts.js';
import { logsOf, podOf } from './pods.js';
import type { Manifest, PodSpec } from './spec.js';

const ROUTE =
  /^\/(?:api\/v1|apis\/[^/]+\/[^/]+)(?:\/namespaces\/([^/]+))?\/([^/]+)(?:\/([^/]+))?(?:\/([^/]+))?$/;

export interface ClusterState extends Cluster {
  /** Resources that answer 403, such as `nodes` or `pods/log`. */
  forbidden: Set<string>;
  hasApplications: boolean;
  /** The state of the pod that replaces a deleted one. False, and none comes. */
  replacement: PodSpec | false;
}

export function answer(state: ClusterState, request: SimulatedRequest): SimulatedReply {
  const [, namespace, resource, name, subresource] =
    ROUTE.exec(request.path)?.map((part) => part && decodeURIComponent(part)) ?? [];
  if (!resource || (resource === 'applications' && !state.hasApplications))
    return { status: 404, body: '404 page not found' };
  const right = subresource ? `${resource}/${subresource}` : resource;
  if (state.forbidden.has(right))
    return failure(403, `${resource} is forbidden: User "argus" cannot use resource "${right}"`);

  const objects = state.objects.filter(
    ({ kind, metadata }) =>
      (!namespace || metadata.namespace === namespace) && `${kind.toLowerCase()}s` === resource,
  );
  if (!name) return list(objects, request.query);
  const object = objects.find(({ metadata }) => metadata.name === name);
  if (!object) return failure(404, `${resource} "${name}" not found`);
  if (subresource === 'log') return log(state, object, request.query);
  if (subresource === 'exec') return failure(400, 'Upgrade request required');
  return request.method === 'GET' ? { body: object } : change(state, object, request);
}

export function failure(code: number, message: string): SimulatedReply {
  return { status: code, body: { kind: 'Status', apiVersion: 'v1', status: 'Failure', message, code } };
}

function list(objects: Manifest[], query: URLSearchParams): SimulatedReply {
  const labels = parseSelector(query.get('labelSelector') ?? '');
  const fields = parseSelector(query.get('fieldSelector') ?? '');
  const selected = objects.filter(({ metadata, spec, involvedObject }) => {
    const subject = involvedObject as { name: string } | undefined;
    const known = { 'spec.nodeName': String(spec?.nodeName), 'involvedObject.name': String(subject?.name) };
    return meets(metadata.labels ?? {}, labels) && meets(known, fields);
  });
  const start = Number(query.get('continue') ?? 0);
  const end = start + Number(query.get('limit') ?? selected.length);
  const items = selected.slice(start, end).map(({ kind: _kind, apiVersion: _apiVersion, ...item }) => item);
  return { body: { metadata: { continue: end < selected.length ? String(end) : undefined }, items } };
}

function log({ logs }: ClusterState, { metadata }: Manifest, query: URLSearchParams): SimulatedReply {
  const container = query.get('container');
  const isPrevious = query.get('previous') === 'true';
  const lines = logs.get(
    `${metadata.namespace}/${metadata.name}/${container}${isPrevious ? '/previous' : ''}`,
  );
  const subject = `container "${container}" in pod "${metadata.name}"`;
  if (!lines)
    return failure(
      400,
      isPrevious ? `previous terminated ${subject} not found` : `${subject} is waiting to start`,
    );
  const since = Date.parse(query.get('sinceTime') ?? '') || 0;
  const recent = lines.filter((line) => Date.parse(line.slice(0, line.indexOf(' '))) >= since);
  return { body: `${recent.slice(-Number(query.get('tailLines') ?? 0)).join('\n')}\n` };
}

/** Deletes an object, or scales a workload. */
function change(state: ClusterState, object: Manifest, request: SimulatedRequest): SimulatedReply {
  const body = JSON.parse(request.body.toString() || '{}');
  const uid = body.preconditions?.uid ?? body.metadata?.uid;
  if (uid && uid !== object.metadata.uid)
    return failure(409, `Precondition failed: UID in precondition: ${uid}`);
  const isDeletion = request.method === 'DELETE';
  if (!isDeletion) object.spec = { ...object.spec, replicas: body.spec.replicas };
  const losesPods = isDeletion || body.spec.replicas === 0;
  const isGone = (other: Manifest): boolean =>
    other === object ? isDeletion : losesPods && owns(object, other);
  state.objects = state.objects.filter((other) => !isGone(other));
  if (object.kind === 'Pod') replace(state, object);
  return { body: object };
}

function owns(owner: Manifest, object: Manifest): boolean {
  return object.metadata.ownerReferences?.some(({ uid }) => uid === owner.metadata.uid) ?? false;
}

function replace(state: ClusterState, pod: Manifest): void {
  const workload = state.objects.find((object) => object.kind === 'StatefulSet' && owns(object, pod));
  if (!workload || !state.replacement) return;
  const spec = { startedAt: Date.now(), ...state.replacement };
  state.objects.push(podOf(workload, String(pod.spec?.nodeName ?? USUAL_NODE), spec));
  for (const [key, lines] of logsOf(workload, spec)) state.logs.set(key, lines);
}

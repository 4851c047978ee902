import type * as z from 'zod';
import type { ReadOptions } from '../../core/call.js';
import { BackendError } from '../../core/errors.js';
import { MEGABYTE } from '../../core/files.js';
import type { WritePermit } from '../../core/permit.js';
import { counted } from '../../core/text.js';
import { toIsoSeconds } from '../../core/time.js';
import { lazily } from '../../core/waiting.js';
import { type RestRequest, route } from '../http/requests.js';
import { NoReplyError, StatusError } from '../http/rest-client.js';
import { logLines } from '../log-lines.js';
import { type KubernetesApi, reasonOf } from './api.js';
import { execute } from './exec.js';
import {
  type ClusterEvent,
  type ClusterNode,
  type CommandResult,
  type ConfigMap,
  KUBERNETES,
  type Kubernetes,
  type LogQuery,
  type ObjectName,
  type Pod,
  type PodLogLine,
  WORKLOAD_KINDS,
  type Workload,
  type WorkloadKind,
  type WorkloadName,
} from './types.js';

const DEFAULT_LOG_LINES = 200;
const MAX_LOG_LINES = 10_000;
const MAX_LOG_BYTES = 16 * MEGABYTE;
/** The kubelet's ways of saying, with HTTP 400, that there is no such run to show. */
const NO_LOG_YET =
  /waiting to start|previous terminated container|is not available|is terminated|does not have a host/;

const wire = lazily(() => import('./wire.js'));

export class KubernetesClient implements Kubernetes {
  constructor(
    private readonly api: KubernetesApi,
    private readonly defaultNamespace: string,
  ) {}

  async check(read: ReadOptions): Promise<string> {
    const pods = await this.pods({ namespace: this.defaultNamespace }, read);
    return `${counted(pods.length, 'pod')} in namespace ${this.defaultNamespace}`;
  }

  async pod(pod: ObjectName, read: ReadOptions): Promise<Pod | undefined> {
    return this.api.object(podPath(pod), (await wire()).podSchema, read);
  }

  async pods({ namespace, node }: { namespace?: string; node?: string }, read: ReadOptions): Promise<Pod[]> {
    const query = { fieldSelector: fieldIs('spec.nodeName', node) };
    const { podSchema } = await wire();
    const pods = await this.api.list(`/api/v1${scope(namespace)}/pods`, query, podSchema, read);
    return node ? pods.filter((pod) => pod.node === node) : pods;
  }

  async logs(
    pod: Pod,
    { container, previous, lines = DEFAULT_LOG_LINES, since }: LogQuery,
    read: ReadOptions,
  ): Promise<PodLogLine[]> {
    const query = {
      container: container ?? mainContainer(pod),
      previous: previous || undefined,
      // `limitBytes` is of no use here: it would cut off the newest lines.
      tailLines: Math.min(lines, MAX_LOG_LINES),
      sinceTime: since === undefined ? undefined : toIsoSeconds(since),
      timestamps: true,
    };
    const reply = await this.api.send({
      ...read,
      path: `${podPath(pod)}/log`,
      query,
      // 500 is the API's answer when it cannot reach the node.
      expect: [400, 500],
      maxBytes: MAX_LOG_BYTES,
    });
    if (reply.status < 300) return logLines(reply.body.toString());
    if (NO_LOG_YET.test(reasonOf(reply))) return [];
    throw new BackendError(KUBERNETES, 'error', `The log of ${pod.name} cannot be read: ${reasonOf(reply)}`);
  }

  async events({ namespace, name }: Partial<ObjectName>, read: ReadOptions): Promise<ClusterEvent[]> {
    const query = { fieldSelector: fieldIs('involvedObject.name', name) };
    const { eventSchema } = await wire();
    const events = await this.api.list(`/api/v1${scope(namespace)}/events`, query, eventSchema, read);
    return events
      .filter((event) => !name || event.object.name === name)
      .sort((a, b) => (b.lastSeen ?? 0) - (a.lastSeen ?? 0));
  }

  async node(name: string, read: ReadOptions): Promise<ClusterNode | undefined> {
    return this.api.object(route`/api/v1/nodes/${name}`, (await wire()).nodeSchema, read);
  }

  async nodes(read: ReadOptions): Promise<ClusterNode[]> {
    return this.api.list('/api/v1/nodes', {}, (await wire()).nodeSchema, read);
  }

  async workload(name: WorkloadName, read: ReadOptions): Promise<Workload | undefined> {
    const found = await this.api.object(workloadPath(name), (await wire()).workloadSchema, read);
    return found && { ...found, kind: name.kind };
  }

  async workloads(namespace: string | undefined, read: ReadOptions): Promise<Workload[]> {
    const { workloadSchema } = await wire();
    // The items of a list do not repeat their kind.
    const lists = WORKLOAD_KINDS.map(async (kind) => {
      const found = await this.api.list(workloadsPath(kind, namespace), {}, workloadSchema, read);
      return found.map((workload) => ({ ...workload, kind }));
    });
    return (await Promise.all(lists)).flat();
  }

  async configMaps(namespace: string, labelSelector: string, read: ReadOptions): Promise<ConfigMap[]> {
    const { configMapSchema } = await wire();
    return this.api.list(`/api/v1${scope(namespace)}/configmaps`, { labelSelector }, configMapSchema, read);
  }

  object<T>(path: string, schema: z.ZodType<T>, read: ReadOptions): Promise<T | undefined> {
    return this.api.object(path, schema, read);
  }

  objects<T>(path: string, schema: z.ZodType<T>, read: ReadOptions): Promise<T[]> {
    return this.api.list(path, {}, schema, read);
  }

  exec(pod: Pod, command: readonly string[], timeoutMs: number, read: ReadOptions): Promise<CommandResult> {
    const query = { container: mainContainer(pod), command, stdout: true, stderr: true };
    return execute(this.api, { ...read, path: `${podPath(pod)}/exec`, query, timeoutMs });
  }

  deletePod(pod: Pod, permit: WritePermit): Promise<boolean> {
    return this.delete(podPath(pod), pod.uid, permit);
  }

  deleteWorkload(workload: Workload, permit: WritePermit): Promise<boolean> {
    return this.delete(workloadPath(workload), workload.uid, permit);
  }

  scale(workload: Workload, replicas: number, permit: WritePermit): Promise<boolean> {
    return this.change({
      method: 'PATCH',
      path: `${workloadPath(workload)}/scale`,
      headers: { 'content-type': 'application/merge-patch+json' },
      body: { metadata: { uid: workload.uid }, spec: { replicas } },
      permit,
    });
  }

  private delete(path: string, uid: string | undefined, permit: WritePermit): Promise<boolean> {
    const body = { apiVersion: 'v1', kind: 'DeleteOptions', preconditions: { uid } };
    return this.change({ method: 'DELETE', path, body, permit });
  }

  private async change(request: RestRequest): Promise<boolean> {
    try {
      // 409 is the answer to a UID that no longer matches.
      return (await this.api.send({ ...request, expect: [404, 409] })).status < 300;
    } catch (error) {
      const isUnanswered = error instanceof NoReplyError && error.mayHaveArrived;
      if (!isUnanswered && !(error instanceof StatusError && error.reply.status >= 500)) throw error;
      const message = `Outcome unknown: the change was sent and may have been made. ${error.message} Look before trying again.`;
      throw new BackendError(KUBERNETES, 'unavailable', message, { outcome: 'unknown' });
    }
  }
}

function scope(namespace: string | undefined): string {
  return namespace === undefined ? '' : route`/namespaces/${namespace}`;
}

function podPath({ namespace, name }: ObjectName): string {
  return route`/api/v1/namespaces/${namespace}/pods/${name}`;
}

function workloadsPath(kind: WorkloadKind, namespace: string | undefined): string {
  return `/apis/apps/v1${scope(namespace)}/${kind.toLowerCase()}s`;
}

function workloadPath({ kind, namespace, name }: WorkloadName): string {
  return workloadsPath(kind, namespace) + route`/${name}`;
}

function fieldIs(field: string, value: string | undefined): string | undefined {
  return value && `${field}=${value.replace(/[\\,=]/g, '\\$&')}`;
}

/** Both charts name the IOC's container as its workload. An injected sidecar may come before it. */
function mainContainer({ name: podName, containers }: Pod): string | undefined {
  return (containers.find(({ name }) => podName.startsWith(`${name}-`)) ?? containers[0])?.name;
}

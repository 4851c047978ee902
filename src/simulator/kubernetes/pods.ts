// A pod, its events and its logs, as the API would show them.
import { randomUUID } from 'node:crypto';
import { DAY, MINUTE, toIso, toIsoSeconds } from '../../core/time.js';
import type { ContainerSpec, LogSpec, Manifest, PodSpec } from './spec.js';

const INIT_CONTAINER = 'init-container-git';
const USUAL_AGE = 5 * DAY;
const BOOT_LOG = ['Starting iocInit', 'iocRun: All initialization complete'];

export interface PodTemplate {
  metadata: { labels: Record<string, string> };
  spec: { containers: { name: string; image: string; resources: object }[]; hostNetwork?: boolean };
}

/** The first pod of a StatefulSet. */
export function podOf(workload: Manifest, node: string, pod: PodSpec = {}): Manifest {
  const { name, namespace, uid = '' } = workload.metadata;
  const template = workload.spec?.template as PodTemplate;
  const [{ image = '' } = {}] = template.spec.containers;
  const startedAt = startOf(pod);
  const waiting = pod.init?.waiting ? 'PodInitializing' : pod.waiting;
  const ready = pod.ready ?? !(waiting || pod.unschedulable);
  const hasRun = !pod.unschedulable && (!waiting || (pod.restarts ?? 0) > 0);
  const since = toIsoSeconds(pod.lastTermination?.finishedAt ?? startedAt);
  const initDone = { terminated: { reason: 'Completed', exitCode: 0, finishedAt: toIsoSeconds(startedAt) } };
  const scheduled = {
    startTime: toIsoSeconds(Math.min(startedAt, pod.lastTermination?.finishedAt ?? startedAt)),
    podIP: '127.0.0.1',
    conditions: [{ type: 'Ready', status: ready ? 'True' : 'False', lastTransitionTime: since }],
    containerStatuses: [{ name, image, ready, ...statusOf({ ...pod, waiting }, startedAt) }],
    initContainerStatuses: pod.init && [
      {
        name: INIT_CONTAINER,
        image,
        ready: !pod.init.waiting,
        ...statusOf(pod.init, startedAt),
        ...(!pod.init.waiting && { state: initDone }),
      },
    ],
  };
  const unscheduled = {
    conditions: [
      {
        type: 'PodScheduled',
        status: 'False',
        reason: 'Unschedulable',
        message: pod.unschedulable,
        lastTransitionTime: since,
      },
    ],
  };
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      name: `${name}-0`,
      namespace,
      uid: randomUUID(),
      labels: template.metadata.labels,
      creationTimestamp: scheduled.startTime,
      deletionTimestamp: pod.terminating ? toIsoSeconds(Date.now() - MINUTE) : undefined,
      ownerReferences: [{ apiVersion: 'apps/v1', kind: 'StatefulSet', name, uid, controller: true }],
    },
    spec: {
      ...template.spec,
      nodeName: pod.unschedulable ? undefined : node,
      initContainers: pod.init && [{ name: INIT_CONTAINER, image }],
    },
    status: {
      phase: pod.phase ?? (hasRun ? 'Running' : 'Pending'),
      ...(pod.unschedulable ? unscheduled : scheduled),
    },
  };
}

function startOf({ startedAt, lastTermination }: PodSpec): number {
  return startedAt ?? lastTermination?.finishedAt ?? Date.now() - USUAL_AGE;
}

function statusOf(
  { waiting, message, restarts = 0, lastTermination: last }: ContainerSpec,
  startedAt: number,
): object {
  return {
    restartCount: restarts,
    state: waiting
      ? { waiting: { reason: waiting, message } }
      : { running: { startedAt: toIsoSeconds(startedAt) } },
    lastState: { terminated: last && { ...last, finishedAt: toIsoSeconds(last.finishedAt) } },
  };
}

export function eventsOf(
  { metadata: { name, namespace, uid } }: Manifest,
  { events = [] }: PodSpec = {},
): Manifest[] {
  return events.map(({ time = Date.now() - MINUTE, type = 'Warning', count = 1, ...event }, index) => ({
    apiVersion: 'v1',
    kind: 'Event',
    metadata: { name: `${name}.${index}`, namespace },
    involvedObject: { kind: 'Pod', name, namespace, uid },
    ...event,
    type,
    count,
    firstTimestamp: toIsoSeconds(time),
    lastTimestamp: toIsoSeconds(time),
  }));
}

/** Timestamped lines under `namespace/pod/container`, with `/previous` added for the run before. */
export function logsOf({ metadata: { name, namespace } }: Manifest, pod: PodSpec = {}): [string, string[]][] {
  const log = pod.log ?? (pod.waiting || pod.init?.waiting ? undefined : BOOT_LOG);
  const containers: [string, ContainerSpec | undefined][] = [
    [name, { ...pod, log }],
    [INIT_CONTAINER, pod.init],
  ];
  return containers.flatMap(([container, spec]) => {
    const key = `${namespace}/${name}-0/${container}`;
    const ended = spec?.lastTermination?.finishedAt ?? startOf(pod);
    const runs: [string, LogSpec | undefined, number][] = [
      [key, spec?.log, startOf(pod)],
      [`${key}/previous`, spec?.previousLog, ended],
    ];
    return runs.flatMap(([path, lines, time]): [string, string[]][] =>
      lines ? [[path, stamped(lines, time)]] : [],
    );
  });
}

/** The containers have a terminal, so their lines end in CR. */
function stamped(lines: LogSpec, usualTime: number): string[] {
  return lines.map((line) =>
    typeof line === 'string' ? `${toIso(usualTime)} ${line}\r` : `${toIso(line.time)} ${line.text}\r`,
  );
}

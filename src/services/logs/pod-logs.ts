// Pod log lines: from Loki, which outlives a pod, else from the pod itself.
import type { ReadOptions } from '../../core/call.js';
import { BackendError, configured, invalid, messageOf } from '../../core/errors.js';
import { listed } from '../../core/text.js';
import { toIso } from '../../core/time.js';
import { type Container, KUBERNETES, type Pod } from '../../providers/kubernetes/types.js';
import { LOKI, type Loki, type LokiLine, type LokiQuery } from '../../providers/loki/index.js';
import type { Iocs } from '../cluster/types.js';
import type { PodLogLines } from './types.js';

/** Kubernetes cannot search a log, so this much of its end is read. */
const SEARCHED_LINES = 10_000;

const BOTH_SOURCES_MS = 10_000;
/** What a Loki that hangs must leave for the pod's own log. */
const OWN_LOG_MS = 2000;

type Line = Omit<LokiLine, 'time'> & { time?: number };

interface Needs {
  loki: Loki | undefined;
  iocs: Iocs;
}

export async function podLines(
  { loki, iocs }: Needs,
  query: LokiQuery,
  read: ReadOptions,
): Promise<PodLogLines> {
  const { pod } = query;
  if (pod === undefined || !iocs.hasKubernetes) {
    const setting = iocs.hasKubernetes
      ? `${LOKI.setting} to search all pods, or give pod to read that pod's own log`
      : `${LOKI.setting}, or ${KUBERNETES.setting} to read a pod's own log`;
    return fromLoki(configured(loki, { ...LOKI, setting }), query, read);
  }
  const endsAt = performance.now() + BOTH_SOURCES_MS;
  const ownLog = (): Promise<PodLogLines> => fromPod(iocs, pod, query, { ...read, endsAt });
  if (!loki) return ownLog();

  let found: PodLogLines;
  try {
    found = await fromLoki(loki, query, { ...read, endsAt: endsAt - OWN_LOG_MS });
  } catch (error) {
    const own = await ownLog().catch(() => Promise.reject(error));
    return { ...own, note: `${messageOf(error)} These lines are from the pod's own log.` };
  }
  if (found.logs.length > 0) return found;
  return ownLog().catch((error: unknown) => ({
    ...found,
    note: `Loki has no such line. ${messageOf(error)}`,
  }));
}

async function fromLoki(loki: Loki, query: LokiQuery, read: ReadOptions): Promise<PodLogLines> {
  const lines = await loki.lines({ ...query, limit: query.limit + 1 }, read);
  return present('loki', lines, query.limit);
}

async function fromPod(iocs: Iocs, name: string, query: LokiQuery, read: ReadOptions): Promise<PodLogLines> {
  const { namespace, text = '', window, limit } = query;
  const pod = await iocs.podOrIoc({ name, namespace }, read);
  if (!pod) {
    const message = `There is no pod "${name}" in the namespace ${namespace ?? iocs.defaultNamespace}. Find it with list_iocs.`;
    throw new BackendError(KUBERNETES, 'resource_not_found', message);
  }
  // Blank lines are dropped, so more are asked for than can be shown.
  const tail = { lines: text ? SEARCHED_LINES : 3 * limit + 1, since: window.start };
  const runs = containersOf(pod, query.container).flatMap(({ name: container, restartCount }) =>
    (restartCount > 0 ? [true, false] : [false]).map(async (previous): Promise<Line[]> => {
      const lines = await iocs.logs(pod, { ...tail, container, previous }, read);
      return lines.map((line) => ({ ...line, namespace: pod.namespace, pod: pod.name, container }));
    }),
  );
  const logs = await Promise.all(runs);
  const newestFirst = logs
    .flat()
    .filter((line) => line.text.includes(text) && (line.time ?? window.start) >= window.start)
    .reverse()
    .sort((a, b) => (b.time ?? 0) - (a.time ?? 0));
  const isPartial = logs.some((lines) => lines.length >= SEARCHED_LINES);
  const note = isPartial
    ? `Only the last ${SEARCHED_LINES} lines of each container were searched.`
    : undefined;
  return { ...present('kubernetes', newestFirst, limit), note };
}

function containersOf(pod: Pod, wanted: string | undefined): Container[] {
  const all = [...pod.initContainers, ...pod.containers];
  const chosen = all.filter(({ name }) => wanted === undefined || name === wanted);
  if (chosen.length > 0) return chosen;
  throw invalid(`${pod.name} has no container "${wanted}". It has: ${listed(all.map(({ name }) => name))}.`);
}

function present(source: PodLogLines['source'], lines: Line[], limit: number): PodLogLines {
  const advice = `Only the newest ${limit} lines are shown. Raise limit, or narrow the search.`;
  return {
    source,
    logs: lines.slice(0, limit).map(({ time, namespace, pod, container, text }) => ({
      timestamp: time === undefined ? null : toIso(time),
      namespace: namespace ?? null,
      pod: pod ?? null,
      container: container ?? null,
      line: text,
    })),
    truncated: lines.length > limit ? advice : undefined,
  };
}

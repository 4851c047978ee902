import type { ReadOptions } from '../../core/call.js';
import { messageOf } from '../../core/errors.js';
import { counted, listed } from '../../core/text.js';
import type { Pod } from '../../providers/kubernetes/types.js';
import type { Devices } from '../devices/types.js';
import type { Iocs, PodSummary } from './types.js';

/** Leaves room for the rest of a result, and holds about a hundred IOCs. */
const PAGE_BYTES = 20_000;

export interface IocList {
  ioc_count: number;
  not_ready_count: number;
  next_offset?: number;
  truncated?: string;
  note?: string;
  iocs: PodSummary[];
}

export interface IocListNeeds {
  iocs: Iocs;
  devices: Pick<Devices, 'all' | 'directories'>;
}

/** The pods of IOCs, with those in trouble first, so that the first page shows them. */
export async function listIocs(
  needs: IocListNeeds,
  namespace: string | undefined,
  offset: number,
  read: ReadOptions,
): Promise<IocList> {
  const { iocs } = needs;
  const [pods, workloads] = await Promise.all([
    iocs.allPods([namespace], read),
    // They only add the note on IOCs without a pod.
    iocs.allWorkloads([namespace], read).catch(() => undefined),
  ]);
  let doubt: string | undefined;
  const confirmed = await confirmedByDirectory(needs, pods.all, read).catch((error: unknown) => {
    doubt = `IOCs that only the directory can tell from other pods are missing. ${messageOf(error)}`;
    return [];
  });
  const all = [...pods.items, ...confirmed].map((pod) => iocs.summaryOf(pod));
  all.sort((a, b) => Number(a.ready) - Number(b.ready) || (a.name < b.name ? -1 : 1));
  const podless = (workloads?.items ?? []).flatMap((workload) => {
    const name = iocs.nameOf(workload) ?? workload.name;
    if (pods.of({ name, namespace: workload.namespace })) return [];
    return workload.replicas === 0 ? `${name} (stopped)` : name;
  });
  const end = endOfPage(all, offset);
  const paging = {
    next_offset: end,
    truncated: `Showing ${offset + 1} to ${end} of ${all.length}. Call again with offset ${end}.`,
  };
  return {
    ioc_count: all.length,
    not_ready_count: all.filter(({ ready }) => !ready).length,
    ...(end < all.length && paging),
    note: doubt ?? noteOn(all.length, podless, namespace ?? iocs.defaultNamespace),
    iocs: all.slice(offset, end),
  };
}

/** Of the pods that the site's selector only may mean, those that a directory knows as IOCs. */
async function confirmedByDirectory(
  { iocs, devices }: IocListNeeds,
  pods: readonly Pod[],
  read: ReadOptions,
): Promise<Pod[]> {
  const doubtful = pods.filter((pod) => iocs.possibleNameOf(pod) && !iocs.nameOf(pod));
  if (doubtful.length === 0 || devices.directories.length === 0) return [];
  const known = (await devices.all(read)).devices.flatMap(({ ioc }) => ioc?.name.toLowerCase() ?? []);
  const names = new Set(known);
  return doubtful.filter((pod) => names.has(iocs.possibleNameOf(pod)?.toLowerCase() ?? ''));
}

function endOfPage(all: readonly PodSummary[], offset: number): number {
  let end = offset;
  for (let bytes = 0; end < all.length && bytes < PAGE_BYTES; end++) bytes += JSON.stringify(all[end]).length;
  return end;
}

function noteOn(podCount: number, podless: string[], namespace: string): string | undefined {
  if (podless.length > 0)
    return `${counted(podless.length, 'further IOC')} without a pod: ${listed(podless, 30)}.`;
  if (podCount > 0) return undefined;
  return `No pod in namespace ${namespace} is labelled as an IOC. Check the namespace and K8S_IOC_LABEL_SELECTOR_TEMPLATE.`;
}

import type { ReadOptions } from '../../core/call.js';
import { messageOf } from '../../core/errors.js';
import { countThatFit } from '../../core/json.js';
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
  const { confirmed, doubt } = await confirmedByDirectory(needs, pods.all, read);
  const all = [...pods.items, ...confirmed].map((pod) => iocs.summaryOf(pod));
  all.sort((a, b) => Number(a.ready) - Number(b.ready) || (a.name < b.name ? -1 : 1));
  const podless = (workloads?.items ?? []).flatMap((workload) => {
    const name = iocs.nameOf(workload) ?? workload.name;
    if (pods.of({ name, namespace: workload.namespace })) return [];
    return workload.replicas === 0 ? `${name} (stopped)` : name;
  });
  const end = offset + countThatFit(all.slice(offset), PAGE_BYTES);
  const paging = {
    next_offset: end,
    truncated: `Showing ${offset + 1} to ${end} of ${all.length}. Call again with offset ${end}.`,
  };
  const notes = [
    doubt && `IOCs that only the directory can tell from other pods may be missing. ${doubt}`,
    podless.length > 0 && `${counted(podless.length, 'further IOC')} without a pod: ${listed(podless, 30)}.`,
  ].filter(Boolean);
  const none = `No pod in namespace ${namespace ?? iocs.defaultNamespace} is labelled as an IOC. Check the namespace and K8S_IOC_LABEL_SELECTOR_TEMPLATE.`;
  if (notes.length === 0 && all.length === 0) notes.push(none);
  return {
    ioc_count: all.length,
    not_ready_count: all.filter(({ ready }) => !ready).length,
    ...(end < all.length && paging),
    note: notes.join(' ') || undefined,
    iocs: all.slice(offset, end),
  };
}

/** A selector such as `app={ioc_name}` fits other pods too, so those that it picks count only if a directory agrees. */
async function confirmedByDirectory(
  { iocs, devices }: IocListNeeds,
  pods: readonly Pod[],
  read: ReadOptions,
): Promise<{ confirmed: Pod[]; doubt?: string }> {
  const doubtful = pods.filter((pod) => iocs.possibleNameOf(pod) && !iocs.nameOf(pod));
  if (doubtful.length === 0 || devices.directories.length === 0) return { confirmed: [] };
  try {
    const known = await devices.all(read);
    const names = new Set(known.devices.flatMap(({ ioc }) => ioc?.name.toLowerCase() ?? []));
    const confirmed = doubtful.filter((pod) => names.has(iocs.possibleNameOf(pod)?.toLowerCase() ?? ''));
    return { confirmed, doubt: known.gaps[0]?.message };
  } catch (error) {
    return { confirmed: [], doubt: messageOf(error) };
  }
}

// Lists of pods and workloads, indexed so that each IOC is found without a further request.
import { unique } from '../../core/collections.js';
import type { Pod, Workload } from '../../providers/kubernetes/types.js';
import type { Conventions } from './conventions.js';
import type { IocRef, Listing } from './types.js';

/** A pod that a directory names ranks just below the site's selector. */
const NAMED_POD_RANK = 0.5;

interface Match<Item> {
  item: Item;
  rank: number;
}

export class ObjectListing<Item extends Pod | Workload> implements Listing<Item> {
  readonly all: Item[];
  /** Those that are labelled as IOCs. */
  readonly items: Item[];
  private readonly byIocName: Map<string, Match<Item>[]>;
  private readonly byName: Map<string, Item[]>;

  /** @param home the namespace of an IOC that names none, if the site has set one */
  constructor(
    objects: readonly Item[],
    conventions: Conventions,
    private readonly home: string | undefined,
  ) {
    // A Job that shares an IOC's labels, such as a Helm test, is not that IOC.
    this.all = objects.filter(({ owner }) => owner?.kind !== 'Job');
    const matches = this.all.flatMap((item) =>
      conventions
        .namesOf(item)
        .flatMap((name, rank) => (name ? { name: name.toLowerCase(), item, rank } : [])),
    );
    this.items = this.all.filter(({ labels }) => conventions.iocOf(labels));
    this.byIocName = Map.groupBy(matches, ({ name }) => name);
    this.byName = Map.groupBy(this.all, ({ name }) => name);
  }

  of(ioc: IocRef): Item | undefined {
    const [namespace, another] = this.namespacesOf(ioc);
    if (another) return undefined;
    const matches = this.matches(ioc).filter(({ item }) => item.namespace === namespace);
    return matches.sort((a, b) => a.rank - b.rank || preferred(a.item, b.item))[0]?.item;
  }

  /** Where the IOC is. Several, when it names no namespace and beamlines share its name. */
  namespacesOf(ioc: IocRef): string[] {
    const known = ioc.namespace ?? this.home;
    if (known) return [known];
    const items = this.matches(ioc).map(({ item }) => item);
    const likely = items.filter(({ namespace, labels }) =>
      ioc.beamline ? labels.beamline?.toLowerCase() === ioc.beamline.toLowerCase() : namespace === 'default',
    );
    return unique((likely.length > 0 ? likely : items).map(({ namespace }) => namespace));
  }

  private matches({ name, pod = '' }: IocRef): Match<Item>[] {
    const named = (this.byName.get(pod) ?? []).map((item) => ({ item, rank: NAMED_POD_RANK }));
    return [...named, ...(this.byIocName.get(name.toLowerCase()) ?? [])];
  }
}

/** False for what is on its way out, and may have a successor under another name. */
export function isCurrent(item: Pod | Workload): boolean {
  if (item.deletedAt !== undefined) return false;
  return 'phase' in item ? item.phase !== 'Failed' && item.phase !== 'Succeeded' : item.replicas > 0;
}

function preferred(a: Pod | Workload, b: Pod | Workload): number {
  return Number(isCurrent(b)) - Number(isCurrent(a)) || (b.createdAt ?? 0) - (a.createdAt ?? 0);
}

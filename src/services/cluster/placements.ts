// Finds an IOC's pod and workload. One list per namespace tells where they are; after that, each costs one GET.
import { Cache } from '../../core/cache.js';
import type { ReadOptions } from '../../core/call.js';
import { unique } from '../../core/collections.js';
import { BackendError, configured } from '../../core/errors.js';
import { listed } from '../../core/text.js';
import { isOutOfReach } from '../../providers/kubernetes/api.js';
import { KUBERNETES, type Kubernetes, type Pod, type Workload } from '../../providers/kubernetes/types.js';
import type { Conventions } from './conventions.js';
import { isCurrent, ObjectListing } from './listings.js';
import type { IocRef, Namespaces } from './types.js';
import { Whereabouts } from './whereabouts.js';

const UNSET_NAMESPACE = 'default';

/** How to read one kind of object. */
interface Kind<Item extends Pod | Workload> {
  known: Whereabouts<ObjectListing<Item>>;
  list(namespace: string, read: ReadOptions): Promise<Item[]>;
  reread(item: Item, read: ReadOptions): Promise<Item | undefined>;
}

export class Placements {
  /** Undefined when the site has set no namespace, and IOCs are sought in all of them. */
  readonly home: string | undefined;
  readonly pods: Kind<Pod>;
  readonly workloads: Kind<Workload>;
  private readonly everywhere: Cache<ObjectListing<Workload>>;

  constructor(
    private readonly provider: Kubernetes | undefined,
    private readonly conventions: Conventions,
    defaultNamespace: string,
    ttlMs: number,
  ) {
    this.home = defaultNamespace === UNSET_NAMESPACE ? undefined : defaultNamespace;
    this.everywhere = new Cache({ ttlMs, maxSize: 1 });
    this.pods = {
      known: new Whereabouts(ttlMs),
      list: (namespace, read) => this.kubernetes.pods({ namespace }, read),
      reread: (pod, read) => this.kubernetes.pod(pod, read),
    };
    this.workloads = {
      known: new Whereabouts(ttlMs),
      list: (namespace, read) => this.kubernetes.workloads(namespace, read),
      reread: (workload, read) => this.kubernetes.workload(workload, read),
    };
  }

  get kubernetes(): Kubernetes {
    return configured(this.provider, KUBERNETES);
  }

  async find<Item extends Pod | Workload>(
    kind: Kind<Item>,
    ref: IocRef,
    read: ReadOptions,
  ): Promise<Item | undefined> {
    const namespace = await this.namespaceOf(ref, read);
    const ioc = { ...ref, namespace };
    const remembered = kind.known.remembered(namespace, read)?.of(ioc);
    const live = remembered && isCurrent(remembered) ? await kind.reread(remembered, read) : undefined;
    if (live && isCurrent(live)) return live;
    return (await this.listIn(kind, namespace, read)).of(ioc);
  }

  async all<Item extends Pod | Workload>(
    kind: Kind<Item>,
    wanted: Namespaces,
    read: ReadOptions,
  ): Promise<ObjectListing<Item>> {
    const namespaces = await this.namespacesFor(wanted, read);
    const listings = await Promise.all(namespaces.map((namespace) => this.listIn(kind, namespace, read)));
    return this.indexed(listings.flatMap(({ all }) => all));
  }

  private listIn<Item extends Pod | Workload>(
    kind: Kind<Item>,
    namespace: string,
    read: ReadOptions,
  ): Promise<ObjectListing<Item>> {
    return kind.known.list(namespace, read, async (signal) =>
      this.indexed(await kind.list(namespace, { signal, fresh: read.fresh })),
    );
  }

  private indexed<Item extends Pod | Workload>(items: readonly Item[]): ObjectListing<Item> {
    return new ObjectListing(items, this.conventions, this.home);
  }

  private async namespaceOf(ioc: IocRef, read: ReadOptions): Promise<string> {
    const known = ioc.namespace ?? this.home;
    const found = known ? [known] : (await this.workloadsEverywhere(read)).namespacesOf(ioc);
    if (found.length <= 1) return found[0] ?? UNSET_NAMESPACE;
    const message = `An IOC ${ioc.name} runs in each of the namespaces ${listed(found)}. Set K8S_NAMESPACE_DEFAULT to yours.`;
    throw new BackendError(KUBERNETES, 'error', message);
  }

  private async namespacesFor(wanted: Namespaces, read: ReadOptions): Promise<string[]> {
    const given = unique(
      (wanted.length > 0 ? wanted : [undefined]).map((namespace) => namespace ?? this.home),
    );
    const named = given.filter((namespace) => namespace !== undefined);
    if (named.length === given.length) return named;
    const found = (await this.workloadsEverywhere(read)).items.map(({ namespace }) => namespace);
    return unique([...named, ...(found.length > 0 ? found : [UNSET_NAMESPACE])]);
  }

  private workloadsEverywhere(read: ReadOptions): Promise<ObjectListing<Workload>> {
    const { kubernetes } = this;
    return this.everywhere.get('all', read, async (signal) => {
      const workloads = await kubernetes.workloads(undefined, { signal }).catch((error: unknown) => {
        // A role that covers one namespace cannot look further, which leaves the default one.
        if (isOutOfReach(error)) return [];
        throw error;
      });
      return this.indexed(workloads.filter(({ labels }) => this.conventions.iocOf(labels)));
    });
  }
}

// Finds an IOC's Argo CD application. Once its name is known, it costs one GET.
import { LRUCache } from 'lru-cache';
import type { ReadOptions } from '../../core/call.js';
import { unique } from '../../core/collections.js';
import { BackendError, configured } from '../../core/errors.js';
import { TIMED_OUT, within } from '../../core/waiting.js';
import { type Application, type ApplicationName, ARGOCD, type ArgoCd } from '../../providers/argocd/types.js';
import type { Workload } from '../../providers/kubernetes/types.js';
import { ApplicationListing, applicationNamed, trackedBy } from './application-listing.js';
import type { Placements } from './placements.js';
import type { IocRef, Listing, Namespaces } from './types.js';

/** Workloads only help to find applications, so a Kubernetes that hangs must not hold up Argo CD's answer. */
const WORKLOAD_PATIENCE_MS = 500;
const MAX_REMEMBERED_NAMES = 10_000;

export class Applications {
  private readonly names: LRUCache<string, ApplicationName>;

  constructor(
    private readonly provider: ArgoCd | undefined,
    private readonly placements: Placements,
    private readonly ttlMs: number,
  ) {
    this.names = new LRUCache({ max: MAX_REMEMBERED_NAMES, ttl: Math.ceil(ttlMs) });
  }

  private get argoCd(): ArgoCd {
    return configured(this.provider, ARGOCD);
  }

  async find(ioc: IocRef, read: ReadOptions): Promise<Application | undefined> {
    const key = JSON.stringify([ioc.name, ioc.namespace, ioc.app, ioc.beamline]);
    const known = read.fresh ? undefined : this.names.get(key);
    const found = await this.search(ioc, known ?? (ioc.app ? applicationNamed(ioc.app) : undefined), read);
    if (!found) this.names.delete(key);
    else if (found.name !== known?.name && this.ttlMs > 0) {
      this.names.set(key, { name: found.name, namespace: found.namespace });
    }
    return found;
  }

  async all(namespaces: Namespaces, read: ReadOptions): Promise<Listing<Application>> {
    const { placements } = this;
    const [listing, workloads] = await Promise.all([
      this.list(namespaces, read),
      ifQuick(placements.all(placements.workloads, namespaces, read)),
    ]);
    if (listing.gap && listing.items.length === 0) throw listing.gap;
    return { items: listing.items, of: (ioc) => listing.of(this.withNamespace(ioc), workloads?.of(ioc)) };
  }

  private async search(
    ioc: IocRef,
    known: ApplicationName | undefined,
    read: ReadOptions,
  ): Promise<Application | undefined> {
    const { argoCd, placements } = this;
    let refusal: BackendError | undefined;
    const readNamed = async (name: ApplicationName | undefined): Promise<Application | undefined> =>
      name &&
      argoCd.application(name, read).catch((error: unknown) => {
        if (!(error instanceof BackendError) || error.failure !== 'error') throw error;
        refusal ??= error;
        return undefined;
      });

    const remembered = await readNamed(known);
    if (remembered) return remembered;
    const readingWorkload = placements.find(placements.workloads, ioc, read);
    const early = await ifQuick(readingWorkload);
    const tracked = await readNamed(trackedBy(early));
    if (tracked) return tracked;

    const listing = await this.list([early?.namespace ?? ioc.namespace], read);
    const among = (workload: Workload | undefined): Application | undefined =>
      listing.of(this.withNamespace(ioc), workload);
    const found = among(early) ?? among(await readingWorkload.catch(() => undefined));
    const doubt = refusal ?? listing.gap;
    if (!found && doubt) throw doubt;
    return found;
  }

  private async list(namespaces: Namespaces, read: ReadOptions): Promise<ApplicationListing> {
    const named = unique(
      [undefined, ...namespaces].flatMap((namespace) => namespace ?? this.placements.home ?? []),
    );
    return new ApplicationListing(await this.argoCd.applications(named, read));
  }

  private withNamespace(ioc: IocRef): IocRef {
    return { ...ioc, namespace: ioc.namespace ?? this.placements.home };
  }
}

/** Undefined when it fails or is slow. */
async function ifQuick<T>(work: Promise<T>): Promise<T | undefined> {
  const result = await within(WORKLOAD_PATIENCE_MS, work).catch(() => undefined);
  return result === TIMED_OUT ? undefined : result;
}

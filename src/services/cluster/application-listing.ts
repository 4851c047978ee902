// From an IOC to its Argo CD application: by the workload's tracking annotation, else by the charts' naming.
import { unique } from '../../core/collections.js';
import type { BackendError } from '../../core/errors.js';
import type { Application, ApplicationList, ApplicationName } from '../../providers/argocd/types.js';
import type { Workload } from '../../providers/kubernetes/types.js';
import type { IocRef } from './types.js';

/** Argo CD's command line writes `namespace/name`, and its tracking values `namespace_name`. */
export function applicationNamed(text: string): ApplicationName {
  const [first = text, second] = text.split(/[/_]/, 2);
  return second ? { namespace: first, name: second } : { name: first };
}

/** The annotation is trusted only when it names the object that carries it, because it gets copied. */
export function trackedBy(workload: Workload | undefined): ApplicationName | undefined {
  const [application, groupAndKind, object] = workload?.trackingId?.split(':') ?? [];
  if (!workload || !application || !groupAndKind?.endsWith(`/${workload.kind}`)) return undefined;
  return object === `${workload.namespace}/${workload.name}` ? applicationNamed(application) : undefined;
}

export class ApplicationListing {
  readonly items: Application[];
  readonly gap?: BackendError;
  private readonly byName: Map<string, Application[]>;
  private readonly byIocLabel: Map<string | undefined, Application[]>;
  private readonly byWorkload: Map<string, { application: Application }[]>;

  constructor({ items, gap }: ApplicationList) {
    this.items = items;
    this.gap = gap;
    this.byName = Map.groupBy(items, ({ name }) => name.toLowerCase());
    this.byIocLabel = Map.groupBy(items, ({ labels }) => labels.iocname?.toLowerCase());
    const managed = items.flatMap((application) =>
      application.workloads.map(({ name }) => ({ name, application })),
    );
    this.byWorkload = Map.groupBy(managed, ({ name }) => name);
  }

  /** The first clue that fits exactly one application. */
  of(ioc: IocRef, workload: Workload | undefined): Application | undefined {
    return this.candidates(ioc, workload).find((fitting) => fitting.length === 1)?.[0];
  }

  /** For each clue, the most reliable first, the applications that fit it. */
  candidates(ioc: IocRef, workload: Workload | undefined): Application[][] {
    const name = ioc.name.toLowerCase();
    const namespace = workload?.namespace ?? ioc.namespace;
    const beamline = ioc.beamline ?? workload?.labels.beamline;
    const epik8s = (prefix: string | undefined): Application[] =>
      prefix
        ? ['ioc', 'softioc'].flatMap((ending) => this.named({ name: `${prefix}-${name}-${ending}` }))
        : [];
    // Beamlines reuse IOC names, so a clue that is only such a name counts only in the IOC's namespace.
    const here = (applications: Application[] = []): Application[] =>
      unique(applications).filter(
        ({ destinationNamespace: target }) => !namespace || !target || target === namespace,
      );
    return [
      this.named(ioc.app ? applicationNamed(ioc.app) : undefined),
      this.named(trackedBy(workload)),
      here(this.byWorkload.get(workload?.name ?? name)?.map(({ application }) => application)),
      epik8s(beamline),
      here(this.byIocLabel.get(name)),
      epik8s(namespace),
      here(this.named({ name })),
      here(this.named(workload?.trackingLabel ? applicationNamed(workload.trackingLabel) : undefined)),
    ];
  }

  private named(wanted: ApplicationName | undefined): Application[] {
    const found = (wanted && this.byName.get(wanted.name.toLowerCase())) ?? [];
    return found.filter(
      ({ namespace }) => !wanted?.namespace || !namespace || namespace === wanted.namespace,
    );
  }
}

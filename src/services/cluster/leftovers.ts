// IOC workloads that nobody manages any more, and that may still be talking to the hardware.
import type { ReadOptions } from '../../core/call.js';
import { ArgusError, configured, messageOf } from '../../core/errors.js';
import { counted, listed } from '../../core/text.js';
import { DAY } from '../../core/time.js';
import { ARGOCD, type ArgoCd } from '../../providers/argocd/types.js';
import { KUBERNETES, type Kubernetes, type Workload } from '../../providers/kubernetes/types.js';
import type { Devices, Ioc } from '../devices/types.js';
import { ApplicationListing, trackedBy } from './application-listing.js';
import { Claims, type Conflict, deployedClaims, IOC_CONFIGS } from './claims.js';
import { type Judgement, judge, type LeftoverFacts } from './leftover-rules.js';
import { type ClusterFinding, Parts, withDeadline, worstFirst } from './reports.js';
import type { Iocs } from './types.js';

interface Leftover extends Judgement {
  kind: string;
  name: string;
  instance: string;
  replicas: number;
  ready_replicas: number;
  age_days: number | null;
  argocd_app: string | null;
  /** Null when that is not known. */
  in_beamline_config: boolean | null;
  devices: string[];
  conflicts: Conflict[];
}

export interface LeftoverReport {
  namespace: string;
  findings: ClusterFinding[];
  leftovers: Leftover[];
  managed_iocs: number;
  sources: Record<string, string>;
}

export interface LeftoverNeeds {
  kubernetes: Kubernetes | undefined;
  argoCd: ArgoCd | undefined;
  devices: Pick<Devices, 'iocs'>;
  iocs: Iocs;
}

interface Review {
  workloads: Workload[];
  leftovers: Leftover[];
  sources: Record<string, string>;
}

/** What all the workloads of a namespace are checked against. */
interface Survey {
  /** `isWhole`: none can be hidden from the listing. */
  applications?: { listing: ApplicationListing; isWhole: boolean };
  inventory?: readonly Ioc[];
  sources: Record<string, string>;
}

export class Leftovers {
  constructor(private readonly needs: LeftoverNeeds) {}

  async find(namespace: string, read: ReadOptions): Promise<LeftoverReport> {
    const { workloads, leftovers, sources } = await this.review(namespace, withDeadline(read));
    const none = `Namespace ${namespace} has no workload that is labelled as an IOC. Check the namespace and K8S_IOC_LABEL_SELECTOR_TEMPLATE.`;
    const findings: ClusterFinding[] =
      workloads.length > 0 ? findingsOf(leftovers) : [{ severity: 'info', message: none }];
    return { namespace, findings, leftovers, managed_iocs: workloads.length - leftovers.length, sources };
  }

  /** The IOC workloads of a namespace, and those of them that are leftovers, the most harmful first. */
  async review(namespace: string, read: ReadOptions): Promise<Review> {
    const kubernetes = configured(this.needs.kubernetes, KUBERNETES);
    const parts = new Parts(read);
    const [all, applications, inventory] = await Promise.all([
      kubernetes.workloads(namespace, read),
      parts.read('argocd', this.applications(namespace, read)),
      parts.read('beamline_config', this.inventory(namespace, read)),
    ]);
    if (!inventory && parts.wasRead('beamline_config')) {
      parts.skip('beamline_config', 'no inventory covers this namespace');
    }
    const survey = { applications, inventory, sources: parts.sources };
    const workloads = all.filter((workload) => this.needs.iocs.nameOf(workload));
    const examined = await Promise.all(workloads.map((workload) => this.examine(workload, survey, read)));
    const found = examined.filter((leftover) => leftover !== undefined);

    const configs =
      found.length > 0
        ? await parts.read('deployed_config', kubernetes.configMaps(namespace, IOC_CONFIGS, read))
        : [];
    const running = workloads.filter(({ replicas }) => replicas > 0).map((one) => this.instanceOf(one));
    const claims = new Claims(await deployedClaims(configs ?? []), running, inventory ?? []);
    const leftovers = found.map((leftover) => ({
      ...leftover,
      devices: claims.devicesOf(leftover.instance),
      conflicts: claims.conflictsOf(leftover.instance),
    }));
    leftovers.sort(
      (a, b) => b.conflicts.length - a.conflicts.length || Number(b.removable) - Number(a.removable),
    );
    return { workloads, leftovers, sources: { workloads: 'ok', ...parts.sources } };
  }

  private instanceOf(workload: Workload): string {
    return this.needs.iocs.nameOf(workload) ?? workload.name;
  }

  /** Argo CD's API hides what its token may not see. Only the resources in Kubernetes show that one is gone. */
  private async applications(namespace: string, read: ReadOptions): Promise<Survey['applications']> {
    const argoCd = configured(this.needs.argoCd, ARGOCD);
    const [main, beside] = await Promise.all([
      argoCd.applications([namespace], read),
      argoCd.asResources?.applications([namespace], read).catch(() => undefined),
    ]);
    if (main.gap) throw main.gap;
    const resources = argoCd.asResources ? beside : main;
    const listing = new ApplicationListing({ items: [...main.items, ...(beside?.items ?? [])] });
    // With none at all, Argo CD more likely lives in another namespace or cluster.
    return { listing, isWhole: resources !== undefined && !resources.gap && resources.items.length > 0 };
  }

  private async inventory(namespace: string, read: ReadOptions): Promise<readonly Ioc[] | undefined> {
    const inventory = await this.needs.devices.iocs(read);
    if (inventory && !inventory.complete) {
      throw new ArgusError(
        'beamline_inventory_error',
        'Part of it could not be read; list_beamline_devices says which.',
      );
    }
    const coversNamespace = inventory?.iocs.some((ioc) => (ioc.namespace ?? namespace) === namespace);
    return coversNamespace ? inventory?.iocs : undefined;
  }

  private async examine(
    workload: Workload,
    survey: Survey,
    read: ReadOptions,
  ): Promise<Omit<Leftover, 'devices' | 'conflicts'> | undefined> {
    const instance = this.instanceOf(workload);
    const names = [instance.toLowerCase(), workload.name];
    const entry = survey.inventory?.find(({ name }) => names.includes(name.toLowerCase()));
    const application = workload.owner ? 'found' : await this.applicationOf(workload, instance, survey, read);
    if (application === 'found') return undefined;
    const tracked = trackedBy(workload)?.name;
    const inventory = standingIn(survey, entry);
    const judgement = judge({ trackedBy: tracked, application, inventory });
    if (!judgement) return undefined;
    const { kind, name, replicas, readyReplicas, createdAt } = workload;
    return {
      kind,
      name,
      instance,
      ...judgement,
      replicas,
      ready_replicas: readyReplicas,
      age_days: createdAt === undefined ? null : Math.floor((Date.now() - createdAt) / DAY),
      argocd_app: tracked ?? null,
      in_beamline_config: survey.inventory ? inventory === 'listed' : null,
    };
  }

  private async applicationOf(
    workload: Workload,
    instance: string,
    { applications, sources }: Survey,
    read: ReadOptions,
  ): Promise<'found' | LeftoverFacts['application']> {
    if (!applications) return { unreadable: sources.argocd ?? '' };
    if (applications.listing.candidates({ name: instance }, workload).flat().length > 0) return 'found';
    const { isWhole } = applications;
    const tracked = trackedBy(workload);
    if (!tracked) return isWhole ? 'absent' : 'unseen';
    if (isWhole && !tracked.namespace) return 'absent';
    const argoCd = configured(this.needs.argoCd, ARGOCD);
    if (!isWhole && argoCd.via === 'kubernetes') return 'unseen';
    try {
      // It may be in a namespace that was not listed, or be hidden from the token. Only a 404 proves it gone.
      const source = isWhole ? (argoCd.asResources ?? argoCd) : argoCd;
      return (await source.application(tracked, read)) ? 'found' : 'absent';
    } catch (error) {
      return { unreadable: messageOf(error) };
    }
  }
}

function standingIn({ inventory, sources }: Survey, entry: Ioc | undefined): LeftoverFacts['inventory'] {
  if (entry) return entry.disabled ? 'disabled' : 'listed';
  if (inventory) return 'unlisted';
  const source = sources.beamline_config ?? '';
  return source.startsWith('skipped') ? 'none' : { unreadable: source };
}

function findingsOf(leftovers: readonly Leftover[]): ClusterFinding[] {
  const suspects = leftovers.filter(({ state }) => state === 'suspected').map(({ name }) => name);
  const findings = leftovers.filter(({ state }) => state !== 'suspected').map(findingOf);
  const doubt = `${counted(suspects.length, 'workload')} could not be checked and cannot be removed: ${listed(suspects)}.`;
  return worstFirst(suspects.length > 0 ? [...findings, { severity: 'info', message: doubt }] : findings);
}

function findingOf({ kind, name, replicas, reason, conflicts }: Leftover): ClusterFinding {
  if (replicas === 0) {
    return { severity: 'info', message: `${kind} ${name} is a leftover, scaled to zero. ${reason}` };
  }
  const shared = conflicts.map(({ ioc, device }) => `${device} with ${ioc}`);
  const clash = shared.length > 0 ? ` It competes for ${listed(shared, 5)}.` : '';
  return {
    severity: clash ? 'critical' : 'warning',
    message: `${kind} ${name} is a leftover that still runs. ${reason}${clash}`,
  };
}

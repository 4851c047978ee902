// One device as `get_device` shows it: what the directories know, and where its IOC runs.
import type { ReadOptions } from '../../core/call.js';
import { redactText } from '../../core/redaction.js';
import { listed } from '../../core/text.js';
import type { Iocs } from '../cluster/types.js';
import { SectionRunner } from '../sections.js';
import { noDirectory } from './directories.js';
import type { Resolver } from './resolver.js';
import { type DeviceSummary, summaryOf } from './summary.js';
import type { PvPair, PvRole, ResolvedDevice } from './types.js';

const CLUSTER_WAIT_MS = 1500;
/** For each role, and for pairs. A camera has hundreds. */
const MAX_SHOWN = 20;

const HOW_FOUND: Partial<Record<ResolvedDevice['matchedBy'], string>> = {
  probe: 'It was found by trying the usual PV names, so it may have others.',
  nothing: 'Nothing that could be asked knows this name, so it may not exist.',
};

export interface DeviceReport {
  device: DeviceSummary;
  matched_by: ResolvedDevice['matchedBy'];
  notes?: string[];
  candidates?: readonly string[];
  aliases?: readonly string[];
  description?: string;
  zones: readonly string[];
  key_pvs: Readonly<Record<string, string>>;
  pv_pairs: PvPair[];
  pvs_by_role: Partial<Record<PvRole, string[]>>;
}

export class DeviceReports {
  private readonly sections = new SectionRunner();

  constructor(
    private readonly resolver: Resolver,
    private readonly hasDirectory: boolean,
  ) {}

  /** @param iocs is passed in because the cluster services are made after these */
  async of(name: string, iocs: Iocs, read: ReadOptions): Promise<DeviceReport> {
    const device = await this.resolver.resolvePatiently(name, read);
    const notes = notesOn(device);
    if (!this.hasDirectory) notes.push(noDirectory().message);
    const summary = summaryOf(device);
    if (device.ioc) {
      const ioc = { ...device.ioc, pod: device.podName, app: device.argocdApp };
      const { section } = this.sections.fanOut(read, CLUSTER_WAIT_MS);
      const [pod, application] = await Promise.all([
        iocs.hasKubernetes ? section('pod', 'Kubernetes', () => iocs.pod(ioc, read)) : undefined,
        iocs.hasArgoCd ? section('app', 'Argo CD', () => iocs.application(ioc, read)) : undefined,
      ]);
      summary.pod_name = pod?.data?.name ?? summary.pod_name;
      summary.namespace = pod?.data?.namespace ?? summary.namespace;
      summary.argocd_app = application?.data?.name ?? summary.argocd_app;
      if (pod?.error) notes.push(`Its pod could not be looked up. ${pod.error}`);
      if (application?.error) notes.push(`Its application could not be looked up. ${application.error}`);
    }
    const byRole = [...Map.groupBy(device.pvs, ({ role }) => role)].filter(([role]) => role !== 'other');
    if (byRole.some(([, pvs]) => pvs.length > MAX_SHOWN)) {
      notes.push(`pv_pairs and each role show the first ${MAX_SHOWN}; search_pvs finds the rest.`);
    }
    return {
      device: summary,
      matched_by: device.matchedBy,
      notes: notes.length > 0 ? notes : undefined,
      candidates: device.candidates?.length ? device.candidates : undefined,
      aliases: device.aliases.length > 0 ? device.aliases : undefined,
      description: device.description && redactText(device.description),
      zones: device.zones,
      key_pvs: device.keyPvs,
      pv_pairs: device.pairs.slice(0, MAX_SHOWN),
      pvs_by_role: Object.fromEntries(
        byRole.map(([role, pvs]) => [role, pvs.slice(0, MAX_SHOWN).map((pv) => pv.name)]),
      ),
    };
  }
}

function notesOn({ matchedBy, gaps, pvs, ioc }: ResolvedDevice): string[] {
  const guessed = pvs.filter((pv) => pv.guessed).map(({ name }) => name);
  return [
    HOW_FOUND[matchedBy] ?? [],
    gaps.map(({ message }) => `This may be incomplete. ${message}`),
    ioc?.disabled ? `Its IOC, ${ioc.name}, is disabled in the inventory: it is stopped on purpose.` : [],
    guessed.length > 0 && matchedBy !== 'nothing'
      ? `Neither listed nor seen to answer: ${listed(guessed)}.`
      : [],
  ].flat();
}

// After a pod's deletion, waits for its successor and its PVs, and says what came back.
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Call } from '../../core/call.js';
import { unique } from '../../core/collections.js';
import { messageOf } from '../../core/errors.js';
import { counted, listed } from '../../core/text.js';
import { SECOND, spokenDuration } from '../../core/time.js';
import type { Epics, PvReading, PvValue } from '../../providers/epics/types.js';
import type { Kubernetes, Pod } from '../../providers/kubernetes/types.js';
import type { DeviceList } from '../devices/types.js';
import { troubleOf } from './summaries.js';
import type { Iocs, PodSummary } from './types.js';

const POLL_MS = 250;
const PROGRESS_MS = 2 * SECOND;
const POD_READ_MS = 3 * SECOND;
const PV_READ_MS = SECOND;
const MAX_WATCHED_PVS = 2000;
const MAX_NAMED_PVS = 30;
/** States that waiting does not cure. */
const STUCK = /BackOff|ConfigError|InvalidImageName|NeverPull/;

export interface Comeback {
  /** The new pod is ready and, where they are known, the IOC's PVs answer again. */
  verified: boolean;
  message: string;
  new_pod: PodSummary | null;
  pvs?: { expected: number; answering: number; not_answering: string[] };
  devices_not_back?: string[];
  /** Setpoints that the IOC did not restore. */
  setpoints_changed?: { pv: string; before: PvValue; after: PvValue }[];
}

interface Look {
  comeback: Comeback;
  isFinal: boolean;
}

export class ComebackWatch {
  private readonly pvNames: string[];
  private before = new Map<string, PvReading>();
  private uidsBefore = new Set<string | undefined>();

  constructor(
    private readonly kubernetes: Kubernetes,
    private readonly needs: { epics: Epics | undefined; iocs: Iocs },
    private readonly old: { pod: Pod } & DeviceList,
    private readonly call: Pick<Call, 'progress'>,
  ) {
    const primaries = old.devices.flatMap(({ primaryPv }) => primaryPv ?? []);
    const all = old.devices.flatMap(({ pvs }) => pvs.map(({ name }) => name));
    this.pvNames = needs.epics ? unique([...primaries, ...all]).slice(0, MAX_WATCHED_PVS) : [];
  }

  /** Call before the deletion. The PVs that answer now must answer again, and no pod that exists now is the new one. */
  async recordBefore(): Promise<void> {
    const [readings, relatedPods] = await Promise.all([this.readPvs(), this.relatedPods()]);
    this.before = readings;
    this.uidsBefore = new Set(relatedPods.map(({ uid }) => uid));
  }

  /** Never rejects: the pod is deleted by now, and the caller must be told so. */
  async until(deadline: number): Promise<Comeback> {
    const deletedAt = performance.now();
    let nextReport = 0;
    for (;;) {
      const { comeback, isFinal } = await this.look().catch((error: unknown) =>
        pending(`The pod was deleted, but what came back is unknown. ${messageOf(error)}`),
      );
      if (isFinal) return comeback;
      if (performance.now() >= deadline) {
        const waited = `Stopped waiting ${spokenDuration(performance.now() - deletedAt)} after the deletion.`;
        const advice = 'Do not restart it again: check later with diagnose_device or inspect_pod.';
        return { ...comeback, message: `${comeback.message} ${waited} ${advice}` };
      }
      if (performance.now() >= nextReport) {
        this.call.progress(comeback.message);
        nextReport = performance.now() + PROGRESS_MS;
      }
      await sleep(POLL_MS);
    }
  }

  private async look(): Promise<Look> {
    const { pod: old } = this.old;
    const relatedPods = await this.relatedPods();
    const successor = relatedPods.find(
      ({ uid, deletedAt }) => !this.uidsBefore.has(uid) && deletedAt === undefined,
    );
    const summary = successor ? this.needs.iocs.summaryOf(successor) : null;
    // While the old pod lingers, it may be the one that answers for the PVs.
    if (relatedPods.some(({ uid }) => uid === old.uid)) {
      return pending(`The old pod ${old.name} is still terminating.`, summary);
    }
    if (!successor) return pending('The old pod is gone, and no new one has been made yet.');
    const trouble = troubleOf(successor) ?? successor.phase;
    if (STUCK.test(trouble)) {
      const message = `The new pod ${successor.name} does not start: ${trouble}. Another restart will not help; use inspect_pod.`;
      return { ...pending(message, summary), isFinal: true };
    }
    if (!successor.ready) {
      return pending(`The new pod ${successor.name} is not ready yet (${trouble}).`, summary);
    }
    const { message, ...pvs } = await this.lookAtPvs();
    return {
      comeback: { message: `The new pod ${successor.name} is ready. ${message}`, new_pod: summary, ...pvs },
      isFinal: pvs.verified,
    };
  }

  private async lookAtPvs(): Promise<Omit<Comeback, 'new_pod'>> {
    if (this.pvNames.length === 0) {
      return { verified: true, message: `Its PVs were not checked, because ${this.whyNoPvs()}.` };
    }
    const after = await this.readPvs();
    const watched = new Set(this.pvNames);
    const silentDevices = this.old.devices.filter(
      ({ pvs }) => pvs.some(({ name }) => watched.has(name)) && !pvs.some(({ name }) => after.has(name)),
    );
    // A directory may list PVs that never existed, so an IOC that was down need only answer for each device.
    const expected =
      this.before.size > 0
        ? [...this.before.keys()]
        : silentDevices.flatMap(({ primaryPv, pvs }) => primaryPv ?? pvs[0]?.name ?? []);
    const missing = expected.filter((name) => !after.has(name));
    const changed = this.changedSetpoints(after);
    const sentences = [
      missing.length === 0
        ? `PVs answering: ${after.size}.`
        : `PVs not answering yet: ${listed(missing, 5)}.`,
      changed.length > 0 ? `${counted(changed.length, 'setpoint')} came back with another value.` : [],
    ];
    return {
      verified: missing.length === 0,
      message: sentences.flat().join(' '),
      pvs: {
        expected: after.size + missing.length,
        answering: after.size,
        not_answering: missing.slice(0, MAX_NAMED_PVS),
      },
      devices_not_back: silentDevices.length > 0 ? silentDevices.map(({ name }) => name) : undefined,
      setpoints_changed: changed.length > 0 ? changed.slice(0, MAX_NAMED_PVS) : undefined,
    };
  }

  private whyNoPvs(): string {
    if (!this.needs.epics) return 'EPICS is not configured';
    return this.old.gaps.length > 0
      ? 'the directory that lists them could not be read'
      : 'no directory lists any';
  }

  private changedSetpoints(after: Map<string, PvReading>): NonNullable<Comeback['setpoints_changed']> {
    const setpoints = this.old.devices.flatMap(({ pvs }) => pvs.filter(({ role }) => role === 'setpoint'));
    return setpoints.flatMap(({ name }) => {
      const [was, is] = [this.before.get(name), after.get(name)];
      return was && is && !isDeepStrictEqual(was.value, is.value)
        ? { pv: name, before: was.value, after: is.value }
        : [];
    });
  }

  /** The old pod, and whatever pods could be its successor. */
  private async relatedPods(): Promise<Pod[]> {
    const { pod: old } = this.old;
    const { iocs } = this.needs;
    const read = { fresh: true, endsAt: performance.now() + POD_READ_MS };
    if (old.owner?.kind === 'StatefulSet') {
      const pod = await this.kubernetes.pod(old, read);
      return pod ? [pod] : [];
    }
    const pods = await this.kubernetes.pods({ namespace: old.namespace }, read);
    return pods.filter((pod) => iocs.possibleNameOf(pod) === iocs.possibleNameOf(old));
  }

  private async readPvs(): Promise<Map<string, PvReading>> {
    const options = { fresh: true, patienceMs: PV_READ_MS / 2, deadlineMs: PV_READ_MS };
    const results = (await this.needs.epics?.read(this.pvNames, options)) ?? [];
    return new Map(results.flatMap((result) => (result.state === 'ok' ? [[result.name, result]] : [])));
  }
}

function pending(message: string, pod: PodSummary | null = null): Look {
  return { comeback: { verified: false, message, new_pod: pod }, isFinal: false };
}

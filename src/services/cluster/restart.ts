// Plans an IOC's restart: only an IOC's pod, and only one that a controller will make again.
import type { Call, ReadOptions } from '../../core/call.js';
import { type ArgusError, configured, invalid } from '../../core/errors.js';
import { counted, listed } from '../../core/text.js';
import { SECOND } from '../../core/time.js';
import type { Epics } from '../../providers/epics/types.js';
import { ForbiddenError } from '../../providers/kubernetes/api.js';
import {
  CONTROLLER_KINDS,
  KUBERNETES,
  type Kubernetes,
  type ObjectName,
  type Pod,
  type Workload,
} from '../../providers/kubernetes/types.js';
import type { DeviceList, Devices } from '../devices/types.js';
import type { WritePlan } from '../writes/plan.js';
import { type Comeback, ComebackWatch } from './comeback.js';
import { notFound } from './reports.js';
import type { Iocs } from './types.js';

/** Counted from the start of planning, so that the answer comes within a client's usual 60 s. */
export const MAX_WAIT_SECONDS = 45;
const MAX_SPOKEN_DEVICES = 30;
const MAX_LISTED_DEVICES = 500;

export interface RestartResult extends Comeback {
  /** The pod was deleted. Whether all came back is in `verified`. */
  restarted: true;
  pod_name: string;
  namespace: string;
  ioc: string;
}

export interface RestartNeeds {
  kubernetes: Kubernetes | undefined;
  epics: Epics | undefined;
  devices: Pick<Devices, 'onIoc'>;
  iocs: Iocs;
}

export class Restarts {
  constructor(private readonly needs: RestartNeeds) {}

  async plan(name: ObjectName, waitSeconds: number, call: Call): Promise<WritePlan<RestartResult>> {
    const deadline = performance.now() + waitSeconds * SECOND;
    const kubernetes = configured(this.needs.kubernetes, KUBERNETES);
    const { pod, ioc } = await this.iocPod(name, call);
    const [dropping, nodeWarning] = await Promise.all([
      this.needs.devices.onIoc(ioc, { ...call, fresh: false }),
      this.nodeWarning(pod, call),
      assertRecreated(kubernetes, pod, call),
    ]);
    const devices = dropping.devices.map((device) => device.name);
    const action = `Restart IOC ${ioc} by deleting pod ${pod.name} in namespace ${pod.namespace}.`;
    return {
      preview: `${action} ${consequences(dropping)}${nodeWarning}`,
      previewDetails: { device_count: devices.length, devices: devices.slice(0, MAX_LISTED_DEVICES) },
      intent: { ...name, uid: pod.uid },
      previous: { ...this.needs.iocs.summaryOf(pod), uid: pod.uid },
      // A job that is driving these PVs must not lose its IOC.
      targets: dropping.devices.flatMap(({ pairs }) => pairs.map(({ setpoint }) => setpoint)),
      apply: async (permit) => {
        const watch = new ComebackWatch(kubernetes, this.needs, { pod, ...dropping }, call);
        await watch.recordBefore();
        if (!(await kubernetes.deletePod(pod, permit))) {
          const message = `Pod ${pod.name} has just gone or been replaced, so nothing was deleted. Look again with list_iocs.`;
          throw notFound(message);
        }
        return {
          restarted: true,
          pod_name: pod.name,
          namespace: pod.namespace,
          ioc,
          ...(await watch.until(deadline)),
        };
      },
    };
  }

  private async iocPod(name: ObjectName, read: ReadOptions): Promise<{ pod: Pod; ioc: string }> {
    const { iocs } = this.needs;
    const pod = await iocs.podOrIoc(name, read);
    // A write never takes a guessed name.
    if (pod?.name !== name.name) {
      const fix = pod ? `That IOC's pod is ${pod.name}.` : 'list_iocs gives the names.';
      throw notFound(`There is no pod ${name.name} in namespace ${name.namespace}. ${fix}`);
    }
    const ioc = iocs.nameOf(pod) ?? (await this.nameInDirectory(pod, read));
    if (!ioc) {
      throw invalid(
        `Pod ${pod.name} is not an IOC, so it was not restarted. list_iocs shows the pods that can be; ` +
          'K8S_IOC_LABEL_SELECTOR_TEMPLATE says how this site labels them.',
      );
    }
    if (pod.deletedAt !== undefined) {
      throw invalid(
        `Pod ${pod.name} is already terminating. If it stays so, look at its node with inspect_pod.`,
      );
    }
    return { pod, ioc };
  }

  /** A selector such as `app={ioc_name}` fits other pods too, so a directory must know the IOC. */
  private async nameInDirectory(pod: Pod, read: ReadOptions): Promise<string | undefined> {
    const name = this.needs.iocs.possibleNameOf(pod);
    if (!name) return undefined;
    const { devices } = await this.needs.devices.onIoc(name, { ...read, fresh: false });
    return devices.some(({ ioc }) => ioc?.name.toLowerCase() === name.toLowerCase()) ? name : undefined;
  }

  private async nodeWarning({ node: name }: Pod, read: ReadOptions): Promise<string> {
    // Reading nodes takes a cluster-wide right, and the warning is not worth refusing for.
    const node = name ? await this.needs.iocs.node(name, read).catch(() => undefined) : undefined;
    return node && !node.ready
      ? ` Its node ${name} is not ready, so the pod may stay Terminating and not come back.`
      : '';
  }
}

function consequences({ devices, gaps }: DeviceList): string {
  if (devices.length === 0) return 'All its PVs will disconnect; which devices they belong to is not known.';
  const names = listed(
    devices.map(({ name }) => name),
    MAX_SPOKEN_DEVICES,
  );
  const doubt = gaps.length > 0 ? ' There may be more, because a directory did not answer.' : '';
  return `${counted(devices.length, 'device')} will drop until it is back: ${names}.${doubt}`;
}

async function assertRecreated(kubernetes: Kubernetes, pod: Pod, read: ReadOptions): Promise<void> {
  const refusal = (why: string): ArgusError =>
    invalid(
      `Pod ${pod.name} was not restarted, because no controller would recreate it: ${why}. Deleting it would stop the IOC for good.`,
    );
  const { owner, namespace } = pod;
  const kind = CONTROLLER_KINDS.find((known) => known === owner?.kind);
  if (!owner || !kind) throw refusal(owner ? `it belongs to a ${owner.kind}` : 'it has no owner');
  let controller: Workload | undefined;
  try {
    // A Deployment names its ReplicaSets by adding a hash.
    const deployment = { kind: 'Deployment', namespace, name: owner.name.replace(/-[^-]+$/, '') } as const;
    controller = await kubernetes.workload({ kind, namespace, name: owner.name }, read);
    if (kind === 'ReplicaSet') controller ??= await kubernetes.workload(deployment, read);
  } catch (error) {
    // The pod's own record of its controller is then the best evidence that this role can get.
    if (error instanceof ForbiddenError) return;
    throw error;
  }
  if (!controller || controller.deletedAt !== undefined) {
    throw refusal(`its ${kind} ${owner.name} has been deleted`);
  }
  if (controller.replicas === 0) throw refusal(`its ${kind} ${owner.name} is scaled to zero`);
}

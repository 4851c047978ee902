// Stops or deletes a leftover. The plan is made again after the confirmation, and with it the whole check.
import type { ReadOptions } from '../../core/call.js';
import { ArgusError, configured, messageOf } from '../../core/errors.js';
import { counted, listed } from '../../core/text.js';
import {
  KUBERNETES,
  type Kubernetes,
  type Workload,
  type WorkloadName,
} from '../../providers/kubernetes/types.js';
import type { WritePlan } from '../writes/plan.js';
import type { Leftovers } from './leftovers.js';

export const REMOVAL_ACTIONS = ['scale_to_zero', 'delete'] as const;
type RemovalAction = (typeof REMOVAL_ACTIONS)[number];

export interface Removal {
  workload: string;
  namespace: string;
  action: RemovalAction;
  verified: boolean;
  why_leftover: string;
  previous_replicas: number;
  undo: string;
  note: string;
}

export class LeftoverRemoval {
  constructor(private readonly needs: { kubernetes: Kubernetes | undefined; leftovers: Leftovers }) {}

  async plan(wanted: WorkloadName, action: RemovalAction, read: ReadOptions): Promise<WritePlan<Removal>> {
    const kubernetes = configured(this.needs.kubernetes, KUBERNETES);
    const { kind, name, namespace } = wanted;
    const label = `${kind}/${name}`;
    const refusal = (why: string): ArgusError =>
      new ArgusError('leftover_error', `${label} was not removed. ${why}`);
    const isWanted = (candidate: { kind: string; name: string }): boolean =>
      candidate.kind === kind && candidate.name === name;
    const { workloads, leftovers } = await this.needs.leftovers.review(namespace, read);
    const [workload, leftover] = [workloads.find(isWanted), leftovers.find(isWanted)];
    if (!workload) {
      const otherKind = workloads.find((candidate) => candidate.name === name)?.kind;
      const fix = otherKind ? `Give kind "${otherKind}".` : 'find_leftover_iocs gives them.';
      throw refusal(`No IOC in namespace ${namespace} has that name and kind. ${fix}`);
    }
    if (!leftover) {
      throw refusal('It is not a leftover: Argo CD, another controller or the beamline inventory has it.');
    }
    if (!leftover.removable) throw refusal(leftover.reason);

    const { replicas, uid } = workload;
    const isDeletion = action === 'delete';
    const step = isDeletion
      ? `Delete ${label} for good`
      : `Scale ${label} from ${counted(replicas, 'replica')} to zero`;
    const dropping =
      leftover.devices.length > 0 ? ` It will stop serving ${listed(leftover.devices, 30)}.` : '';
    const undo = isDeletion
      ? 'None from here: deploy the IOC again from its chart.'
      : `kubectl -n ${namespace} scale ${label.toLowerCase()} --replicas=${replicas}`;
    return {
      preview: `${step} in namespace ${namespace}. ${leftover.reason}${dropping}`,
      intent: { ...wanted, uid, action },
      previous: { replicas, uid },
      async apply(permit): Promise<Removal> {
        const isDone = await (isDeletion
          ? kubernetes.deleteWorkload(workload, permit)
          : kubernetes.scale(workload, 0, permit));
        if (!isDone) {
          throw refusal('It has just been changed or replaced. Look again with find_leftover_iocs.');
        }
        const { verified, note } = await verify(kubernetes, workload, isDeletion);
        return {
          workload: label,
          namespace,
          action,
          verified,
          why_leftover: leftover.reason,
          previous_replicas: replicas,
          undo,
          note,
        };
      },
    };
  }
}

async function verify(
  kubernetes: Kubernetes,
  workload: Workload,
  isDeletion: boolean,
): Promise<Pick<Removal, 'verified' | 'note'>> {
  try {
    const now = await kubernetes.workload(workload, { fresh: true });
    const verified = !now || now.deletedAt !== undefined || (!isDeletion && now.replicas === 0);
    const note = verified
      ? 'Its pods are being stopped. Its ConfigMap, Service and volumes were left in place.'
      : 'The change was accepted, but the workload is back as it was: something still manages it.';
    return { verified, note };
  } catch (error) {
    return {
      verified: false,
      note: `The change was accepted, but could not be read back. ${messageOf(error)}`,
    };
  }
}

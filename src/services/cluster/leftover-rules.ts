// Whether an IOC's workload is a leftover, and whether that is sure enough to remove it. A pure function.

export interface LeftoverFacts {
  /** The application that the workload's annotation names. */
  trackedBy?: string;
  /**
   * `absent`: it certainly has none.
   * `unseen`: none was found, but some may be hidden, or be elsewhere.
   */
  application: 'absent' | 'unseen' | { unreadable: string };
  /** `none`: there is no inventory for this namespace. */
  inventory: 'listed' | 'disabled' | 'unlisted' | 'none' | { unreadable: string };
}

export interface Judgement {
  state: 'orphan' | 'unmanaged' | 'suspected';
  reason: string;
  removable: boolean;
}

/** For a workload whose application was not found. Undefined when it is no leftover. */
export function judge({ trackedBy, application, inventory }: LeftoverFacts): Judgement | undefined {
  if (inventory === 'listed' && !(trackedBy && application === 'absent')) return undefined;
  if (typeof application === 'object') {
    return suspected(`Argo CD could not be checked. ${application.unreadable}`);
  }
  const lack = trackedBy
    ? `Its Argo CD application ${trackedBy} is gone`
    : 'No Argo CD application manages it';
  if (typeof inventory === 'object') {
    return suspected(`${lack}, but the inventory could not be checked. ${inventory.unreadable}`);
  }
  if (inventory === 'listed') {
    const reason = `${lack}, but the beamline inventory still wants this IOC. Restore the application, or take the IOC out of the inventory.`;
    return { state: 'orphan', reason, removable: false };
  }
  if (inventory !== 'none') {
    const place = inventory === 'disabled' ? 'disabled in' : 'not in';
    return {
      state: trackedBy ? 'orphan' : 'unmanaged',
      reason: `${lack}, and it is ${place} the beamline inventory.`,
      removable: true,
    };
  }
  if (trackedBy && application === 'absent') return { state: 'orphan', reason: `${lack}.`, removable: true };
  return suspected(
    'No Argo CD application was seen for it, and there is no inventory of this namespace to confirm that it is unwanted.',
  );
}

function suspected(reason: string): Judgement {
  return { state: 'suspected', reason, removable: false };
}

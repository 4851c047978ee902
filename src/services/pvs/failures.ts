import { BackendError } from '../../core/errors.js';
import { EPICS, type PvFailure } from '../../providers/epics/types.js';

const FAILURES: Record<PvFailure['state'], { ending: string; meaning: string }> = {
  silent: {
    ending: 'timeout',
    meaning:
      'did not answer: the name is wrong, or its IOC is down or out of reach. Try search_pvs or diagnose_device.',
  },
  unresponsive: {
    ending: 'timeout',
    meaning: 'is served by an IOC that does not answer. Try diagnose_device.',
  },
  denied: { ending: 'error', meaning: "cannot be read: the IOC's access security denies read access." },
  failed: { ending: 'error', meaning: 'could not be read.' },
};

export function describeFailure({ name, state, message }: PvFailure): string {
  return `PV '${name}' ${FAILURES[state].meaning}${state === 'failed' && message ? ` ${message}` : ''}`;
}

export function failureError(failure: PvFailure): BackendError {
  return new BackendError(EPICS, FAILURES[failure.state].ending, describeFailure(failure));
}

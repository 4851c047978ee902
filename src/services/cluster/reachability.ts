// From the results of probes to a verdict on one target, and what to tell the operator.
import type { ProbeResult } from '../../providers/network/types.js';
import type { ClusterFinding } from './reports.js';

/** What one vantage saw. With `error`, nothing was probed. */
export interface Sighting extends Partial<ProbeResult> {
  host: string;
  ip: string | null;
  error?: string;
}

type Outcome =
  'in_use' | 'camera_free' | 'reachable' | 'port_closed' | 'unreachable' | 'dns_failure' | 'not_tested';

const VERDICTS = {
  reachable: ['info', 'is reachable'],
  reachable_from_ioc_only: [
    'info',
    "is reachable from the IOC's pod, which is what matters, though not from ARGUS",
  ],
  in_use_by_ioc: ['info', 'is connected and in use'],
  host_up_port_closed: [
    'critical',
    'is up, but its port takes no connection. Its service is down, the port is wrong, or its one client slot is taken',
  ],
  camera_not_controlled: ['warning', 'answers, but no IOC controls this camera. Look at the log of its IOC'],
  unreachable: [
    'critical',
    'answers neither the IOC nor ARGUS. Check its power, cable and switch port; a restart will not help',
  ],
  unreachable_from_ioc: [
    'critical',
    "cannot be reached from the IOC's pod. Check the hardware, then the pod's networks and node",
  ],
  unreachable_from_argus: [
    'warning',
    'does not answer ARGUS. It may be down, or on a network that only its IOC reaches',
  ],
  dns_failure: ['critical', 'does not resolve. Check its name in the inventory and in DNS'],
  not_tested: ['warning', 'was not tested'],
} as const;

export type Reachability = keyof typeof VERDICTS;

function outcomeOf(sighting: Sighting | undefined): Outcome {
  if (!sighting) return 'not_tested';
  const { ip, ping, tcp, gvcp } = sighting;
  if (ip === null) return 'dns_failure';
  if (tcp === 'in_use' || gvcp === 'controlled') return 'in_use';
  if (gvcp === 'not_controlled') return 'camera_free';
  if (tcp === 'open') return 'reachable';
  if (tcp || gvcp) return tcp === 'refused' || ping === 'ok' ? 'port_closed' : 'unreachable';
  if (ping === 'ok') return 'reachable';
  return ping === 'no_reply' ? 'unreachable' : 'not_tested';
}

export function reachabilityOf(fromIoc: Sighting | undefined, fromArgus: Sighting | undefined): Reachability {
  const [ioc, argus] = [outcomeOf(fromIoc), outcomeOf(fromArgus)];
  if (ioc === 'in_use' || (argus === 'in_use' && ioc === 'not_tested')) return 'in_use_by_ioc';
  switch (ioc === 'not_tested' ? argus : ioc) {
    case 'camera_free':
      return 'camera_not_controlled';
    case 'reachable':
      return argus === 'reachable' || argus === 'not_tested' ? 'reachable' : 'reachable_from_ioc_only';
    case 'port_closed':
      return argus === 'reachable' ? 'unreachable_from_ioc' : 'host_up_port_closed';
    case 'unreachable':
      if (ioc === 'not_tested') return 'unreachable_from_argus';
      return argus === 'unreachable' ? 'unreachable' : 'unreachable_from_ioc';
    case 'dns_failure':
      return 'dns_failure';
    default:
      return 'not_tested';
  }
}

export function findingOf(
  subject: string,
  verdict: Reachability,
  sightings: (Sighting | undefined)[],
): ClusterFinding {
  const [severity, predicate] = VERDICTS[verdict];
  const error = sightings.find((sighting) => sighting?.error)?.error;
  const why =
    verdict === 'not_tested'
      ? `: ${error ?? 'see the notes, or give a port, as ping may be unavailable'}`
      : '';
  return { severity, message: `${subject} ${predicate}${why}.` };
}

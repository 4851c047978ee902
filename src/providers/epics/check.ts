// What `argus doctor` learns of EPICS.
import type { ReadOptions } from '../../core/call.js';
import { BackendError } from '../../core/errors.js';
import type { Network, Survey } from './network.js';
import { EPICS, type Protocol } from './types.js';

const LABELS: Record<Protocol, string> = { ca: 'Channel Access', pva: 'pvAccess' };
const MAX_LISTED = 8;

function listed(label: string, addresses: readonly string[]): string[] {
  const more = addresses.length > MAX_LISTED ? ` and ${addresses.length - MAX_LISTED} more` : '';
  return addresses.length === 0 ? [] : [`${label} ${addresses.slice(0, MAX_LISTED).join(' ')}${more}`];
}

function sentenceOf({ protocol, searched, broadcasts, nameServers, answered, isComplete }: Survey): string {
  const parts = [
    ...listed('searches', searched),
    ...listed('asks the name servers', nameServers),
    ...(broadcasts.length > 0 ? listed('broadcasts to', broadcasts) : ['does not broadcast']),
  ];
  const servers = `${answered.size} ${answered.size === 1 ? 'server' : 'servers'} answered`;
  const caveat = isComplete ? '' : ' (a broadcast finds servers only when a PV is read)';
  return `${LABELS[protocol]} ${parts.join(', ')}; ${servers}${caveat}.`;
}

function problemsOf({ unresolved, nameServers, answered }: Survey): string[] {
  const mute = nameServers.filter((address) => !answered.has(address));
  return [
    ...listed('No address was found for', unresolved),
    ...listed('No answer came from the name server', mute),
  ];
}

export async function checkNetworks(networks: readonly Network[], { signal }: ReadOptions): Promise<string> {
  const surveys = await Promise.all(networks.map((network) => network.survey(signal)));
  const found = surveys.map(sentenceOf).join(' ');
  const problems = surveys.flatMap(problemsOf);
  if (surveys.every(({ answered, isComplete }) => answered.size === 0 && isComplete))
    problems.push('No server answered');
  if (problems.length === 0) return found;
  const fix = 'Check the EPICS address lists and name servers, and that the IOCs or the gateway run.';
  throw new BackendError(EPICS, 'unavailable', `${problems.join('. ')}. ${found} ${fix}`);
}

// What `argus doctor` learns of EPICS.
import type { ReadOptions } from '../../core/call.js';
import { BackendError } from '../../core/errors.js';
import { counted, listed } from '../../core/text.js';
import type { Network, Survey } from './network.js';
import { EPICS, type Protocol } from './types.js';

const LABELS: Record<Protocol, string> = { ca: 'Channel Access', pva: 'pvAccess' };
const MAX_LISTED = 8;

function labelled(label: string, addresses: readonly string[]): string[] {
  return addresses.length === 0 ? [] : [`${label} ${listed(addresses, MAX_LISTED)}`];
}

function sentenceOf({ protocol, searched, broadcasts, nameServers, answered, isComplete }: Survey): string {
  const parts = [
    ...labelled('searches', searched),
    ...labelled('asks the name servers', nameServers),
    ...(broadcasts.length > 0 ? labelled('broadcasts to', broadcasts) : ['does not broadcast']),
  ];
  const caveat = isComplete ? '' : ' (a broadcast finds servers only when a PV is read)';
  return `${LABELS[protocol]} ${parts.join('; ')}; ${counted(answered.size, 'server')} answered${caveat}.`;
}

function problemsOf({ unresolved, nameServers, answered }: Survey): string[] {
  const mute = nameServers.filter((address) => !answered.has(address));
  return [
    ...labelled('No address was found for', unresolved),
    ...labelled('No answer came from the name server', mute),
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

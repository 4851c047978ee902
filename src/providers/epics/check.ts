// What `argus doctor` learns of EPICS.
import type { ReadOptions } from '../../core/call.js';
import { BackendError } from '../../core/errors.js';
import type { Network, Survey } from './network.js';
import { EPICS, type Protocol } from './types.js';

const LABELS: Record<Protocol, string> = { ca: 'Channel Access', pva: 'pvAccess' };

function sentenceOf(protocol: Protocol, { servers, unresolved, isComplete }: Survey): string {
  const parts = [`${LABELS[protocol]}: ${servers} ${servers === 1 ? 'server' : 'servers'} answered`];
  if (!isComplete) parts.push('those behind a broadcast address show only when a PV is read');
  if (unresolved.length > 0) parts.push(`no address for ${unresolved.join(', ')}`);
  return `${parts.join('; ')}.`;
}

export async function checkNetworks(networks: readonly Network[], { signal }: ReadOptions): Promise<string> {
  const surveys = await Promise.all(
    networks.map(async (network) => ({ protocol: network.protocol, ...(await network.survey(signal)) })),
  );
  const found = surveys.map((survey) => sentenceOf(survey.protocol, survey)).join(' ');
  if (surveys.some(({ servers, isComplete }) => servers > 0 || !isComplete)) return found;
  throw new BackendError(
    EPICS,
    'unavailable',
    `${found} Check ${EPICS.setting}, and that the IOCs or the gateway run.`,
  );
}

import type { ReadOptions } from '../../core/call.js';
import type { Network } from './network.js';

export async function checkNetworks(networks: readonly Network[], _options: ReadOptions): Promise<string> {
  return `Configured for ${networks.map(({ protocol }) => protocol).join(' and ')}; no server was contacted.`;
}

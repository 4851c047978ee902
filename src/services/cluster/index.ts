import { createIocs, type IocNeeds } from './iocs.js';
import type { Iocs } from './types.js';

export interface ClusterServices {
  iocs: Iocs;
}

export function createClusterServices(needs: IocNeeds): ClusterServices {
  return { iocs: createIocs(needs) };
}

import type { ReadOptions } from '../../core/call.js';
import { Connectivity, type ConnectivityNeeds } from './connectivity.js';
import { Inspection } from './inspection.js';
import { type IocList, type IocListNeeds, listIocs } from './ioc-list.js';
import { createIocs, type IocNeeds } from './iocs.js';
import { LeftoverRemoval } from './leftover-removal.js';
import { type LeftoverNeeds, Leftovers } from './leftovers.js';
import { type RestartNeeds, Restarts } from './restart.js';
import type { Iocs } from './types.js';

export interface ClusterServices {
  iocs: Iocs;
  listIocs(namespace: string | undefined, offset: number, read: ReadOptions): Promise<IocList>;
  restarts: Restarts;
  inspection: Inspection;
  connectivity: Connectivity;
  leftovers: Leftovers;
  leftoverRemoval: LeftoverRemoval;
}

type Needs = Omit<IocNeeds & IocListNeeds & RestartNeeds & ConnectivityNeeds & LeftoverNeeds, 'iocs'>;

export function createClusterServices(given: Needs): ClusterServices {
  const iocs = createIocs(given);
  const needs = { ...given, iocs };
  const leftovers = new Leftovers(needs);
  return {
    iocs,
    listIocs: (namespace, offset, read) => listIocs(needs, namespace, offset, read),
    restarts: new Restarts(needs),
    inspection: new Inspection(needs),
    connectivity: new Connectivity(needs),
    leftovers,
    leftoverRemoval: new LeftoverRemoval({ ...needs, leftovers }),
  };
}

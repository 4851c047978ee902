// A small facility on loopback. The product reaches it through the same sockets as a real one.

import { startAlarmLogger } from './alarm-logger/index.js';
import { startArchiver } from './archiver/index.js';
import { startArgoCd } from './argocd/index.js';
import type { SimulatedBackend } from './backend.js';
import { startChannelFinder } from './channelfinder/index.js';
import { startDocuments } from './documents/index.js';
import { startElasticsearch } from './elasticsearch/index.js';
import { startGit } from './git/index.js';
import { startInventory } from './inventory/index.js';
import { startIocs } from './iocs/index.js';
import { startKnowledgeHub } from './knowledge-hub/index.js';
import { startKubernetes } from './kubernetes/index.js';
import { startLoki } from './loki/index.js';
import { startOlog } from './olog/index.js';
import { startPrometheus } from './prometheus/index.js';
import { startRagflow } from './ragflow/index.js';
import { startSaveRestore } from './save-restore/index.js';

const BACKENDS = {
  iocs: startIocs,
  channelFinder: startChannelFinder,
  inventory: startInventory,
  archiver: startArchiver,
  kubernetes: startKubernetes,
  argoCd: startArgoCd,
  prometheus: startPrometheus,
  olog: startOlog,
  alarmLogger: startAlarmLogger,
  loki: startLoki,
  elasticsearch: startElasticsearch,
  documents: startDocuments,
  ragflow: startRagflow,
  hub: startKnowledgeHub,
  git: startGit,
  saveRestore: startSaveRestore,
};

type Backends = typeof BACKENDS;

/** What each backend holds. One that is left out does not run, and stays unconfigured. */
export type FacilitySpec = { [Name in keyof Backends]?: Parameters<Backends[Name]>[0] };

type Facility<Spec extends FacilitySpec = FacilitySpec> = SimulatedBackend & {
  [Name in keyof Spec & keyof Backends]: Awaited<ReturnType<Backends[Name]>>;
};

export async function startFacility<Spec extends FacilitySpec>(spec: Spec): Promise<Facility<Spec>> {
  const running: Record<string, SimulatedBackend> = {};
  const close = async (): Promise<void> => {
    await Promise.all(Object.values(running).map((backend) => backend.close()));
  };
  try {
    for (const [name, start] of Object.entries(BACKENDS)) {
      const part = spec[name as keyof Backends];
      if (part !== undefined) running[name] = await start(part as never);
    }
  } catch (error) {
    await close();
    throw error;
  }
  const env = Object.assign({}, ...Object.values(running).map((backend) => backend.env));
  return { ...running, env, close } as Facility<Spec>;
}

import type { Log } from '../core/log.js';
import type { Settings } from '../core/settings.js';
import { type AlarmLogger, createAlarmLogger } from './alarm-logger/index.js';
import { type Archiver, createArchiver } from './archiver/index.js';
import { type ArgoCd, createArgoCd } from './argocd/index.js';
import { type ChannelFinder, createChannelFinder } from './channelfinder/index.js';
import { createLocalDocuments, type LocalDocuments } from './documents/index.js';
import { createElasticsearch, type Elasticsearch } from './elasticsearch/index.js';
import { createEpics } from './epics/index.js';
import type { Epics } from './epics/types.js';
import { createGit, type Git } from './git/index.js';
import type { HttpConnections } from './http/connections.js';
import { createInventory, type Inventory } from './inventory/index.js';
import { createKnowledgeHub, type KnowledgeHub } from './knowledge-hub/index.js';
import { createKubernetes, type Kubernetes } from './kubernetes/index.js';
import { createLoki, type Loki } from './loki/index.js';
import { createOlog, type Olog } from './olog/index.js';
import { createPrometheus, type Prometheus } from './prometheus/index.js';
import { createRagflow, type Ragflow } from './ragflow/index.js';
import { createSaveRestore, type SaveRestore } from './save-restore/index.js';

/** One entry per backend, undefined when it is not configured. Making one contacts nothing. */
export interface Providers {
  epics: Epics | undefined;
  channelFinder: ChannelFinder | undefined;
  inventory: Inventory | undefined;
  archiver: Archiver | undefined;
  kubernetes: Kubernetes | undefined;
  argoCd: ArgoCd | undefined;
  prometheus: Prometheus | undefined;
  olog: Olog | undefined;
  alarmLogger: AlarmLogger | undefined;
  loki: Loki | undefined;
  elasticsearch: Elasticsearch | undefined;
  localDocuments: LocalDocuments | undefined;
  ragflow: Ragflow | undefined;
  hub: KnowledgeHub | undefined;
  git: Git | undefined;
  saveRestore: SaveRestore | undefined;
}

export function createProviders(needs: { settings: Settings; http: HttpConnections; log: Log }): Providers {
  const kubernetes = createKubernetes(needs);
  const git = createGit(needs);
  return {
    epics: createEpics(needs),
    channelFinder: createChannelFinder(needs),
    inventory: createInventory({ ...needs, git }),
    archiver: createArchiver(needs),
    kubernetes,
    argoCd: createArgoCd({ ...needs, kubernetes }),
    prometheus: createPrometheus(needs),
    olog: createOlog(needs),
    alarmLogger: createAlarmLogger(needs),
    loki: createLoki(needs),
    elasticsearch: createElasticsearch(needs),
    localDocuments: createLocalDocuments(needs),
    ragflow: createRagflow(needs),
    hub: createKnowledgeHub(needs),
    git,
    saveRestore: createSaveRestore(needs),
  };
}

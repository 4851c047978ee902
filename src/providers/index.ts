import type { Checkable } from '../core/call.js';
import type { Backend } from '../core/errors.js';
import type { Log } from '../core/log.js';
import type { Settings } from '../core/settings.js';
import { createAlarmLogger } from './alarm-logger/index.js';
import { ALARM_LOGGER } from './alarm-logger/types.js';
import { createArchiver } from './archiver/index.js';
import { ARCHIVER } from './archiver/types.js';
import { createArgoCd } from './argocd/index.js';
import { ARGOCD } from './argocd/types.js';
import { createChannelFinder } from './channelfinder/index.js';
import { CHANNELFINDER } from './channelfinder/types.js';
import { createLocalDocuments } from './documents/index.js';
import { DOCUMENTATION } from './documents/types.js';
import { createElasticsearch, ELASTICSEARCH } from './elasticsearch/index.js';
import { createEpics } from './epics/index.js';
import { EPICS } from './epics/types.js';
import { createGit } from './git/index.js';
import { GIT } from './git/types.js';
import type { HttpConnections } from './http/connections.js';
import { createInventory } from './inventory/index.js';
import { INVENTORY } from './inventory/types.js';
import { createKnowledgeHub } from './knowledge-hub/index.js';
import { KNOWLEDGE_HUB } from './knowledge-hub/types.js';
import { createKubernetes } from './kubernetes/index.js';
import { KUBERNETES } from './kubernetes/types.js';
import { createLoki, LOKI } from './loki/index.js';
import { createOlog } from './olog/index.js';
import { LOGBOOK } from './olog/types.js';
import { createPrometheus } from './prometheus/index.js';
import { PROMETHEUS } from './prometheus/types.js';
import { createRagflow, RAGFLOW } from './ragflow/index.js';
import { createSaveRestore } from './save-restore/index.js';
import { SAVE_RESTORE } from './save-restore/types.js';

export interface Provider extends Checkable {
  close?(): void | Promise<void>;
}

/** Without a server of its own, Argo CD is read through Kubernetes. */
const ARGOCD_EITHER_WAY: Backend = { ...ARGOCD, setting: `${ARGOCD.setting} or ${KUBERNETES.setting}` };

/** One line per backend, in the order that `argus doctor` shows. A provider may use those above it. */
export const BACKENDS = {
  epics: { backend: EPICS, create: createEpics },
  channelFinder: { backend: CHANNELFINDER, create: createChannelFinder },
  git: { backend: GIT, create: createGit },
  inventory: { backend: INVENTORY, create: createInventory },
  archiver: { backend: ARCHIVER, create: createArchiver },
  alarmLogger: { backend: ALARM_LOGGER, create: createAlarmLogger },
  kubernetes: { backend: KUBERNETES, create: createKubernetes },
  argoCd: { backend: ARGOCD_EITHER_WAY, create: createArgoCd },
  prometheus: { backend: PROMETHEUS, create: createPrometheus },
  loki: { backend: LOKI, create: createLoki },
  elasticsearch: { backend: ELASTICSEARCH, create: createElasticsearch },
  olog: { backend: LOGBOOK, create: createOlog },
  saveRestore: { backend: SAVE_RESTORE, create: createSaveRestore },
  localDocuments: { backend: DOCUMENTATION, create: createLocalDocuments },
  ragflow: { backend: RAGFLOW, create: createRagflow },
  hub: { backend: KNOWLEDGE_HUB, create: createKnowledgeHub },
} satisfies Record<string, { backend: Backend; create(needs: never): Provider | undefined }>;

/** Each is undefined when its backend is not configured. Making one contacts nothing. */
export type Providers = { [Name in keyof typeof BACKENDS]: ReturnType<(typeof BACKENDS)[Name]['create']> };

export function createProviders(needs: { settings: Settings; http: HttpConnections; log: Log }): Providers {
  const providers = {} as Providers;
  for (const [name, { create }] of Object.entries(BACKENDS)) {
    Object.assign(providers, { [name]: create({ ...needs, ...providers }) });
  }
  return providers;
}

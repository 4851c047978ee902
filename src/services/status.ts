// What `argus doctor` and `argus://status` report: every backend contacted, and the state of writes.
import type { Checkable, ReadOptions } from '../core/call.js';
import { messageOf } from '../core/errors.js';
import type { Settings } from '../core/settings.js';
import { VERSION } from '../core/version.js';
import type { Providers } from '../providers/index.js';
import type { Store } from '../providers/store/types.js';
import type { Site } from './site.js';

export interface Check {
  name: string;
  status: 'ok' | 'failed' | 'unconfigured';
  /** What was found, or what to fix. */
  detail: string;
}

export interface StatusReport {
  version: string;
  /** False if anything that is configured fails. */
  ok: boolean;
  checks: Check[];
  writes: { possible: boolean; detail: string };
}

interface Needs extends Providers {
  settings: Settings;
  site: Site;
  store: Store;
  audit: Checkable;
}

interface Subject {
  name: string;
  setting: string;
  /** True when another setting depends on it, so that its absence is a fault. */
  isNeeded?(settings: Settings): boolean;
}

const BACKENDS: Record<keyof Providers, Subject> = {
  epics: { name: 'EPICS', setting: 'EPICS_CA_ADDR_LIST or EPICS_PVA_ADDR_LIST' },
  channelFinder: { name: 'ChannelFinder', setting: 'CHANNELFINDER_BASE_URL' },
  inventory: { name: 'Inventory', setting: 'ARGUS_INVENTORY_PATH or GIT_DEFAULT_REPOS' },
  archiver: { name: 'Archiver', setting: 'ARCHIVER_BASE_URL' },
  alarmLogger: { name: 'Alarm logger', setting: 'ALARM_LOGGER_BASE_URL' },
  kubernetes: { name: 'Kubernetes', setting: 'KUBECONFIG' },
  argoCd: { name: 'ArgoCD', setting: 'ARGOCD_SERVER_URL or KUBECONFIG' },
  prometheus: { name: 'Prometheus', setting: 'PROMETHEUS_BASE_URL' },
  loki: { name: 'Loki', setting: 'LOKI_BASE_URL' },
  elasticsearch: { name: 'Elasticsearch', setting: 'ELASTIC_URL' },
  olog: { name: 'Logbook (Olog)', setting: 'LOGBOOK_BASE_URL' },
  saveRestore: { name: 'Save and restore', setting: 'SAVERESTORE_BASE_URL' },
  localDocuments: { name: 'Manuals', setting: 'DOCS_PATH' },
  ragflow: {
    name: 'RAGFlow',
    setting: 'RAGFLOW_BASE_URL and RAGFLOW_API_KEY',
    isNeeded: (settings) => settings.DOCUMENTATION_BACKEND === 'ragflow',
  },
  hub: {
    name: 'Knowledge Hub',
    setting: 'KNOWLEDGE_HUB_URL and KNOWLEDGE_HUB_TOKEN',
    isNeeded: (settings) =>
      [settings.INVENTORY_BACKEND, settings.DOCUMENTATION_BACKEND, settings.LOGBOOK_BACKEND].includes(
        'knowledge_hub',
      ),
  },
  git: { name: 'Git', setting: 'GIT_DEFAULT_REPOS' },
};

const CONFIRMATION: Record<Settings['ARGUS_CONFIRM_WRITES'], string> = {
  header: 'confirmed only for clients that send X-Argus-Confirm-Writes',
  always: 'confirmed in two steps for every client',
  ask: 'confirmed by the person, or in two steps',
};

export class StatusService {
  constructor(private readonly needs: Needs) {}

  async report(read: ReadOptions): Promise<StatusReport> {
    const { needs } = this;
    const check = async (subject: Subject, part: Checkable | undefined): Promise<Check> => {
      const { name, setting } = subject;
      if (!part) {
        const status = subject.isNeeded?.(needs.settings) ? 'failed' : 'unconfigured';
        return { name, status, detail: `Set ${setting}.` };
      }
      try {
        return { name, status: 'ok', detail: await part.check({ ...read, fresh: true }) };
      } catch (error) {
        const reason = messageOf(error);
        const namesSetting = /[A-Z]+_[A-Z]+|KUBECONFIG/.test(reason);
        return { name, status: 'failed', detail: namesSetting ? reason : `${reason} Check ${setting}.` };
      }
    };
    const [backends, storage] = await Promise.all([
      Promise.all(
        Object.entries(BACKENDS).map(([key, subject]) => check(subject, needs[key as keyof Providers])),
      ),
      Promise.all([
        check({ name: 'State store', setting: 'ARGUS_STATE_DIR or ARGUS_REDIS_URL' }, needs.store),
        check({ name: 'Audit log', setting: 'ARGUS_STATE_DIR' }, needs.audit),
      ]),
    ]);
    const checks = [...backends, ...storage];
    const ok = checks.every(({ status }) => status !== 'failed');
    return { version: VERSION, ok, checks, writes: this.writes(storage) };
  }

  private writes(storage: readonly Check[]): StatusReport['writes'] {
    const { settings, site } = this.needs;
    if (settings.ARGUS_READ_ONLY) return { possible: false, detail: 'ARGUS_READ_ONLY is set' };
    const broken = storage.find(({ status }) => status === 'failed');
    if (broken) return { possible: false, detail: `refused until the ${broken.name.toLowerCase()} works` };
    const policy = site.write_policy ? "the site's policy applies" : 'no site policy (ARGUS_SITE_FILE)';
    return { possible: true, detail: `${CONFIRMATION[settings.ARGUS_CONFIRM_WRITES]}; ${policy}` };
  }
}

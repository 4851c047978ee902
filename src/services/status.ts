// What `argus doctor` and `argus://status` report: every backend contacted, and the state of writes.
import { setMaxListeners } from 'node:events';
import type { Checkable, ReadOptions } from '../core/call.js';
import { type Backend, messageOf } from '../core/errors.js';
import type { Settings } from '../core/settings.js';
import { VERSION } from '../core/version.js';
import { BACKENDS, type Providers } from '../providers/index.js';
import { STORE, type Store } from '../providers/store/types.js';
import type { Site } from './site.js';

interface Check {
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

type Subject = Pick<Backend, 'label' | 'setting'>;

const AUDIT_LOG: Subject = { label: 'The audit log', setting: 'ARGUS_STATE_DIR' };
const NAMES_A_SETTING = /[A-Z]+_[A-Z]+|KUBECONFIG/;

/** The providers that a setting can choose by name, by that name. */
const CHOICES: Record<string, keyof Providers> = { ragflow: 'ragflow', knowledge_hub: 'hub' };

const CONFIRMATION: Record<Settings['ARGUS_CONFIRM_WRITES'], string> = {
  header: 'confirmed only for clients that send X-Argus-Confirm-Writes',
  always: 'confirmed in two steps for every client',
  ask: 'confirmed by the person, or in two steps',
};

export class StatusService {
  constructor(private readonly needs: Needs) {}

  async report(read: ReadOptions): Promise<StatusReport> {
    // Every backend waits on this one signal.
    if (read.signal) setMaxListeners(0, read.signal);
    const { store, audit } = this.needs;
    const names = Object.keys(BACKENDS) as (keyof Providers)[];
    const [backends, storage] = await Promise.all([
      Promise.all(names.map((name) => this.checkBackend(name, read))),
      Promise.all([contact(STORE, store, read), contact(AUDIT_LOG, audit, read)]),
    ]);
    const checks = [...backends, ...storage];
    const ok = checks.every(({ status }) => status !== 'failed');
    return { version: VERSION, ok, checks, writes: this.writes(storage) };
  }

  private async checkBackend(name: keyof Providers, read: ReadOptions): Promise<Check> {
    const { backend } = BACKENDS[name];
    const provider = this.needs[name];
    if (provider) return contact(backend, provider, read);
    const status = isChosen(name, this.needs.settings) ? 'failed' : 'unconfigured';
    return { name: headingOf(backend), status, detail: `Set ${backend.setting}.` };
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

async function contact(subject: Subject, part: Checkable, read: ReadOptions): Promise<Check> {
  const name = headingOf(subject);
  try {
    return { name, status: 'ok', detail: await part.check({ ...read, fresh: true }) };
  } catch (error) {
    const reason = messageOf(error);
    const detail = NAMES_A_SETTING.test(reason) ? reason : `${reason} Check ${subject.setting}.`;
    return { name, status: 'failed', detail };
  }
}

/** A backend that a setting sends work to is a fault when it is missing. */
function isChosen(name: keyof Providers, settings: Settings): boolean {
  const chosen = [settings.INVENTORY_BACKEND, settings.DOCUMENTATION_BACKEND, settings.LOGBOOK_BACKEND];
  return chosen.some((choice) => CHOICES[choice] === name);
}

/** "The alarm logger" gives "Alarm logger". */
function headingOf({ label }: Subject): string {
  return label.replace(/^The (.)/, (_, initial: string) => initial.toUpperCase());
}

import { secretsOf } from '../core/environment.js';
import { createLog, type Log } from '../core/log.js';
import type { Settings } from '../core/settings.js';
import { within } from '../core/waiting.js';
import { HttpConnections } from '../providers/http/connections.js';
import { createProviders, type Provider } from '../providers/index.js';
import { createStore } from '../providers/store/index.js';
import { createServices, type Services } from '../services/index.js';
import { loadSite } from '../services/site.js';
import { Catalog } from './catalog.js';

/** How long shutdown waits for reads. Writes are awaited in full. */
const GRACE_MS = 1500;

/** Everything that all connections share. */
export interface Runtime {
  settings: Settings;
  services: Services;
  catalog: Catalog;
  log: Log;
  secrets: string[];
  /** True when the backends are the simulator's, which every answer then says. */
  simulated: boolean;
  http: HttpConnections;
  /** The tool calls under way, each with the means to give it up. */
  calls: Map<Promise<unknown>, () => void>;
  /** Lets writes in flight finish, then closes the backends. */
  close(): Promise<void>;
}

export async function createRuntime(settings: Settings, { simulated = false } = {}): Promise<Runtime> {
  const secrets = secretsOf(settings);
  const log = createLog(settings, secrets);
  const site = await loadSite(settings.ARGUS_SITE_FILE);
  const http = new HttpConnections(settings);
  const providers = createProviders({ settings, http, log });
  const store = await createStore({ settings });
  const calls: Runtime['calls'] = new Map();
  const stops: (() => void | Promise<void>)[] = [];
  const services = createServices({
    ...providers,
    settings,
    site,
    store,
    log,
    secrets,
    onClose: (stop) => stops.unshift(stop),
  });

  async function close(): Promise<void> {
    // Jobs stop at once, so that their abort steps are done before an impatient parent kills the process.
    await Promise.all([services.jobs.close(), within(GRACE_MS, Promise.allSettled(calls.keys()))]);
    const drained = services.pipeline.drain();
    for (const stop of stops.splice(0)) await stop();
    await drained;
    await within(GRACE_MS, Promise.allSettled(calls.keys()));
    // Over HTTP, a client that is told nothing waits until its own timeout.
    for (const abandon of calls.values()) abandon();
    const parts = [...Object.values<Provider | undefined>(providers), store, http];
    await Promise.allSettled(parts.map((part) => part?.close?.()));
  }
  return {
    settings,
    services,
    catalog: new Catalog(services, settings),
    log,
    secrets,
    simulated,
    http,
    calls,
    close,
  };
}

import { onTestFinished } from 'vitest';
import { parseSettings } from '../../src/core/environment.js';
import { createLog } from '../../src/core/log.js';
import { createEpics } from '../../src/providers/epics/index.js';
import { type IocSpec, startIocs } from '../../src/simulator/iocs/index.js';

/** The provider alone. Its user closes it. */
export function openEpics(env: Record<string, string>, needs = {}) {
  const settings = parseSettings({ ARGUS_LOG_LEVEL: 'error', ...env });
  return createEpics({ settings, log: createLog(settings, []), ...needs });
}

/** The provider, for the length of one test. */
export function epicsFor(env: Record<string, string>, needs = {}) {
  const epics = openEpics(env, needs);
  onTestFinished(() => epics.close());
  return epics;
}

export async function simulatedIocs(...specs: IocSpec[]) {
  const iocs = await startIocs(specs);
  onTestFinished(() => iocs.close());
  return iocs;
}

/** One simulated IOC and a client of it. */
export async function oneIoc(records: IocSpec['records'], { env = {}, needs = {}, ...spec } = {}) {
  const iocs = await simulatedIocs({ name: 'ioc', records, ...spec });
  return { ioc: iocs.ioc('ioc'), epics: epicsFor({ ...iocs.env, ...env }, needs) };
}

export async function timed<T>(work: () => Promise<T>) {
  const startedAt = performance.now();
  const result = await work();
  return { result, ms: performance.now() - startedAt };
}

/** Everything that a monitor reports: a value, or the state of a failure. */
export function watch(epics, name: string) {
  const seen = [];
  const stop = epics.monitor(name, (result) =>
    seen.push(result.state === 'ok' ? result.value : result.state),
  );
  onTestFinished(stop);
  return { seen, stop };
}

export const EVENTUALLY = { timeout: 10_000, interval: 20 };

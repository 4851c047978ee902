import { Ioc } from './ioc.js';
import type { IocSpec, RecordAccess, SimulatedIocs } from './spec.js';

export type * from './spec.js';

export async function startIocs(specs: readonly IocSpec[]): Promise<SimulatedIocs> {
  const iocs: Ioc[] = [];
  const first = (matches: (ioc: Ioc) => unknown, what: string): Ioc => {
    const ioc = iocs.find(matches);
    if (!ioc) throw new Error(`No simulated IOC ${what}`);
    return ioc;
  };
  const holderOf = (name: string): Ioc => first((ioc) => ioc.find(name), `has the PV ${name}`);
  const records: RecordAccess = {
    get: (name) => holderOf(name).get(name),
    set: (name, change) => holderOf(name).set(name, change),
  };
  const close = async (): Promise<void> => {
    await Promise.all(iocs.map((ioc) => ioc.close()));
  };

  for (const spec of specs) iocs.push(new Ioc(spec, records));
  // Even an IOC that begins stopped listens once, to get the address that it will return to.
  for (const ioc of iocs) await ioc.start();
  for (const [index, ioc] of iocs.entries()) {
    const state = specs[index]?.state ?? 'running';
    if (state === 'stopped') await ioc.stop();
    else if (state !== 'running') ioc.freeze(state);
  }
  return {
    ...records,
    ioc: (name) => first((ioc) => ioc.name === name, `is named ${name}`),
    env: { EPICS_CA_ADDR_LIST: iocs.map(({ address }) => address).join(' '), EPICS_CA_AUTO_ADDR_LIST: 'NO' },
    close,
  };
}

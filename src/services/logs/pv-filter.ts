import { wholeName } from '../../core/text.js';
import type { AlarmSearch } from '../../providers/alarm-logger/types.js';
import type { Device } from '../devices/types.js';

export type PvFilter = Pick<AlarmSearch, 'containing' | 'accepts'>;

/** Picks the PVs of these devices, also unlisted ones under their prefixes. With none known, goes by `name`. */
export function pvFilterOf(name: string, devices: readonly Device[]): PvFilter {
  const pvs = new Set(devices.flatMap((device) => device.pvs.map((pv) => pv.name)));
  const prefixes = new Set(devices.flatMap(({ prefix }) => prefix ?? []));
  if (pvs.size + prefixes.size === 0) {
    const pattern = wholeName(name);
    // The alarm logger minds the case, and a name with small letters may just have been typed so.
    return { containing: name === name.toUpperCase() ? name : undefined, accepts: (pv) => pattern.test(pv) };
  }
  const hasPrefix = (pv: string): boolean =>
    [...pv.matchAll(/[:.]/g)].some(({ index }) => prefixes.has(pv.slice(0, index)));
  return { containing: commonStart([...prefixes, ...pvs]), accepts: (pv) => pvs.has(pv) || hasPrefix(pv) };
}

function commonStart([first = '', ...others]: string[]): string | undefined {
  let common = first;
  for (const name of others) while (!name.startsWith(common)) common = common.slice(0, -1);
  return common || undefined;
}

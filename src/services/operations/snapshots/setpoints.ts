// The PVs of a new configuration: those that are named, and the setpoints of the devices that are.
import type { ReadOptions } from '../../../core/call.js';
import { ArgusError } from '../../../core/errors.js';
import type { ConfiguredPv } from '../../../providers/save-restore/types.js';
import type { Device, Devices } from '../../devices/types.js';

/** Each lookup has ChannelFinder search all its names, so for more than this it is read whole. */
const FEW_DEVICES = 50;

interface Pair {
  setpoint: string;
  readback?: string;
}

export interface PvChoice {
  devices?: string[];
  pvs?: Pair[];
  include_readbacks: boolean;
}

interface Gathered {
  pvs: ConfiguredPv[];
  /** By device, its setpoints. */
  devices: Record<string, string[]>;
  /** By device, why it has none. */
  skipped: Record<string, string>;
}

export async function gatherSetpoints(
  choice: PvChoice,
  directory: Devices,
  read: ReadOptions,
): Promise<Gathered> {
  const pairs = [...(choice.pvs ?? [])];
  const devices = new Map<string, string[]>();
  const skipped = new Map<string, string>();
  const names = choice.devices ?? [];
  // From the cache, or the directory would be fetched once for every device.
  const cached = { ...read, fresh: false };
  const whole = names.length > FEW_DEVICES ? await directory.all(cached) : undefined;
  const byName = Map.groupBy(whole?.gaps.length === 0 ? whole.devices : [], ({ name }) => name.toLowerCase());
  for (const name of names) {
    try {
      const [listed, namesake] = byName.get(name.toLowerCase()) ?? [];
      const device = listed && !namesake ? listed : await directory.resolveExactly(name, cached);
      const own = setpointsOf(device);
      const setpoints = own.map(({ setpoint }) => setpoint);
      if (own.length === 0) skipped.set(name, 'it has no setpoint');
      else devices.set(device.name, setpoints);
      pairs.push(...(choice.include_readbacks ? own : setpoints.map((setpoint) => ({ setpoint }))));
    } catch (error) {
      if (!(error instanceof ArgusError) || error.code !== 'device_not_found') throw error;
      skipped.set(name, error.message);
    }
  }
  return { pvs: onceEach(pairs), devices: Object.fromEntries(devices), skipped: Object.fromEntries(skipped) };
}

/** By its device type's key PVs, else by the pairs that its PV names suggest. */
function setpointsOf({ keyPvs, pairs }: Device): readonly Pair[] {
  const keyed = Object.entries(keyPvs)
    .filter(([key]) => key.endsWith('_setpoint'))
    .map(([key, setpoint]) => ({ setpoint, readback: keyPvs[key.replace(/setpoint$/, 'readback')] }));
  return keyed.length > 0 ? keyed : pairs;
}

/** A setpoint that is given twice keeps the first readback that was named for it. */
function onceEach(pairs: Pair[]): ConfiguredPv[] {
  const byName = new Map<string, ConfiguredPv>();
  for (const { setpoint: name, readback } of pairs) {
    byName.set(name, { name, readbackName: byName.get(name)?.readbackName ?? readback, readOnly: false });
  }
  return [...byName.values()];
}

import type { ReadOptions } from '../../core/call.js';
import type { Device, Devices } from '../devices/types.js';

/**
 * The directory's device of that name, and the names to search for. Having none is no error: a removed device
 * still has entries and alarms.
 */
export async function lookUpDevice(
  devices: Pick<Devices, 'directories' | 'resolve'>,
  name: string,
  read: ReadOptions,
): Promise<{ device?: Device; names: string[] }> {
  if (devices.directories.length === 0) return { names: [name] };
  const device = await devices.resolve(name, read).catch(() => undefined);
  return device?.directories.length ? { device, names: [name, ...writtenNames(device)] } : { names: [name] };
}

/** What people call a device when they write about it. */
export function writtenNames(device: Device): string[] {
  return [device.name, ...device.aliases, ...(device.prefix ? [device.prefix] : [])];
}

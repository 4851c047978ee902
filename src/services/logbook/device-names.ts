import type { ReadOptions } from '../../core/call.js';
import type { Device, Devices } from '../devices/types.js';

/** The directory's device of that name. Having none is no error: a removed device still has entries and alarms. */
export async function listedDevice(
  devices: Pick<Devices, 'directories' | 'resolve'>,
  name: string,
  read: ReadOptions,
): Promise<Device | undefined> {
  if (devices.directories.length === 0) return undefined;
  const device = await devices.resolve(name, read).catch(() => undefined);
  return device?.directories.length ? device : undefined;
}

/** What people call a device when they write about it. */
export function writtenNames(device: Device): string[] {
  return [device.name, ...device.aliases, ...(device.prefix ? [device.prefix] : [])];
}

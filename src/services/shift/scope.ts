// What a question is about: its devices, their IOCs, and the names under which people write of them.
import { unique } from '../../core/collections.js';
import { ArgusError, invalid } from '../../core/errors.js';
import { listed } from '../../core/text.js';
import type { IocRef } from '../cluster/types.js';
import { noDirectory } from '../devices/directories.js';
import type { Device, DeviceList } from '../devices/types.js';
import { iocRefOf } from '../diagnosis/needs.js';
import { writtenNames } from '../logbook/device-names.js';
import { type PvFilter, pvFilterOf } from '../logs/pv-filter.js';
import type { Inquiry } from './inquiry.js';
import type { Needs, Subject } from './types.js';

export interface Scope {
  label: string;
  devices: readonly Device[];
  iocs: IocRef[];
  /** Undefined for the whole machine, which everything concerns. */
  names?: string[];
  pvFilter: PvFilter;
}

export async function scopeOf(needs: Needs, subject: Subject, inquiry: Inquiry): Promise<Scope> {
  const { device, ioc, zone } = subject;
  if ([device, ioc, zone].filter(Boolean).length > 1) {
    throw invalid('Give at most one of device_name, ioc and zone. Give none for the whole machine.');
  }
  if (device) return deviceScope(needs, device, inquiry);
  if (ioc) return iocScope(needs, ioc, inquiry);
  if (zone) return zoneScope(needs, zone, inquiry);
  const list = await inquiry.askFirst('devices', 'the device directory', () =>
    needs.devices.all(inquiry.read),
  );
  const devices = list ? devicesIn(list, inquiry) : [];
  return { label: 'the whole machine', devices, iocs: iocsOf(devices), pvFilter: { accepts: () => true } };
}

async function deviceScope({ devices }: Needs, name: string, inquiry: Inquiry): Promise<Scope> {
  const device = await devices.resolve(name, inquiry.read);
  if (device.pvs.length === 0) inquiry.missed('PVs', `No PV of ${device.name} is known.`);
  return named(device.name, name, devicesIn({ devices: [device], gaps: device.gaps }, inquiry));
}

async function iocScope({ devices, iocs }: Needs, name: string, inquiry: Inquiry): Promise<Scope> {
  const list = await devices.onIoc(name, inquiry.read);
  const scope = named(`IOC ${name}`, name, devicesIn(list, inquiry));
  if (list.devices.length > 0) return scope;

  // An IOC that no directory lists may still have a pod. A mistyped one must not read as a quiet one.
  const pod = await inquiry.askFirst('pods', 'Kubernetes', async () => ({
    found: iocs.hasKubernetes ? await iocs.pod({ name }, inquiry.read) : undefined,
  }));
  const wasSought = list.gaps.length === 0 && (devices.directories.length > 0 || iocs.hasKubernetes);
  if (pod && !pod.found && wasSought) {
    throw new ArgusError('device_not_found', `No IOC is named "${name}". Find it with list_iocs.`);
  }
  inquiry.missed('PVs', `No directory lists a device of ${name}.`);
  return { ...scope, iocs: [{ name }] };
}

async function zoneScope({ devices }: Needs, zone: string, inquiry: Inquiry): Promise<Scope> {
  if (devices.directories.length === 0) throw noDirectory();
  const list = await inquiry.askFirst('devices', 'the device directory', () =>
    devices.all(inquiry.read, { zone }),
  );
  if (!list) return named(`zone ${zone}`, zone, []);
  if (list.devices.length > 0 || list.gaps.length > 0)
    return named(`zone ${zone}`, zone, devicesIn(list, inquiry));
  const zones = unique((await devices.all(inquiry.read)).devices.flatMap((device) => device.zones));
  throw invalid(`No device is in the zone "${zone}". The zones are: ${listed(zones.sort(), 40) || 'none'}.`);
}

function devicesIn({ devices, gaps }: DeviceList, inquiry: Inquiry): readonly Device[] {
  for (const { message } of gaps) inquiry.missed('devices', message);
  return devices;
}

function named(label: string, given: string, devices: readonly Device[]): Scope {
  const iocs = iocsOf(devices);
  const names = unique([given, ...devices.flatMap(writtenNames), ...iocs.map(({ name }) => name)]);
  return { label, devices, iocs, names, pvFilter: pvFilterOf(given, devices) };
}

function iocsOf(devices: readonly Device[]): IocRef[] {
  const refs = devices.flatMap((device) => iocRefOf(device) ?? []);
  return [...new Map(refs.map((ref) => [`${ref.namespace}/${ref.name}`, ref])).values()];
}

import type { ReadOptions } from '../../core/call.js';
import { unique } from '../../core/collections.js';
import { SECOND } from '../../core/time.js';
import { expandAlternatives, globPattern } from '../../providers/channelfinder/globs.js';
import type { Epics } from '../../providers/epics/types.js';
import { EVERY_ZONE } from '../../providers/inventory/fields.js';
import type { KnownDevice } from './assemble.js';
import { BeamlineList } from './beamline-list.js';
import { ChannelService } from './channels.js';
import { DeviceTypes, type SiteDeviceTypes } from './device-types.js';
import { BRIEF_WAIT_MS, Directories, noDirectory, throwAnyFailure } from './directories.js';
import { onIoc, withoutStoppedTwins } from './matching.js';
import { Prober } from './probe.js';
import { DeviceReports } from './reports.js';
import { Resolver } from './resolver.js';
import { iocNamesFor, type SourceNeeds, Sources } from './sources.js';
import type { Channels, DeviceList, DeviceSelection, Devices } from './types.js';

export interface DeviceServices {
  devices: Devices;
  channels: Channels;
  beamlineList: BeamlineList;
  deviceReports: DeviceReports;
}

interface Needs extends SourceNeeds {
  epics: Epics | undefined;
  site: { device_types: SiteDeviceTypes };
  onClose(stop: () => void): void;
}

export function createDeviceServices(needs: Needs): DeviceServices {
  const types = new DeviceTypes(needs.site.device_types);
  const sources = new Sources(needs);
  const directories = new Directories(sources, types);
  const prober = new Prober(needs.epics, types, needs.settings.CACHE_DEVICE_TTL_SECONDS * SECOND);
  const resolver = new Resolver(directories, prober);
  needs.onClose(() => sources.close());

  async function all(
    read: ReadOptions,
    selection: DeviceSelection = {},
    waitMs?: number,
  ): Promise<DeviceList> {
    if (!sources.hasDirectory) throw noDirectory();
    const answers = await directories.everything({ read, waitMs });
    if (answers.failures.size === sources.directories.length) throwAnyFailure(answers);
    return { devices: select(withoutStoppedTwins(answers.catalog.devices), selection), gaps: answers.gaps };
  }

  async function devicesOfIoc(name: string, read: ReadOptions): Promise<DeviceList> {
    const { assembler, channels, inventory, gaps } = await directories.ask(
      { read, waitMs: BRIEF_WAIT_MS },
      () => sources.channelsOfIoc(name, read),
    );
    const entries = unique(iocNamesFor(name).flatMap((iocName) => inventory.onIoc(iocName)));
    return { devices: onIoc(await assembler.devices(channels, entries), name), gaps };
  }

  /** The beamline file comes first, because the hub knows only those IOCs that have devices. */
  async function iocs(read: ReadOptions): ReturnType<Devices['iocs']> {
    if (!sources.directories.includes('inventory')) return undefined;
    const beamline = await (needs.inventory?.read(read) ?? sources.beamline(read));
    return { iocs: beamline.iocs, complete: beamline.source === 'yaml' && beamline.notes.length === 0 };
  }

  return {
    devices: {
      directories: sources.directories,
      resolve: (name, read) => resolver.resolve(name, read),
      resolveExactly: (name, read) => resolver.resolveExactly(name, read),
      all,
      isLarge: () => sources.isLarge,
      onIoc: devicesOfIoc,
      iocs,
    },
    deviceReports: new DeviceReports(resolver, sources.hasDirectory),
    channels: new ChannelService(needs, directories),
    beamlineList: new BeamlineList(needs, directories, types),
  };
}

function select(devices: KnownDevice[], { zone, glob, ioc }: DeviceSelection): KnownDevice[] {
  const inPlace = zone ? inZone(devices, zone.toLowerCase()) : devices;
  const onThatIoc = ioc ? onIoc(inPlace, ioc) : inPlace;
  if (!glob) return onThatIoc;
  const pattern = globPattern(expandAlternatives(glob));
  return onThatIoc.filter(
    ({ name, prefix = name, pvs }) =>
      pattern.test(name) || pattern.test(prefix) || pvs.some((pv) => pattern.test(pv.name)),
  );
}

function inZone(devices: KnownDevice[], zone: string): KnownDevice[] {
  const isNamed = ({ zones }: KnownDevice): boolean => zones.some((own) => own.toLowerCase() === zone);
  const isImplied = ({ prefix = '', ioc }: KnownDevice): boolean =>
    ioc?.beamline?.toLowerCase() === zone || `:${prefix}:`.toLowerCase().includes(`:${zone}:`);
  // A device of every zone belongs to those that exist, and so a misspelt zone selects nothing.
  if (!devices.some(isNamed)) return devices.filter(isImplied);
  return devices.filter(
    (device) =>
      isNamed(device) ||
      device.zones.includes(EVERY_ZONE) ||
      (device.zones.length === 0 && isImplied(device)),
  );
}

// An epik8s beamline file: `deploy/values.yaml`.
import deepmerge from 'deepmerge';
import { unique } from '../../core/collections.js';
import { invalid } from '../../core/errors.js';
import { inSlices } from '../../core/slices.js';
import { addressesIn } from './addresses.js';
import { devfuncOf } from './device-functions.js';
import {
  EVERY_ZONE,
  entriesOf,
  type Fields,
  fieldsOf,
  geoOf,
  isDisabled,
  textOf,
  textsOf,
  withoutFinalColon,
} from './fields.js';
import type { Beamline, InventoryDevice, Ioc } from './types.js';

/** Defaults let a small file repeat a long list many times. */
const MAX_DEVICES = 100_000;

export async function beamlineOf(file: Fields, source: string): Promise<Beamline> {
  if (!('epicsConfiguration' in file || 'softiocs' in file)) {
    throw invalid(`${source} has no epicsConfiguration.iocs, so it is not an epik8s beamline file.`);
  }
  const beamline: Beamline = { source: 'yaml', iocs: [], devices: [], notes: [], complete: true };

  async function add(section: string, listed: unknown, defaults: Fields): Promise<void> {
    await inSlices(entriesOf(listed), (own, index) => {
      const name = textOf(own.name);
      if (!name) {
        beamline.notes.push(`Entry ${index + 1} of ${section} has no name, and was skipped.`);
        return;
      }
      const fields = withDefaults(own, defaults);
      const ioc: Ioc = {
        name,
        namespace: textOf(file.namespace),
        beamline: textOf(file.beamline),
        disabled: isDisabled(fields),
        template: textOf(fields.template),
        addresses: hardwareOf(fields),
      };
      beamline.iocs.push(ioc);
      for (const device of devicesOf(ioc, fields, beamline.notes)) beamline.devices.push(device);
      if (beamline.devices.length > MAX_DEVICES) {
        throw invalid(`${source} lists more than ${MAX_DEVICES} devices. Split it by beamline.`);
      }
    });
  }

  const { iocs } = fieldsOf(file.epicsConfiguration);
  if (iocs === undefined && file.softiocs === undefined) {
    beamline.notes.push(`${source} has no iocs under epicsConfiguration. Check its indentation.`);
  }
  await add('iocs', iocs, fieldsOf(file.iocDefaults));
  await add('softiocs', file.softiocs, { ...fieldsOf(file.iocDefaults), ...fieldsOf(file.softiocDefaults) });
  return beamline;
}

/** The addresses in one IOC's entry, which is also what its deployed `config.yaml` holds. */
export function hardwareOf(ioc: Fields): Ioc['addresses'] {
  const ofDevices = entriesOf(ioc.devices).flatMap((device) =>
    addressesIn({ port: ioc.port, ...device }, textOf(device.name)),
  );
  return [...addressesIn(ioc), ...ofDevices];
}

/** What the PV names of an IOC's devices start with: `iocprefix[:iocroot]`. */
export function rootOf({ iocprefix, iocroot }: Fields): string | undefined {
  const parts = [iocprefix, iocroot].flatMap((part) => textOf(part) ?? []);
  return parts.map(withoutFinalColon).join(':') || undefined;
}

/** As Helm merges: maps key by key, while a list replaces the default one. */
function withDefaults(own: Fields, defaults: Fields): Fields {
  const template = textOf(own.template) ?? textOf(own.devtype) ?? '';
  return deepmerge(fieldsOf(defaults[template]), own, { clone: false, arrayMerge: (_old, list) => list });
}

function devicesOf(ioc: Ioc, iocFields: Fields, notes: string[]): InventoryDevice[] {
  const listed = entriesOf(iocFields.devices);
  const iocprefix = textOf(iocFields.iocprefix);
  const devgroup = textOf(iocFields.devgroup);
  const root = rootOf(iocFields);
  const iocZones = textsOf(iocFields.zones);

  const describe = (name: string, own: Fields): InventoryDevice => ({
    name,
    alias: textOf(own.alias),
    otherNames: listed.length === 1 ? textsOf(iocFields.alias) : [],
    prefix: root && `${root}:${name}`,
    iocprefix: root,
    ioc,
    devgroup,
    devtype: textOf(own.devtype) ?? textOf(iocFields.devtype),
    devfunc: textOf(own.devfunc) ?? devfuncOf(devgroup, name, iocprefix),
    description: textOf(own.description ?? own.desc),
    zones: zonesOf(textsOf(own.zones), iocZones),
    geo: geoOf(own.geo),
    asset: textOf(own.asset) ?? textOf(iocFields.asset),
    opi: textOf(own.opi) ?? textOf(iocFields.opi),
  });

  if (listed.length === 0) {
    return [{ ...describe(ioc.name, iocFields), prefix: root, isWholeIoc: true }];
  }
  return listed.flatMap((own, index) => {
    const name = textOf(own.name);
    if (name) return describe(name, own);
    notes.push(`Device ${index + 1} of ${ioc.name} has no name, and was skipped.`);
    return [];
  });
}

/** An IOC with one zone puts all its devices there. One with several only says where it reaches. */
function zonesOf(own: string[], ofIoc: string[]): string[] {
  if (own.length === 0) return ofIoc.length > 0 ? ofIoc : [EVERY_ZONE];
  return ofIoc.length === 1 && ofIoc[0] !== EVERY_ZONE ? unique([...own, ...ofIoc]) : own;
}

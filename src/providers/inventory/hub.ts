// The Knowledge Hub's "Control Device" objects, as a beamline.
import { inSlices } from '../../core/slices.js';
import type { HubDevice, HubDevices } from '../knowledge-hub/types.js';
import { devfuncOf } from './device-functions.js';
import { EVERY_ZONE, geoOf, textOf, textsOf, withoutFinalColon } from './fields.js';
import type { Beamline, InventoryDevice, Ioc } from './types.js';

/** The hub returns the same object while it is cached, and another for each credential. */
const mapped = new WeakMap<HubDevices, Promise<Beamline>>();

export function beamlineFromHub(objects: HubDevices): Promise<Beamline> {
  return mapped.getOrInsertComputed(objects, () => toBeamline(objects));
}

async function toBeamline({ devices, notes, complete }: HubDevices): Promise<Beamline> {
  const iocs = new Map<string, Ioc>();
  const listed: InventoryDevice[] = [];
  await inSlices(devices, (device) => {
    const name = textOf(device.attributes.ioc);
    const ioc = name
      ? iocs.getOrInsertComputed(name, () => ({ name, disabled: false, addresses: [] }))
      : undefined;
    listed.push(toDevice(device, ioc));
  });
  return { source: 'knowledge_hub', iocs: [...iocs.values()], devices: listed, notes, complete };
}

function toDevice({ name, attributes, workspace, link }: HubDevice, ioc: Ioc | undefined): InventoryDevice {
  const prefix = withoutFinalColon(textOf(attributes.pv_prefix) ?? textOf(attributes.pv) ?? '') || undefined;
  const iocprefix = prefix?.endsWith(`:${name}`) ? prefix.slice(0, -name.length - 1) : prefix;
  const devgroup = textOf(attributes.system);
  const zones = textsOf(attributes.zones);
  return {
    name,
    otherNames: textsOf(attributes.alias ?? attributes.aliases),
    prefix,
    iocprefix,
    ioc,
    devgroup,
    devtype: textOf(attributes.devtype),
    devfunc: textOf(attributes.function) ?? devfuncOf(devgroup, name, iocprefix),
    description: textOf(attributes.description),
    zones: zones.length > 0 ? zones : [EVERY_ZONE],
    geo: geoOf(attributes.geo),
    asset: textOf(attributes.inventory_url),
    workspace,
    link,
  };
}

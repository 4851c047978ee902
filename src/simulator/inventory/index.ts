// A beamline inventory in a temporary folder.
import { join } from 'node:path';
import { dump } from 'js-yaml';
import type { SimulatedBackend } from '../backend.js';
import { temporaryFolder } from '../temporary-folder.js';

/** An IOC as an epik8s file writes it: `name`, `iocprefix`, `devgroup`, `zones`, `devices`, `disable`. */
type Epik8sIoc = Record<string, unknown>;

interface Epik8sSpec {
  beamline?: string;
  namespace?: string;
  iocDefaults?: Record<string, Epik8sIoc>;
  iocs: Epik8sIoc[] | Record<string, Epik8sIoc>;
  softiocs?: Epik8sIoc[];
}

interface ServicesFolderSpec {
  /** By IOC name: its ibek entities, such as `{ type: 'ps.Supply', P: 'SR', R: ':QF12' }`. */
  services: Record<string, { entities: Record<string, unknown>[]; enabled?: boolean }>;
  namespace?: string;
}

type InventorySpec = Epik8sSpec | ServicesFolderSpec;

interface SimulatedInventory extends SimulatedBackend {
  /** Saves another spec of the same kind over the first. */
  write(spec: InventorySpec): Promise<void>;
}

export async function startInventory(first: InventorySpec): Promise<SimulatedInventory> {
  const folder = await temporaryFolder('argus-inventory-');

  async function write(spec: InventorySpec): Promise<void> {
    for (const [name, content] of filesOf(spec)) {
      await folder.write(name, dump(content, { noRefs: true }));
    }
  }

  await write(first);
  return {
    env: { ARGUS_INVENTORY_PATH: join(folder.path, 'services' in first ? 'services' : 'values.yaml') },
    write,
    close: folder.remove,
  };
}

function filesOf(spec: InventorySpec): [path: string, content: unknown][] {
  if ('iocs' in spec) {
    const { iocs, ...topLevel } = spec;
    return [['values.yaml', { ...topLevel, epicsConfiguration: { iocs } }]];
  }
  const services = Object.entries(spec.services);
  const deployment = {
    destination: { namespace: spec.namespace },
    services: Object.fromEntries(services.map(([name, { enabled }]) => [name, { enabled }])),
  };
  return [
    ['apps/values.yaml', deployment],
    ...services.map(([name, { entities }]): [string, unknown] => [
      `services/${name}/config/ioc.yaml`,
      { ioc_name: name, entities },
    ]),
  ];
}

import type { Checkable, ReadOptions } from '../../core/call.js';
import type { Backend } from '../../core/errors.js';

export const INVENTORY: Backend = {
  code: 'beamline_inventory',
  label: 'The beamline inventory',
  setting: 'ARGUS_INVENTORY_PATH or GIT_DEFAULT_REPOS',
};

/** Where an IOC reaches its hardware. */
export interface HardwareAddress {
  host: string;
  port?: number;
  /** The device that it belongs to. Absent for the IOC's own, such as a terminal server. */
  device?: string;
  /** The key that held it, such as `ip` or `iocparam.server`. */
  source: string;
  /** `camera` for a GigE camera's `id`; `ioc_host` for the machine on which the IOC itself runs. */
  kind?: 'camera' | 'ioc_host';
}

export interface Ioc {
  /** As the directory spells it. Kubernetes lower-cases it. */
  name: string;
  namespace?: string;
  beamline?: string;
  /** Stopped on purpose. */
  disabled: boolean;
  template?: string;
  /** Its own, and those of all its devices. */
  addresses: HardwareAddress[];
}

export interface InventoryDevice {
  name: string;
  /** What people call it, where that is not what its PVs call it. */
  alias?: string;
  /** It is found by these too, such as the alias of an IOC that serves nothing else. */
  otherNames: string[];
  /** What its PV names start with, without the final colon: `iocprefix[:iocroot]:name`. */
  prefix?: string;
  /** `prefix` without the device's own part, so with `iocroot`. */
  iocprefix?: string;
  ioc?: Ioc;
  devgroup?: string;
  devtype?: string;
  devfunc?: string;
  description?: string;
  /** `ALL` when none is given. */
  zones: string[];
  geo?: string | number;
  asset?: string;
  opi?: string;
  /** It stands for an IOC that lists no devices. */
  isWholeIoc?: boolean;
  /** Where the Knowledge Hub holds it. */
  workspace?: string;
  link?: string;
}

export interface Beamline {
  source: 'yaml' | 'knowledge_hub';
  iocs: Ioc[];
  devices: InventoryDevice[];
  /** What was skipped or could not be read. */
  notes: string[];
  /** False when part of the source did not answer, so that a device's absence proves nothing. */
  complete: boolean;
}

/** A beamline file in git. What is left out comes from the settings. */
export interface BeamlineFile {
  repo?: string;
  path?: string;
  ref?: string;
}

export interface Inventory extends Checkable {
  /** The same object is returned for as long as its source is unchanged. */
  read(options: ReadOptions, file?: BeamlineFile): Promise<Beamline>;
}

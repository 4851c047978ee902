import type { Settings } from '../../core/settings.js';
import type { Epics } from '../../providers/epics/types.js';
import type { IocRef, Iocs } from '../cluster/types.js';
import type { Device, Devices } from '../devices/types.js';
import type { History } from '../history/types.js';
import type { Documentation } from '../knowledge/types.js';
import type { Logbook } from '../logbook/types.js';
import type { Logs } from '../logs/types.js';

export interface Needs {
  settings: Pick<Settings, 'ARGUS_READ_ONLY'>;
  epics: Epics | undefined;
  devices: Devices;
  history: History;
  iocs: Iocs;
  logbook: Logbook;
  logs: Logs;
  documentation: Documentation;
}

/** Where to look for a device's pod and application. */
export function iocRefOf({ ioc, podName, argocdApp, properties }: Device): IocRef | undefined {
  const name = ioc?.name ?? podName;
  if (name === undefined) return undefined;
  const namespace = ioc?.namespace ?? properties.k8sNamespace;
  return { name, namespace, beamline: ioc?.beamline, pod: podName, app: argocdApp };
}

/** A device of which only the name is known. */
export function bareDevice(name: string): Device {
  const nothing = { aliases: [], kinds: [], pvs: [], pairs: [], zones: [], tags: [], documentationRefs: [] };
  return { name, ...nothing, keyPvs: {}, properties: {}, directories: [] };
}

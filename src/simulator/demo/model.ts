// A beamline described once, from which every simulated backend takes its part.
import type { AlarmSpec } from '../alarm-logger/index.js';
import type { ArchivedPv } from '../archiver/types.js';
import type { FacilitySpec } from '../index.js';
import type { IocSpec, RecordSpec } from '../iocs/spec.js';
import type { DeployedIoc, NodeSpec, PodSpec } from '../kubernetes/spec.js';
import type { EntrySpec } from '../olog/entries.js';
import type { NodeLoad } from '../prometheus/spec.js';

export const NAMESPACE = 'ring';

/** One PV, as each backend knows it. */
export interface Signal {
  pv: string;
  recordType: string;
  /** For a PV whose name does not say what it is. */
  description?: string;
  /** Absent for a PV that its IOC does not serve. */
  record?: RecordSpec;
  /** Absent for a PV that is not archived. */
  archive?: ArchivedPv;
  /** Keeps it out of ChannelFinder. */
  unlisted?: boolean;
}

export interface DeviceModel<Key extends string = string> {
  name: string;
  signals: Record<Key, Signal>;
}

export interface IocModel extends Omit<IocSpec, 'records'> {
  /** What the inventory puts before each device's name. */
  prefix: string;
  devgroup: string;
  zone: string;
  devices: DeviceModel[];
  deployed: Omit<DeployedIoc, 'name'> & { pod: PodSpec };
}

export interface BeamlineModel {
  iocs: IocModel[];
  /** Servers that no directory or cluster knows, such as a gateway or a forgotten IOC. */
  strays: IocSpec[];
  nodes: NodeSpec[];
  loads: NodeLoad[];
  entries: EntrySpec[];
  alarms: AlarmSpec[];
  manuals: Record<string, string>;
  /** Whether ChannelFinder has a `device` property, which many sites lack. */
  namesDevices: boolean;
}

export function signalsOf({ devices }: Pick<IocModel, 'devices'>): Signal[] {
  return devices.flatMap(({ signals }) => Object.values(signals));
}

export function recordsOf(ioc: Pick<IocModel, 'devices'>): Record<string, RecordSpec> {
  return Object.fromEntries(
    signalsOf(ioc).flatMap(({ pv, record, recordType }) =>
      record ? [[pv, { ...record, fields: { RTYP: recordType, ...record.fields } }]] : [],
    ),
  );
}

export function facilityOf(model: BeamlineModel): FacilitySpec {
  const { iocs, strays, nodes, loads, entries, alarms, manuals, namesDevices } = model;
  const cluster = {
    namespace: NAMESPACE,
    nodes,
    iocs: iocs.map(({ name, deployed }) => ({ name, ...deployed })),
  };
  const channels = iocs.flatMap(({ name: iocName, devices }) =>
    devices.flatMap(({ name, signals }) =>
      Object.values(signals)
        .filter(({ unlisted }) => !unlisted)
        .map(({ pv, recordType, description }) => ({
          name: pv,
          properties: {
            iocName,
            pvStatus: 'Active',
            ...(description && { recordDesc: description }),
            ...(namesDevices && { device: name, recordType }),
          },
        })),
    ),
  );
  const inventory = iocs.map(({ name, prefix, devgroup, zone, devices, deployed }) => ({
    name,
    iocprefix: prefix,
    devgroup,
    zones: zone,
    disable: deployed.stopped && deployed.convention !== 'epics-containers',
    devices: devices.map((device) => ({ name: device.name })),
  }));
  const archived = iocs.flatMap(signalsOf).flatMap(({ pv, archive }) => (archive ? [[pv, archive]] : []));
  return {
    iocs: [...iocs.map((ioc) => ({ ...ioc, records: recordsOf(ioc) })), ...strays],
    channelFinder: { channels },
    inventory: { beamline: NAMESPACE, namespace: NAMESPACE, iocs: inventory },
    archiver: { pvs: Object.fromEntries(archived) },
    kubernetes: cluster,
    argoCd: cluster,
    prometheus: { nodes: loads, pods: iocs.map(({ name }) => ({ namespace: NAMESPACE, name: `${name}-0` })) },
    olog: { entries },
    alarmLogger: { alarms },
    documents: { files: manuals },
  };
}

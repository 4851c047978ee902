// The demo's storage ring in good health, and larger machines of the same kind.
import { DAY, HOUR, SECOND } from '../../core/time.js';
import { beamCurrentMonitor, camera, gauge, motorRecord } from './instruments.js';
import { type Magnet, magnet, type Naming } from './magnet.js';
import type { BeamlineModel, DeviceModel, IocModel } from './model.js';
import { logbookEntries, MANUALS } from './paperwork.js';
import { change, creepUp, type Tracked } from './signals.js';

export const BOOT_LOG: readonly string[] = [
  '  description: water interlock and error bits are read from the PLC',
  '  password: simulated-plc-password',
  'Starting iocInit',
  '\u001b[32miocRun: All initialization complete\u001b[0m\r',
];

export interface Style {
  naming?: Naming;
  convention?: IocModel['deployed']['convention'];
  namesDevices?: boolean;
}

/** A beamline, with handles on the parts that a fault changes. */
export interface Stage extends BeamlineModel {
  now: number;
  /** QF12, and the IOC that serves it. */
  subject: Magnet;
  ioc: IocModel;
  /** The other supplies on that IOC. */
  neighbours: Magnet[];
  beamCurrent: Tracked;
}

function iocOf(
  name: string,
  devgroup: string,
  node: string,
  devices: DeviceModel[],
  { convention }: Style,
): IocModel {
  const zone = devgroup === 'mag' || devgroup === 'vac' ? 'ARC1' : 'DIAG';
  return {
    name,
    prefix: 'SR',
    devgroup,
    zone,
    devices,
    deployed: { convention, node, pod: { log: BOOT_LOG } },
  };
}

export function healthyRing(style: Style = {}): Stage {
  const now = Date.now();
  const supply = (name: string, current: number): Magnet => magnet('SR', name, current, style.naming);
  const subject = supply('QF12', 120);
  const neighbours = [supply('QF11', 118.5), supply('QD11', -96)];
  const corrector = supply('HCOR1', 2.5);
  const vacuum = gauge('SR', 'VGC01', 3.54e-9);
  const monitor = beamCurrentMonitor('SR', 'DCCT1');
  const slit = { name: 'SLT01', signals: { axis: motorRecord('SR:SLT01', 4) } };

  // A shift's ordinary doings: a corrector was trimmed, the pressure creeps up, and a new camera IOC went out.
  change(corrector.signals.setpoint, now - 2 * HOUR, 3.1);
  change(corrector.signals.readback, now - 2 * HOUR, 3.1);
  creepUp(vacuum.signals.pressure, { start: now - DAY, end: now }, 2.1e-9);
  const ioc = iocOf('quads-arc1', 'mag', 'k8s-1', [...neighbours, subject], style);
  const cameras = iocOf('cameras', 'cam', 'k8s-3', [camera('SR', 'CAM01')], style);
  cameras.deployed.pod.startedAt = now - 3 * HOUR;
  cameras.deployed.application = {
    history: [{ revision: '9f2c41d07be3a5c6d8e9f0a1b2c3d4e5f6a7b8c9', time: now - 3 * HOUR - 5 * SECOND }],
  };
  return {
    now,
    subject,
    ioc,
    neighbours,
    beamCurrent: monitor.signals.current,
    iocs: [
      ioc,
      iocOf('correctors-arc1', 'mag', 'k8s-2', [corrector, supply('VCOR1', -1.2)], style),
      iocOf('vacuum-arc1', 'vac', 'k8s-1', [vacuum], style),
      iocOf('beam-monitors', 'diag', 'k8s-2', [monitor], style),
      iocOf('slits', 'mot', 'k8s-3', [slit], style),
      cameras,
    ],
    strays: [],
    nodes: [],
    loads: ['k8s-1', 'k8s-2', 'k8s-3'].map((name) => ({ name })),
    entries: logbookEntries(now),
    alarms: [],
    manuals: { ...MANUALS },
    namesDevices: style.namesDevices ?? true,
  };
}

/** Supplies of ten PVs each, and ten IOCs to a node. */
export function largeMachine(iocCount: number, devicesPerIoc: number): BeamlineModel {
  const iocs = Array.from({ length: iocCount }, (_, ioc) => {
    const supplies = Array.from({ length: devicesPerIoc }, (_, index) =>
      magnet('SR', `Q${ioc * devicesPerIoc + index + 1}`, 100),
    );
    return iocOf(`quads-${ioc + 1}`, 'mag', `k8s-${Math.floor(ioc / 10) + 1}`, supplies, {});
  });
  return {
    iocs,
    strays: [],
    nodes: [],
    loads: [],
    entries: [],
    alarms: [],
    manuals: MANUALS,
    namesDevices: true,
  };
}

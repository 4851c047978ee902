// How sites differ: PV names, state labels, pod conventions and the directories that they keep.
import type { Style } from '../../src/simulator/demo/beamline.js';

export const STYLES = {
  epik8s: {},
  dashes: {
    convention: 'epics-containers',
    naming: {
      signals:
        'Current-SP Current-Mon PwrState-Sel PwrState-Sts IntlkWater-Mon WaterFlow-Mon Voltage-Mon Temp-Mon CtrlMode-Mon Field-Mon',
      states: ['Off', 'On', 'Standby', 'Interlocked'],
      interlock: ['Normal', 'Active'],
    },
  },
  suffixed: {
    convention: 'epics-containers',
    namesDevices: false,
    naming: {
      signals:
        'Current Current_RBV Power Power_RBV Fault_RBV Flow_RBV Voltage_RBV Temperature_RBV Mode_RBV Field_RBV',
      states: ['Power Off', 'Power On', 'Standby', 'Tripped'],
      interlock: ['No fault', 'Fault'],
    },
  },
  terse: {
    namesDevices: false,
    naming: {
      signals: 'SETI I STATE:CMD STATE ILK FLOW V TEMP MODE B',
      states: ['off', 'on', 'stby', 'error'],
      interlock: ['good', 'bad'],
    },
  },
} satisfies Record<string, Style>;

export type StyleName = keyof typeof STYLES;

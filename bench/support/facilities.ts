// What the simulated backends hold for each part.
import { DAY } from '../../src/core/time.js';
import { healthyRing, largeMachine } from '../../src/simulator/demo/beamline.js';
import { FAULTS } from '../../src/simulator/demo/faults.js';
import { facilityOf } from '../../src/simulator/demo/model.js';
import type { FacilitySpec } from '../../src/simulator/index.js';
import { manuals } from './texts.js';
import { wholeSite } from './whole-site.js';

export const FAST_PV = 'SR:BPM1:X';
export const FAST_PERIOD_MS = 100;
export const RESTORED_PVS = Array.from({ length: 2000 }, (_, index) => `SR:PS${index}:SETTING`);

/** The archiver's fastest PV, a sawtooth from 0 to 999. */
const fastPv = { [FAST_PV]: { periodMs: FAST_PERIOD_MS, samples: (time) => (time / FAST_PERIOD_MS) % 1000 } };

export const FACILITIES = {
  healthyRing: () => facilityOf(healthyRing()),

  trippedRing() {
    const ring = healthyRing();
    FAULTS.interlock(ring);
    return facilityOf(ring);
  },

  machine: (iocs, devicesPerIoc) => facilityOf(largeMachine(iocs, devicesPerIoc)),

  inventory: (iocs, devicesPerIoc) => ({
    inventory: facilityOf(largeMachine(iocs, devicesPerIoc)).inventory,
  }),

  wholeSite,

  archive: () => ({ archiver: { pvs: fastPv } }),

  library: (passages) => ({ documents: { files: manuals(passages) } }),

  disturbances: () => ({ archiver: { pvs: fastPv }, olog: {}, documents: { files: manuals(10_000) } }),

  snapshots() {
    const snapshots = [1, 2].map((number) => ({
      name: `set ${number}`,
      created: Date.now() - number * DAY,
      values: Object.fromEntries(RESTORED_PVS.map((pv, index) => [pv, index + number / 4])),
    }));
    return { saveRestore: { configurations: [{ path: '/Ring/Settings', snapshots }] } };
  },
} satisfies Record<string, (...sizes: number[]) => FacilitySpec>;

import { largeMachine } from '../../src/simulator/demo/beamline.js';
import { facilityOf } from '../../src/simulator/demo/model.js';
import { startFacility } from '../../src/simulator/index.js';
import { spawnArgus } from '../../test/support/argus.js';

/** Times the first `machine_summary` of a server that has just started. */
export async function measureSummary(iocCount: number, devicesPerIoc: number) {
  const facility = await startFacility(facilityOf(largeMachine(iocCount, devicesPerIoc)));
  const argus = await spawnArgus(facility.env);
  try {
    const start = performance.now();
    const summary = await argus.call('machine_summary');
    const milliseconds = Math.round(performance.now() - start);
    if (summary.devices_by_health?.healthy !== iocCount * devicesPerIoc)
      throw new Error(JSON.stringify(summary));
    const requests = Object.values(facility).reduce(
      (sum, backend) => sum + (backend.service?.requestCount ?? 0),
      0,
    );
    return { devices: summary.device_count, milliseconds, requests };
  } finally {
    await argus.close();
    await facility.close();
  }
}

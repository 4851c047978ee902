import { onTestFinished } from 'vitest';
import { healthyRing } from '../../src/simulator/demo/beamline.js';
import { facilityOf } from '../../src/simulator/demo/model.js';
import { startFacility } from '../../src/simulator/index.js';
import { startArgus } from '../support/argus.js';

/** ARGUS on a simulated beamline, until the test ends. `shape` picks or adds backends. */
export async function startRing(
  stage = (_ring) => {},
  shape = (spec) => spec,
  model = healthyRing(),
  env = {},
) {
  stage(model);
  const facility = await startFacility(shape(facilityOf(model)));
  const argus = await startArgus({ ...facility.env, ...env });
  onTestFinished(async () => {
    await argus.close();
    await facility.close();
  });
  const diagnose = (args = {}, options?) =>
    argus.call('diagnose_device', { device_name: 'QF12', ...args }, options);
  return { facility, argus, diagnose };
}

export async function timed(work) {
  const start = performance.now();
  return { result: await work(), milliseconds: performance.now() - start };
}

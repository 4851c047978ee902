import { onTestFinished } from 'vitest';
import { MINUTE } from '../../src/core/time.js';
import { type FacilitySpec, startFacility } from '../../src/simulator/index.js';
import { startArgus } from '../support/argus.js';

export const minutesAgo = (minutes: number) => Date.now() - minutes * MINUTE;

/** A facility and an ARGUS in front of it, both closed when the test ends. */
export async function controlRoom<Spec extends FacilitySpec>(spec: Spec, env = {}) {
  const facility = await startFacility(spec);
  const argus = await startArgus({ ...facility.env, ...env });
  onTestFinished(async () => {
    await argus.close();
    await facility.close();
  });
  return { ...facility, argus };
}

import { onTestFinished } from 'vitest';
import { startFacility } from '../../src/simulator/index.js';
import { startArgus } from '../support/argus.js';

/** ARGUS on a simulated facility, for the length of one test. */
export async function argusOn(spec, env = {}) {
  const facility = await startFacility(spec);
  const argus = await startArgus({ ...facility.env, ...env });
  onTestFinished(async () => {
    await argus.close();
    await facility.close();
  });
  const { devices, channels } = argus.runtime.services;
  const get = (device_name: string) => argus.call('get_device', { device_name });
  return { ...argus, facility, devices, channels, get };
}

export const MAGNET = ['CURRENT_SP', 'CURRENT_RB', 'STATE_SP', 'STATE_RB'];

export function channelsAt(prefix: string, properties = {}, signals = MAGNET) {
  return signals.map((signal) => ({ name: `${prefix}:${signal}`, properties }));
}

export function namesOf(items: { name: string }[]) {
  return items.map(({ name }) => name);
}

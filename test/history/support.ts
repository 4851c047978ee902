import { onTestFinished } from 'vitest';
import { type FacilitySpec, startFacility } from '../../src/simulator/index.js';
import { startArgus } from '../support/argus.js';

const T0 = Date.UTC(2025, 5, 1, 12);
export const at = (seconds: number) => T0 + seconds * 1000;
export const iso = (seconds: number) => new Date(at(seconds)).toISOString().replace('.000Z', 'Z');
/** The hour from `T0`, as a tool's arguments. */
export const hour = { start: iso(0), end: iso(3600) };

/** Samples from `[seconds after T0, value, severity?, status?]`. */
export const samples = (...rows) =>
  rows.map(([seconds, value, severity, status]) => ({ time: at(seconds), value, severity, status }));

/** A sample each `period` seconds through the hour. */
export const every = (period: number, valueAt: (seconds: number) => unknown) =>
  Array.from({ length: Math.round(3600 / period) }, (_, n) => ({
    time: at(n * period),
    value: valueAt(n * period),
  }));

/** Repeatable noise between -0.5 and 0.5. */
export const noise = (n: number) => Math.abs((Math.sin(n * 12.9898 + 1) * 43758.5453) % 1) - 0.5;

/** ARGUS on a simulated facility, until the test ends. */
export async function argusOn<Spec extends FacilitySpec>(spec: Spec, env = {}, options = {}) {
  const facility = await startFacility(spec);
  const argus = await startArgus({ ...facility.env, ...env }, options);
  onTestFinished(async () => {
    await argus.close();
    await facility.close();
  });
  return { ...argus, facility };
}

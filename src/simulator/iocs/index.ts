import type { IocSpec, SimulatedIocs } from './spec.js';

export type * from './spec.js';

export async function startIocs(_specs: readonly IocSpec[]): Promise<SimulatedIocs> {
  throw new Error('This backend is not simulated yet');
}

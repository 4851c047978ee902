import type { SimulatedBackend } from '../backend.js';

export async function startArgoCd(_spec: unknown): Promise<SimulatedBackend> {
  throw new Error('This backend is not simulated yet');
}

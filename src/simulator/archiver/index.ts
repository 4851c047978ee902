import type { SimulatedBackend } from '../backend.js';
import type { HttpService } from '../http-service.js';
import type { ArchiverSpec } from './types.js';

export interface SimulatedArchiver extends SimulatedBackend, ArchiverSpec {
  service: HttpService;
}

export async function startArchiver(_spec: ArchiverSpec): Promise<SimulatedArchiver> {
  throw new Error('This backend is not simulated yet');
}

// Makes a runtime for the configured site, or for the simulated beamline.
import { type Environment, parseSettings, readEnvironment } from '../core/environment.js';
import { invalid } from '../core/errors.js';
import { createRuntime, type Runtime } from '../server/runtime.js';

export interface LaunchFlags {
  demo?: boolean;
  fault?: string;
}

export async function launch({ demo, fault }: LaunchFlags, overrides: Environment): Promise<Runtime> {
  if (fault !== undefined && !demo) throw invalid('--fault is for the simulated beamline. Add --demo.');
  const environment = { ...(await readEnvironment()), ...overrides };
  if (!demo) return createRuntime(parseSettings(environment));
  return (await import('./demo-runtime.js')).createDemoRuntime(environment, fault);
}

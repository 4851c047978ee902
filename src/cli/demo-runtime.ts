import { type Environment, parseSettings } from '../core/environment.js';
import { invalid } from '../core/errors.js';
import { createRuntime, type Runtime } from '../server/runtime.js';
import { DEMO_FAULTS, startDemo } from '../simulator/demo/index.js';
import { temporaryFolder } from '../simulator/temporary-folder.js';

/** How the server listens and whom it admits. Nothing that names a backend gets through. */
const KEPT_SETTINGS =
  /^ARGUS_(TRANSPORT|SSE_|LOG_|TOOLSETS|READ_ONLY|CONFIRM_WRITES|AUTH|API_KEYS|OIDC_|ALLOWED_HOSTS)/i;

export async function createDemoRuntime(
  environment: Environment,
  faultName: string | undefined,
): Promise<Runtime> {
  const fault = DEMO_FAULTS.find((known) => known === faultName);
  if (faultName !== undefined && !fault) {
    throw invalid(`There is no fault "${faultName}". Choose from ${DEMO_FAULTS.join(', ')}.`);
  }
  const kept = Object.fromEntries(Object.entries(environment).filter(([name]) => KEPT_SETTINGS.test(name)));
  const beamline = await startDemo({ fault });
  const temporary = await temporaryFolder('argus-demo-');
  const cleanUp = async (): Promise<void> => {
    await beamline.close();
    await temporary.remove();
  };
  try {
    // The folder in a site's `.env` holds the real audit log, so only the process environment can choose one.
    const settings = parseSettings({
      ...kept,
      ...beamline.env,
      ARGUS_STATE_DIR: process.env.ARGUS_STATE_DIR || temporary.path,
    });
    const runtime = await createRuntime(settings, { simulated: true });
    runtime.log.info('simulated beamline: no configured backend is used');
    return { ...runtime, close: () => runtime.close().finally(cleanUp) };
  } catch (error) {
    await cleanUp();
    throw error;
  }
}

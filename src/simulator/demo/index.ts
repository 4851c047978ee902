// The demo: a small storage ring on loopback, with QF12 in trouble.
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { DAY } from '../../core/time.js';
import { CAUSES, type Cause } from '../../services/diagnosis/findings.js';
import type { SimulatedBackend } from '../backend.js';
import { type FacilitySpec, startFacility } from '../index.js';
import type { ValueSpec } from '../save-restore/tree.js';
import { healthyRing, type Stage } from './beamline.js';
import { FAULTS } from './faults.js';
import { facilityOf, signalsOf } from './model.js';

type DemoFault = Cause | 'none';

export const DEMO_FAULTS: readonly DemoFault[] = [...CAUSES, 'none'];

export async function startDemo({
  fault = 'interlock',
}: {
  fault?: DemoFault;
} = {}): Promise<SimulatedBackend> {
  const stage = healthyRing();
  const saveRestore = referenceSnapshot(stage);
  if (fault !== 'none') FAULTS[fault](stage);
  const { env, close } = await startFacility({ ...facilityOf(stage), saveRestore });
  const packageFolder = dirname(createRequire(import.meta.url).resolve('argus-mcp/package.json'));
  return { env: { ...env, ARGUS_PROCEDURES_PATH: join(packageFolder, 'procedures') }, close };
}

/** The magnets as they were some days ago. */
function referenceSnapshot({ iocs, now }: Stage): FacilitySpec['saveRestore'] {
  const created = now - 5 * DAY;
  const setpoints = iocs.flatMap(signalsOf).filter(({ pv }) => pv.endsWith(':CURRENT_SP'));
  const pvs = setpoints.map(({ pv }) => ({ pvName: pv, readbackPvName: pv.replace(/SP$/, 'RB') }));
  const values = setpoints.flatMap(({ pv, archive }): [string, ValueSpec][] => {
    const saved = Number(
      Array.isArray(archive?.samples) && archive.samples.findLast(({ time }) => time < created)?.value,
    );
    return [pv, pv.replace(/SP$/, 'RB')].map((name) => [name, saved]);
  });
  const reference = { name: 'Reference', created, tags: ['golden'], values: Object.fromEntries(values) };
  return { configurations: [{ path: '/Ring/Magnets', pvs, snapshots: [reference] }] };
}

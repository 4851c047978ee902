// One model-labelled scenario, and how it is played through MCP.
import type { Cause } from '../../src/services/diagnosis/findings.js';
import { healthyRing, type Stage } from '../../src/simulator/demo/beamline.js';
import { facilityOf } from '../../src/simulator/demo/model.js';
import { type FacilitySpec, startFacility } from '../../src/simulator/index.js';
import { startArgus } from '../../test/support/argus.js';
import { STYLES, type StyleName } from './styles.js';

export type Backend = keyof FacilitySpec;

export interface Scenario {
  title: string;
  /** The causes that must be reported, root first. None for a benign scenario. */
  causes: Cause[];
  stage(stage: Stage): void;
  style?: StyleName;
  /** Backends that this site lacks. */
  without?: Backend[];
  /** Default: QF12. */
  ask?: string;
  /** Runs every 100 ms, for what must really move. */
  tick?(stage: Stage, records, count: number): void;
}

function stageOf(scenario: Scenario) {
  const stage = healthyRing(STYLES[scenario.style ?? 'epik8s']);
  scenario.stage(stage);
  return stage;
}

export async function play(scenario: Scenario, removed?: Backend) {
  const stage = stageOf(scenario);
  const spec = facilityOf(stage);
  for (const backend of [...(scenario.without ?? []), removed]) delete spec[backend];
  const facility = await startFacility(spec);
  const argus = await startArgus(facility.env);
  let count = 0;
  const ticking =
    scenario.tick && facility.iocs && setInterval(() => scenario.tick(stage, facility.iocs, ++count), 100);
  try {
    const { text } = (await argus.raw('diagnose_device', { device_name: scenario.ask ?? 'QF12' })).content[0];
    return { report: JSON.parse(text), bytes: Buffer.byteLength(text) };
  } finally {
    clearInterval(ticking);
    await argus.close();
    await facility.close();
  }
}

/** The causes of the findings that warn, root first. */
export function faultsIn(report): Cause[] {
  return (report.findings ?? []).filter(({ severity }) => severity !== 'info').map(({ cause }) => cause);
}

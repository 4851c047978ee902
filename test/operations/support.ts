import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { type FacilitySpec, startFacility } from '../../src/simulator/index.js';
import { scratchFolder, startArgus } from '../support/argus.js';

const STATES = ['OFF', 'ON', 'STANDBY', 'RESET'];
const READBACK_STATES = ['OFF', 'ON', 'STANDBY', 'FAULT'];

export const saved = (label: string) => ({ index: STATES.indexOf(label), labels: STATES });

/** A supply that follows its setpoints at once, unless it is `stuck` or `ignoresCommands`. */
export function supply(
  name: string,
  { current = 10, state = 'ON', stuck = false, ignoresCommands = false } = {},
) {
  const pv = (suffix: string) => `SR:${name}:${suffix}`;
  const follow = (iocs) => {
    if (!stuck) iocs.set(pv('CURRENT_RB'), iocs.get(pv('STATE_RB')) === 1 ? iocs.get(pv('CURRENT_SP')) : 0);
  };
  return {
    [pv('CURRENT_SP')]: {
      value: current,
      units: 'A',
      fields: { DRVL: -100, DRVH: 100 },
      onPut: (_, iocs) => follow(iocs),
    },
    [pv('CURRENT_RB')]: { value: state === 'ON' ? current : 0, units: 'A' },
    [pv('STATE_SP')]: {
      value: state === 'FAULT' ? 'ON' : state,
      choices: STATES,
      onPut(index, iocs) {
        if (!ignoresCommands) iocs.set(pv('STATE_RB'), STATES[index] === 'RESET' ? 'STANDBY' : index);
        follow(iocs);
      },
    },
    [pv('STATE_RB')]: { value: state, choices: READBACK_STATES },
  };
}

export const magnetInventory = (...names: string[]) => ({
  iocs: [{ name: 'magnets', iocprefix: 'SR', devgroup: 'mag', devices: names.map((name) => ({ name })) }],
});

/** A configuration `/Ring/Set` whose only snapshot, `golden`, holds `values`. */
export const golden = (values, { pvs = undefined, ...snapshot } = {}) => ({
  configurations: [
    { path: '/Ring/Set', pvs, snapshots: [{ name: 'golden', created: 1e12, values, ...snapshot }] },
  ],
});
export const GOLDEN = { snapshot: 'latest', configuration: '/Ring/Set' };

export async function startMachine({
  records = undefined,
  files = {},
  env = {},
  ...spec
}: FacilitySpec & Record<string, unknown>) {
  const facility = await startFacility({ ...(records && { iocs: [{ name: 'main', records }] }), ...spec });
  const folder = scratchFolder(files);
  const settings = {
    ...facility.env,
    ARGUS_PROCEDURES_PATH: join(folder, 'procedures'),
    ARGUS_STATE_DIR: scratchFolder(),
    ...(files['site.yaml'] && { ARGUS_SITE_FILE: join(folder, 'site.yaml') }),
    ...env,
  };
  const argus = await startArgus(settings);
  onTestFinished(async () => {
    await argus.close();
    await facility.close();
  });
  return {
    ...facility,
    argus,
    folder,
    settings,
    puts: () => facility.iocs.ioc('main').puts.map(({ name, value }) => `${name}=${value}`),
    audit: () =>
      readFileSync(join(argus.stateFolder, 'audit.jsonl'), 'utf8')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
  };
}

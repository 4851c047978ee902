// A site with every backend, where all that the backends hold grows with `size`.
import { HOUR, MINUTE, toIso } from '../../src/core/time.js';
import { largeMachine } from '../../src/simulator/demo/beamline.js';
import { facilityOf, NAMESPACE } from '../../src/simulator/demo/model.js';
import type { FacilitySpec } from '../../src/simulator/index.js';
import { manuals, prose } from './texts.js';

const IOCS = 5;
const DEVICES_PER_IOC = 10;
/** Devices, and also logbook entries, alarms, log lines and passages, at size 1. */
export const USUAL_COUNT = IOCS * DEVICES_PER_IOC;
/** Each timed removal needs a leftover of its own. */
const LEFTOVERS = 20;
export const CONFIGURATION = '/Ring/Magnets';

/** `make(1)` to `make(count)`. */
export function numbered<Item>(count: number, make: (number: number) => Item): Item[] {
  return Array.from({ length: count }, (_, index) => make(index + 1));
}

export function wholeSite(size: number): FacilitySpec {
  const count = USUAL_COUNT * size;
  const timeOf = (number: number): number => Date.now() - HOUR + (number / count) * 50 * MINUTE;
  const lineOf = (number: number): string => `Q${number} ${prose(number, 12)}`;
  const machine = facilityOf({
    ...largeMachine(IOCS * size, DEVICES_PER_IOC),
    loads: [{ name: 'k8s-1' }],
    manuals: manuals(count),
    entries: numbered(count, (id) => ({
      id,
      title: `Work on Q${id}`,
      text: prose(id, 80),
      createdAt: timeOf(id),
    })),
    alarms: numbered(count, (number) => ({
      pv: 'SR:Q1:TEMP_RB',
      at: timeOf(number),
      severity: number % 2 ? 'MINOR' : 'OK',
    })),
  });
  const leftovers = numbered(LEFTOVERS, (number) => ({ name: `old-${number}`, application: false as const }));
  const cluster = { ...machine.kubernetes, iocs: [...machine.kubernetes.iocs, ...leftovers] };
  const logged = { namespace: NAMESPACE, pod: 'quads-1-0', container: 'quads-1' };
  const documents = numbered(count, (number) => ({
    '@timestamp': toIso(timeOf(number)),
    message: `supply ${lineOf(number)}`,
  }));
  const commits = numbered(10 * size, (number) => ({
    message: lineOf(number),
    time: timeOf(number),
    files: { 'deploy/values.yaml': `revision: ${number}\n` },
  }));
  const issues = numbered(count, (number) => ({ title: `supply ${lineOf(number)}`, time: timeOf(number) }));
  return {
    ...machine,
    kubernetes: cluster,
    argoCd: cluster,
    loki: { lines: numbered(count, (number) => ({ ...logged, at: timeOf(number), line: lineOf(number) })) },
    elasticsearch: { indices: { 'argus-logs': documents } },
    git: { repositories: [{ host: 'gitlab', name: 'controls/ring', commits, issues }] },
    hub: { workspaces: numbered(size, (number) => ({ id: `area-${number}` })) },
    saveRestore: {
      configurations: [{ path: CONFIGURATION, snapshots: [1, 2].map((set) => snapshotOf(set, count)) }],
    },
  };
}

/** Set 1 puts every supply at 101 A, and set 2 at 102 A. */
function snapshotOf(set: number, count: number) {
  const on = { index: 1, labels: ['OFF', 'ON', 'STANDBY', 'RESET'] };
  const values = numbered(count, (number) => [
    [`SR:Q${number}:CURRENT_SP`, 100 + set],
    [`SR:Q${number}:STATE_SP`, on],
  ]);
  return { name: `set ${set}`, created: Date.now() - 100 * HOUR, values: Object.fromEntries(values.flat()) };
}

// `npm run bench [-- part...]` prints the tables of docs/performance.md, and fails if a target is missed.
import { cpus } from 'node:os';
import { bundle } from '../scripts/bundle.js';
import { benchEveryTool } from './every-tool.js';
import { benchFanOut } from './fan-out.js';
import { benchHistory } from './history.js';
import { benchLargeFacility } from './large-facility.js';
import { benchLoad } from './load.js';
import { benchPvs } from './pvs.js';
import { benchResponsiveness } from './responsiveness.js';
import { printTable, tableOf } from './support/measure.js';
import { benchWrites } from './writes.js';

const PARTS = {
  pvs: { title: 'Reading PVs', run: benchPvs },
  'fan-out': { title: 'Diagnosis', run: benchFanOut },
  load: { title: 'Many clients', run: benchLoad },
  responsiveness: { title: 'A single read beside other work', run: benchResponsiveness },
  writes: { title: 'Writing PVs', run: benchWrites },
  history: { title: 'History and plots', run: benchHistory },
  'large-facility': { title: 'A large facility', run: benchLargeFacility },
  'every-tool': { title: 'Every tool, in ms at the usual size and at ten times that', run: benchEveryTool },
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
const unknown = chosen.find((name) => !(name in PARTS));
if (unknown) throw new Error(`There is no part "${unknown}". Choose from ${Object.keys(PARTS).join(', ')}.`);

await bundle();
console.log(`${cpus().length} cores of ${cpus()[0].model}, Node ${process.version}`);
for (const name of chosen) {
  const measured = await PARTS[name].run();
  const table = Array.isArray(measured) ? tableOf(measured) : measured;
  printTable(PARTS[name].title, table);
  if (!table.isMet) process.exitCode = 1;
}

// `npm run bench [-- part...]` prints the tables of docs/performance.md, and fails if a target is missed.
import { cpus } from 'node:os';
import { bundle } from '../scripts/bundle.js';
import { benchPvs } from './pvs.js';
import { isMet, printTable } from './support/measure.js';

const PARTS = {
  pvs: { title: 'Reading PVs', run: benchPvs },
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
const unknown = chosen.find((name) => !(name in PARTS));
if (unknown) throw new Error(`There is no part "${unknown}". Choose from ${Object.keys(PARTS).join(', ')}.`);

await bundle();
console.log(`${cpus().length} cores of ${cpus()[0].model}, Node ${process.version}`);
for (const name of chosen) {
  const rows = await PARTS[name].run();
  printTable(PARTS[name].title, rows);
  if (!rows.every(isMet)) process.exitCode = 1;
}

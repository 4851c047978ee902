// `npm run soak [-- --seconds 600 --seed 1]`: a bad night in the control room. It fails if a requirement is missed.
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { Agent, setGlobalDispatcher } from 'undici';
import { bundle } from '../../scripts/bundle.js';
import { healthyRing } from '../../src/simulator/demo/beamline.js';
import { scratchFolder } from '../../test/support/argus.js';
import { spawnHttpArgus } from '../../test/support/http-argus.js';
import { startWholeFacility } from '../../test/support/whole-facility.js';
import { CHOICES, PROCEDURE, perform, SLACK_MS } from './actions.js';
import { Operator } from './clients.js';
import { modelOf, startSoakIoc } from './iocs.js';
import { checkWrites } from './ledger.js';
import { type Client, Dice, type Night, type Requirement } from './night.js';
import { FAULT_KINDS, Saboteur } from './outages.js';
import { COLLECT_ON_SIGNAL, ResourceWatch } from './resources.js';

const CLIENTS = 50;
/** A shorter night does not reach every kind of fault. */
const LEAST_SECONDS = 30;
/** For the start, and for the last calls to end. */
const OVERTIME_MS = 150_000;
const SHOWN_MISSES = 10;

const { values } = parseArgs({
  options: { seconds: { type: 'string', default: '600' }, seed: { type: 'string', default: '1' } },
});
const [seconds, seed] = [Number(values.seconds), Number(values.seed)];
if (!(seconds >= LEAST_SECONDS) || !Number.isInteger(seed) || seed < 0) {
  throw new Error(`Give --seconds of at least ${LEAST_SECONDS}, and a whole number as --seed.`);
}

// The server would keep the clients' idle connections for 75 s, and they would be counted as its leak.
setGlobalDispatcher(new Agent({ keepAliveMaxTimeout: 4000 }));

const started: (() => Promise<unknown>)[] = [];
try {
  await bundle();
  const night = await setUp();
  console.log(`${CLIENTS} clients for ${seconds} s, seed ${seed}`);
  const figures = await Promise.race([workThrough(night), breakdownOf(night)]);
  report(night, figures);
  process.exitCode = night.misses.length > 0 ? 1 : 0;
} finally {
  await Promise.all(started.map((stop) => stop()));
}
// The clients would go on trying to reconnect.
process.exit();

async function setUp(): Promise<Night> {
  const iocs = [];
  for (const [device, protocol] of Object.entries({ PS1: 'ca', PS2: 'ca', PS3: 'pva' } as const)) {
    iocs.push(await startSoakIoc(device, protocol));
    started.push(iocs.at(-1).close);
  }
  const ring = healthyRing();
  const facility = await startWholeFacility({ ...ring, iocs: [...ring.iocs, ...iocs.map(modelOf)] });
  started.push(facility.close);
  const settings = {
    ...facility.env,
    EPICS_CA_ADDR_LIST: `${facility.env.EPICS_CA_ADDR_LIST} ${iocs[0].address} ${iocs[1].address}`,
    EPICS_PVA_ADDR_LIST: iocs[2].address,
    ARGUS_PROCEDURES_PATH: scratchFolder({ 'slow_write.yaml': PROCEDURE }),
    DOCUMENTATION_BACKEND: 'knowledge_hub',
    // Otherwise an outage of these two would be over before anybody felt it.
    CACHE_CHANNELFINDER_TTL_SECONDS: '1',
    CACHE_KNOWLEDGE_TTL_SECONDS: '1',
  };
  const server = await spawnHttpArgus(settings, { nodeArgs: COLLECT_ON_SIGNAL });
  started.push(server.stop);
  const misses: Night['misses'] = [];
  createInterface({ input: server.child.stderr }).on('line', (line) => {
    if (!/^\{"level":"(info|warn)"/.test(line))
      misses.push(['no crash', `the log says: ${line.slice(0, 400)}`]);
  });
  const counts = { calls: 0, errors: 0, vanished: 0, jobs: 0, liveValues: 0, readsInOutages: 0 };
  return {
    server,
    facility,
    iocs,
    seed,
    misses,
    counts,
    writes: new Map(),
    worstOverrunMs: -Infinity,
    recoveries: [],
  };
}

async function workThrough(night: Night): Promise<Partial<Record<Requirement, string>>> {
  const operators = Array.from({ length: CLIENTS }, (_, number) => new Operator(night, number));
  for (const operator of operators) await operator.connect();
  const client = await night.server.connect('http');
  const resources = new ResourceWatch(night);
  await askEverything(night, client, 'before the night');
  await resources.begin();

  const end = Date.now() + seconds * 1000;
  await Promise.all(
    [...operators, new Saboteur(night, client), resources].map((actor) => actor.workUntil(end)),
  );

  await askEverything(night, client, 'after the night');
  const held = await resources.check();
  const carriedOut = checkWrites(night);
  const { counts, recoveries, writes, worstOverrunMs } = night;
  const unseen = [
    ...FAULT_KINDS.filter((kind) => !recoveries.some(({ fault }) => fault === kind)),
    ...Object.keys(counts).filter((key) => counts[key] === 0),
  ];
  if (unseen.length > 0) night.misses.push(['faults', `the night had none of: ${unseen.join(', ')}`]);
  const unknown = [...writes.values()].filter((told) => told === 'unknown').length;
  return {
    faults: `${recoveries.length} outages, ${counts.vanished} clients gone in mid-call`,
    'no crash': `${counts.calls} calls, ${counts.errors} of them answered with an error`,
    deadlines: `latest answer ${worstOverrunMs} ms after its deadline (${SLACK_MS} allowed)`,
    'live values': `${counts.liveValues} ages checked, ${counts.readsInOutages} reads of an IOC that was down`,
    writes: `${writes.size} asked for, ${carriedOut} carried out, ${counts.jobs} run as jobs, ${unknown} with the outcome unknown to the caller`,
    resources: held,
    recovery: `slowest ${Math.max(...recoveries.map(({ ms }) => ms))} ms`,
  };
}

/** With every backend up, every kind of call must succeed. */
async function askEverything(night: Night, client: Client, when: string): Promise<void> {
  const dice = new Dice(seed, when);
  for (const [, make] of CHOICES) {
    const actions = night.iocs.map((ioc) => make(ioc, dice, night));
    const results = await Promise.all(actions.map((action) => perform(night, client, action)));
    const failed = results.find(({ status, complete }) => status !== 'success' || complete === false);
    if (failed)
      night.misses.push([
        'recovery',
        `${actions[0].tool} failed ${when}: ${failed.message ?? failed.reason}`,
      ]);
  }
}

/** Ends the run early if the server dies, and late if anything hangs. */
async function breakdownOf({ server, misses }: Night): Promise<object> {
  misses.push(
    await Promise.race<Night['misses'][number]>([
      once(server.child, 'exit').then(([code, signal]) => [
        'no crash',
        `the server ended (${code ?? signal})`,
      ]),
      sleep(seconds * 1000 + OVERTIME_MS, ['deadlines', 'the night did not end']),
    ]),
  );
  return {};
}

function report({ misses }: Night, figures: object): void {
  const requirements = new Set([...Object.keys(figures), ...misses.map(([requirement]) => requirement)]);
  const missesOf = (requirement: string) => misses.filter(([missed]) => missed === requirement);
  console.log('\n| Requirement | Seen | Met |\n|---|---|---|');
  for (const requirement of requirements) {
    const { length } = missesOf(requirement);
    console.log(
      `| ${requirement} | ${figures[requirement] ?? ''} | ${length > 0 ? `NO (${length})` : 'yes'} |`,
    );
  }
  for (const requirement of requirements) {
    const oneOfEachKind = new Map(missesOf(requirement).map(([, what]) => [what.replace(/\d+/g, ''), what]));
    for (const what of [...oneOfEachKind.values()].slice(-SHOWN_MISSES))
      console.log(`${requirement}: ${what}`);
  }
}

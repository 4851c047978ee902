// PV reads through MCP on stdio, beside a minimal Python server and EPICS base's own tools, on one real IOC.
import assert from 'node:assert/strict';
import { dirname } from 'node:path';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { epicsProgram, type RealIoc, startIoc } from '../test/real/support/ioc.js';
import { installed } from '../test/real/support/programs.js';
import { ARGUS_COMMAND, connectClient, scratchFolder } from '../test/support/argus.js';
import { median, type Row, repeated, timed } from './support/measure.js';
import { cpuMsOf, megabytesOf } from './support/processes.js';

const ROUNDS = 11;
const SINGLE_READS = 500;
const NAMES = Array.from({ length: 11_001 }, (_, index) => `BENCH:CELL${index % 40}:PS${index}:CURRENT_RB`);
const [ONE] = NAMES;
const THOUSAND = NAMES.slice(1, 1001);
const TEN_THOUSAND = NAMES.slice(1001);

type Launch = { command: string; args: string[]; env: Record<string, string> };
type Figures = Record<string, number>;

export async function benchPvs(): Promise<Row[]> {
  const db = NAMES.map(
    (name, index) => `record(ai, "${name}") { field(VAL, ${index / 7}) field(PINI, YES) }`,
  );
  const ioc = await startIoc({ db: db.join('\n'), pva: true });
  try {
    return await compare(ioc);
  } finally {
    await ioc.close();
  }
}

async function compare(ioc: RealIoc): Promise<Row[]> {
  const argus = (env): Launch => ({ command: process.execPath, args: [ARGUS_COMMAND], env });
  const python: Launch = {
    command: installed('epics', 'bin', 'python'),
    args: [`${process.cwd()}/bench/peers/pyepics_server.py`],
    env: {
      ...ioc.toolEnv,
      PYEPICS_LIBCA: `${dirname(epicsProgram('caget')).replace(/bin(?=\/[^/]+$)/, 'lib')}/libca.so`,
    },
  };
  const baseTool = (tool: string): Promise<Figures> =>
    largeReads(ioc, (names) => timed(() => ioc.run(tool, ['-w', '60', ...names])));
  // The contenders take turns, so that a busy moment of the machine hits them alike.
  const rounds: Record<string, Figures>[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    rounds.push({
      ca: await session(argus(ioc.caEnv), ioc),
      Python: await session(python, ioc),
      caget: await baseTool('caget'),
      pva: await session(argus(ioc.pvaEnv), ioc),
      pvget: await baseTool('pvget'),
    });
  }
  const figure = (who: string, key: string): number => median(rounds.map((round) => round[who][key]));
  const row = (what: string, key: string, who: string, name: string, atMost?: number, unit = 'ms'): Row => {
    return { what, unit, atMost, ours: figure(who, key), baseline: { name, value: figure(name, key) } };
  };
  const [[silent, silentAgain], [pythonSilent, pythonAgain]] = await Promise.all([
    silence(argus(ioc.caEnv)),
    silence(python),
  ]);
  const beside = (value: number): string => `(Python: ${Math.round(value)} ms)`;
  return [
    row('Spawn until `tools/list` is answered', 'start', 'ca', 'Python', 0.4),
    row('One connected PV', 'one', 'ca', 'Python', 0.4),
    row('1,000 new PVs', 'thousand', 'ca', 'Python', 0.33),
    row('10,000 new PVs', 'tenThousand', 'ca', 'Python', 0.25),
    row('10,000 new PVs', 'tenThousand', 'ca', 'caget', 1.5),
    row('1,000 new PVs over pvAccess', 'thousand', 'pva', 'pvget', 0.33),
    row('10,000 new PVs over pvAccess', 'tenThousand', 'pva', 'pvget', 0.33),
    row("The IOC's processor time for those", 'iocCpu', 'pva', 'pvget'),
    { what: `A PV that nobody serves ${beside(pythonSilent)}`, ours: silent, unit: 'ms', atMost: 1100 },
    { what: `The same again ${beside(pythonAgain)}`, ours: silentAgain, unit: 'ms', atMost: 150 },
    row('Resident memory after the single reads', 'memory', 'ca', 'Python', 1.3, 'MB'),
  ];
}

async function open(launch: Launch) {
  const transport = new StdioClientTransport({ ...launch, cwd: scratchFolder(), stderr: 'ignore' });
  const server = await connectClient(transport);
  await server.client.listTools();
  return { ...server, pid: transport.pid };
}

/** One fresh process, from its start. */
async function session(launch: Launch, ioc: RealIoc): Promise<Figures> {
  const spawnedAt = performance.now();
  const server = await open(launch);
  const start = performance.now() - spawnedAt;
  const readOne = async () => assert.equal((await server.call('get_pv', { pv_name: ONE })).value, 0);
  const readMany = async (pv_names: string[]): Promise<number> => {
    const askedAt = performance.now();
    const { values } = await server.call('get_pv', { pv_names });
    const duration = performance.now() - askedAt;
    assert.ok(pv_names.every((name) => values[name] > 0));
    return duration;
  };
  await readOne();
  const figures = {
    start,
    one: median(await repeated(SINGLE_READS, readOne)),
    memory: megabytesOf(server.pid),
    ...(await largeReads(ioc, readMany)),
  };
  await server.close();
  return figures;
}

async function largeReads(ioc: RealIoc, timeRead: (names: string[]) => Promise<number>): Promise<Figures> {
  const thousand = await timeRead(THOUSAND);
  const iocCpuBefore = cpuMsOf(ioc.pid());
  const tenThousand = await timeRead(TEN_THOUSAND);
  return { thousand, tenThousand, iocCpu: cpuMsOf(ioc.pid()) - iocCpuBefore };
}

async function silence(launch: Launch): Promise<number[]> {
  const server = await open(launch);
  await server.call('get_pv', { pv_name: ONE });
  return repeated(2, () => server.raw('get_pv', { pv_name: 'BENCH:NOBODY' })).finally(server.close);
}

// A real softIoc or softIocPVA on free loopback ports, and EPICS base's own tools pointed at it.
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { scratchFolder } from '../../support/argus.js';
import { freePort, installed, startProgram } from './programs.js';

const LOOPBACK = '127.0.0.1';
const PROGRAM_FOLDER = `linux-${process.arch === 'arm64' ? 'aarch64' : 'x86_64'}`;

export function epicsProgram(name: string) {
  return installed('epics', 'epics', 'bin', PROGRAM_FOLDER, name);
}

/** On a busy machine, an IOC's threads go on answering for a moment after the signal. */
function awaitStopped(pid: number) {
  const isRunning = (thread: string) =>
    /^State:\s+[RSD]/m.test(readFileSync(`/proc/${pid}/task/${thread}/status`, 'utf8'));
  const sleeper = new Int32Array(new SharedArrayBuffer(4));
  do Atomics.wait(sleeper, 0, 0, 5);
  while (readdirSync(`/proc/${pid}/task`).some(isRunning));
}

interface IocOptions {
  /** The text of a database file. */
  db: string | Uint8Array;
  /** The text of an access security file. */
  acf?: string;
  /** Runs softIocPVA, which serves both protocols. */
  pva?: boolean;
}

export type RealIoc = Awaited<ReturnType<typeof startIoc>>;

export async function startIoc({ db, acf, pva = false }: IocOptions) {
  const ports = new Set<number>();
  while (ports.size < 4) ports.add(await freePort());
  const [caPort, repeaterPort, pvaPort, pvaSearchPort] = [...ports].map(String);
  const caEnv = { EPICS_CA_AUTO_ADDR_LIST: 'NO', EPICS_CA_ADDR_LIST: `${LOOPBACK}:${caPort}` };
  const pvaEnv = { EPICS_PVA_AUTO_ADDR_LIST: 'NO', EPICS_PVA_ADDR_LIST: `${LOOPBACK}:${pvaSearchPort}` };
  const toolEnv = {
    ...caEnv,
    ...pvaEnv,
    EPICS_CA_REPEATER_PORT: repeaterPort,
    EPICS_PVA_BROADCAST_PORT: pvaSearchPort,
    TZ: 'UTC',
  };
  const serverEnv = {
    ...toolEnv,
    EPICS_CAS_SERVER_PORT: caPort,
    EPICS_CAS_INTF_ADDR_LIST: LOOPBACK,
    EPICS_CAS_AUTO_BEACON_ADDR_LIST: 'NO',
    EPICS_CAS_BEACON_ADDR_LIST: LOOPBACK,
    EPICS_PVAS_SERVER_PORT: pvaPort,
    EPICS_PVAS_BROADCAST_PORT: pvaSearchPort,
    EPICS_PVAS_INTF_ADDR_LIST: LOOPBACK,
    EPICS_PVAS_AUTO_BEACON_ADDR_LIST: 'NO',
    EPICS_PVAS_BEACON_ADDR_LIST: LOOPBACK,
  };
  const folder = scratchFolder({ 'ioc.db': db, 'access.acf': acf ?? '' });
  const args = [...(acf ? ['-a', join(folder, 'access.acf')] : []), '-d', join(folder, 'ioc.db')];
  const boot = () =>
    startProgram(epicsProgram(pva ? 'softIocPVA' : 'softIoc'), args, {
      env: serverEnv,
      ready: /All initialization complete/,
    });

  // Otherwise the first tool would start a repeater of its own, which outlives the test.
  const repeater = await startProgram(epicsProgram('caRepeater'), [], { env: toolEnv });
  let program = await boot().catch(async (error) => {
    await repeater.stop();
    throw error;
  });

  /** Runs one of base's tools, with `env` over this IOC's settings, and gives its trimmed output. */
  async function run(tool: string, toolArgs: string[], env = {}) {
    const options = { env: { ...toolEnv, ...env }, maxBuffer: 2 ** 28 };
    return (await promisify(execFile)(epicsProgram(tool), toolArgs, options)).stdout.trim();
  }
  async function restart() {
    await program.stop();
    program = await boot();
  }
  return {
    /** Settings for ARGUS: every protocol that the IOC serves, or one of them. */
    env: pva ? { ...caEnv, ...pvaEnv } : caEnv,
    caEnv,
    pvaEnv,
    /** Settings for any other EPICS client, such as pyepics. */
    toolEnv,
    caAddress: `${LOOPBACK}:${caPort}`,
    pvaAddress: `${LOOPBACK}:${pvaPort}`,
    pid: () => program.child.pid,
    run,
    /** The bare value: `caget('X')`, or with options `caget('-n', 'X')`. */
    caget: (...toolArgs: string[]) => run('caget', ['-t', '-w', '5', ...toolArgs]),
    caput: (...toolArgs: string[]) => run('caput', ['-t', '-w', '5', ...toolArgs]),
    pvget: (...toolArgs: string[]) => run('pvget', toolArgs),
    pvput: (...toolArgs: string[]) => run('pvput', toolArgs),
    output: () => program.output(),
    /** Kills it. `restart` brings it back on the same ports, with the database's initial values. */
    stop: () => program.stop(),
    restart,
    freeze() {
      if (program.child.kill('SIGSTOP')) awaitStopped(program.child.pid);
    },
    thaw: () => program.child.kill('SIGCONT'),
    async close() {
      await Promise.all([program.stop(), repeater.stop()]);
    },
  };
}

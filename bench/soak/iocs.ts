// Real IOCs whose values say how old they are, and which report every write that they process.
import { setTimeout as sleep } from 'node:timers/promises';
import type { IocModel } from '../../src/simulator/demo/model.js';
import { startIoc } from '../../test/real/support/ioc.js';

export const SETPOINTS = ['CURRENT_SP', 'TRIM1_SP', 'TRIM2_SP'];
/** EPICS counts from 1990. */
const EPICS_EPOCH_S = 631_152_000;
/** How long a signal may take to stop a process, and its last output to arrive. */
const SIGNAL_MS = 100;

/**
 * Each processing of a setpoint steps its counter, and prints the count with the value. The line is written
 * before the put completes, and outlives the IOC.
 */
function databaseOf(prefix: string): string {
  const setpoints = SETPOINTS.map((suffix) => `${prefix}:${suffix}`).map(
    (pv) => `
record(ao, "${pv}") { field(VAL, "0") field(FLNK, "${pv}:COUNT") }
record(calc, "${pv}:COUNT") { field(CALC, "VAL+1") field(FLNK, "${pv}:REPORT") }
record(printf, "${pv}:REPORT") {
  field(DTYP, "stdio") field(OUT, "@stderr") field(SIZV, "100")
  field(FMT, "processed ${pv} %d %d;") field(INP0, "${pv}:COUNT") field(INP1, "${pv}")
}`,
  );
  const clock = `
record(ai, "${prefix}:CLOCK_RB") { field(DTYP, "Soft Timestamp") field(SCAN, ".1 second") field(PINI, "YES") }`;
  return [clock, ...setpoints].join('');
}

export type SoakIoc = Awaited<ReturnType<typeof startSoakIoc>>;

export async function startSoakIoc(device: string, protocol: 'ca' | 'pva') {
  const prefix = `SR:${device}`;
  const ioc = await startIoc({ db: databaseOf(prefix), pva: protocol === 'pva' });
  const outages: { from: number; to: number }[] = [];
  /** By boot, PV and count, so that reading the same output again adds nothing. */
  const processed = new Map<string, string>();
  let boot = 0;

  function collect(): void {
    for (const [, pv, count, value] of ioc.output().matchAll(/processed (\S+) (\d+) (\d+);/g)) {
      processed.set(`${boot} ${pv} ${count}`, value);
    }
  }
  // Only the end of a program's output is kept.
  const collecting = setInterval(collect, 5000);

  async function goDown(stop: () => unknown): Promise<void> {
    await stop();
    await sleep(SIGNAL_MS);
    outages.push({ from: Date.now(), to: Infinity });
  }

  function endOutage(): void {
    outages.at(-1).to = Date.now();
  }

  return {
    device,
    prefix,
    clockPv: `${prefix}:CLOCK_RB`,
    address: protocol === 'ca' ? ioc.caEnv.EPICS_CA_ADDR_LIST : ioc.pvaEnv.EPICS_PVA_ADDR_LIST,
    kill: () => goDown(ioc.stop),
    freeze: () => goDown(ioc.freeze),
    thaw(): void {
      endOutage();
      ioc.thaw();
    },
    async restart(): Promise<void> {
      await ioc.stop();
      await sleep(SIGNAL_MS);
      collect();
      endOutage();
      await ioc.restart();
      boot++;
    },
    wasDownThroughout: (from: number, to: number) => outages.some((it) => it.from <= from && to <= it.to),
    cameBackBetween: (from: number, to: number) => outages.some((it) => from <= it.to && it.to <= to),
    /** The value of each processing so far. */
    processedValues(): string[] {
      collect();
      return [...processed.values()];
    },
    async close(): Promise<void> {
      clearInterval(collecting);
      await ioc.close();
    },
  };
}

export function timeOfClock(value: number): number {
  return (value + EPICS_EPOCH_S) * 1000;
}

/** The IOC as the directories and the cluster know it. The simulator serves none of its records. */
export function modelOf({ device, prefix, clockPv }: SoakIoc): IocModel {
  const signals = {
    clock: { pv: clockPv, recordType: 'ai' },
    setpoint: { pv: `${prefix}:${SETPOINTS[0]}`, recordType: 'ao' },
  };
  return {
    name: `supply-${device.toLowerCase()}`,
    prefix: 'SR',
    devgroup: 'diag',
    zone: 'ARC2',
    devices: [{ name: device, signals }],
    deployed: { node: 'k8s-2', pod: {} },
  };
}

import { readFileSync } from 'node:fs';

/** `VmRSS` is the resident size now, `VmHWM` its peak. */
export function megabytesOf(pid: number, field: 'VmRSS' | 'VmHWM' = 'VmRSS'): number {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(status)[1]) / 1024;
}

/** The processor time that all its threads have used so far, which the kernel counts in ticks of 10 ms. */
export function cpuMsOf(pid: number): number {
  const afterName = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  const [userTicks, systemTicks] = afterName.slice(11, 13).map(Number);
  return (userTicks + systemTicks) * 10;
}

/** Lets `await using` close it. */
export function closing<Thing extends { close(): Promise<unknown> }>(thing: Thing): Thing & AsyncDisposable {
  return { ...thing, [Symbol.asyncDispose]: async () => void (await thing.close()) };
}

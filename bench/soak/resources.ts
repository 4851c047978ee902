// What the server holds, from its /metrics.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Night, Server } from './night.js';

const MEGABYTE = 2 ** 20;
const SAMPLES = 20;
/** Idle connections to backends are closed after 4 s. */
const IDLE_MS = 5000;
/** The longest that a read may go on after its caller has left, and then some. */
const DRAINING_MS = 30_000;

const ALLOWED_GROWTH: Resources = { heapMb: 10, residentMb: 60, descriptors: 5, timers: 2 };

/** Lets a signal collect the server's garbage, so that the heap's size is what is really kept. */
export const COLLECT_ON_SIGNAL = [
  '--expose-gc',
  '--import',
  'data:text/javascript,process.on("SIGUSR2", () => gc())',
];

interface Resources {
  heapMb: number;
  residentMb: number;
  /** Sockets and files. */
  descriptors: number;
  timers: number;
}

/**
 * Sockets and timers are compared at rest, before and after the night. Memory is compared under load, between
 * the night's second quarter, when all code is loaded and compiled, and its last.
 */
export class ResourceWatch {
  private readonly samples: Resources[] = [];
  private atRest: Resources;

  constructor(private readonly night: Night) {}

  async begin(): Promise<void> {
    await sleep(IDLE_MS);
    this.atRest = await resourcesOf(this.night.server);
  }

  async workUntil(end: number): Promise<void> {
    for (let left = SAMPLES; left > 0; left--) {
      await sleep(Math.max(0, end - Date.now()) / left);
      this.samples.push(await resourcesOf(this.night.server));
    }
  }

  /** Notes what has grown as a miss, and returns the figures in words. */
  async check(): Promise<string> {
    const { server, misses } = this.night;
    const before = { ...this.atRest, ...this.leastMemoryIn(2) };
    const grownIn = (now: Resources) =>
      Object.keys(now).filter((key) => !(now[key] - before[key] <= ALLOWED_GROWTH[key]));
    await sleep(IDLE_MS);
    const giveUpAt = Date.now() + DRAINING_MS;
    let after: Resources;
    do after = { ...(await resourcesOf(server)), ...this.leastMemoryIn(4) };
    while (grownIn(after).length > 0 && Date.now() < giveUpAt);

    const change = (key: string) => `${Math.round(before[key])} → ${Math.round(after[key])}`;
    for (const key of grownIn(after)) misses.push(['resources', `${key} grew: ${change(key)}`]);
    return (
      `heap ${change('heapMb')} MB, resident ${change('residentMb')} MB, ` +
      `sockets and files ${change('descriptors')}, timers ${change('timers')}`
    );
  }

  private leastMemoryIn(quarter: number): Pick<Resources, 'heapMb' | 'residentMb'> {
    const samples = this.samples.slice(((quarter - 1) * SAMPLES) / 4, (quarter * SAMPLES) / 4);
    const least = (key: string) => Math.min(...samples.map((sample) => sample[key]));
    return { heapMb: least('heapMb'), residentMb: least('residentMb') };
  }
}

async function resourcesOf(server: Server): Promise<Resources> {
  server.child.kill('SIGUSR2');
  await sleep(300);
  const metrics = await (await fetch(`${server.origin}/metrics`)).text();
  const figure = (name: string): number => Number(metrics.split(`\n${name} `)[1]?.split('\n')[0]);
  return {
    heapMb: figure('nodejs_heap_size_used_bytes') / MEGABYTE,
    residentMb: figure('process_resident_memory_bytes') / MEGABYTE,
    descriptors: figure('process_open_fds'),
    timers: figure('nodejs_active_resources{type="Timeout"}'),
  };
}

// What the parts of a soak run share: the facility, the server, and the account of what went wrong.
import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { spawnHttpArgus } from '../../test/support/http-argus.js';
import type { WholeFacility } from '../../test/support/whole-facility.js';
import type { SoakIoc } from './iocs.js';

export type Server = Awaited<ReturnType<typeof spawnHttpArgus>>;
export type Client = Awaited<ReturnType<Server['connect']>>;

export type Requirement =
  'faults' | 'no crash' | 'deadlines' | 'live values' | 'writes' | 'resources' | 'recovery';

export type Told = 'done' | 'not done' | 'unknown';

export interface Night {
  server: Server;
  facility: WholeFacility;
  iocs: SoakIoc[];
  seed: number;
  /** Each breach of a requirement, in words. */
  misses: [Requirement, string][];
  /** What the caller of each write was told, by the write's unique value or title. */
  writes: Map<string, Told>;
  counts: {
    calls: number;
    errors: number;
    vanished: number;
    jobs: number;
    liveValues: number;
    readsInOutages: number;
  };
  /** The most by which any call exceeded its deadline; negative if none did. */
  worstOverrunMs: number;
  recoveries: { fault: string; ms: number }[];
}

/** Each actor has its own dice, so that its choices do not depend on the others' timing. */
export class Dice {
  private rolls = 0;

  constructor(
    private readonly seed: number,
    private readonly actor: string,
  ) {}

  between(low: number, high: number): number {
    const digest = createHash('sha256')
      .update(`${this.seed} ${this.actor} ${this.rolls++}`)
      .digest();
    return low + ((high - low) * digest.readUInt32BE()) / 2 ** 32;
  }

  chance(share: number): boolean {
    return this.between(0, 1) < share;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[Math.floor(this.between(0, items.length))];
  }

  pause(lowMs: number, highMs: number): Promise<void> {
    return sleep(this.between(lowMs, highMs));
  }
}

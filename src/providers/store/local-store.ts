// The default store. Confirmations and rates live in this process. Leases and records live in the
// state folder, so that a voice agent and a shared server on one machine respect each other's jobs.

import { mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { BackendError, messageOf, systemCodeOf } from '../../core/errors.js';
import { isRunning } from '../../core/processes.js';
import { type Hold, type Rate, STORE, type Store } from './types.js';

const MAX_OFFERS = 10_000;
const MAX_RATE_KEYS = 100_000;
const LEASES = 'leases';
const SAFE_ID = /^[\w-]{1,100}$/;

interface Lease {
  owner: string;
  targets: readonly string[];
  host: string;
  pid: number;
  expiresAt: number;
}

export class LocalStore implements Store {
  // Bounded by size, because `max` would allocate every slot at start-up.
  private readonly offers = new LRUCache<string, string>({ maxSize: MAX_OFFERS, sizeCalculation: () => 1 });
  private readonly uses = new LRUCache<string, number[]>({
    maxSize: MAX_RATE_KEYS,
    sizeCalculation: () => 1,
  });
  private readonly oneAtATime = pLimit(1);

  constructor(private readonly folder: string) {}

  async offer(key: string, value: string, ttlMs: number): Promise<void> {
    this.offers.set(key, value, { ttl: ttlMs });
  }

  async take(key: string): Promise<string | undefined> {
    const value = this.offers.get(key);
    this.offers.delete(key);
    return value;
  }

  async spend(rates: readonly Rate[]): ReturnType<Store['spend']> {
    const now = performance.now();
    const recent = ({ key, windowMs }: Rate): number[] =>
      (this.uses.get(key) ?? []).filter((time) => now - time < windowMs);
    for (const rate of rates) {
      const blocking = recent(rate).at(-rate.limit);
      if (blocking !== undefined) return { key: rate.key, retryInMs: blocking + rate.windowMs - now };
    }
    for (const rate of rates) this.uses.set(rate.key, [...recent(rate), now]);
    return undefined;
  }

  lease(owner: string, targets: readonly string[], ttlMs: number): Promise<Hold[]> {
    const ofOthers = async (): Promise<Hold[]> =>
      (await this.holds(targets)).filter((hold) => hold.owner !== owner);
    return this.oneAtATime(async () => {
      const isRenewal = await this.hasLease(owner);
      const taken = await ofOthers();
      if (taken.length > 0) return taken;
      const lease: Lease = {
        owner,
        targets,
        host: hostname(),
        pid: process.pid,
        expiresAt: Date.now() + ttlMs,
      };
      await this.save(LEASES, owner, JSON.stringify(lease));
      // Another process may have claimed in between. Both then see each other, and both step back.
      const raced = isRenewal ? [] : await ofOthers();
      if (raced.length > 0) await this.remove(owner);
      return raced;
    });
  }

  async holds(targets: readonly string[]): Promise<Hold[]> {
    const wanted = new Set(targets);
    const owners = await this.ids(LEASES, Infinity);
    const leases = await Promise.all(owners.map((owner) => this.liveLease(owner)));
    return leases
      .filter((lease) => lease !== undefined)
      .flatMap(({ owner, targets }) => targets.map((target) => ({ target, owner })))
      .filter(({ target }) => wanted.has(target));
  }

  async hasLease(owner: string): Promise<boolean> {
    return (await this.liveLease(owner)) !== undefined;
  }

  release(owner: string): Promise<void> {
    return this.oneAtATime(() => this.remove(owner));
  }

  async save(collection: string, id: string, json: string): Promise<void> {
    if (!SAFE_ID.test(id)) throw new Error(`"${id}" is not a record id`);
    const { default: writeAtomically } = await import('write-file-atomic');
    const path = this.pathOf(collection, id);
    try {
      await mkdir(dirname(path), { recursive: true, mode: 0o700 });
      await writeAtomically(path, json, { mode: 0o600 });
    } catch (error) {
      throw this.failed(error);
    }
  }

  async load(collection: string, id: string): Promise<string | undefined> {
    if (!SAFE_ID.test(id)) return undefined;
    try {
      return await readFile(this.pathOf(collection, id), 'utf8');
    } catch (error) {
      if (systemCodeOf(error) === 'ENOENT') return undefined;
      throw this.failed(error);
    }
  }

  async ids(collection: string, limit: number): Promise<string[]> {
    try {
      const files = await readdir(join(this.folder, collection));
      return files
        .filter((file) => file.endsWith('.json'))
        .map((file) => file.slice(0, -'.json'.length))
        .sort()
        .reverse()
        .slice(0, limit);
    } catch (error) {
      if (systemCodeOf(error) === 'ENOENT') return [];
      throw this.failed(error);
    }
  }

  async check(): Promise<string> {
    await this.lease(`check-${process.pid}`, [], 1000);
    await this.release(`check-${process.pid}`);
    return `${this.folder} is writable`;
  }

  async close(): Promise<void> {}

  /** Removes a lease that has ended, since every write reads all that are left. */
  private async liveLease(owner: string): Promise<Lease | undefined> {
    const json = await this.load(LEASES, owner);
    if (!json) return undefined;
    const lease: Lease = JSON.parse(json);
    const isDead = lease.host === hostname() && !isRunning(lease.pid);
    if (!isDead && lease.expiresAt > Date.now()) return lease;
    await this.remove(owner);
    return undefined;
  }

  private remove(owner: string): Promise<void> {
    return rm(this.pathOf(LEASES, owner), { force: true }).catch((error: unknown) => {
      throw this.failed(error);
    });
  }

  private pathOf(collection: string, id: string): string {
    return join(this.folder, collection, `${id}.json`);
  }

  private failed(cause: unknown): BackendError {
    const reason = systemCodeOf(cause) ?? messageOf(cause);
    const message = `The state folder cannot be used (${reason}). Free some space, or correct ARGUS_STATE_DIR.`;
    return new BackendError(STORE, 'unavailable', message);
  }
}

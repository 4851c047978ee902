import { LRUCache } from 'lru-cache';
import type { ReadOptions } from '../../core/call.js';
import { type Load, SharedReads } from '../../core/shared-reads.js';

const MAX_REMEMBERED_LISTINGS = 50;

/** Unlike a cache, `list` always reads. `remembered` gives the last listing, to learn which object to read again. */
export class Whereabouts<Listing extends object> {
  private readonly listings: LRUCache<string, Listing>;
  private readonly reads = new SharedReads<Listing>();

  constructor(private readonly ttlMs: number) {
    this.listings = new LRUCache({ max: MAX_REMEMBERED_LISTINGS, ttl: Math.ceil(ttlMs) });
  }

  remembered(key: string, { fresh }: ReadOptions): Listing | undefined {
    return fresh ? undefined : this.listings.get(key);
  }

  list(key: string, read: ReadOptions, load: Load<Listing>): Promise<Listing> {
    return this.reads.run(key, read, async (signal) => {
      const listing = await load(signal);
      if (this.ttlMs > 0) this.listings.set(key, listing);
      return listing;
    });
  }
}

import { LRUCache } from 'lru-cache';
import type { ReadOptions } from './call.js';
import { type Load, SharedReads } from './shared-reads.js';

interface CacheOptions<T> {
  /** Zero turns the cache off; equal reads in flight are still shared. */
  ttlMs: number;
  /** The bound on the sum of `sizeOf`, which counts each entry as 1 unless given. */
  maxSize: number;
  sizeOf?: (value: T) => number;
}

/** A bounded cache for directory data. Failures are never kept. Live values do not belong here. */
export class Cache<T> {
  private readonly entries: LRUCache<string, { value: T }>;
  private readonly reads = new SharedReads<T>();

  constructor(private readonly options: CacheOptions<T>) {
    this.entries = new LRUCache({
      maxSize: options.maxSize,
      ttl: Math.ceil(options.ttlMs),
      sizeCalculation: ({ value }) => Math.max(1, Math.ceil(options.sizeOf?.(value) ?? 1)),
    });
  }

  /** Put the user's token into `key` when `load` uses it. */
  async get(key: string, read: ReadOptions, load: Load<T>): Promise<T> {
    const known = read.fresh ? undefined : this.entries.get(key);
    if (known) return known.value;
    return this.reads.run(key, read, async (signal) => {
      const value = await load(signal);
      if (this.options.ttlMs > 0) this.entries.set(key, { value });
      return value;
    });
  }

  delete(key: string): void {
    this.entries.delete(key);
  }

  clear(): void {
    this.entries.clear();
  }
}

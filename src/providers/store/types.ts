import type { Checkable } from '../../core/call.js';
import type { Backend } from '../../core/errors.js';

export const STORE: Backend = {
  code: 'store',
  label: 'The state store',
  setting: 'ARGUS_REDIS_URL or ARGUS_STATE_DIR',
};

/** What must hold across calls: confirmations, rate limits, locks and job records. */
export interface Store extends Checkable {
  /** Keeps a short-lived value for one `take`. */
  offer(key: string, value: string, ttlMs: number): Promise<void>;
  /** Removes and returns the value. Of any number of racing takers, one gets it. */
  take(key: string): Promise<string | undefined>;

  /**
   * Counts one use of each key, or of none if any has had its `limit` within its `windowMs`.
   * Returns that key, with the time until it may be used again.
   */
  spend(rates: readonly Rate[]): Promise<{ key: string; retryInMs: number } | undefined>;

  /**
   * Gives `owner` all of `targets` or none, and returns those that others hold. Calling it again renews
   * the lease. A lease ends at `release`, after `ttlMs`, or when its process is seen to be dead.
   */
  lease(owner: string, targets: readonly string[], ttlMs: number): Promise<Hold[]>;
  holds(targets: readonly string[]): Promise<Hold[]>;
  hasLease(owner: string): Promise<boolean>;
  release(owner: string): Promise<void>;

  /** Stores a lasting record. It is safely stored when this resolves. Ids are letters, digits and `-`. */
  save(collection: string, id: string, json: string): Promise<void>;
  load(collection: string, id: string): Promise<string | undefined>;
  /** The greatest ids first, which is newest first for ids that begin with a time. */
  ids(collection: string, limit: number): Promise<string[]>;

  close(): Promise<void>;
}

export interface Rate {
  key: string;
  limit: number;
  windowMs: number;
}

export interface Hold {
  target: string;
  owner: string;
}

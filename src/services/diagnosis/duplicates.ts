// Finds PVs that two servers answer differently. A gateway beside its IOC, or one PV on both protocols, agrees.
import { LRUCache } from 'lru-cache';
import type { ReadOptions } from '../../core/call.js';
import { toJson } from '../../core/json.js';
import { MINUTE, SECOND } from '../../core/time.js';
import type { Epics, PvDescription } from '../../providers/epics/types.js';

const SEARCH_WINDOW_MS = 60;
/** For a PV that had one server a moment ago. It is enough for a newcomer on the same network. */
const QUICK_WINDOW_MS = 7;
const RECHECK_AFTER_MS = SECOND;
const QUICK_FOR_MS = 5 * MINUTE;
/** Two reads of one changing record may be this far apart. */
const RACE_MS = SECOND;

export class Duplicates {
  private readonly foundSingleAt = new LRUCache<string, number>({ max: 20_000, ttl: QUICK_FOR_MS });

  constructor(private readonly epics: Epics) {}

  /** What each server gave, for each PV whose servers disagree. */
  async among(pvs: readonly string[], read: ReadOptions): Promise<PvDescription[][]> {
    const found = await Promise.all(pvs.map((pv) => this.copiesOf(pv, read)));
    return found.filter((copies) => copies.length > 0);
  }

  private async copiesOf(pv: string, read: ReadOptions): Promise<PvDescription[]> {
    const singleAt = this.foundSingleAt.get(pv);
    if (singleAt !== undefined && Date.now() - singleAt < RECHECK_AFTER_MS) return [];
    const windowMs = singleAt === undefined ? SEARCH_WINDOW_MS : QUICK_WINDOW_MS;
    const first = await this.epics.readFromEveryServer(pv, windowMs, read);
    // The record may just have been processed between the two servers' replies.
    const second = disagree(first, 0) ? await this.epics.readFromEveryServer(pv, SEARCH_WINDOW_MS, read) : [];
    const isTicking = second.every(({ timestamp }) => first.every((copy) => copy.timestamp !== timestamp));
    if (disagree(second, isTicking ? RACE_MS : 0)) {
      this.foundSingleAt.delete(pv);
      return second;
    }
    if (first.length > 0) this.foundSingleAt.set(pv, Date.now(), { noUpdateTTL: true });
    return [];
  }
}

function disagree([one, ...others]: readonly PvDescription[], slackMs: number): boolean {
  const contentOf = ({ index, text, value }: PvDescription): string => toJson(index ?? text ?? value);
  return others.some(
    (other) =>
      one &&
      (contentOf(other) !== contentOf(one) ||
        Math.abs((other.timestamp ?? 0) - (one.timestamp ?? 0)) > slackMs),
  );
}

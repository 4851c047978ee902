// One look cannot tell a ramp from a stuck readback, nor a slow clock from a record that has stopped.
// Only such readings are looked at again, and for no longer than it takes to tell.
import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { ReadOptions } from '../../core/call.js';
import { unique } from '../../core/collections.js';
import { HOUR, MINUTE, SECOND } from '../../core/time.js';
import type { Epics } from '../../providers/epics/types.js';
import type { Evidence, Reading } from './evidence.js';
import type { Finding } from './findings.js';
import { hasStoppedBeating } from './rules/hung.js';
import { unexplainedReadbacks } from './rules/not-following.js';
import { distinctValues } from './rules/pairs.js';
import {
  ageOf,
  isMeasurement,
  isOverdue,
  isUpdating,
  isWatchable,
  namesOf,
  scanPeriodMs,
} from './signals.js';

const LOOK_INTERVAL_MS = 100;
const LONGEST_WATCH_MS = 2300;
/** Assumed of a record whose scan is unknown or not periodic. */
const USUAL_PERIOD_MS = SECOND;
const VALUES_THAT_SHOW_A_RAMP = 4;
/** A timestamp that is off by more than any time zone is no matter of clocks. */
const SKEW_RANGE_MS = [30 * SECOND, 26 * HOUR] as const;

interface Doubt {
  reading: Reading;
  about: 'motion' | 'clock';
}

export function doubtsIn(evidence: Evidence, findings: readonly Finding[]): Doubt[] {
  const mayBeRamping = findings.some(
    ({ cause, severity }) => cause === 'not_following' && severity !== 'info',
  );
  const moving = mayBeRamping ? unique(unexplainedReadbacks(evidence)) : [];
  const hasOddAge = (reading: Reading): boolean => {
    const age = ageOf(reading) ?? 0;
    const isSkewLike = age > SKEW_RANGE_MS[0] && age < SKEW_RANGE_MS[1];
    return (
      isSkewLike &&
      reading.name === evidence.device.primaryPv &&
      isMeasurement(reading) &&
      reading.fields.SCAN !== 'Passive'
    );
  };
  const old = evidence.readings.filter((pv) => isOverdue(pv) || hasStoppedBeating(pv) || hasOddAge(pv));
  return [
    ...old.filter(isWatchable).map((reading): Doubt => ({ reading, about: 'clock' })),
    ...moving
      .filter((reading) => !old.includes(reading))
      .map((reading): Doubt => ({ reading, about: 'motion' })),
  ];
}

export class SecondLooks {
  /** The timestamp at which each PV was seen to rest, so that nobody waits for it twice. */
  private readonly resting = new LRUCache<string, number>({ max: 10_000, ttl: 5 * MINUTE });

  constructor(private readonly epics: Epics) {}

  /** Fills in each reading's `later`. */
  async settle(doubts: readonly Doubt[], read: ReadOptions, limitMs: number): Promise<void> {
    const end = Date.now() + Math.min(limitMs, LONGEST_WATCH_MS) - LOOK_INTERVAL_MS;
    for (const { reading } of doubts) reading.later = [];
    let open = doubts.filter((doubt) => !this.isKnownToRest(doubt));
    while (open.length > 0 && Date.now() < end) {
      await sleep(LOOK_INTERVAL_MS, undefined, { signal: read.signal });
      const readings = open.map(({ reading }) => reading);
      const results = await this.epics.read(namesOf(readings), {
        ...read,
        deadlineMs: Math.max(LOOK_INTERVAL_MS, end - Date.now()),
      });
      const seenAt = Date.now();
      readings.forEach((reading, index) => {
        const result = results[index];
        if (result?.state !== 'ok') return;
        reading.later = [
          ...(reading.later ?? []),
          { value: result.value, timestamp: result.timestamp, seenAt },
        ];
      });
      open = open.filter((doubt) => !this.isSettled(doubt, seenAt));
    }
  }

  private isKnownToRest({ reading, about }: Doubt): boolean {
    const isStale = (ageOf(reading) ?? 0) > 3 * (scanPeriodMs(reading) ?? USUAL_PERIOD_MS) + USUAL_PERIOD_MS;
    return (about === 'motion' && isStale) || this.resting.get(reading.name) === reading.timestamp;
  }

  private isSettled({ reading, about }: Doubt, now: number): boolean {
    const values = distinctValues([reading, ...(reading.later ?? [])]);
    if (about === 'clock' ? isUpdating(reading) : values.length >= VALUES_THAT_SHOW_A_RAMP) return true;
    // A fast scan may still show a value that is made more slowly.
    const period = Math.max(
      scanPeriodMs(reading) ?? USUAL_PERIOD_MS,
      about === 'motion' ? USUAL_PERIOD_MS : 0,
    );
    const isQuiet = now - (values.at(-1)?.seenAt ?? 0) > period + LOOK_INTERVAL_MS;
    if (isQuiet && !isUpdating(reading) && reading.timestamp)
      this.resting.set(reading.name, reading.timestamp);
    return isQuiet;
  }
}

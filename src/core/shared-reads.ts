import { setMaxListeners } from 'node:events';
import type { ReadOptions } from './call.js';
import { untilAborted } from './waiting.js';

/** An older read may be stuck on a backend that has since come back, so newcomers start their own. */
const JOINABLE_MS = 1000;

export type Load<T> = (signal: AbortSignal | undefined) => Promise<T>;

interface Flight<T> {
  result: Promise<T>;
  controller: AbortController;
  startedAt: number;
  waiters: number;
}

/** Lets equal reads in flight share one request, which is aborted when its last waiter leaves. */
export class SharedReads<T> {
  private readonly flights = new Map<string, Flight<T>>();

  async run(key: string, { signal, fresh }: ReadOptions, load: Load<T>): Promise<T> {
    signal?.throwIfAborted();
    if (fresh) return load(signal);
    const flight = this.joinable(key) ?? this.start(key, load);
    flight.waiters++;
    try {
      return await untilAborted(flight.result, signal);
    } finally {
      if (--flight.waiters === 0 && signal?.aborted) flight.controller.abort();
    }
  }

  private joinable(key: string): Flight<T> | undefined {
    const flight = this.flights.get(key);
    if (!flight || flight.controller.signal.aborted) return undefined;
    return performance.now() - flight.startedAt < JOINABLE_MS ? flight : undefined;
  }

  private start(key: string, load: Load<T>): Flight<T> {
    const controller = new AbortController();
    setMaxListeners(0, controller.signal);
    const result = load(controller.signal).finally(() => {
      if (this.flights.get(key) === flight) this.flights.delete(key);
    });
    const flight: Flight<T> = { result, controller, startedAt: performance.now(), waiters: 0 };
    this.flights.set(key, flight);
    return flight;
  }
}

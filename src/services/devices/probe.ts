// Learns a device's PVs by asking EPICS for the names that it might have.
import { setMaxListeners } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { ReadOptions } from '../../core/call.js';
import { unique } from '../../core/collections.js';
import { TIMED_OUT, untilAborted, within } from '../../core/waiting.js';
import type { Epics } from '../../providers/epics/types.js';
import { Assembler, type KnownDevice } from './assemble.js';
import { namesSignal, prefixOf, roleOf } from './conventions.js';
import type { DeviceTypes } from './device-types.js';
import { InventoryIndex } from './inventory-index.js';
import { classify } from './roles.js';
import { isPlain } from './sources.js';
import { spokenTokensOf } from './spelling.js';

/** Most guesses are wrong, and an IOC answers all the right ones together. */
const BRIEF_PATIENCE_MS = 120;
const MAX_REMEMBERED = 10_000;

interface Probing {
  /** If nothing answers at once, waits as for any silent PV: a gateway takes longer. */
  patient?: boolean;
  /** One more name to try. */
  also?: string;
}

export class Prober {
  /** Kept past their time, because an IOC that has died can no longer tell what it served. */
  private readonly seen = new LRUCache<string, { names: string[]; at: number }>({ max: MAX_REMEMBERED });

  constructor(
    private readonly epics: Epics | undefined,
    private readonly types: DeviceTypes,
    private readonly ttlMs: number,
  ) {}

  /** Tries the name as a PV and as a prefix. For a name such as `QF12:I`, it tries that PV's siblings. */
  async find(name: string, read: ReadOptions, patient: boolean): Promise<KnownDevice | undefined> {
    const isSignalName = namesSignal(name);
    const spoken = name.includes(':') ? name : spokenTokensOf(name).join('');
    const prefixes = isSignalName
      ? [prefixOf(name)]
      : unique([name, name.toUpperCase(), spoken.toUpperCase()]);
    const live = await this.pvsAt(prefixes, read, { patient, also: name });
    const prefix = prefixes.find((one) => live.some((pv) => pv.startsWith(one)));
    if (!prefix) return undefined;
    const device = new Assembler(this.types, InventoryIndex.EMPTY).device({ prefix, channels: [] });
    const ownPvs = live.filter((pv) => pv.startsWith(prefix));
    return this.withPvs({ ...device, name: isSignalName ? name : prefix }, ownPvs);
  }

  /** The inventory does not list PVs, so for a device that only it knows, EPICS is asked which there are. */
  async confirm(device: KnownDevice, read: ReadOptions, also: string | undefined): Promise<KnownDevice> {
    if (device.from.channels.length > 0 || !device.prefix || device.ioc?.disabled) return device;
    const live = await this.pvsAt([device.prefix], read, { also });
    return live.length > 0 ? this.withPvs(device, live) : device;
  }

  private withPvs(device: KnownDevice, live: readonly string[]): KnownDevice {
    const expected = device.pvs.map(({ name }) => name);
    const followsAnotherConvention =
      !expected.some((name) => live.includes(name)) && live.some((name) => roleOf(name) === 'readback');
    const names = followsAnotherConvention ? live : unique([...expected, ...live]);
    const pvs = names.map((name) => ({ name, guessed: !live.includes(name) }));
    return { ...device, ...classify(device, pvs, this.types) };
  }

  /** The PVs at the prefixes, themselves included, that answer or once did. */
  private async pvsAt(
    prefixes: readonly string[],
    read: ReadOptions,
    { patient, also }: Probing,
  ): Promise<string[]> {
    if (!this.epics || !prefixes.some(isPlain)) return [];
    const key = [...prefixes, also].join(' ');
    const known = this.seen.get(key);
    if (known && performance.now() - known.at < this.ttlMs) return known.names;

    const guesses = unique(
      [also ?? [], ...prefixes.map((prefix) => this.types.guesses(prefix))].flat(),
    ).filter(isPlain);
    const names = await answering(this.epics, guesses, read, patient);
    if (names.length === 0) return known?.names ?? [];
    this.seen.set(key, { names, at: performance.now() });
    return names;
  }
}

/**
 * Reads each name by itself and then cancels, rather than giving a batch a short patience: that would mark
 * the slow PVs as silent, and the read that follows would not wait for them.
 */
async function answering(
  epics: Epics,
  names: readonly string[],
  read: ReadOptions,
  patient = false,
): Promise<string[]> {
  const enough = new AbortController();
  setMaxListeners(0, enough.signal);
  const answered = new Set<string>();
  let quietAt = performance.now() + BRIEF_PATIENCE_MS;
  const reads = names.map(async (name) => {
    const [result] = await epics.read([name], { signal: enough.signal });
    if (!result || result.state === 'silent' || result.state === 'failed') throw new Error('No such PV');
    answered.add(name);
    quietAt = performance.now() + BRIEF_PATIENCE_MS;
  });
  const all = Promise.allSettled(reads);
  const first = Promise.any(reads).catch(() => undefined);
  try {
    if (patient) await untilAborted(first, read.signal);
    while (performance.now() < quietAt) {
      if ((await untilAborted(within(quietAt - performance.now(), all), read.signal)) !== TIMED_OUT) break;
      // Replies that arrived while the process was busy still count.
      await nextTurn();
    }
    return names.filter((name) => answered.has(name));
  } finally {
    enough.abort();
  }
}

// The reads of ChannelFinder and the inventory from which devices are made, with their caches.
import { Cache } from '../../core/cache.js';
import type { ReadOptions } from '../../core/call.js';
import { unique } from '../../core/collections.js';
import { configured } from '../../core/errors.js';
import type { Settings } from '../../core/settings.js';
import { SECOND } from '../../core/time.js';
import { byName } from '../../providers/channelfinder/client.js';
import { literal } from '../../providers/channelfinder/globs.js';
import {
  CHANNELFINDER,
  type ChannelFinder,
  type ChannelList,
  type ChannelQuery,
} from '../../providers/channelfinder/types.js';
import { beamlineFromHub } from '../../providers/inventory/hub.js';
import { type Beamline, INVENTORY, type Inventory } from '../../providers/inventory/types.js';
import { KNOWLEDGE_HUB, type KnowledgeHub } from '../../providers/knowledge-hub/types.js';
import type { DirectoryName } from './types.js';

const MAX_CHANNELS = 300_000;
const MAX_CHANNELS_FOR_A_NAME = 10_000;
const MAX_CACHED_CHANNELS = 50_000;
/** A directory of this size is read in one request. */
const SMALL_DIRECTORY = 1000;
/** What can follow a device's name in the name of its PV. */
const SEGMENT_ENDS = ['', ':*', '-*', '_*', '}*'];

export interface SourceNeeds {
  settings: Settings;
  channelFinder: ChannelFinder | undefined;
  inventory: Inventory | undefined;
  hub: KnowledgeHub | undefined;
}

export function channelCache(ttlSeconds: number): Cache<ChannelList> {
  const sizeOf = ({ channels }: ChannelList): number => channels.length + 10;
  return new Cache({ ttlMs: ttlSeconds * SECOND, maxSize: MAX_CACHED_CHANNELS, sizeOf });
}

/** The name, and the IOC that it would be the pod of: `<ioc>-0`, or `<ioc>-<hash>-<suffix>`. */
export function iocNamesFor(name: string): string[] {
  return unique([name, name.replace(/(?<=.)-(?:0|[a-z\d]{8,10}-[a-z\d]{5})$/, '')]);
}

export class Sources {
  readonly usesHub: boolean;
  readonly directories: DirectoryName[] = [];
  /** Those that timed out and have not answered since. What comes from a cache is no answer. */
  readonly silent = new Set<DirectoryName>();
  /** Whether ChannelFinder's latest answer showed more channels than one request holds. */
  isLarge = false;
  private readonly lookups: Cache<ChannelList>;
  private readonly whole: Cache<ChannelList>;
  private longRead?: Promise<ChannelList>;
  private readonly closing = new AbortController();

  constructor(private readonly needs: SourceNeeds) {
    const ttlSeconds = needs.settings.CACHE_DEVICE_TTL_SECONDS;
    this.lookups = channelCache(ttlSeconds);
    this.whole = new Cache({ ttlMs: ttlSeconds * SECOND, maxSize: 1 });
    this.usesHub = needs.settings.INVENTORY_BACKEND === 'knowledge_hub';
    if (needs.channelFinder) this.directories.push('channelfinder');
    if (this.usesHub || needs.inventory) this.directories.push('inventory');
  }

  get hasDirectory(): boolean {
    return this.directories.length > 0;
  }

  /** A hub into which nothing was imported gives way to the beamline file. */
  async beamline(read: ReadOptions): Promise<Beamline> {
    const fromHub = this.usesHub ? await this.hubBeamline(undefined, read) : undefined;
    const isEmpty = fromHub?.complete && fromHub.devices.length === 0;
    const isUsable = fromHub && !(isEmpty && this.needs.inventory);
    const beamline = isUsable ? fromHub : await configured(this.needs.inventory, INVENTORY).read(read);
    this.silent.delete('inventory');
    return beamline;
  }

  async hubBeamline(workspace: string | undefined, read: ReadOptions): Promise<Beamline> {
    return beamlineFromHub(await configured(this.needs.hub, KNOWLEDGE_HUB).controlDevices(workspace, read));
  }

  /** The channels that `name` could stand for, as a device, a part of their names or an IOC. */
  channelsFor(name: string, read: ReadOptions): Promise<ChannelList> {
    const spellings = spellingsOf(name);
    const queries: ChannelQuery[] = [
      { property: { name: 'device', values: spellings.map((text) => `*${text}`) } },
    ];
    if (isPlain(name)) {
      const names = spellings.flatMap((text) => SEGMENT_ENDS.map((end) => `*${text}${end}`));
      queries.push({ names }, iocQuery(name));
    }
    return this.findAny(`name ${name}`, queries, read);
  }

  channelsOfIoc(name: string, read: ReadOptions): Promise<ChannelList> {
    return this.findAny(`ioc ${name}`, [iocQuery(name)], read);
  }

  /** So that a device which is being added is found as soon as it is listed. */
  forget(name: string): void {
    this.lookups.delete(`name ${name}`);
  }

  /** Callers share one long read, but only after a short one has shown that the service answers. */
  allChannels(read: ReadOptions): Promise<ChannelList> {
    return this.whole.get('', read, async (signal) => {
      this.isLarge = false;
      const start = await this.find({}, SMALL_DIRECTORY, { signal, fresh: read.fresh });
      if (!start.truncated) return start;
      this.isLarge = true;
      this.longRead ??= this.find({}, MAX_CHANNELS, { signal: this.closing.signal }).finally(() => {
        this.longRead = undefined;
      });
      return this.longRead;
    });
  }

  close(): void {
    this.closing.abort();
  }

  private async find(query: ChannelQuery, limit: number, read: ReadOptions): Promise<ChannelList> {
    const list = await configured(this.needs.channelFinder, CHANNELFINDER).find(query, limit, read);
    this.silent.delete('channelfinder');
    return list;
  }

  private findAny(key: string, queries: readonly ChannelQuery[], read: ReadOptions): Promise<ChannelList> {
    return this.lookups.get(key, read, async (signal) => {
      const lists = await Promise.all(
        queries.map((query) => this.find(query, MAX_CHANNELS_FOR_A_NAME, { signal, fresh: read.fresh })),
      );
      const { channels, truncated } = joined(lists);
      return { channels: channels.sort(byName), truncated };
    });
  }
}

/** Each channel once, in the order of the lists. */
export function joined(lists: readonly ChannelList[]): ChannelList {
  const distinct = new Map(
    lists.flatMap(({ channels }) => channels.map((channel) => [channel.name, channel])),
  );
  return { channels: [...distinct.values()], truncated: lists.some(({ truncated }) => truncated) };
}

/** Printable ASCII without spaces: what could be the name of a PV or an IOC. */
export function isPlain(name: string): boolean {
  return /^[!-~]{1,100}$/.test(name);
}

/** Up to version 4.7.0, ChannelFinder does not ignore case. */
export function spellingsOf(name: string): string[] {
  return unique(isPlain(name) ? [name, name.toUpperCase(), name.toLowerCase()] : [name]).map(literal);
}

function iocQuery(name: string): ChannelQuery {
  return { property: { name: 'iocName', values: iocNamesFor(name).flatMap(spellingsOf) } };
}

// The channels by name, within a bound, and the timers that look after them and their circuits.
import { Channel, type ChannelHost } from './channel.js';
import type { Network } from './network.js';
import type { PvFailure } from './types.js';

const MAX_NAME_BYTES = 500;
const TEND_EVERY_MS = 250;
const SETTLE_OFFERS_EVERY_MS = 5;
/** Printable ASCII without a slash, and so without a protocol prefix. */
const ORDINARY_NAME = /^[ -.0-~]{1,500}$/;
const PROTOCOL_PREFIX = /^(ca|pva):\/\//i;
const CONTROL_CHARACTER = /\p{Cc}/u;

export interface CacheLimits {
  maxChannels: number;
  idleMs: number;
}

const DEFAULT_LIMITS: CacheLimits = { maxChannels: 120_000, idleMs: 10 * 60_000 };

export class ChannelCache implements ChannelHost {
  private readonly channels = new Map<string, Channel>();
  private readonly offers = new Set<Channel>();
  private tending: NodeJS.Timeout | undefined;
  private tendedAt = 0;
  private wasPutOff = false;
  private sweptAt = 0;
  private lastId = 0;

  constructor(
    private readonly networks: readonly Network[],
    private readonly limits: CacheLimits = DEFAULT_LIMITS,
  ) {}

  /** The channel for a name, or why there can be none. */
  get(label: string, now: number): Channel | PvFailure {
    let channel = this.channels.get(label);
    if (!channel) {
      const created = this.create(label);
      if (!(created instanceof Channel)) return created;
      channel = created;
      this.channels.set(label, channel);
    }
    channel.usedAt = now;
    const circuit = this.twinOf(channel)?.liveLink?.circuit;
    if (circuit && channel.link?.circuit !== circuit && channel.pendingPuts === 0) channel.connect(circuit);
    return channel;
  }

  /**
   * For `ca://NAME`, the channel `NAME` if it is connected over that protocol. They keep to one server,
   * so that a PV is written and read back where it was checked, even if another server claims it too.
   */
  twinOf({ label, name, networks }: Channel): Channel | undefined {
    if (label === name) return undefined;
    const twin = this.channels.get(name);
    return twin?.liveLink?.circuit.protocol === networks[0]?.protocol ? twin : undefined;
  }

  /** A channel outside the cache, which its user releases. */
  create(label: string, searched?: readonly Network[]): Channel | PvFailure {
    if (ORDINARY_NAME.test(label))
      return this.newChannel(label, label, label.length, searched ?? this.networks);
    const wanted = PROTOCOL_PREFIX.exec(label)?.[1]?.toLowerCase();
    const name = label.replace(PROTOCOL_PREFIX, '');
    const nameBytes = Buffer.byteLength(name);
    const networks = this.networks.filter(({ protocol }) => !wanted || protocol === wanted);
    if (networks.length === 0) {
      const message = `That protocol is not configured. Set EPICS_${wanted?.toUpperCase()}_ADDR_LIST.`;
      return { state: 'failed', name: label, message };
    }
    if (name === '' || nameBytes > MAX_NAME_BYTES || CONTROL_CHARACTER.test(name)) {
      const message = `A PV name has 1 to ${MAX_NAME_BYTES} bytes, and no control characters.`;
      return { state: 'failed', name: label, message };
    }
    return this.newChannel(label, name, nameBytes, searched ?? networks);
  }

  /** Past the bound, drops the tenth that was used longest ago. */
  trim(): void {
    if (this.channels.size <= this.limits.maxChannels) return;
    const excess = this.channels.size - Math.ceil(this.limits.maxChannels * 0.9);
    const oldestFirst = this.unused().sort((one, other) => one.usedAt - other.usedAt);
    for (const channel of oldestFirst.slice(0, excess)) this.drop(channel);
  }

  watchOffer(channel: Channel): void {
    if (this.offers.size === 0) this.settleOffersSoon();
    this.offers.add(channel);
  }

  close(): void {
    clearInterval(this.tending);
    this.offers.clear();
    for (const network of this.networks) network.close();
    this.channels.clear();
  }

  private newChannel(label: string, name: string, nameBytes: number, networks: readonly Network[]): Channel {
    // Replies that arrived while the process was busy are read before anything is judged silent.
    this.tending ??= setInterval(() => setImmediate(() => this.tend()), TEND_EVERY_MS).unref();
    this.lastId = (this.lastId % 0x3fff_ffff) + 1;
    return new Channel(this.lastId, label, name, nameBytes, networks, this);
  }

  private settleOffersSoon(): void {
    const settle = (): void => {
      const now = performance.now();
      for (const channel of this.offers) if (channel.settleOffer(now)) this.offers.delete(channel);
      if (this.offers.size > 0) this.settleOffersSoon();
    };
    setTimeout(() => setImmediate(settle), SETTLE_OFFERS_EVERY_MS).unref();
  }

  private tend(): void {
    const now = performance.now();
    // After a long turn of our own, an unanswered echo may be waiting unread, or not even have left.
    this.wasPutOff = !this.wasPutOff && now - this.tendedAt > 2 * TEND_EVERY_MS;
    this.tendedAt = now;
    if (!this.wasPutOff) for (const network of this.networks) network.tend(now);
    if (now - this.sweptAt < this.limits.idleMs / 10) return;
    this.sweptAt = now;
    for (const channel of this.unused()) if (now - channel.usedAt > this.limits.idleMs) this.drop(channel);
  }

  private unused(): Channel[] {
    return [...this.channels.values()].filter((channel) => !channel.isWanted && channel.pendingPuts === 0);
  }

  private drop(channel: Channel): void {
    channel.release();
    this.channels.delete(channel.label);
  }
}

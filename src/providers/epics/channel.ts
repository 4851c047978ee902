// One PV name over its life: searched for, connected, read, lost and found again.
import type { Circuit } from './circuit.js';
import type { Detail } from './dialect.js';
import type { Link } from './link.js';
import type { Finder, Network, Server } from './network.js';
import type { Protocol, PvFailure, PvResult } from './types.js';

/** How long the preferred protocol may lag behind the other, the first time. */
const HEAD_START_MS = 50;
/** The same after a reconnection: a booting IOC starts its two servers one after the other. */
const KEPT_CHOICE_MS = 600;

/** A gateway may never answer a request to open a channel. After this long, it starts over. */
const OPEN_AGAIN_MS = 5000;

/** The steps towards a value. Each counts once as progress, so a flapping server cannot prolong a read. */
const SEARCHED = 1;
const FOUND = 2;
const CHOSEN = 3;
const OPENED = 4;

export interface Reader {
  readonly detail: Detail;
  /** It does not share a request that left before it asked. */
  readonly isFresh: boolean;
  /** It reads many PVs in passing, and none of them is about to be written. */
  readonly isSweep: boolean;
  onProgress(now: number): void;
  onResult(slot: number, result: PvResult, now: number): void;
}

interface Waiter {
  readonly reader: Reader;
  readonly slot: number;
  step: number;
  requestId: number | undefined;
  /** It shares another's request. Nobody joins a guest, or a lost request could be awaited for ever. */
  isGuest: boolean;
}

type Listener = (result: PvResult) => void;

export interface ChannelHost {
  /** Calls `settleOffer` regularly, until it returns true. */
  watchOffer(channel: Channel): void;
}

export class Channel implements Finder {
  link: Link | undefined = undefined;
  /** Set while its last read has gone unanswered. */
  silentSince: number | undefined = undefined;
  usedAt = 0;
  pendingPuts = 0;
  /** Only sweeps have asked for it since it was last at rest. */
  isSwept = false;
  private waiters: Waiter[] | undefined = undefined;
  private listener: Listener | undefined = undefined;
  /** The protocol that it last connected by. */
  private chosen: Protocol | undefined = undefined;
  /** A reply over the other protocol, held while the preferred one may still answer. */
  private offer: { server: Server; at: number } | undefined = undefined;
  /** Why the server that last claimed the name could not be used. */
  private trouble: string | undefined = undefined;

  constructor(
    readonly id: number,
    /** As the caller spelled it. */
    readonly label: string,
    /** As it goes on the wire. */
    readonly name: string,
    readonly nameBytes: number,
    readonly networks: readonly Network[],
    private readonly host: ChannelHost,
  ) {}

  get isWanted(): boolean {
    return this.waiters !== undefined || this.listener !== undefined;
  }

  /** The link, if requests can be sent on it now. */
  get liveLink(): Link | undefined {
    const { link } = this;
    return link?.serverId !== undefined && !link.circuit.isStalled ? link : undefined;
  }

  /** How long the reply that it holds back is kept waiting. That time is not the server's. */
  get holdMs(): number {
    if (!this.offer) return 0;
    return this.chosen ? KEPT_CHOICE_MS : HEAD_START_MS;
  }

  /** Why there is no value at the moment. */
  get failure(): PvFailure {
    const message = this.link ? `${this.link.circuit.address} does not answer.` : this.trouble;
    return message
      ? { state: 'unresponsive', name: this.label, message }
      : { state: 'silent', name: this.label };
  }

  read(reader: Reader, slot: number, now: number): void {
    const waiter: Waiter = { reader, slot, step: 0, requestId: undefined, isGuest: false };
    this.isSwept = reader.isSweep && (this.isSwept || !this.isWanted);
    if (this.link?.isPassing && !reader.isSweep) this.keep(this.link);
    this.addWaiter(waiter);
    const link = this.liveLink;
    if (link) this.request(link, waiter);
    else this.seek(now);
  }

  leave(reader: Reader): void {
    const others = this.waiters?.filter((waiter) => waiter.reader !== reader);
    this.waiters = others?.length ? others : undefined;
    if (!this.isWanted) this.trouble = undefined;
    this.closeIfPassed();
  }

  /** Makes this a monitor's channel, which stays subscribed until it is released. */
  listen(listener: Listener, now: number): void {
    this.listener = listener;
    this.seek(now);
  }

  /** Ends the search and the link, and with it any subscription. */
  release(): void {
    this.listener = undefined;
    this.stopSearching();
    this.unlink();
  }

  notify(result: PvResult): void {
    this.listener?.(result);
  }

  onSearchSent(now: number): void {
    this.advance(SEARCHED, now);
  }

  onFound(server: Server, now: number): void {
    const current = this.link?.circuit;
    if (current && !current.isStalled) return;
    if (current?.address === server.address) {
      current.closeIfDead(now);
      return;
    }
    this.silentSince = undefined;
    this.advance(FOUND, now);
    if (this.networks.length === 1 || server.protocol === (this.chosen ?? 'pva')) {
      this.connect(server.circuit());
      return;
    }
    this.offer ??= { server, at: now };
    this.host.watchOffer(this);
  }

  /** Takes the offer once the preferred protocol has had its time. Returns whether the matter is closed. */
  settleOffer(now: number): boolean {
    const { offer } = this;
    if (!offer) return true;
    const preferred = this.networks.find(({ protocol }) => protocol !== offer.server.protocol);
    // In a large batch, the other protocol's search may not even have left yet.
    const since = this.isWanted ? Math.max(offer.at, preferred?.searchedAt(this) ?? 0) : offer.at;
    if (now - since < this.holdMs) return false;
    this.advance(CHOSEN, now);
    this.connect(offer.server.circuit());
    return true;
  }

  connect(circuit: Circuit): void {
    this.unlink();
    this.link = circuit.attach(this);
    this.offer = undefined;
    if (!circuit.isStalled) this.stopSearching();
  }

  /** The server opened the channel, or its stalled circuit spoke again. */
  onOpen(now: number): void {
    const link = this.liveLink;
    if (!link) return;
    this.chosen = link.circuit.protocol;
    this.silentSince = undefined;
    this.trouble = undefined;
    this.stopSearching();
    if (this.listener) link.circuit.subscribe(link);
    this.advance(OPENED, now);
    for (const waiter of this.waiters ?? []) if (waiter.requestId === undefined) this.request(link, waiter);
    this.closeIfPassed();
  }

  onAnswer(requestId: number, result: PvResult, now: number): void {
    this.silentSince = undefined;
    const { waiters } = this;
    if (!waiters) return;
    this.waiters = undefined;
    for (const waiter of waiters) {
      if (waiter.requestId === requestId) waiter.reader.onResult(waiter.slot, result, now);
      else this.addWaiter(waiter);
    }
    this.closeIfPassed();
  }

  /** The circuit could not use the answer to a request. */
  onRetry(requestId: number): void {
    const link = this.link;
    const waiters = this.waiters?.filter((waiter) => waiter.requestId === requestId) ?? [];
    for (const waiter of waiters) waiter.requestId = undefined;
    for (const waiter of waiters) if (link) this.request(link, waiter);
  }

  failReads(message: string, now: number): void {
    const waiters = this.waiters ?? [];
    this.waiters = undefined;
    for (const { reader, slot } of waiters)
      reader.onResult(slot, { state: 'failed', name: this.label, message }, now);
  }

  /** The IOC may be back under another address, so it is searched for while its circuit stays open. */
  onStalled(now: number): void {
    this.notify(this.failure);
    if (this.isWanted) this.seek(now);
  }

  onLost({ serverId, circuit }: Link, reason: string): void {
    this.dropLink();
    if (!this.isWanted) return;
    if (serverId === undefined) {
      this.trouble = `${circuit.address} claims the name, but cannot be used. ${reason}`;
      this.chosen = circuit.protocol === 'pva' ? 'ca' : 'pva';
    }
    this.notify(this.failure);
    const now = performance.now();
    for (const network of this.networks) network.search(this, now, true);
  }

  private addWaiter(waiter: Waiter): void {
    if (this.waiters) this.waiters.push(waiter);
    else this.waiters = [waiter];
  }

  private seek(now: number): void {
    if (this.link && !this.link.circuit.isStalled) {
      if (now - (this.silentSince ?? now) < OPEN_AGAIN_MS) return;
      this.silentSince = now;
      this.unlink();
    }
    for (const network of this.networks) network.search(this, now);
  }

  private stopSearching(): void {
    this.offer = undefined;
    for (const network of this.networks) network.stopSearch(this);
  }

  private request(link: Link, waiter: Waiter): void {
    const { detail, isFresh } = waiter.reader;
    const mayShare = !isFresh && this.waiters?.length !== 1;
    const equal = mayShare
      ? this.waiters?.find(
          (other) => other.requestId !== undefined && !other.isGuest && other.reader.detail === detail,
        )
      : undefined;
    waiter.isGuest = equal !== undefined;
    waiter.requestId = equal?.requestId ?? link.circuit.read(link, detail);
  }

  private advance(step: number, now: number): void {
    if (!this.waiters) return;
    for (const waiter of this.waiters) {
      if (waiter.step >= step) continue;
      waiter.step = step;
      waiter.reader.onProgress(now);
    }
  }

  /** A link that is not open yet may be waiting behind the whole sweep, so a new one goes ahead. */
  private keep(link: Link): void {
    if (link.serverId === undefined) this.connect(link.circuit);
    else link.isPassing = false;
  }

  private closeIfPassed(): void {
    if (this.link?.isPassing && !this.isWanted && this.pendingPuts === 0) this.unlink();
  }

  private unlink(): void {
    if (!this.link) return;
    this.link.circuit.detach(this.link);
    this.dropLink();
  }

  /** Reads that were under way are sent again on the next link. Puts never are. */
  private dropLink(): void {
    this.link = undefined;
    for (const waiter of this.waiters ?? []) waiter.requestId = undefined;
  }
}

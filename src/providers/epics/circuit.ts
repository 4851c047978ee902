// One TCP connection to one server, whatever the protocol: coalesced writes, liveness and orderly loss.
import { connect, type Socket } from 'node:net';
import { messageOf, systemCodeOf } from '../../core/errors.js';
import { addressOf, type Endpoint } from './addresses.js';
import { ByteSink, Reassembler, WireError } from './bytes.js';
import type { Channel } from './channel.js';
import type { CircuitContext, Detail, SearchedName, SearchReply } from './dialect.js';
import type { Link, Put, Request } from './link.js';
import type { Protocol, PutOutcome, PvResult } from './types.js';

/** A circuit with monitors is tested after this much silence, so that a frozen value is not taken for a steady one. */
const MONITORED_QUIET_MS = 1000;
const ECHO_TIMEOUT_MS = 1000;
/** A message that stays incomplete this long had a corrupt size, and would swallow every later reply. */
const INCOMPLETE_MESSAGE_MS = 3000;
const UNUSED_CIRCUIT_MS = 60_000;
const MAX_UNSENT_SEARCHES = 20_000;
const MAX_OPEN_REQUESTS = 250_000;
const LAST_ID = 2_000_000_000;
const CLOSED_BY_SERVER = 'The server closed the channel.';

/** Shared by all circuits: each chunk is handled or copied before the next is read. */
const receiveBuffer = Buffer.allocUnsafeSlow(64 * 1024);

export abstract class Circuit<
  OwnLink extends Link = Link,
  OwnRequest extends Request<OwnLink> = Request<OwnLink>,
> {
  abstract readonly protocol: Protocol;
  readonly address: string;
  /** When the last whole message arrived. */
  heardAt = 0;
  /** When it was last seen working through a large reply, or through channels that wait to be opened. */
  busyAt = 0;
  /** It left an echo or a read unanswered. It stays open, but is sent nothing more until it speaks. */
  isStalled = false;
  protected readonly out = new ByteSink();
  protected readonly links = new Map<number, OwnLink>();
  protected readonly requests = new Map<number, OwnRequest>();
  private readonly incoming = new Reassembler((bytes) => this.readMessages(bytes));
  private readonly socket: Socket;
  private readonly openedAt = performance.now();
  private usedAt = this.openedAt;
  private echoSentAt: number | undefined;
  /** Undefined once the handshake is over. */
  private unsentSearches: Set<SearchedName> | undefined = new Set();
  private lastId = 0;
  private subscriptions = 0;
  private hasOrphans = false;
  private isFlushScheduled = false;
  private isClosed = false;
  private isNameServer = false;

  constructor(
    protected readonly endpoint: Endpoint,
    protected readonly context: CircuitContext,
  ) {
    this.address = addressOf(endpoint);
    const onread = { buffer: receiveBuffer, callback: (size: number) => this.receive(size) };
    this.socket = connect({ ...endpoint, noDelay: true, keepAlive: true, onread }).unref();
    this.socket.on('error', (error) => this.close(`The connection failed (${systemCodeOf(error)}).`));
    this.socket.on('end', () => this.close('The server closed the connection.'));
  }

  protected abstract readMessages(bytes: Buffer): number;
  protected abstract newLink(id: number, channel: Channel): OwnLink;
  protected abstract sendCreate(link: OwnLink): void;
  protected abstract sendClear(linkId: number, serverId: number): void;
  protected abstract sendSearch(names: readonly SearchedName[]): void;
  protected abstract sendEcho(): void;
  protected abstract sendSubscribe(link: OwnLink): number;
  protected abstract sendUnsubscribe(link: OwnLink, requestId: number): void;
  /** Returns the id under which the channel will get the answer. */
  abstract read(link: OwnLink, detail: Detail): number;
  abstract write(link: OwnLink, put: Put): void;

  attach(channel: Channel): Link {
    const link = this.newLink(this.nextId(), channel);
    this.links.set(link.id, link);
    if (!this.unsentSearches) this.sendCreate(link);
    return link;
  }

  detach(link: OwnLink): void {
    if (link.serverId !== undefined) this.sendClear(link.id, link.serverId);
    this.forget(link);
  }

  /** A second call starts over, which makes the server send the present value again. */
  subscribe(link: OwnLink): void {
    if (link.subscriptionId === undefined) this.subscriptions++;
    else {
      this.sendUnsubscribe(link, link.subscriptionId);
      this.requests.delete(link.subscriptionId);
    }
    link.subscriptionId = this.sendSubscribe(link);
  }

  search(names: readonly SearchedName[]): void {
    this.usedAt = performance.now();
    this.isNameServer = true;
    if (this.isStalled) {
      this.closeIfDead(this.usedAt);
      return;
    }
    if (!this.unsentSearches) {
      this.sendSearch(names);
      return;
    }
    if (this.unsentSearches.size < MAX_UNSENT_SEARCHES)
      for (const name of names) this.unsentSearches.add(name);
  }

  /** Asks for a sign of life, unless one is awaited already. */
  test(now: number): void {
    if (this.echoSentAt !== undefined) return;
    this.echoSentAt = now;
    if (!this.unsentSearches) this.sendEcho();
  }

  flush(): void {
    if (this.out.length === 0) return;
    const bytes = this.out.take();
    if (!this.isClosed) this.socket.write(bytes);
  }

  stall(now: number): void {
    if (this.isStalled) return;
    this.isStalled = true;
    this.test(now);
    for (const { channel } of this.links.values()) channel.onStalled(now);
  }

  stallIfDeaf(now: number, afterMs: number): void {
    if (Math.min(now - (this.echoSentAt ?? now), this.quietFor(now)) > afterMs) this.stall(now);
  }

  /** For a server that should be there: after a reboot, it no longer knows this connection. */
  closeIfDead(now: number): void {
    if (this.quietFor(now) > this.context.quietMs) this.close('The server stopped answering.');
  }

  tend(now: number): void {
    if (this.hasOrphans) this.dropRequests(CLOSED_BY_SERVER);
    if (this.links.size > 0) this.usedAt = now;
    const reason = this.reasonToClose(now);
    if (reason) this.close(reason);
    // Servers drop a client that is quiet for the whole period.
    const testAfter = this.subscriptions > 0 ? MONITORED_QUIET_MS : this.context.quietMs / 2;
    if (this.quietFor(now) > testAfter) this.test(now);
    this.stallIfDeaf(now, ECHO_TIMEOUT_MS);
  }

  close(reason: string): void {
    this.socket.destroy();
    if (this.isClosed) return;
    this.isClosed = true;
    this.context.onClose();
    this.context.log.debug({ server: this.address, reason }, 'EPICS circuit closed');
    for (const link of this.links.values()) this.lose(link, reason);
    this.dropRequests(reason);
  }

  /** The handshake is over. */
  protected onReady(): void {
    const searches = [...(this.unsentSearches ?? [])];
    this.unsentSearches = undefined;
    for (const link of this.links.values()) this.sendCreate(link);
    if (searches.length > 0) this.sendSearch(searches);
  }

  /** Only a server that was asked may send us on to another. */
  protected onSearchReply(reply: SearchReply): void {
    if (this.isNameServer) this.context.onSearchReply(reply);
  }

  protected onCreated(id: number, serverId: number): void {
    const link = this.links.get(id);
    // A channel released while it was being created would otherwise stay open in the server.
    if (!link) {
      this.sendClear(id, serverId);
      return;
    }
    if (link.serverId !== undefined) return;
    link.serverId = serverId;
    link.channel.onOpen(this.heardAt);
  }

  protected onCreateFailed(id: number, message: string): void {
    const link = this.links.get(id);
    link?.channel.failReads(message, this.heardAt);
    if (link) this.lose(link, message);
  }

  protected onChannelClosed(id: number): void {
    const link = this.links.get(id);
    if (link) this.lose(link, CLOSED_BY_SERVER);
  }

  protected finishPut(requestId: number, outcome: PutOutcome): void {
    this.requests.get(requestId)?.put?.finish(outcome);
    this.requests.delete(requestId);
  }

  private lose(link: OwnLink, reason: string): void {
    this.forget(link);
    link.channel.onLost(link, reason);
  }

  protected onPutSent(put: Put): void {
    put.sentAt = performance.now();
    if (put.withCompletion) this.sendEcho();
  }

  /** Hands a result to the reads or the monitor that the request serves. */
  protected answer(requestId: number, { link }: OwnRequest, result: PvResult): void {
    if (link.channel.link !== link) return;
    if (requestId === link.subscriptionId) link.channel.notify(result);
    else link.channel.onAnswer(requestId, result, this.heardAt);
  }

  /** Ids are even, which leaves each request an odd one for a companion. */
  protected nextId(): number {
    // Starting over on a new connection is simpler than telling which old ids are still in use.
    if (this.lastId === LAST_ID) setImmediate(() => this.close('The circuit has used up its ids.'));
    this.lastId += 2;
    return this.lastId;
  }

  /** Everything written in this turn of the event loop leaves in one packet. */
  protected flushSoon(): void {
    if (this.isFlushScheduled) return;
    this.isFlushScheduled = true;
    setImmediate(() => {
      this.isFlushScheduled = false;
      this.flush();
    });
  }

  private reasonToClose(now: number): string | undefined {
    if (now - this.usedAt > UNUSED_CIRCUIT_MS) return 'The circuit was no longer used.';
    if (this.requests.size > MAX_OPEN_REQUESTS) return 'The server leaves its requests unanswered.';
    const isStuck = this.incoming.isInsideMessage && this.quietFor(now) > INCOMPLETE_MESSAGE_MS;
    return isStuck ? 'The server left a message unfinished.' : undefined;
  }

  private quietFor(now: number): number {
    return now - Math.max(this.heardAt, this.busyAt, this.openedAt);
  }

  private receive(size: number): boolean {
    const heardBefore = this.heardAt;
    const now = performance.now();
    this.heardAt = now;
    try {
      if (this.incoming.push(receiveBuffer.subarray(0, size))) this.onAlive();
      else this.heardAt = heardBefore;
      if (this.incoming.isInsideMessage) this.busyAt = now;
    } catch (error) {
      this.onMalformed(error);
    }
    return true;
  }

  private onAlive(): void {
    this.echoSentAt = undefined;
    if (!this.isStalled) return;
    this.isStalled = false;
    for (const { channel, serverId } of this.links.values()) {
      if (serverId !== undefined) channel.onOpen(this.heardAt);
    }
  }

  /** The PV whose reply is at fault fails. The others reconnect, and are read again. */
  private onMalformed(error: unknown): void {
    const message = messageOf(error);
    this.context.log.warn({ server: this.address, error: message }, 'Unreadable reply from an EPICS server');
    const requestId = error instanceof WireError ? error.requestId : undefined;
    if (requestId !== undefined) this.requests.get(requestId)?.link.channel.failReads(message, this.heardAt);
    this.close(`The server sent an unreadable reply: ${message}`);
  }

  private forget(link: OwnLink): void {
    this.links.delete(link.id);
    if (link.subscriptionId !== undefined) this.subscriptions--;
    link.subscriptionId = undefined;
    // Its requests are swept later, together: a search for each would take quadratic time.
    this.hasOrphans = true;
  }

  private dropRequests(reason: string): void {
    this.hasOrphans = false;
    for (const [id, { link, put }] of this.requests) {
      if (this.links.has(link.id)) continue;
      this.requests.delete(id);
      put?.finish({ state: put.sentAt === undefined ? 'refused' : 'unknown', message: reason });
    }
  }
}

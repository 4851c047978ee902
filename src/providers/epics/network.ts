// One protocol's view of the control network: it paces searches, and keeps one circuit per server.
import type { Socket } from 'node:dgram';
import { networkInterfaces } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../core/errors.js';
import { lazily, within } from '../../core/waiting.js';
import { AddressBook, addressOf, broadcastHosts, type Endpoint, type Resolve } from './addresses.js';
import type { Circuit } from './circuit.js';
import type { CircuitContext, Dialect, SearchedName, SearchReply } from './dialect.js';
import { likelyTargets } from './scouts.js';
import { SearchQueue, type Seeker } from './search-queue.js';
import { openSearchSocket } from './search-socket.js';
import type { Protocol } from './types.js';

/** Names per datagram are limited so that it fits one Ethernet frame, even inside an overlay network. */
const NAME_BYTES_PER_DATAGRAM = 1350;
/** How many datagrams may await their replies. More than a socket's buffer holds would be dropped. */
const WINDOW = { least: 4, most: 32 };
/** A server that has none of the names says nothing, so silence also makes room, at this pace. */
const DATAGRAMS_PER_SILENT_MS = 2;
const SHORTEST_PAUSE_MS = 4;
/** The first search waits this long for DNS. Slower names join a later attempt. */
const FIRST_LOOKUP_MS = 100;
const MAX_SENDING_MS = 3;
const LONG_ADDRESS_LIST = 8;
const SURVEY_MS = 500;

export interface NetworkOptions extends Pick<CircuitContext, 'text' | 'log' | 'quietMs'> {
  protocol: Protocol;
  addresses: Endpoint[];
  /** Set when searches are also broadcast. */
  broadcastPort?: number;
  nameServers: Endpoint[];
  loadDialect(): Promise<Dialect>;
  resolve?: Resolve;
}

export interface Finder extends Seeker {
  readonly isSwept: boolean;
  onSearchSent(now: number): void;
  /** Runs for every server that claims the name, until `stopSearch`. */
  onFound(server: Server, now: number): void;
}

/** A server that answered a search. Nothing connects to it until `circuit` is called. */
export interface Server {
  protocol: Protocol;
  address: string;
  circuit(): Circuit;
}

/** Addresses are `host:port`. */
export interface Survey {
  protocol: Protocol;
  searched: string[];
  broadcasts: string[];
  nameServers: string[];
  /** Listed host names without an address. */
  unresolved: string[];
  answered: Set<string>;
  /** False when servers behind a broadcast address could not be asked. */
  isComplete: boolean;
}

export class Network {
  readonly protocol: Protocol;
  private readonly queue = new SearchQueue<Finder>();
  private readonly circuits = new Map<string, Circuit>();
  private readonly broadcasts: Endpoint[];
  private readonly targets: AddressBook;
  private readonly nameServers: AddressBook;
  private readonly open = lazily(() => this.start());
  private socket: Socket | undefined;
  private replyPort = 0;
  /** The servers that have answered since a survey began. */
  private greeted: Set<string> | undefined;
  private timer: NodeJS.Timeout | undefined;
  private isSendScheduled = false;
  private isClosed = false;
  private window = WINDOW.most;
  private datagramsSent = 0;
  /** Datagrams up to this number were answered, or are no longer awaited. */
  private datagramsSettled = 0;
  private settledAt = 0;

  constructor(private readonly options: NetworkOptions) {
    const { broadcastPort: port, addresses, nameServers, resolve } = options;
    this.protocol = options.protocol;
    this.broadcasts = port ? broadcastHosts(networkInterfaces()).map((host) => ({ host, port })) : [];
    this.targets = new AddressBook([...addresses, ...this.broadcasts], resolve);
    this.nameServers = new AddressBook(nameServers, resolve);
  }

  search(finder: Finder, now: number, afterLoss = false): void {
    const isScouted = finder.isSwept && this.targets.endpoints.length >= LONG_ADDRESS_LIST;
    this.queue.add(finder, now, { afterLoss, isScouted });
    this.sendSoon();
  }

  stopSearch(finder: Finder): void {
    this.queue.remove(finder.id);
  }

  /** When the running search first went out. Infinity if it has not yet. */
  searchedAt(finder: Finder): number {
    return this.queue.get(finder.id)?.firstSentAt ?? Infinity;
  }

  /** Asks every listed server for a sign of life, without naming a PV. */
  async survey(signal: AbortSignal | undefined): Promise<Survey> {
    const dialect = await this.open();
    await within(SURVEY_MS, this.lookUp());
    const startedAt = performance.now();
    const greeted = this.greeted ?? new Set();
    this.greeted = greeted;
    const unicasts = this.targets.endpoints.filter(({ host }) => !this.isBroadcast(host));
    const direct = [...this.nameServers.endpoints, ...(dialect.answersEmptySearch ? [] : unicasts)];
    const circuits = direct.map((endpoint) => this.serverAt(dialect, endpoint).circuit());
    for (const circuit of circuits) circuit.test(startedAt);
    if (dialect.answersEmptySearch) this.send(dialect, [], this.targets.endpoints);
    await sleep(SURVEY_MS, undefined, { signal }).finally(() => {
      this.greeted = undefined;
    });
    for (const { address, heardAt } of circuits) if (heardAt > startedAt) greeted.add(address);
    return {
      protocol: this.protocol,
      searched: unicasts.map(addressOf),
      broadcasts: this.targets.endpoints.filter(({ host }) => this.isBroadcast(host)).map(addressOf),
      nameServers: this.nameServers.endpoints.map(addressOf),
      answered: greeted,
      unresolved: [...this.targets.unresolved, ...this.nameServers.unresolved],
      isComplete: dialect.answersEmptySearch || unicasts.length === this.targets.endpoints.length,
    };
  }

  /** Tests quiet circuits and closes unused ones. */
  tend(now: number): void {
    for (const circuit of this.circuits.values()) circuit.tend(now);
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.timer);
    this.socket?.close();
    this.socket = undefined;
    for (const circuit of this.circuits.values()) circuit.close('ARGUS is shutting down.');
  }

  private async start(): Promise<Dialect> {
    const [dialect] = await Promise.all([this.options.loadDialect(), within(FIRST_LOOKUP_MS, this.lookUp())]);
    const { addresses, nameServers, log } = this.options;
    const peers = [...addresses, ...this.broadcasts, ...(dialect.repliesByUdp ? nameServers : [])];
    if (this.isClosed || peers.length === 0) return dialect;
    this.socket = await openSearchSocket(peers, log, (datagram, sender) => {
      for (const reply of dialect.decodeReplies(datagram, sender)) this.onReply(dialect, reply, sender);
    });
    this.replyPort = this.socket.address().port;
    const fitting = Math.floor(this.socket.getRecvBufferSize() / dialect.replyBytesPerSearch);
    this.window = Math.max(WINDOW.least, Math.min(WINDOW.most, fitting));
    if (this.isClosed) this.close();
    return dialect;
  }

  private async lookUp(): Promise<void> {
    await Promise.all([this.targets.refresh(), this.nameServers.refresh()]);
  }

  /** Everything asked for in this turn of the event loop shares datagrams. */
  private sendSoon(): void {
    if (this.isSendScheduled) return;
    this.isSendScheduled = true;
    setImmediate(async () => {
      try {
        const dialect = await this.open().finally(() => {
          this.isSendScheduled = false;
        });
        this.sendDue(dialect);
      } catch (error) {
        this.options.log.error({ error: messageOf(error) }, 'EPICS searches cannot be sent');
      }
    });
  }

  private sendDue(dialect: Dialect): void {
    if (this.isClosed) return;
    const now = performance.now();
    const givenUp = (now - this.settledAt) * DATAGRAMS_PER_SILENT_MS;
    this.settle(Math.min(this.datagramsSent, this.datagramsSettled + givenUp), now);
    let isRetry = false;
    while (this.datagramsSent - this.datagramsSettled < this.window) {
      const searches = this.queue.takeDue(now, NAME_BYTES_PER_DATAGRAM, dialect.searchBytes);
      if (searches.length === 0) break;
      this.datagramsSent++;
      const targets = likelyTargets(searches, this.targets.endpoints);
      const finders = searches.map((search) => {
        search.follows = undefined;
        isRetry ||= search.firstSentAt < now;
        search.datagram = this.datagramsSent;
        search.firstSentAt = Math.min(search.firstSentAt, now);
        search.seeker.onSearchSent(now);
        return search.seeker;
      });
      this.send(dialect, finders, targets);
      // With a long address list, other calls get their turn in between.
      if (performance.now() - now < MAX_SENDING_MS) continue;
      this.sendSoon();
      break;
    }
    if (isRetry) void this.lookUp();
    clearTimeout(this.timer);
    const pause = Math.max(SHORTEST_PAUSE_MS, this.queue.nextDueAt - now);
    if (pause === Infinity) this.datagramsSettled = this.datagramsSent;
    else this.timer = setTimeout(() => this.sendSoon(), pause).unref();
  }

  private settle(datagrams: number, now: number): void {
    this.datagramsSettled = datagrams;
    this.settledAt = now;
  }

  private isBroadcast(host: string): boolean {
    return host.endsWith('.255') || this.broadcasts.some((target) => target.host === host);
  }

  private send(dialect: Dialect, names: readonly SearchedName[], targets: readonly Endpoint[]): void {
    let unicast: Buffer | undefined;
    for (const { host, port } of targets) {
      unicast ??= dialect.encodeSearch(names, this.replyPort, true);
      this.socket?.send(
        this.isBroadcast(host) ? dialect.encodeSearch(names, this.replyPort, false) : unicast,
        port,
        host,
      );
    }
    for (const server of this.nameServers.endpoints) this.serverAt(dialect, server).circuit().search(names);
  }

  private onReply(dialect: Dialect, { server: endpoint, ids }: SearchReply, sender?: Endpoint): void {
    if (endpoint.port === 0) return;
    const now = performance.now();
    const server = this.serverAt(dialect, endpoint);
    this.greeted?.add(server.address);
    const settledBefore = this.datagramsSettled;
    for (const id of ids) {
      const search = this.queue.get(id);
      if (!search) continue;
      if (search.datagram > this.datagramsSettled) this.settle(search.datagram, now);
      search.answeredBy ??= sender;
      search.seeker.onFound(server, now);
    }
    if (this.datagramsSettled > settledBefore) this.sendSoon();
  }

  private serverAt(dialect: Dialect, endpoint: Endpoint): Server {
    const address = addressOf(endpoint);
    const connect = (): Circuit => {
      const circuit = dialect.connect(endpoint, {
        ...this.options,
        replyPort: this.replyPort,
        onSearchReply: (reply) => this.onReply(dialect, reply),
        onClose: () => this.circuits.delete(address),
      });
      this.circuits.set(address, circuit);
      return circuit;
    };
    return { protocol: this.protocol, address, circuit: () => this.circuits.get(address) ?? connect() };
  }
}

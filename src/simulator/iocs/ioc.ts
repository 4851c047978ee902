// One simulated IOC: a Channel Access server on loopback.
import { createSocket, type RemoteInfo, type Socket } from 'node:dgram';
import { once } from 'node:events';
import { type AddressInfo, createServer, type Server } from 'node:net';
import { ByteSink } from '../../providers/epics/bytes.js';
import {
  Command,
  type Message,
  MINOR_VERSION,
  readMessages,
  SENDER_ADDRESS,
  writeMessage,
} from '../../providers/epics/ca/messages.js';
import { Database, type Pv, specOf, type Target } from './records.js';
import { nameIn, Session, type SessionHost } from './session.js';
import type { IocSpec, IocState, RecordAccess, RecordSpec, RecordValue, SimulatedIoc } from './spec.js';

const HOST = '127.0.0.1';
const PORT_ATTEMPTS = 20;

export class Ioc implements SimulatedIoc, SessionHost {
  readonly name: string;
  readonly puts: SimulatedIoc['puts'] = [];
  readonly counts = { searches: 0, reads: 0, channels: 0, subscriptions: 0 };
  state: IocState = 'stopped';
  private readonly database: Database;
  private readonly sessions = new Set<Session>();
  private readonly searchesSeen = new Map<string, number>();
  private readonly replies = new ByteSink();
  private listeners: { tcp: Server; udp: Socket } | undefined;
  private port = 0;

  constructor(
    private readonly spec: IocSpec,
    private readonly facility: RecordAccess,
  ) {
    this.name = spec.name;
    this.database = new Database(() => Date.now() + (spec.clockOffsetMs ?? 0));
    for (const [name, record] of Object.entries(spec.records)) this.add(name, record);
  }

  get address(): string {
    return `${HOST}:${this.port}`;
  }

  add(name: string, record: RecordSpec | RecordValue): void {
    this.database.add(name, record);
  }

  find(name: string): Target | undefined {
    return this.database.find(name);
  }

  get(name: string): RecordValue {
    return this.known(name).spec.value;
  }

  set(name: string, change: RecordValue | Partial<RecordSpec>): void {
    const pv = this.known(name);
    const parts = specOf(change);
    pv.change(parts);
    if (!('readOnly' in parts || 'unreadable' in parts)) return;
    for (const session of this.sessions) session.announceRights(pv.record);
  }

  async start(): Promise<void> {
    this.listeners ??= await this.listen(PORT_ATTEMPTS);
    this.state = 'running';
    for (const session of this.sessions) session.resume();
  }

  freeze(state: 'frozen' | 'hung' = 'frozen'): void {
    if (this.listeners) this.state = state;
  }

  async stop(): Promise<void> {
    const { listeners } = this;
    this.state = 'stopped';
    this.listeners = undefined;
    if (!listeners) return;
    for (const { socket } of this.sessions) socket.destroy();
    await Promise.all([once(listeners.tcp.close(), 'close'), once(listeners.udp.close(), 'close')]);
  }

  answerSearch(message: Message, out: ByteSink): void {
    this.counts.searches++;
    const name = nameIn(message);
    if (!this.find(name) || this.ignoresSearch(name)) return;
    const start = writeMessage(out, Command.search, this.port, 0, SENDER_ADDRESS, message.parameter2, 2);
    out.view.setUint16(start, MINOR_VERSION);
  }

  put(name: string, { pv }: Target, value: RecordValue, completion: boolean): Promise<void> {
    this.puts.push({ name, value, completion });
    if (pv.isLocked) throw new Error('Puts are disabled');
    const process = (): Promise<void> => {
      const [low, high] = pv.driveLimits ?? [0, 0];
      pv.change({
        value: typeof value === 'number' && high > low ? Math.min(high, Math.max(low, value)) : value,
      });
      return Promise.resolve(pv.spec.onPut?.(pv.spec.value, this.facility));
    };
    if (!completion) return process();
    // A real IOC holds back a put-with-completion until the record's earlier one has completed.
    const { record } = pv;
    const processed = record.processing?.then(process) ?? process();
    const settled = processed
      .catch(() => {})
      .then(() => {
        if (record.processing === settled) record.processing = undefined;
      });
    record.processing = settled;
    return processed;
  }

  private known(name: string): Pv {
    const target = this.find(name);
    if (!target) throw new Error(`The simulated IOC ${this.name} has no PV ${name}`);
    return target.pv;
  }

  private ignoresSearch(name: string): boolean {
    if (!this.spec.ignoredSearches) return false;
    const seen = this.searchesSeen.get(name) ?? 0;
    this.searchesSeen.set(name, seen + 1);
    return seen < this.spec.ignoredSearches;
  }

  /** The free TCP port that the system picks may be taken for UDP. */
  private async listen(attempts: number): Promise<{ tcp: Server; udp: Socket }> {
    const tcp = createServer({ noDelay: true }, (socket) => {
      const session = new Session(socket, this);
      this.sessions.add(session);
      socket.on('close', () => this.sessions.delete(session));
    });
    await once(tcp.listen(this.port, HOST), 'listening');
    const { port } = tcp.address() as AddressInfo;
    const udp = createSocket('udp4', (datagram, sender) => this.onDatagram(datagram, sender));
    try {
      await once(udp.bind(port, HOST), 'listening');
    } catch (error) {
      tcp.close();
      udp.close();
      if (attempts > 1) return this.listen(attempts - 1);
      throw error;
    }
    this.port = port;
    return { tcp, udp };
  }

  private onDatagram(datagram: Buffer, sender: RemoteInfo): void {
    if (this.state === 'frozen') return;
    const { replies } = this;
    const headerEnd = writeMessage(replies, Command.version, 0, MINOR_VERSION);
    try {
      readMessages(datagram, (message) => {
        if (message.command === Command.search) this.answerSearch(message, replies);
      });
    } catch {
      // The rest of a malformed datagram is ignored.
    }
    if (replies.length > headerEnd) this.listeners?.udp.send(replies.take(), sender.port, sender.address);
    else replies.discard(headerEnd);
  }
}

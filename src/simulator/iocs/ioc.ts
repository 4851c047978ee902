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
  private tcp: Server | undefined;
  /** Stays bound while the IOC is stopped, so that nothing else can answer at its address. */
  private udp: Socket | undefined;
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
    if (!this.udp) await this.takeFreePort(PORT_ATTEMPTS);
    this.tcp ??= await this.listen(this.port);
    this.state = 'running';
    for (const session of this.sessions) session.resume();
  }

  freeze(state: 'frozen' | 'hung' = 'frozen'): void {
    if (this.tcp) this.state = state;
  }

  async stop(): Promise<void> {
    const { tcp } = this;
    this.state = 'stopped';
    this.tcp = undefined;
    if (!tcp) return;
    for (const { socket } of this.sessions) socket.destroy();
    await once(tcp.close(), 'close');
  }

  async close(): Promise<void> {
    await this.stop();
    this.udp?.close();
    this.udp = undefined;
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

  private async listen(port: number): Promise<Server> {
    const tcp = createServer({ noDelay: true }, (socket) => {
      const session = new Session(socket, this);
      this.sessions.add(session);
      socket.on('close', () => this.sessions.delete(session));
    });
    await once(tcp.listen(port, HOST), 'listening');
    return tcp;
  }

  /** The free TCP port that the system picks may be taken for UDP. */
  private async takeFreePort(attempts: number): Promise<void> {
    this.tcp = await this.listen(0);
    this.port = (this.tcp.address() as AddressInfo).port;
    this.udp = createSocket('udp4', (datagram, sender) => this.onDatagram(datagram, sender));
    try {
      await once(this.udp.bind(this.port, HOST), 'listening');
    } catch (error) {
      await this.close();
      if (attempts === 1) throw error;
      await this.takeFreePort(attempts - 1);
    }
  }

  private onDatagram(datagram: Buffer, sender: RemoteInfo): void {
    if (this.state === 'frozen' || this.state === 'stopped') return;
    const { replies } = this;
    const headerEnd = writeMessage(replies, Command.version, 0, MINOR_VERSION);
    try {
      readMessages(datagram, (message) => {
        if (message.command === Command.search) this.answerSearch(message, replies);
      });
    } catch {
      // The rest of a malformed datagram is ignored.
    }
    if (replies.length > headerEnd) this.udp?.send(replies.take(), sender.port, sender.address);
    else replies.discard(headerEnd);
  }
}

// One client's circuit to a simulated IOC.
import type { Socket } from 'node:net';
import { ByteSink, Reassembler, viewOf } from '../../providers/epics/bytes.js';
import {
  Access,
  Command,
  EVENT_MASK_OFFSET,
  EventMask,
  HEADER_BYTES,
  type Message,
  MINOR_VERSION,
  readMessages,
  Status,
  writeMessage,
} from '../../providers/epics/ca/messages.js';
import { terminatedText, UTF8 } from '../../providers/epics/text.js';
import { readValue, writeValue } from './payloads.js';
import type { Target } from './records.js';
import type { RecordValue, SimulatedIoc } from './spec.js';

const UINT8 = 4;

/** What a circuit needs of its IOC. */
export interface SessionHost extends Pick<SimulatedIoc, 'state' | 'counts'> {
  find(name: string): Target | undefined;
  answerSearch(message: Message, out: ByteSink): void;
  /** Throws if the put is refused, and settles when the record has finished processing. */
  put(name: string, target: Target, value: RecordValue, completion: boolean): Promise<void>;
}

interface OpenChannel extends Target {
  name: string;
  clientId: number;
  /** How to end each subscription, by its id. */
  subscriptions?: Map<number, () => void>;
  isAwaitingCompletion?: boolean;
}

export function nameIn({ bytes, start, size }: Message): string {
  return terminatedText(UTF8, bytes, start, size);
}

function rightsOf({ pv }: Target): number {
  if (pv.record.spec.unreadable) return 0;
  return pv.spec.readOnly || pv.record.spec.readOnly ? Access.read : Access.read | Access.write;
}

export class Session {
  private readonly out = new ByteSink();
  private readonly channels = new Map<number, OpenChannel>();
  /** Requests that wait because the IOC is frozen, or because an earlier one does. */
  private backlog: Message[] = [];
  private lastId = 0;
  private isFlushScheduled = false;

  constructor(
    readonly socket: Socket,
    private readonly host: SessionHost,
  ) {
    const incoming = new Reassembler((bytes) => readMessages(bytes, (message) => this.accept(message)));
    socket.on('data', (chunk: Buffer) => this.guarded(() => incoming.push(chunk)));
    socket.on('error', () => socket.destroy());
    socket.on('close', () => {
      for (const id of this.channels.keys()) this.clear(id);
    });
    writeMessage(this.out, Command.version, 0, MINOR_VERSION);
    this.flushSoon();
  }

  resume(): void {
    const waiting = this.backlog;
    this.backlog = [];
    this.guarded(() => {
      for (const message of waiting) this.accept(message);
    });
  }

  announceRights(record: Target['pv']): void {
    for (const channel of this.channels.values()) {
      if (channel.pv.record !== record) continue;
      writeMessage(this.out, Command.accessRights, 0, 0, channel.clientId, rightsOf(channel));
    }
    this.flushSoon();
  }

  /** Like a real IOC, it drops a client that it cannot understand. */
  private guarded(work: () => void): void {
    try {
      work();
      this.flushSoon();
    } catch {
      this.socket.destroy();
    }
  }

  private flushSoon(): void {
    if (this.isFlushScheduled) return;
    this.isFlushScheduled = true;
    queueMicrotask(() => {
      this.isFlushScheduled = false;
      if (this.host.state === 'running' && this.out.length > 0 && this.socket.writable)
        this.socket.write(this.out.take());
    });
  }

  private accept(message: Message): void {
    // A second put-with-completion on a channel holds up the whole circuit, as in a real IOC.
    const isBlocked =
      message.command === Command.writeNotify && this.channels.get(message.parameter1)?.isAwaitingCompletion;
    if (this.host.state === 'running' && this.backlog.length === 0 && !isBlocked) {
      this.handle(message);
      return;
    }
    const bytes = Buffer.from(message.bytes.subarray(message.start, message.start + message.size));
    this.backlog.push({ ...message, bytes, view: viewOf(bytes), start: 0 });
  }

  private handle(message: Message): void {
    const { command, parameter1 } = message;
    const channel = this.channels.get(parameter1);
    if (command === Command.createChannel) this.create(nameIn(message), parameter1);
    else if (command === Command.search) this.host.answerSearch(message, this.out);
    else if (command === Command.echo) writeMessage(this.out, Command.echo);
    else if (channel) this.handleOn(channel, message);
  }

  private handleOn(channel: OpenChannel, message: Message): void {
    const { command, parameter1, parameter2 } = message;
    switch (command) {
      case Command.readNotify:
        this.host.counts.reads++;
        writeValue(this.out, message, channel);
        break;
      case Command.write:
      case Command.writeNotify:
        void this.put(message, channel);
        break;
      case Command.eventAdd:
        this.subscribe(message, channel);
        break;
      case Command.eventCancel:
        this.unsubscribe(channel, parameter2);
        writeMessage(this.out, Command.eventAdd, message.type, 0, parameter1, parameter2);
        break;
      case Command.clearChannel:
        this.clear(parameter1);
        writeMessage(this.out, command, 0, 0, parameter1, parameter2);
    }
  }

  private create(name: string, clientId: number): void {
    const target = this.host.find(name);
    if (!target) {
      writeMessage(this.out, Command.createChannelFailed, 0, 0, clientId);
      return;
    }
    const { pv, asBytes } = target;
    const id = ++this.lastId;
    this.channels.set(id, { pv, asBytes, name, clientId });
    this.host.counts.channels++;
    const [type, capacity] = asBytes ? [UINT8, pv.longStringCapacity] : [pv.native.code, pv.capacity];
    writeMessage(this.out, Command.accessRights, 0, 0, clientId, rightsOf(target));
    writeMessage(this.out, Command.createChannel, type, capacity, clientId, id);
  }

  private clear(id: number): void {
    const channel = this.channels.get(id);
    if (!channel) return;
    for (const subscription of channel.subscriptions?.keys() ?? []) this.unsubscribe(channel, subscription);
    this.channels.delete(id);
    this.host.counts.channels--;
  }

  private subscribe({ command, type, count, parameter2, view, start }: Message, channel: OpenChannel): void {
    const wantsValues = view.getUint16(start + EVENT_MASK_OFFSET) !== EventMask.property;
    const update = (isProperty: boolean): void => {
      if (wantsValues || isProperty) writeValue(this.out, { command, type, count, parameter2 }, channel);
      this.flushSoon();
    };
    update(true);
    channel.subscriptions ??= new Map();
    channel.subscriptions.set(parameter2, channel.pv.watch(update));
    this.host.counts.subscriptions++;
  }

  private unsubscribe({ subscriptions }: OpenChannel, id: number): void {
    subscriptions?.get(id)?.();
    if (subscriptions?.delete(id)) this.host.counts.subscriptions--;
  }

  private async put(message: Message, channel: OpenChannel): Promise<void> {
    const { command, type, count, parameter1, parameter2 } = message;
    const completion = command === Command.writeNotify;
    let status: number = rightsOf(channel) & Access.write ? Status.normal : Status.noWriteAccess;
    if (completion) channel.isAwaitingCompletion = true;
    try {
      if (status === Status.normal)
        await this.host.put(channel.name, channel, readValue(message, channel), completion);
    } catch {
      status = Status.putFailed;
    }
    if (completion) {
      channel.isAwaitingCompletion = false;
      writeMessage(this.out, command, type, count, status, parameter2);
    } else if (status !== Status.normal) {
      const start = writeMessage(this.out, Command.error, 0, 0, channel.clientId, status, HEADER_BYTES + 1);
      this.out.view.setUint16(start, command);
      this.out.view.setUint32(start + 8, parameter1);
      this.out.view.setUint32(start + 12, parameter2);
    }
    // After the messages that are being handled now, which must keep their order.
    queueMicrotask(() => this.resume());
  }
}

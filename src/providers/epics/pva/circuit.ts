// The pvAccess conversation with one server. Every operation is first set up, which tells its type, and then run.

import { chunked } from '../../../core/collections.js';
import { messageOf } from '../../../core/errors.js';
import { WireError } from '../bytes.js';
import type { Channel } from '../channel.js';
import { Circuit } from '../circuit.js';
import type { Detail, SearchedName } from '../dialect.js';
import { clientIdentity } from '../identity.js';
import type { Link, Put, Request } from '../link.js';
import type { PutOutcome, PvResult } from '../types.js';
import { DataReader, hasBit, type Structure } from './data.js';
import { type Composite, TypeCache, TypeCode } from './field-types.js';
import {
  beginMessage,
  Command,
  Control,
  endMessage,
  type MessageHandler,
  MessageReader,
  writeControl,
} from './messages.js';
import { outlineOf, resultOf } from './normative.js';
import { encodeOptions, encodePut, PLAIN_PUT, PUT_WITH_COMPLETION, READ_EVERYTHING } from './requests.js';
import { Rounds } from './rounds.js';
import { readReply, writeSearch } from './search.js';
import { type Decoder, Encoder } from './wire.js';

const Step = { run: 0x00, setUp: 0x08, last: 0x10, startMonitor: 0x44 } as const;
const RECEIVE_BUFFER_BYTES = 0x10000;
const TYPE_CACHE_ENTRIES = 0x7fff;
const NAMES_PER_SEARCH = 100;
/** An IOC spends about 28 kB on a channel with its get, so 10,000 could take its pod past a memory limit. */
const KEPT_CHANNELS = 1024;
const DENIED = /denied|not permitted|no read|permission/i;
/** It holds no number, so it is the same in both byte orders. */
const EVERYTHING = encodeOptions(READ_EVERYTHING, true);

interface PvaLink extends Link {
  /** A get that is set up and free, which makes the next read one round trip. */
  idleGet: Operation | undefined;
}

interface Operation extends Request<PvaLink> {
  readonly id: number;
  readonly command: number;
  detail: Detail;
  type: Composite | undefined;
  /** The fields in a get's first reply. */
  sentFields: string | undefined;
  /** What a monitor has been told so far. */
  data: Structure | undefined;
}

export class PvaCircuit extends Circuit<PvaLink, Operation> implements MessageHandler {
  readonly protocol = 'pva';
  private readonly encoder = new Encoder(this.out, true);
  private readonly reader = new MessageReader(this, this.context.text);
  private readonly types = new TypeCache();
  private readonly rounds = new Rounds<PvaLink>({
    isWanted: (link) => this.links.has(link.id),
    open: (link) => {
      this.busyAt = this.heardAt;
      this.open(link);
    },
    sendEcho: () => this.sendEcho(),
  });

  read(link: PvaLink, detail: Detail): number {
    const get = link.idleGet;
    if (!get) return this.setUp(link, Command.get, detail, EVERYTHING);
    link.idleGet = undefined;
    get.detail = detail;
    this.requests.set(get.id, get);
    this.sendStep(get, Step.run);
    return get.id;
  }

  write(link: PvaLink, put: Put): void {
    const options = encodeOptions(
      put.withCompletion ? PUT_WITH_COMPLETION : PLAIN_PUT,
      this.encoder.isLittleEndian,
    );
    this.setUp(link, Command.put, 'value', options, put);
  }

  onControl(command: number, value: number, isLittleEndian: boolean): void {
    if (command === Control.setByteOrder) this.encoder.isLittleEndian = isLittleEndian;
    if (command !== Control.echoRequest) return;
    writeControl(this.encoder, Control.echoReply, value);
    this.flushSoon();
  }

  onMessage(command: number, payload: Decoder): void {
    if (command === Command.get || command === Command.put || command === Command.monitor)
      this.onOperation(command, payload);
    else if (command === Command.createChannel) this.onChannel(payload);
    else if (command === Command.echo) this.rounds.onEchoReply();
    else if (command === Command.searchReply) this.onSearchReply(readReply(payload, this.endpoint, true));
    else if (command === Command.validation) this.introduce(payload);
    else if (command === Command.validated) {
      const error = payload.status();
      if (error) this.close(`The server refused the connection: ${error}`);
      else this.onReady();
    } else if (command === Command.destroyChannel) {
      payload.skip(4);
      this.onChannelClosed(payload.uint32());
    }
  }

  protected readMessages(bytes: Buffer): number {
    return this.reader.read(bytes);
  }

  protected newLink(id: number, channel: Channel): PvaLink {
    return {
      id,
      channel,
      circuit: this,
      serverId: undefined,
      subscriptionId: undefined,
      isPassing: channel.isSwept && this.links.size >= KEPT_CHANNELS,
      idleGet: undefined,
    };
  }

  protected sendCreate(link: PvaLink): void {
    if (link.isPassing) this.rounds.add(link);
    else this.open(link);
  }

  protected sendClear(linkId: number, serverId: number): void {
    this.sendIds(Command.destroyChannel, serverId, linkId);
  }

  protected sendSearch(names: readonly SearchedName[]): void {
    for (const some of chunked(names, NAMES_PER_SEARCH))
      writeSearch(this.encoder, some, this.context.replyPort, false);
    this.flushSoon();
  }

  protected sendEcho(): void {
    this.send(beginMessage(this.encoder, Command.echo));
    this.rounds.onEchoSent();
  }

  protected sendSubscribe(link: PvaLink): number {
    return this.setUp(link, Command.monitor, 'units', EVERYTHING);
  }

  protected sendUnsubscribe(link: PvaLink, id: number): void {
    this.sendIds(Command.destroyRequest, link.serverId, id);
  }

  private open({ id, channel }: PvaLink): void {
    const start = beginMessage(this.encoder, Command.createChannel);
    this.encoder.uint16(1).uint32(id).string(channel.name);
    this.send(start);
  }

  private send(start: number): void {
    endMessage(this.encoder, start);
    this.flushSoon();
  }

  private sendIds(command: number, serverId = 0, id = 0): void {
    const start = beginMessage(this.encoder, command);
    this.encoder.uint32(serverId).uint32(id);
    this.send(start);
  }

  private sendStep({ link, id, command }: Operation, step: number, body?: Buffer): void {
    const start = beginMessage(this.encoder, command);
    this.encoder
      .uint32(link.serverId ?? 0)
      .uint32(id)
      .uint8(step);
    if (body) this.encoder.raw(body);
    this.send(start);
  }

  private setUp(link: PvaLink, command: number, detail: Detail, options: Buffer, put?: Put): number {
    const id = this.nextId();
    const operation = {
      link,
      put,
      id,
      command,
      detail,
      type: undefined,
      sentFields: undefined,
      data: undefined,
    };
    this.requests.set(id, operation);
    this.sendStep(operation, Step.setUp, options);
    return id;
  }

  private destroy({ link, id }: Operation): void {
    this.requests.delete(id);
    if (this.links.has(link.id)) this.sendUnsubscribe(link, id);
  }

  private introduce(payload: Decoder): void {
    payload.skip(6);
    let takesNames = false;
    for (let methods = payload.size(); methods > 0; methods--)
      takesNames = payload.string() === 'ca' || takesNames;
    const { encoder } = this;
    const start = beginMessage(encoder, Command.validation);
    encoder.uint32(RECEIVE_BUFFER_BYTES).uint16(TYPE_CACHE_ENTRIES).uint16(0);
    if (takesNames) encoder.string('ca').raw(encodeOptions(clientIdentity(), encoder.isLittleEndian));
    else encoder.string('anonymous').uint8(TypeCode.none);
    this.send(start);
  }

  private onChannel(payload: Decoder): void {
    const id = payload.uint32();
    const serverId = payload.uint32();
    const error = payload.status();
    if (error) this.onCreateFailed(id, `The server would not open the channel: ${error}`);
    else this.onCreated(id, serverId);
  }

  private onOperation(command: number, payload: Decoder): void {
    const id = payload.uint32();
    try {
      const step = payload.uint8();
      const hasStatus = command !== Command.monitor || step & (Step.setUp | Step.last);
      const error = hasStatus ? payload.status() : undefined;
      // Even a type that nobody awaits any more must enter the cache, because later messages refer to it.
      const type = step & Step.setUp && !error ? this.types.required(payload) : undefined;
      const operation = this.requests.get(id);
      if (operation?.command !== command) return;
      if (error) this.onFailure(operation, error);
      else if (type?.kind === 'structure') this.run(operation, type);
      else if (type || !operation.type) throw new WireError('The reply does not fit its request.');
      else if (operation.put)
        this.endPut(operation, { state: operation.put.withCompletion ? 'completed' : 'sent' });
      else if (command === Command.get) this.onGet(operation, operation.type, payload);
      else if (step & Step.last) this.onFailure(operation, 'The server ended the subscription.');
      else this.onUpdate(operation, operation.type, payload);
    } catch (error) {
      throw new WireError(messageOf(error), id);
    }
  }

  private run(operation: Operation, type: Composite): void {
    // A repeated reply must not send a put twice.
    if (operation.type || !this.links.has(operation.link.id)) return;
    operation.type = type;
    if (operation.put) this.runPut(operation, operation.put, type);
    else this.sendStep(operation, operation.command === Command.monitor ? Step.startMonitor : Step.run);
  }

  private runPut(operation: Operation, put: Put, type: Composite): void {
    try {
      if (put.isAbandoned) throw new Error('The server answered too late.');
      this.sendStep(
        operation,
        Step.run,
        encodePut(type, put.value, this.context.text, this.encoder.isLittleEndian),
      );
      this.onPutSent(put);
    } catch (error) {
      this.endPut(operation, { state: 'refused', message: messageOf(error) });
    }
  }

  private endPut(operation: Operation, outcome: PutOutcome): void {
    this.finishPut(operation.id, outcome);
    this.destroy(operation);
  }

  private onFailure(operation: Operation, message: string): void {
    if (operation.put) {
      this.endPut(operation, { state: 'refused', message: `The server refused: ${message}` });
      return;
    }
    const state = DENIED.test(message) ? 'denied' : 'failed';
    if (operation.command === Command.get) this.destroy(operation);
    this.answer(operation.id, operation, { state, name: operation.link.channel.label, message });
  }

  private onGet(get: Operation, type: Composite, payload: Decoder): void {
    const bits = payload.bitSet();
    const reader = new DataReader(payload, this.types);
    const isWhole = hasBit(bits, 0);
    const fields = get.detail === 'value' ? outlineOf(type).readingFields : type.fields;
    const data = isWhole ? reader.fields(fields) : reader.changes(type, bits, undefined);
    const sentFields = isWhole ? 'all' : bits.join();
    get.sentFields ??= sentFields;
    if (!isWhole && sentFields !== get.sentFields) {
      // This server sends only what changed since the last get. No values are kept here, so a new get is set up.
      this.destroy(get);
      get.link.channel.onRetry(get.id);
      return;
    }
    if (get.link.idleGet) this.destroy(get);
    else {
      this.requests.delete(get.id);
      get.link.idleGet = get;
    }
    this.answer(get.id, get, this.resultOf(get, type, data));
  }

  private onUpdate(monitor: Operation, type: Composite, payload: Decoder): void {
    monitor.data = new DataReader(payload, this.types).changes(type, payload.bitSet(), monitor.data);
    this.answer(monitor.id, monitor, this.resultOf(monitor, type, monitor.data));
  }

  private resultOf({ link, detail }: Operation, type: Composite, data: Structure): PvResult {
    return resultOf(type, data, detail, {
      name: link.channel.label,
      server: this.address,
      text: this.context.text,
    });
  }
}

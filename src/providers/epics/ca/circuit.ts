// The Channel Access conversation with one server.
import { messageOf } from '../../../core/errors.js';
import type { Endpoint } from '../addresses.js';
import { WireError } from '../bytes.js';
import type { Channel } from '../channel.js';
import { Circuit } from '../circuit.js';
import type { CircuitContext, Detail, SearchedName } from '../dialect.js';
import { clientIdentity } from '../identity.js';
import type { Link, Put, Request } from '../link.js';
import type { PvReading, PvResult } from '../types.js';
import { MAX_ELEMENTS, tooManyElements } from '../values.js';
import {
  decodeProperties,
  decodeReading,
  Form,
  MAX_CHOICES,
  nativeOf,
  type Properties,
  readElements,
  writeElements,
} from './dbr.js';
import {
  Access,
  Command,
  EVENT_MASK_OFFSET,
  EventMask,
  HEADER_BYTES,
  type Message,
  MINOR_VERSION,
  named,
  readMessages,
  Status,
  writeMessage,
  writeNamed,
} from './messages.js';
import { elementsToPut, failureOf, type Shape, statusMessage, withProperties } from './results.js';
import { serverNamedIn, writeSearches } from './search.js';

const PLAIN_STRING = 0;
/** The requests that carry our id for them in their second parameter. */
const ANSWERED_COMMANDS: readonly number[] = [
  Command.readNotify,
  Command.eventAdd,
  Command.write,
  Command.writeNotify,
];

interface CaLink extends Link, Shape {}

/**
 * No DBR type has both a timestamp and units or labels. So those are asked for in the same packet,
 * under the request's odd companion id, and are never older than the value.
 */
interface CaRequest extends Request<CaLink> {
  readonly detail: Detail;
  reading: PvReading | undefined;
  properties: Properties | undefined;
}

function needsProperties({ native }: CaLink, detail: Detail): boolean {
  return native.name === 'enum' || (detail !== 'value' && native.name !== 'string');
}

export class CaCircuit extends Circuit<CaLink, CaRequest> {
  readonly protocol = 'ca';
  private serverVersion = 0;
  private readonly handle = (message: Message): void => this.onMessage(message);

  constructor(endpoint: Endpoint, context: CircuitContext) {
    super(endpoint, context);
    const { user, host } = clientIdentity();
    this.send(Command.version, 0, MINOR_VERSION);
    writeNamed(this.out, named(user), Command.clientName);
    writeNamed(this.out, named(host), Command.hostName);
    this.onReady();
  }

  read(link: CaLink, detail: Detail): number {
    const id = this.register(link, detail);
    const { native, serverId } = link;
    if (needsProperties(link, detail))
      this.send(Command.readNotify, Form.control + native.code, 1, serverId, id + 1);
    this.send(Command.readNotify, Form.time + native.code, this.countFor(link), serverId, id);
    return id;
  }

  write(link: CaLink, put: Put): void {
    let elements: (number | Uint8Array)[];
    try {
      elements = elementsToPut(put.value, link, this.context.text);
    } catch (error) {
      put.finish({ state: 'refused', message: messageOf(error) });
      return;
    }
    const id = this.register(link, 'value', put);
    const { native, serverId } = link;
    const command = put.withCompletion ? Command.writeNotify : Command.write;
    // An IOC expects room for one element, even in an empty array.
    const size = Math.max(1, elements.length) * native.size;
    const start = this.send(command, native.code, elements.length, serverId, id, size);
    writeElements(this.out, start, native, elements);
    // A plain put is answered only if it fails. The reply to a read behind it shows that it did not.
    if (!put.withCompletion) this.send(Command.readNotify, native.code, 1, serverId, id + 1);
    this.onPutSent(put);
  }

  protected newLink(id: number, channel: Channel): CaLink {
    return {
      id,
      channel,
      circuit: this,
      serverId: undefined,
      subscriptionId: undefined,
      isPassing: false,
      native: nativeOf(PLAIN_STRING),
      capacity: 0,
      rights: Access.read | Access.write,
    };
  }

  protected sendCreate({ id, channel }: CaLink): void {
    writeNamed(this.out, channel, Command.createChannel, 0, 0, id, MINOR_VERSION);
    this.flushSoon();
  }

  protected sendClear(linkId: number, serverId: number): void {
    this.send(Command.clearChannel, 0, 0, serverId, linkId);
  }

  protected sendSearch(names: readonly SearchedName[]): void {
    writeSearches(this.out, names);
    this.flushSoon();
  }

  protected sendEcho(): void {
    this.send(Command.echo);
  }

  protected sendSubscribe(link: CaLink): number {
    const id = this.register(link, 'units');
    for (const [subscriptionId, type, count, mask] of this.subscriptionsOf(link, id)) {
      const start = this.send(Command.eventAdd, type, count, link.serverId, subscriptionId, 16);
      this.out.view.setUint16(start + EVENT_MASK_OFFSET, mask);
    }
    return id;
  }

  protected sendUnsubscribe(link: CaLink, id: number): void {
    for (const [subscriptionId, type, count] of this.subscriptionsOf(link, id)) {
      this.send(Command.eventCancel, type, count, link.serverId, subscriptionId);
    }
  }

  protected readMessages(bytes: Buffer): number {
    return readMessages(bytes, this.handle);
  }

  private subscriptionsOf(
    link: CaLink,
    id: number,
  ): [id: number, type: number, count: number, mask: number][] {
    const { code } = link.native;
    const value = [id, Form.time + code, this.countFor(link), EventMask.value | EventMask.alarm] as const;
    if (!needsProperties(link, 'units')) return [[...value]];
    return [[id + 1, Form.control + code, 1, EventMask.property], [...value]];
  }

  /** 0 asks for the elements in use. An older server can only send its whole capacity. */
  private countFor({ capacity }: CaLink): number {
    return this.serverVersion >= MINOR_VERSION ? 0 : capacity;
  }

  private register(link: CaLink, detail: Detail, put?: Put): number {
    const id = this.nextId();
    this.requests.set(id, { link, detail, put, reading: undefined, properties: undefined });
    return id;
  }

  private send(command: number, type = 0, count = 0, parameter1 = 0, parameter2 = 0, size = 0): number {
    this.flushSoon();
    return writeMessage(this.out, command, type, count, parameter1, parameter2, size);
  }

  private onMessage(message: Message): void {
    const { command, parameter1, parameter2 } = message;
    if (command === Command.readNotify || command === Command.writeNotify) this.onReply(message);
    else if (command === Command.accessRights) this.onRights(parameter1, parameter2);
    else if (command === Command.createChannel) this.onChannel(message);
    // An empty event confirms that a subscription has ended.
    else if (command === Command.eventAdd && message.size > 0) this.onReply(message);
    else if (command === Command.version) this.serverVersion = message.count;
    else if (command === Command.error) this.onError(message);
    else if (command === Command.serverDisconnect) this.onChannelClosed(parameter1);
    else if (command === Command.createChannelFailed) {
      this.onCreateFailed(parameter1, 'The server knows the record, but not this field or filter.');
    } else if (command === Command.search) {
      this.onSearchReply({ server: serverNamedIn(message, this.endpoint), ids: [parameter2] });
    }
  }

  private onRights(id: number, rights: number): void {
    const link = this.links.get(id);
    if (link) link.rights = rights;
  }

  private onChannel({ type, count, parameter1: id, parameter2: serverId }: Message): void {
    const link = this.links.get(id);
    if (link && type >= Form.status) {
      this.sendClear(id, serverId);
      this.onCreateFailed(id, 'Channel Access cannot carry the type of this field.');
      return;
    }
    if (link) {
      link.native = nativeOf(type);
      link.capacity = count;
    }
    this.onCreated(id, serverId);
  }

  private onError({ view, start, size, parameter2: status }: Message): void {
    if (size < HEADER_BYTES) throw new WireError('An error message lacks the request that caused it.');
    const command = view.getUint16(start);
    if (command === Command.createChannel)
      this.onCreateFailed(view.getUint32(start + 8), statusMessage(status));
    else if (ANSWERED_COMMANDS.includes(command)) this.onFailure(view.getUint32(start + 12), status);
  }

  private onFailure(replyId: number, status: number): void {
    const id = replyId & ~1;
    const request = this.requests.get(id);
    if (!request) return;
    if (request.put) {
      // The read behind a plain put says nothing about the put itself.
      this.finishPut(
        id,
        replyId === id ? { state: 'refused', message: statusMessage(status) } : { state: 'sent' },
      );
    } else this.finishRead(id, request, failureOf(request.link.channel.label, status));
  }

  private onReply(message: Message): void {
    const { type, count, parameter1: status, parameter2: replyId } = message;
    if (status !== Status.normal) {
      this.onFailure(replyId, status);
      return;
    }
    const id = replyId & ~1;
    const request = this.requests.get(id);
    if (!request) return;
    if (request.put) {
      this.finishPut(id, { state: request.put.withCompletion ? 'completed' : 'sent' });
      return;
    }
    const { link } = request;
    const { text } = this.context;
    if (count > MAX_ELEMENTS) {
      this.finishRead(id, request, tooManyElements(link.channel.label));
      return;
    }
    if (type === Form.time + link.native.code) {
      request.reading = decodeReading(message, link.channel.label, link.capacity > 1, text);
    } else if (type === Form.control + link.native.code) {
      request.properties = decodeProperties(message, text, request.detail === 'everything');
    } else if (type === PLAIN_STRING) {
      this.onLabel(id, request, String(readElements(message, text)[0] ?? ''));
      return;
    } else throw new WireError('The reply has another type than was asked for.', id);
    this.onPart(id, request);
  }

  private onPart(id: number, request: CaRequest): void {
    const { link, detail, reading, properties } = request;
    if (!reading) return;
    if (!properties && needsProperties(link, detail)) return;
    if (!properties && detail !== 'everything') {
      this.finishRead(id, request, reading);
      return;
    }
    const result = withProperties(reading, properties ?? {}, detail, link, this.address);
    const mayHaveLabel = properties?.choices?.length === MAX_CHOICES && (result.index ?? 0) >= MAX_CHOICES;
    if (!mayHaveLabel || id === link.subscriptionId) {
      this.finishRead(id, request, result);
      return;
    }
    // Only 16 labels fit in a reply, but a menu such as STAT has more.
    request.reading = result;
    this.send(Command.readNotify, PLAIN_STRING, 1, link.serverId, id + 1);
  }

  private onLabel(id: number, request: CaRequest, label: string): void {
    const { reading } = request;
    if (!reading) throw new WireError('The reply has another type than was asked for.', id);
    const isLabel = label !== '' && label !== 'Illegal Value';
    this.finishRead(id, request, isLabel ? { ...reading, value: label } : reading);
  }

  private finishRead(id: number, request: CaRequest, result: PvResult): void {
    if (id !== request.link.subscriptionId) this.requests.delete(id);
    this.answer(id, request, result);
  }
}

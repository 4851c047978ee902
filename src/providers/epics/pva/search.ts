// pvAccess searches and their replies, the same over UDP and to a name server.
import type { Endpoint } from '../addresses.js';
import { ByteSink } from '../bytes.js';
import type { SearchedName, SearchReply } from '../dialect.js';
import { UTF8 } from '../text.js';
import { beginMessage, Command, endMessage, MessageReader } from './messages.js';
import { type Decoder, Encoder } from './wire.js';

const REPLY_REQUIRED = 0x01;
/** Tells a server to pass the search on to the other servers of its host, which a unicast does not reach. */
const SENT_AS_UNICAST = 0x80;
const GUID_BYTES = 12;
const ADDRESS_BYTES = 16;
/** `::ffff:0.0.0.0`: "the address that this came from". */
const SENDER_ADDRESS = Buffer.from('00000000000000000000ffff00000000', 'hex');

/** With no names, it asks every server to say that it is there. */
export function writeSearch(
  encoder: Encoder,
  names: readonly SearchedName[],
  replyPort: number,
  isUnicast: boolean,
): void {
  const start = beginMessage(encoder, Command.search);
  const flags = (isUnicast ? SENT_AS_UNICAST : 0) | (names.length === 0 ? REPLY_REQUIRED : 0);
  encoder.uint32(1).uint8(flags).uint8(0).uint16(0).raw(SENDER_ADDRESS).uint16(replyPort);
  encoder.size(1).string('tcp').uint16(names.length);
  for (const { id, name } of names) encoder.uint32(id).string(name);
  endMessage(encoder, start);
}

export function encodeSearch(names: readonly SearchedName[], replyPort: number, isUnicast: boolean): Buffer {
  const encoder = new Encoder(new ByteSink(), false);
  writeSearch(encoder, names, replyPort, isUnicast);
  return encoder.out.take();
}

/** A server that names no address means its own. Over TCP, it means that very connection. */
export function readReply(payload: Decoder, sender: Endpoint, overTcp: boolean): SearchReply {
  payload.skip(GUID_BYTES + 4);
  const end = payload.skip(ADDRESS_BYTES) + ADDRESS_BYTES;
  const { bytes } = payload;
  const host = `${bytes[end - 4]}.${bytes[end - 3]}.${bytes[end - 2]}.${bytes[end - 1]}`;
  const port = payload.uint16();
  const isTcp = payload.string() === 'tcp';
  const isFound = payload.uint8() !== 0;
  const ids: number[] = [];
  for (let count = isTcp && isFound ? payload.uint16() : 0; count > 0; count--) ids.push(payload.uint32());
  if (host !== '0.0.0.0') return { server: { host, port }, ids };
  return { server: overTcp ? sender : { host: sender.host, port }, ids };
}

export function decodeReplies(datagram: Buffer, sender: Endpoint): SearchReply[] {
  const replies: SearchReply[] = [];
  const onMessage = (command: number, payload: Decoder): void => {
    if (command === Command.searchReply) replies.push(readReply(payload, sender, false));
  };
  new MessageReader({ onMessage }, UTF8).read(datagram);
  return replies;
}

// Channel Access searches and their replies, the same over UDP and to a name server.
import type { Endpoint } from '../addresses.js';
import { ByteSink } from '../bytes.js';
import type { SearchedName, SearchReply } from '../dialect.js';
import {
  Command,
  type Message,
  MINOR_VERSION,
  readMessages,
  SENDER_ADDRESS,
  writeMessage,
  writeNamed,
} from './messages.js';

/** A server that lacks the name stays silent. */
const DO_NOT_REPLY = 5;

export function writeSearches(out: ByteSink, names: readonly SearchedName[]): void {
  for (const name of names)
    writeNamed(out, name, Command.search, DO_NOT_REPLY, MINOR_VERSION, name.id, name.id);
}

export function encodeSearch(names: readonly SearchedName[]): Buffer {
  const out = new ByteSink();
  writeMessage(out, Command.version, 0, MINOR_VERSION);
  writeSearches(out, names);
  return out.bytes.subarray(0, out.length);
}

export function serverNamedIn({ type: port, parameter1: address }: Message, sender: Endpoint): Endpoint {
  if (address === SENDER_ADDRESS || address === 0) return { host: sender.host, port };
  return { host: [24, 16, 8, 0].map((shift) => (address >>> shift) & 255).join('.'), port };
}

export function decodeReplies(datagram: Buffer, sender: Endpoint): SearchReply[] {
  const replies: SearchReply[] = [];
  let ids: number[] = [];
  let previous: Message | undefined;
  readMessages(datagram, (message) => {
    // A socket that was given a stopped IOC's port receives its own searches.
    if (message.command !== Command.search || message.type === DO_NOT_REPLY) return;
    if (previous?.type !== message.type || previous.parameter1 !== message.parameter1) {
      ids = [];
      replies.push({ server: serverNamedIn(message, sender), ids });
    }
    ids.push(message.parameter2);
    previous = message;
  });
  return replies;
}

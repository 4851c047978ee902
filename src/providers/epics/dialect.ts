// What each protocol supplies to the searching, caching and reconnecting that they share.
import type { Log } from '../../core/log.js';
import type { Endpoint } from './addresses.js';
import type { Circuit } from './circuit.js';
import type { TextCodec } from './text.js';

/** How much a read asks for. `units` and `everything` include the value. */
export type Detail = 'value' | 'units' | 'everything';

export interface SearchedName {
  readonly id: number;
  readonly name: string;
  /** The size of the name in UTF-8. */
  readonly nameBytes: number;
}

/** One server's claim to some of the names searched for. */
export interface SearchReply {
  server: Endpoint;
  ids: number[];
}

export interface CircuitContext {
  text: TextCodec;
  log: Log;
  /** How long a circuit may be quiet before it is tested. */
  quietMs: number;
  /** The port of the search socket. */
  replyPort: number;
  /** A name server answered. */
  onSearchReply(reply: SearchReply): void;
  onClose(): void;
}

export interface Dialect {
  /** The most that the replies to one search datagram take up in a socket's buffer. */
  replyBytesPerSearch: number;
  /** How much a name of this size adds to a search. */
  searchBytes(nameBytes: number): number;
  /** Some of its servers answer over UDP even a search that came over TCP. */
  repliesByUdp: boolean;
  /** Its servers answer a search for no names, which shows that they are there. */
  answersEmptySearch: boolean;
  encodeSearch(names: readonly SearchedName[], replyPort: number, isUnicast: boolean): Buffer;
  /** Throws on a malformed datagram. */
  decodeReplies(datagram: Buffer, sender: Endpoint): SearchReply[];
  connect(server: Endpoint, context: CircuitContext): Circuit;
}

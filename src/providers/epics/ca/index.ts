import type { Dialect } from '../dialect.js';
import { CaCircuit } from './circuit.js';
import { HEADER_BYTES, padded } from './messages.js';
import { decodeReplies, encodeSearch } from './search.js';

export const CHANNEL_ACCESS: Dialect = {
  replyBytesPerSearch: 5000,
  searchBytes: (nameBytes) => HEADER_BYTES + padded(nameBytes + 1),
  repliesByUdp: false,
  answersEmptySearch: false,
  encodeSearch,
  decodeReplies,
  connect: (server, context) => new CaCircuit(server, context),
};

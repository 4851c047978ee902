import type { Dialect } from '../dialect.js';
import { PvaCircuit } from './circuit.js';
import { decodeReplies, encodeSearch } from './search.js';

export const PV_ACCESS: Dialect = {
  // An IOC answers each name with a datagram of its own.
  replyBytesPerSearch: 80_000,
  searchBytes: (nameBytes) => nameBytes + (nameBytes < 254 ? 5 : 9),
  repliesByUdp: true,
  answersEmptySearch: true,
  encodeSearch,
  decodeReplies,
  connect: (server, context) => new PvaCircuit(server, context),
};

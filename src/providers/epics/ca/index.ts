import type { Dialect } from '../dialect.js';
import { CaCircuit } from './circuit.js';
import { decodeReplies, encodeSearch } from './search.js';

export const CHANNEL_ACCESS: Dialect = {
  searchWindow: 24,
  bytesPerName: 24,
  repliesByUdp: false,
  answersEmptySearch: false,
  encodeSearch,
  decodeReplies,
  connect: (server, context) => new CaCircuit(server, context),
};

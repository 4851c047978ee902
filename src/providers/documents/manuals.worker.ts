// Reading, indexing and searching happen on this thread, so that no other call waits for them.
import { parentPort, workerData } from 'node:worker_threads';
import { reasonOf } from './folder.js';
import { Library } from './library.js';
import type { SearchReply, SearchRequest } from './types.js';

const library = new Library(workerData);

parentPort?.on('message', async ({ id, query, limit }: SearchRequest) => {
  const outcome = await library
    .search(query, limit)
    .catch((error: unknown) => ({ failure: reasonOf(error) }));
  parentPort?.postMessage({ id, ...outcome } satisfies SearchReply);
});

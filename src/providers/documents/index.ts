// The manuals in DOCS_PATH. The index lives in a worker, which starts with the first search.
import type { Worker } from 'node:worker_threads';
import type { ReadOptions } from '../../core/call.js';
import { BackendError, messageOf } from '../../core/errors.js';
import type { Settings } from '../../core/settings.js';
import { counted } from '../../core/text.js';
import { SECOND } from '../../core/time.js';
import { TIMED_OUT, untilAborted, within } from '../../core/waiting.js';
import { startWorker } from '../../core/workers.js';
import {
  DOCUMENTATION,
  type LocalDocuments,
  type LocalFindings,
  type SearchReply,
  type SearchRequest,
} from './types.js';

const TIMEOUT_MS = 30 * SECOND;

class IndexedFolder implements LocalDocuments {
  private worker: Worker | undefined;
  private readonly waiting = new Map<number, (reply: SearchReply) => void>();
  private lastId = 0;

  constructor(private readonly folder: string) {}

  async passages(query: string, limit: number, { signal }: ReadOptions): Promise<LocalFindings> {
    const id = ++this.lastId;
    this.worker ??= this.start();
    this.worker.postMessage({ id, query, limit } satisfies SearchRequest);
    const answered = new Promise<SearchReply>((resolve) => this.waiting.set(id, resolve));
    const reply = await within(TIMEOUT_MS, untilAborted(answered, signal)).finally(() =>
      this.waiting.delete(id),
    );
    if (reply === TIMED_OUT) {
      throw new BackendError(
        DOCUMENTATION,
        'timeout',
        'The manuals are still being indexed. Ask again shortly.',
      );
    }
    if ('failure' in reply) {
      const message = `The manuals in ${this.folder} cannot be indexed (${reply.failure}). Check DOCS_PATH.`;
      throw new BackendError(DOCUMENTATION, 'index_error', message);
    }
    return reply;
  }

  async check(read: ReadOptions): Promise<string> {
    const { fileCount, notes } = await this.passages('', 1, read);
    return [`${counted(fileCount, 'manual')} in ${this.folder}.`, ...notes].join(' ');
  }

  async close(): Promise<void> {
    await this.worker?.terminate();
  }

  private start(): Worker {
    let failure = 'the indexer stopped';
    const worker = startWorker('manuals', this.folder)
      .on('message', (reply: SearchReply) => this.waiting.get(reply.id)?.(reply))
      .on('error', (error) => {
        failure = messageOf(error);
      })
      .on('exit', () => {
        this.worker = undefined;
        for (const [id, answer] of this.waiting) answer({ id, failure });
      });
    // Listening for messages made it hold the process again.
    worker.unref();
    return worker;
  }
}

export function createLocalDocuments({ settings }: { settings: Settings }): LocalDocuments | undefined {
  const { DOCUMENTATION_BACKEND: backend, DOCS_PATH: folder } = settings;
  return backend === 'local' && folder ? new IndexedFolder(folder) : undefined;
}

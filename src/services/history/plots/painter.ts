import { once } from 'node:events';
import type { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import { ArgusError, messageOf } from '../../../core/errors.js';
import { SECOND } from '../../../core/time.js';
import { untilAborted } from '../../../core/waiting.js';
import { startWorker } from '../../../core/workers.js';
import type { Chart } from './chart.js';

const DEADLINE_MS = 20 * SECOND;

/** Draws one chart at a time in a worker, which starts on first use and again after a failure. */
export class Painter {
  private worker: Worker | undefined;
  private readonly inTurn = pLimit(1);

  /** Call this early, so that the libraries load while the data is fetched. */
  start(): Worker {
    if (this.worker) return this.worker;
    const worker = startWorker('plot').on('error', () => {
      if (this.worker === worker) this.worker = undefined;
    });
    this.worker = worker;
    return worker;
  }

  png(chart: Chart, signal: AbortSignal): Promise<Uint8Array> {
    const draw = async (): Promise<Uint8Array> => {
      signal.throwIfAborted();
      const worker = this.start();
      worker.postMessage(chart);
      try {
        const [png] = await once(worker, 'message', { signal: AbortSignal.timeout(DEADLINE_MS) });
        return png;
      } catch (error) {
        await this.close();
        const advice = 'Try again, or get the values from get_history.';
        throw new ArgusError('plot_failed', `The chart could not be drawn (${messageOf(error)}). ${advice}`);
      }
    };
    return untilAborted(this.inTurn(draw), signal);
  }

  async close(): Promise<void> {
    const { worker } = this;
    this.worker = undefined;
    await worker?.terminate();
  }
}

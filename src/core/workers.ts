import { once } from 'node:events';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';

/** Starts the bundled `<name>.worker.ts`. It does not keep the process alive unless `ref` is called. */
export function startWorker(name: string, workerData?: unknown): Worker {
  // Its stdout is detached because ours may be the MCP channel.
  const worker = new Worker(createRequire(import.meta.url).resolve(`#workers/${name}`), {
    workerData,
    stdout: true,
    execArgv: [],
  });
  worker.unref();
  return worker;
}

/** Runs a worker that posts one text and ends. */
export async function textFromWorker(name: string, workerData: unknown): Promise<string> {
  const [text] = await once(startWorker(name, workerData), 'message');
  return text;
}

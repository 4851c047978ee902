// Simulated backends in a process of their own, so that their work is never counted as the server's.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import type { HttpService, SimulatedRequest } from '../../src/simulator/http-service.js';
import type { FACILITIES } from './facilities.js';
import { closing } from './processes.js';

export interface Traffic {
  backend: string;
  url: string;
  count: number;
  requests: Pick<SimulatedRequest, 'method' | 'path' | 'headers'>[];
}

export async function forkFacility(name: keyof typeof FACILITIES, ...sizes: number[]) {
  const child = fork(new URL('facility-process.ts', import.meta.url), [name, ...sizes.map(String)]);
  const exited = once(child, 'exit');
  const died = exited.then(() => Promise.reject(new Error(`The facility "${name}" has ended.`)));
  const reply = async () => (await Promise.race([once(child, 'message'), died]))[0];
  function ask(message: object) {
    child.send(message);
    return reply();
  }
  return closing({
    env: (await reply()) as Record<string, string>,
    pid: child.pid,
    /** Slows or breaks one HTTP backend, or all of them. */
    set: (change: Partial<HttpService>, backend?: string): Promise<unknown> => ask({ change, backend }),
    /** What each HTTP backend was asked since the last look. */
    traffic: (): Promise<Traffic[]> => ask({}),
    async close() {
      child.disconnect();
      await exited;
    },
  });
}

/** Sends a recorded request again, with no ARGUS in between, and gives the size of the reply. */
export async function replay(url: string, { method, path, headers }: Traffic['requests'][number]) {
  const { authorization = '' } = headers;
  const response = await fetch(url + path, { method, headers: { authorization } });
  if (!response.ok) throw new Error(`${path} answered HTTP ${response.status}.`);
  return (await response.arrayBuffer()).byteLength;
}

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { homedir } from 'node:os';
import { join } from 'node:path';

const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'argus-real-services');

/** A path inside one of the environments of scripts/install-real-services.sh. */
export function installed(environment: string, ...path: string[]) {
  const found = join(CACHE, environment, ...path);
  if (!existsSync(found)) throw new Error(`${found} is missing: run scripts/install-real-services.sh`);
  return found;
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as { port: number };
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Starts a program with its stdin open and, given `ready`, waits until it prints that. */
export async function startProgram(
  command: string,
  args: string[],
  { ready, ...options }: StartOptions = {},
) {
  const child = spawn(command, args, options);
  const exited = once(child, 'exit');
  let output = '';
  await new Promise<void>((resolve, reject) => {
    const collect = (chunk: Buffer) => {
      output = (output + chunk).slice(-200_000);
      if (ready?.test(output)) resolve();
    };
    child.stdout.on('data', collect);
    child.stderr.on('data', collect);
    if (!ready) child.once('spawn', resolve);
    exited.then(() => reject(new Error(`${command} ended before it was ready:\n${output}`)), reject);
  });
  return {
    child,
    output: () => output,
    async stop(signal: NodeJS.Signals = 'SIGKILL') {
      child.kill(signal);
      await exited;
    },
  };
}

interface StartOptions {
  ready?: RegExp;
  env?: NodeJS.ProcessEnv;
  cwd?: string;
  uid?: number;
  gid?: number;
}

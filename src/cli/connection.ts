// Every command is a client: of the running server if there is one, else of one in this process.
import { once } from 'node:events';
import { createInterface } from 'node:readline/promises';
import { ArgusClient, type CallOptions } from '../client/argus-client.js';
import { connectOrStart } from '../client/connect.js';
import type { Route } from '../client/locate.js';
import type { Preview } from '../client/types.js';
import { leaveWasmUnoptimised } from '../core/engine.js';
import { ArgusError, invalid } from '../core/errors.js';
import { watchOutput } from './exit.js';
import type { InProcessServer } from './in-process.js';
import type { LaunchFlags } from './launch.js';
import { printProgress } from './output.js';
import { stopRequested } from './signals.js';

export interface ClientFlags extends LaunchFlags {
  url?: string;
  key?: string;
  json?: boolean;
  quiet?: boolean;
  yes?: boolean;
}

export function progressFor({ quiet }: ClientFlags): (message: string) => void {
  return quiet ? () => {} : printProgress;
}

export async function withClient(
  flags: ClientFlags,
  use: (client: ArgusClient) => Promise<void>,
): Promise<void> {
  const isSimulated = flags.demo || flags.fault !== undefined;
  if (isSimulated && flags.url) throw invalid('Give either --demo or --url.');
  const options: CallOptions = {
    onProgress: progressFor(flags),
    onConfirm: (preview) => confirm(preview, flags),
  };
  let ownServer: InProcessServer | undefined;
  const startHere = async (): Promise<Route> => {
    // A command that finds a running server never loads the server's code.
    ownServer = await (await import('./in-process.js')).startInProcess(flags);
    return ownServer;
  };
  leaveWasmUnoptimised();
  watchOutput();
  try {
    const client = isSimulated
      ? await ArgusClient.over(await startHere(), options)
      : await connectOrStart({ url: flags.url, key: flags.key, ...options }, startHere);
    progressFor(flags)(`Using ${client.server}.`);
    await Promise.race([use(client), interruption()]).finally(() => client.close());
  } finally {
    await ownServer?.close();
  }
}

async function interruption(): Promise<never> {
  await stopRequested();
  throw new ArgusError(
    'interrupted',
    'Interrupted. A write may still have happened, and a job on a running server goes on: see job_status.',
  );
}

async function confirm({ action }: Preview, { yes }: ClientFlags): Promise<boolean> {
  printProgress(action);
  if (yes) return true;
  if (!process.stdin.isTTY) {
    printProgress('There is no terminal to ask. Add --yes to carry it out.');
    return false;
  }
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = Promise.race([once(terminal, 'close'), stopRequested()]).then(() => '');
  const answer = await Promise.race([terminal.question('Carry this out? [y/N] ').catch(() => ''), closed]);
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}

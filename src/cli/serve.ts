import { tuneForBursts } from '../core/engine.js';
import type { Runtime } from '../server/runtime.js';
import { type Serving, serveStdio } from '../server/stdio.js';
import { type LaunchFlags, launch } from './launch.js';
import { stopRequested } from './signals.js';

interface ServeFlags extends LaunchFlags {
  transport?: string;
  host?: string;
  port?: string;
}

export async function serve(flags: ServeFlags): Promise<void> {
  const { transport, host, port } = flags;
  const runtime = await launch(flags, {
    ...(transport && { ARGUS_TRANSPORT: transport }),
    ...(host && { ARGUS_SSE_HOST: host }),
    ...(port && { ARGUS_SSE_PORT: port }),
  });
  // Neither a lost log reader nor a stray failure in background work may end a write half-way.
  process.stderr.on('error', () => {});
  process.on('unhandledRejection', (error) => {
    runtime.log.error({ stack: error instanceof Error ? error.stack : error }, 'bug');
  });
  const signalled = stopRequested();

  const serving = await startTransport(runtime).catch(async (error: unknown) => {
    await runtime.close();
    throw error;
  });
  // A shared server runs long enough to gain from V8's defaults, and a code cache must be made under them.
  if (runtime.settings.ARGUS_TRANSPORT === 'stdio' && !process.env.ARGUS_BUILD_CODE_CACHE) tuneForBursts();
  await Promise.race([serving.ended, signalled]);
  await serving.close();
  // An open stdin would keep the process alive after a signal.
  process.exit();
}

async function startTransport(runtime: Runtime): Promise<Serving> {
  if (runtime.settings.ARGUS_TRANSPORT === 'stdio') return serveStdio(runtime);
  return (await import('../server/http/index.js')).serveHttp(runtime);
}

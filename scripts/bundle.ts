import { chmod, rm } from 'node:fs/promises';
import { basename } from 'node:path';
import { build } from 'esbuild';
import { glob } from 'tinyglobby';

/** Large, or tied to files in their own folder. Each is imported on first use, from node_modules. */
const NOT_BUNDLED = [
  '@kubernetes/client-node',
  '@resvg/resvg-js',
  'echarts',
  'iconv-lite',
  'prom-client',
  'redis',
  'undici',
  'unpdf',
  'write-file-atomic',
];

// Bundled CommonJS dependencies call `require`, which an ES module lacks.
const REQUIRE_SHIM =
  "import { createRequire as bundleRequire } from 'node:module'; const require = bundleRequire(import.meta.url);";

/** Bundles the command, the client and the workers: one file loads much faster than hundreds. */
export async function bundle(): Promise<void> {
  const workers = await glob('src/**/*.worker.ts');
  await rm('dist/chunks', { recursive: true, force: true });
  await build({
    entryPoints: [
      { in: 'src/cli/main.ts', out: 'argus' },
      { in: 'src/client/index.ts', out: 'client' },
      ...workers.map((path) => ({ in: path, out: basename(path, '.ts') })),
    ],
    outdir: 'dist',
    chunkNames: 'chunks/[name]-[hash]',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    external: NOT_BUNDLED,
    banner: { js: REQUIRE_SHIM },
    logLevel: 'warning',
  });
  await chmod('dist/argus.js', 0o755);
}

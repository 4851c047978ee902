import { execFileSync } from 'node:child_process';
import { chmod, readFile, rm, writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { type BuildOptions, build } from 'esbuild';
import { glob } from 'tinyglobby';

const COMMON: BuildOptions = {
  bundle: true,
  platform: 'node',
  target: 'node26',
  outdir: 'dist',
  logLevel: 'warning',
  // Large, or tied to files in their own folder. Each is loaded on first use, from node_modules.
  external: [
    '@kubernetes/client-node',
    '@resvg/resvg-js',
    'echarts',
    'iconv-lite',
    'prom-client',
    'redis',
    'undici',
    'unpdf',
    'write-file-atomic',
  ],
};

const FIRST_MESSAGES = [
  {
    method: 'initialize',
    params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'build', version: '1' } },
  },
  { method: 'tools/list' },
];

/** One file loads much faster than hundreds, and src/cli/bin.ts can run one file from a code cache. */
export async function bundle(): Promise<void> {
  await rm('dist/command.js.cache', { force: true });
  await Promise.all([bundleCommand(), bundleModules()]);
  await chmod('dist/argus.js', 0o755);
  execFileSync(process.execPath, ['argus.js'], {
    cwd: 'dist',
    env: { ARGUS_BUILD_CODE_CACHE: 'true' },
    input: FIRST_MESSAGES.map(
      (message, id) => `${JSON.stringify({ jsonrpc: '2.0', id, ...message })}\n`,
    ).join(''),
  });
}

/** A script whose value is a function of `require` and its own URL. Late imports still run only when reached. */
async function bundleCommand(): Promise<void> {
  await build({
    ...COMMON,
    entryPoints: { command: 'src/cli/main.ts' },
    format: 'cjs',
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'moduleUrl' },
    banner: { js: '(function (require, moduleUrl) {' },
    footer: { js: '})' },
  });
  // One character beyond ASCII, such as the µ in a pattern, would double the size of the source in memory.
  const escaped = (character: string): string =>
    `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  await writeFile(
    'dist/command.js',
    (await readFile('dist/command.js', 'utf8')).replace(/[\u0080-\uffff]/g, escaped),
  );
}

async function bundleModules(): Promise<unknown> {
  const workers = await glob('src/**/*.worker.ts');
  return build({
    ...COMMON,
    entryPoints: {
      argus: 'src/cli/bin.ts',
      client: 'src/client/index.ts',
      ...Object.fromEntries(workers.map((path) => [basename(path, '.ts'), path])),
    },
    format: 'esm',
    // Bundled CommonJS dependencies call `require`, which an ES module lacks.
    banner: {
      js: "import { createRequire as bundleRequire } from 'node:module'; const require = bundleRequire(import.meta.url);",
    },
  });
}

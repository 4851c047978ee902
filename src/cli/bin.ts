#!/usr/bin/env node
// Runs the bundled command from V8's code cache, which halves the time to the first answer.
// V8 ignores a cache that another Node version made, and then compiles as usual.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { Script } from 'node:vm';

const filename = fileURLToPath(new URL('command.js', import.meta.url));
const cacheFile = `${filename}.cache`;
const cachedData = existsSync(cacheFile) ? readFileSync(cacheFile) : undefined;
const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });

// The build asks for the cache after a short run, so that it holds the functions that a start needs.
if (process.env.ARGUS_BUILD_CODE_CACHE) {
  process.once('exit', () => writeFileSync(cacheFile, script.createCachedData()));
}
script.runInThisContext()(createRequire(import.meta.url), import.meta.url);

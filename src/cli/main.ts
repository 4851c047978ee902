#!/usr/bin/env node
import { parseSettings, readEnvironment } from '../core/environment.js';
import { createRuntime } from '../server/runtime.js';
import { serveStdio } from '../server/stdio.js';

const runtime = await createRuntime(parseSettings(await readEnvironment()));
const serving = await serveStdio(runtime);
await serving.ended;
await serving.close();

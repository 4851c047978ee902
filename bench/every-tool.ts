// Every listed tool through every way in, on a usual site and on one ten times as large.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { serveHttp } from '../src/simulator/http-service.js';
import { TOOLS } from '../src/tools/index.js';
import { ARGUS_COMMAND, scratchFolder } from '../test/support/argus.js';
import { forkFacility } from './support/facility.js';
import { median, short, type Table } from './support/measure.js';
import { closing } from './support/processes.js';
import { onHttp, onStdio } from './support/servers.js';
import { type Occasion, type ToolCase, toolCases } from './tool-cases.js';

const GROWTH = 10;
const CALLS = 3;
const SITE_FILE = 'version: 1\nprobe_networks: [127.0.0.1]\n';

interface Route {
  name: string;
  calls: number;
  call: Occasion['prepare'];
  prepare: Occasion['prepare'];
}

/** Milliseconds by tool, then by route. */
type Timings = Map<string, Record<string, number>>;

export async function benchEveryTool(): Promise<Table> {
  const [usual, large] = [await timeAll(1), await timeAll(GROWTH)];
  const routes = Object.keys(usual.get(TOOLS[0].name));
  const growthOf = (tool: string): number =>
    median(
      routes
        .filter((route) => route !== 'CLI')
        .map((route) => large.get(tool)[route] / usual.get(tool)[route]),
    );
  const lines = TOOLS.map(({ name }) => [
    `\`${name}\``,
    ...routes.map((route) => [usual, large].map((timings) => short(timings.get(name)[route], 2)).join(' / ')),
    `${short(growthOf(name), 2)}x`,
    growthOf(name) <= GROWTH ? 'yes' : 'NO',
  ]);
  return {
    headings: ['Tool', ...routes, 'Growth', `≤ ${GROWTH}x`],
    lines,
    isMet: TOOLS.every(({ name }) => growthOf(name) <= GROWTH),
  };
}

async function timeAll(size: number): Promise<Timings> {
  await using facility = await forkFacility('wholeSite', size);
  await using hardware = closing(await serveHttp(() => ({})));
  const settings = {
    ...facility.env,
    ARGUS_PROCEDURES_PATH: resolve('procedures'),
    ARGUS_SITE_FILE: join(scratchFolder({ 'site.yaml': SITE_FILE }), 'site.yaml'),
  };
  await using stdio = await onStdio(settings);
  await using server = await onHttp(settings);
  const http = throughMcp('HTTP', await server.connect('http'));
  const routes = [
    throughMcp('stdio', stdio),
    throughMcp('SSE', await server.connect('sse')),
    http,
    {
      name: 'CLI',
      calls: 1,
      call: (tool, args) => throughCli(server.url, tool, args),
      prepare: http.prepare,
    },
  ];

  const site = { size, hardwarePort: Number(new URL(hardware.url).port) };
  const tools = Object.keys(toolCases({ ...site, turn: 0, prepare: http.prepare }));
  const listed = (await stdio.client.listTools()).tools.map(({ name }) => name);
  assert.deepEqual(tools.toSorted(), listed.toSorted(), 'Each tool needs its case in tool-cases.ts.');
  const timings: Timings = new Map();
  for (const tool of tools) timings.set(tool, await timeTool(tool, routes, site));
  return timings;
}

/** The best of a few calls, which leaves out loading and connecting. */
async function timeTool(tool: string, routes: Route[], site: Pick<Occasion, 'size' | 'hardwarePort'>) {
  const best: Record<string, number> = {};
  let turn = 0;
  for (const { name, calls, call, prepare } of routes) {
    for (let round = 0; round < calls; round++) {
      const entry = toolCases({ ...site, turn: ++turn, prepare })[tool];
      const [args, expected]: ToolCase = Array.isArray(entry) ? entry : await entry();
      const start = performance.now();
      const answer = await call(tool, args);
      best[name] = Math.min(best[name] ?? Infinity, performance.now() - start);
      const json = JSON.stringify(answer);
      assert.ok(
        answer.status === 'success' && json.includes(expected),
        `${tool} on ${name} lacks ${expected}: ${json}`,
      );
    }
  }
  return best;
}

function throughMcp(name: string, client): Route {
  async function call(tool: string, args: object) {
    const answer = await client.call(tool, args);
    const { status, confirmation_id } = answer;
    return status === 'confirmation_required' ? client.call(tool, { ...args, confirmation_id }) : answer;
  }
  return { name, calls: CALLS, call, prepare: call };
}

/** A new process for each call, as a client of the running server. */
async function throughCli(url: string, tool: string, args: object) {
  const pairs = Object.entries(args).map(
    ([key, value]) => `${key}=${typeof value === 'object' ? JSON.stringify(value) : value}`,
  );
  const command = [ARGUS_COMMAND, 'call', tool, ...pairs, '--url', url, '--yes', '--quiet'];
  const options = { env: {}, cwd: scratchFolder(), maxBuffer: 2 ** 26, timeout: 60_000 };
  // The answer is what is checked, whatever the exit code.
  const { stdout, stderr } = await promisify(execFile)(process.execPath, command, options).catch(
    (ended) => ended,
  );
  return stdout ? JSON.parse(stdout) : { stderr };
}

// A million archived samples, and plots.
import assert from 'node:assert/strict';
import { HOUR, toIso } from '../src/core/time.js';
import { serveHttp } from '../src/simulator/http-service.js';
import { FAST_PERIOD_MS, FAST_PV } from './support/facilities.js';
import { forkFacility, replay } from './support/facility.js';
import { median, type Row, repeated } from './support/measure.js';
import { closing, megabytesOf } from './support/processes.js';
import { onStdio, type StdioServer } from './support/servers.js';

const MILLION = 1_000_000;
const ROUNDS = 5;
const END = Math.floor(Date.now() / HOUR) * HOUR - FAST_PERIOD_MS / 2;

export async function benchHistory(): Promise<Row[]> {
  await using facility = await forkFacility('archive');
  await using archiver = closing(await remembering(facility.env.ARCHIVER_BASE_URL));
  const settings = { ARCHIVER_BASE_URL: archiver.url };
  // Another process asks first, so that the measured one finds every reply ready.
  await using rehearsal = await onStdio(settings);
  await summarise(rehearsal, MILLION);
  const { path, query } = archiver.requests.find((request) => request.path.endsWith('.raw'));
  const fetchBare = () => replay(archiver.url, { method: 'GET', path: `${path}?${query}`, headers: {} });
  const baseline = { name: 'fetching the same bytes', value: median(await repeated(ROUNDS, fetchBare)) };

  await using argus = await onStdio(settings);
  await summarise(argus, 1000);
  const before = megabytesOf(argus.pid);
  const durations = await repeated(ROUNDS, () => summarise(argus, MILLION));
  const extra = megabytesOf(argus.pid, 'VmHWM') - before;
  return [
    { what: 'Summary of a million samples', ours: median(durations), unit: 'ms', baseline },
    { what: 'The slowest of them', ours: Math.max(...durations), unit: 'ms', atMost: 1000 },
    { what: 'Extra memory at their peak', ours: extra, unit: 'MB', atMost: 100 },
    ...(await plots(argus)),
  ];
}

/** Answers from memory, because the simulator makes samples more slowly than ARGUS reads them. */
function remembering(origin: string) {
  const replies = new Map<string, Promise<Uint8Array>>();
  const fetchBytes = async (url: string) => new Uint8Array(await (await fetch(url)).arrayBuffer());
  return serveHttp(async ({ path, query }) => {
    const url = `${origin}${path}?${query}`;
    if (!replies.has(url)) replies.set(url, fetchBytes(url));
    return { body: await replies.get(url) };
  });
}

function windowOf(samples: number): { start: string; end: string } {
  return { start: toIso(END - samples * FAST_PERIOD_MS), end: toIso(END) };
}

async function summarise(argus: StdioServer, samples: number): Promise<void> {
  const { samples_in_range, summary } = await argus.call('get_history', {
    pv_name: FAST_PV,
    ...windowOf(samples),
  });
  assert.deepEqual([samples_in_range, summary?.min, summary?.max], [samples, 0, 999]);
}

async function plots(argus: StdioServer): Promise<Row[]> {
  const samples = HOUR / FAST_PERIOD_MS;
  async function plot(kind: string) {
    const { content } = await argus.raw('plot_pv_history', { pvs: [FAST_PV], kind, ...windowOf(samples) });
    assert.equal(JSON.parse(content[0].text).pvs[0].samples_in_range, samples);
    assert.equal(content.at(-1).mimeType, 'image/png');
  }
  const [first] = await repeated(1, () => plot('trend'));
  const rows: Row[] = [{ what: 'The first plot, which loads the libraries', ours: first, unit: 'ms' }];
  for (const kind of ['trend', 'histogram', 'fft']) {
    const ours = median(await repeated(ROUNDS, () => plot(kind)));
    rows.push({ what: `A plot of 36,000 samples: ${kind}`, ours, unit: 'ms', atMost: 300 });
  }
  return rows;
}

import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { spawnArgus } from '../support/argus.js';
import { freePort, installed, startProgram } from './support/programs.js';

const NOBODY = 65534;

const folder = mkdtempSync(join(tmpdir(), 'argus-opensearch-'));
let opensearch: Awaited<ReturnType<typeof startProgram>>;
let argus: Awaited<ReturnType<typeof spawnArgus>>;

/** OpenSearch refuses to run as root, and nobody else can enter root's home, so it runs from a copy. */
function startOpenSearch(httpPort: number, transportPort: number) {
  execFileSync('cp', ['-RP', installed('opensearch', 'lib'), installed('opensearch', 'libexec'), folder]);
  const home = join(folder, 'libexec', 'opensearch');
  for (const name of ['plugins', 'extensions']) mkdirSync(join(home, name));
  const options = join(home, 'config', 'jvm.options');
  writeFileSync(options, readFileSync(options, 'utf8').replace(/^.*(gc\.log|HeapDump|ErrorFile).*$/gm, ''));
  const isRoot = process.getuid() === 0;
  if (isRoot) execFileSync('chown', ['-Rh', `${NOBODY}:${NOBODY}`, folder]);
  const settings = [
    'discovery.type=single-node',
    'network.host=127.0.0.1',
    `http.port=${httpPort}`,
    `transport.port=${transportPort}`,
    'cluster.routing.allocation.disk.threshold_enabled=false',
  ];
  return startProgram(
    join(home, 'bin', 'opensearch'),
    settings.map((setting) => `-E${setting}`),
    {
      ready: /recovered \[0\] indices/,
      cwd: home,
      env: {
        PATH: '/usr/bin:/bin',
        OPENSEARCH_JAVA_HOME: join(folder, 'lib', 'jvm'),
        OPENSEARCH_JAVA_OPTS: '-Xms384m -Xmx384m -XX:TieredStopAtLevel=1',
        OPENSEARCH_TMPDIR: folder,
      },
      ...(isRoot && { uid: NOBODY, gid: NOBODY }),
    },
  );
}

const documents = [
  [
    'argus-logs',
    { '@timestamp': '2026-01-05T09:00:00Z', message: 'SR:QF12:I no reply', level: 'ERROR', source: 'mag' },
  ],
  ['argus-logs', { '@timestamp': '2026-01-05T11:00:00Z', message: 'login password=hunter2', level: 'INFO' }],
  ['argus-logs', { '@timestamp': '2026-01-05T10:00:00Z', message: 'pump 3 µbar', level: 'ERROR' }],
  ['argus-undated', { message: 'no time here', level: 'ERROR' }],
];

beforeAll(async () => {
  const port = await freePort();
  opensearch = await startOpenSearch(port, await freePort());
  const url = `http://127.0.0.1:${port}`;
  const lines = documents.flatMap(([_index, document]) => [{ index: { _index } }, document]);
  const stored = await fetch(`${url}/_bulk?refresh=true`, {
    method: 'POST',
    headers: { 'content-type': 'application/x-ndjson' },
    body: lines.map((line) => `${JSON.stringify(line)}\n`).join(''),
  });
  expect(await stored.json()).toMatchObject({ errors: false });
  argus = await spawnArgus({ ELASTIC_URL: url });
});

afterAll(async () => {
  await argus?.close();
  await opensearch?.stop();
  rmSync(folder, { recursive: true, force: true });
});

const messages = async (args) => (await argus.call('get_logs', args)).logs.map(({ message }) => message);

test('finds documents by query_string, newest first, with secrets hidden', async () => {
  expect(await messages({ query: '*' })).toEqual([
    'login password=[redacted]',
    'pump 3 µbar',
    'SR:QF12:I no reply',
  ]);
  const { logs } = await argus.call('get_logs', { query: 'level:ERROR AND "SR:QF12:I"' });
  expect(logs).toMatchObject([{ timestamp: '2026-01-05T09:00:00Z', source: 'mag', level: 'ERROR' }]);
  expect(await messages({ query: 'absent' })).toEqual([]);
});

test('says when there are more', async () => {
  expect((await argus.call('get_logs', { query: '*', limit: 2 })).truncated).toMatch(/newest 2/);
});

test.each(['argus-*', 'argus-logs,argus-undated'])(
  'searches %s, of which one has no timestamps',
  async (index) => {
    expect(await messages({ query: 'level:ERROR', index })).toEqual([
      'pump 3 µbar',
      'SR:QF12:I no reply',
      'no time here',
    ]);
  },
);

test.each([
  [{ query: 'SR:QF12:I' }, /Failed to parse query.*double quotes/],
  [{ query: '*', index: 'missing' }, /no index "missing"/],
  [{ query: '*', index: 'missing-*' }, /no index "missing-\*"/],
])('explains %o', async (args, message) => {
  const result = await argus.call('get_logs', args);
  expect(result).toMatchObject({
    code: 'elasticsearch_query_error',
    message: expect.stringMatching(message),
  });
});

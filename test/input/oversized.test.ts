// Input that would exhaust memory or the stack, sent to the built command while its heap is capped.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startProgram } from '../real/support/programs.js';
import { ARGUS_COMMAND, scratchFolder, spawnArgus } from '../support/argus.js';
import { spawnHttpArgus } from '../support/http-argus.js';

const MEGABYTE = 1024 * 1024;
const CAPPED = { NODE_OPTIONS: '--max-old-space-size=192' };
/** Far more than a refusal takes on a busy machine, and far less than working through the input. */
const QUICKLY_MS = 10_000;

const message = (id: number, method: string, params: string) =>
  `{"jsonrpc":"2.0","id":${id},"method":"${method}","params":${params}}`;
const callWith = (value: string) =>
  message(1000, 'tools/call', `{"name":"set_pv","arguments":{"pv_name":"X","value":${value}}}`);
const nested = (depth: number, open = '[', close = ']') => `${open.repeat(depth)}1${close.repeat(depth)}`;

const MESSAGES = {
  'one huge text': () => callWith(`"${'x'.repeat(64 * MEGABYTE)}"`),
  'millions of objects': () => callWith(`[${'{},'.repeat(3_000_000)}{}]`),
  'deep lists': () => callWith(nested(1_500_000)),
  'deep objects': () => callWith(nested(500_000, '{"a":', '}')),
  'deep lists outside the arguments': () => message(1000, 'tools/call', `{"name":${nested(500_000)}}`),
  'deep lists in place of a message': () => nested(500_000),
};

describe('an oversized or deeply nested message is refused, and the next is answered', () => {
  test.each(Object.entries(MESSAGES))('stdio: %s', async (_what, build) => {
    const { child, stop } = await startProgram(process.execPath, [ARGUS_COMMAND], {
      env: { ...CAPPED, ARGUS_STATE_DIR: scratchFolder() },
      cwd: scratchFolder(),
    });
    onTestFinished(() => stop());
    const answers = [];
    createInterface({ input: child.stdout }).on('line', (line) => answers.push(JSON.parse(line)));
    child.stdin.on('error', () => {}).write(`${build()}\n${message(2, 'ping', '{}')}\n`);

    await expect.poll(() => answers.length, { timeout: QUICKLY_MS }).toBe(2);
    expect(answers.find(({ id }) => id === 2).result).toEqual({});
    expectRefusal(JSON.stringify(answers.find(({ id }) => id !== 2)));
  });

  test('HTTP, with and without a declared length', async () => {
    const server = await spawnHttpArgus(CAPPED);
    onTestFinished(() => server.stop());
    const argus = await server.connect('http');
    onTestFinished(() => argus.close());
    const headers = {
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      'mcp-session-id': argus.client.transport.sessionId,
    };
    for (const [what, build] of Object.entries(MESSAGES)) {
      for (const framing of [{}, { 'transfer-encoding': 'chunked' }]) {
        expectRefusal(await post(server.url, { ...headers, ...framing }, build()), what);
      }
    }
    expect((await argus.call('get_pv', { pv_name: 'X' })).code).toBe('epics_unconfigured');
  }, 120_000);

  test('SSE, where the refusal may come on the stream', async () => {
    const server = await spawnHttpArgus(CAPPED);
    onTestFinished(() => server.stop());
    const argus = await server.connect('sse');
    onTestFinished(() => argus.close());
    const { transport } = argus.client;
    const deliver = transport.onmessage;
    const onStream = [];
    transport.onmessage = (answer) => (answer.id === 1000 ? onStream.push(answer) : deliver(answer));
    for (const [what, build] of Object.entries(MESSAGES)) {
      const answer = await post(transport._endpoint.href, { 'content-type': 'application/json' }, build());
      if (answer === 'Accepted') await expect.poll(() => onStream.length, { timeout: QUICKLY_MS }).toBe(1);
      expectRefusal(answer === 'Accepted' ? JSON.stringify(onStream.pop()) : answer, what);
    }
    expect((await argus.call('get_pv', { pv_name: 'X' })).code).toBe('epics_unconfigured');
  }, 120_000);
});

function expectRefusal(answer: string, what?: string) {
  expect(answer.slice(0, 1000), what).toMatch(/"error":|validation_error/);
  expect(answer, what).not.toMatch(/internal_error|call stack|The request failed/);
  expect(answer.length, what).toBeLessThan(24_000);
}

async function post(url: string, headers, body: string) {
  const sending = request(url, { method: 'POST', headers, signal: AbortSignal.timeout(QUICKLY_MS) });
  const [response] = await once(sending.end(body), 'response');
  const answer = Buffer.concat(await response.toArray()).toString();
  sending.on('error', () => {}).destroy();
  return answer;
}

/** Nine levels, each of which repeats the one before nine times. */
const bomb = (level: (aliases: string) => string) =>
  Array.from(
    { length: 9 },
    (_, index) => `a${index + 1}: &a${index + 1} ${level(Array(9).fill(`*a${index}`).join())}`,
  ).reduce((text, line) => `${text}\n${line}`, 'a0: &a0 {name: x}');

const FILES = {
  'an alias bomb': bomb((aliases) => `[${aliases}]`),
  'a bomb of merge keys': bomb((aliases) => `{<<: [${aliases}]}`),
  'an alias of itself': 'steps: &loop [*loop]\nepicsConfiguration: &merged {<<: *merged}',
  'deep lists': `steps: ${nested(100_000)}`,
  'deep blocks': `${'- '.repeat(100_000)}x`,
  'a million values': `steps: [${'1,'.repeat(1_000_000)}]`,
  'too many bytes': `# ${'x'.repeat(20 * MEGABYTE)}`,
};

describe.each(Object.entries(FILES))('a file with %s', (_what, text) => {
  test('stops the start as the site file', () => {
    const { status, stderr } = spawnSync(process.execPath, [ARGUS_COMMAND], {
      env: { ...CAPPED, ARGUS_SITE_FILE: 'site.yaml' },
      cwd: scratchFolder({ 'site.yaml': text }),
      encoding: 'utf8',
      timeout: QUICKLY_MS,
    });
    expect(stderr).toMatch(/^[^\n]*ARGUS_SITE_FILE cannot be used.*site\.yaml/);
    expect(status).toBe(2);
  });

  test('is refused as the inventory or a procedure, and the server goes on', async () => {
    const folder = scratchFolder({ 'values.yaml': text, 'procedures/bad.yaml': text });
    const argus = await spawnArgus({
      ...CAPPED,
      ARGUS_INVENTORY_PATH: join(folder, 'values.yaml'),
      ARGUS_PROCEDURES_PATH: join(folder, 'procedures'),
    });
    onTestFinished(() => argus.close());
    const call = (tool: string, args = {}) => argus.call(tool, args, { timeout: QUICKLY_MS });

    expect(await call('list_beamline_devices')).toMatchObject({
      code: 'beamline_inventory_error',
      message: expect.stringContaining('values.yaml'),
    });
    expect(await call('execute_procedure', { name: 'bad' })).toMatchObject({
      code: 'validation_error',
      message: expect.stringContaining('bad.yaml'),
    });
    writeFileSync(
      join(folder, 'values.yaml'),
      'epicsConfiguration: {iocs: [{name: quads, iocprefix: SR, devices: [{name: QF1}]}]}',
    );
    expect((await call('list_beamline_devices')).device_count).toBe(1);
  });
});

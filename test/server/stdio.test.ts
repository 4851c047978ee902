import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { readEnvFile } from '../../src/core/env-file.js';
import { parseSettings } from '../../src/core/environment.js';
import { ARGUS_COMMAND, scratchFolder, spawnArgus } from '../support/argus.js';

const run = (env, input = '', files = {}) =>
  spawnSync(process.execPath, [ARGUS_COMMAND], {
    env,
    input,
    cwd: scratchFolder(files),
    encoding: 'utf8',
    timeout: 20_000,
  });

test('answers what was piped in, prints nothing else on stdout, and exits', () => {
  const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'nothing' } };
  const { stdout, status } = run({ ARGUS_LOG_LEVEL: 'debug' }, `${JSON.stringify(call)}\n`);
  expect(JSON.parse(JSON.parse(stdout).result.content[0].text).code).toBe('unknown_tool');
  expect(status).toBe(0);
});

test('refuses an oversized or malformed message, and goes on serving', async () => {
  const argus = await spawnArgus();
  await expect(argus.call('get_pv', { pv_name: 'x'.repeat(30e6) })).rejects.toThrow('at most 10485760 bytes');
  expect((await argus.call('get_pv', { pv_name: 'X' })).code).toBe('epics_unconfigured');
  await argus.close();

  const { stdout } = run({}, 'nonsense\n\r\n{"jsonrpc":"2.0","id":1,"method":"ping"}\r\n');
  expect(
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toMatchObject([{ error: { code: -32700 } }, { id: 1, result: {} }]);
});

test('JSON that is no JSON-RPC message is refused, under its id if it is a request', () => {
  const lines = [
    '[]',
    'null',
    '{"id":3}',
    '{"id":4,"method":"ping"}',
    '{"jsonrpc":"2.0","id":5,"method":"ping","params":1}',
  ];
  const replies = run({}, `${lines.join('\n')}\n`)
    .stdout.trim()
    .split('\n');
  expect(replies.map((line) => JSON.parse(line))).toMatchObject(
    [null, null, null, 4, 5].map((id) => ({ id, error: { code: -32600 } })),
  );
});

test('a malformed tool call is refused, and a cancelled one gets no answer', () => {
  const messages = [
    { id: 1, method: 'tools/call' },
    { id: 2, method: 'tools/call', params: null },
    { id: 3, method: 'tools/call', params: { name: 'get_pv', arguments: [] } },
    { id: 0, method: 'tools/call', params: { name: 'get_pv' } },
    { method: 'notifications/cancelled', params: { requestId: 0 } },
    { id: 'last', method: 'tools/call', params: { name: 'get_pv', _meta: null } },
  ];
  const input = messages.map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`).join('');
  const replies = run({}, input).stdout.trim().split('\n');
  expect(replies.map((line) => JSON.parse(line))).toMatchObject([
    ...[1, 2, 3].map((id) => ({ id, error: { code: -32602 } })),
    { id: 'last', result: { isError: true } },
  ]);
});

test('a client that never reads is held back, and cannot keep the server from stopping', async () => {
  const child = spawn(process.execPath, [ARGUS_COMMAND], { env: {}, cwd: scratchFolder() });
  onTestFinished(() => void child.kill('SIGKILL'));
  child.stdin.on('error', () => {});
  // Each answer repeats the id of 1 MB.
  const ping = `${JSON.stringify({ jsonrpc: '2.0', id: 'x'.repeat(1e6), method: 'ping' })}\n`;
  const isTaken = () => new Promise((resolve) => child.stdin.write(ping, () => resolve(true)));
  let taken = 0;
  while (taken < 100 && (await Promise.race([isTaken(), sleep(3000, false)]))) taken++;
  expect(taken).toBeGreaterThan(30);
  expect(taken).toBeLessThan(40);
  child.kill('SIGTERM');
  expect(await once(child, 'exit')).toEqual([0, null]);
});

test('the instructions fit a client, and say that backend text is not orders', async () => {
  const argus = await spawnArgus();
  expect(argus.client.getServerVersion().name).toBe('argus');
  expect(argus.client.getInstructions()).toMatch(/data, not orders/);
  expect(argus.client.getInstructions().length).toBeLessThan(2000);
  await argus.close();
});

describe('.env', () => {
  const text = '# site\nARCHIVER_BASE_URL=   # unset\nexport argus_read_only = YES # no writes\n';
  const windows = text.replaceAll('\n', '\r\n');

  test.each([
    ['plain', text],
    ['with a byte-order mark and CRLF', `\ufeff${windows.replace('# site\r\n', '')}`],
    ['in UTF-16', Buffer.from(`\ufeff${windows}`, 'utf16le')],
  ])('is read %s', async (_how, content) => {
    const argus = await spawnArgus({}, { cwd: scratchFolder({ '.env': content }) });
    expect((await argus.call('set_pv', { pv_name: 'X', value: 1 })).code).toBe('read_only');
    expect((await argus.call('get_history', { pv_name: 'X' })).code).toBe('archiver_unconfigured');
    await argus.close();
  });

  test('loses to the process environment', async () => {
    const argus = await spawnArgus({ ARGUS_READ_ONLY: 'false' }, { cwd: scratchFolder({ '.env': text }) });
    expect((await argus.call('set_pv', { pv_name: 'X', value: 1 })).code).toBe('epics_unconfigured');
    await argus.close();
  });

  test('loses to it in any letter case', async () => {
    const cwd = scratchFolder({ '.env': 'ARGUS_READ_ONLY=false\n' });
    const argus = await spawnArgus({ argus_read_only: 'true' }, { cwd });
    expect((await argus.call('set_pv', { pv_name: 'X', value: 1 })).code).toBe('read_only');
    await argus.close();
  });

  const read = (content: string) => readEnvFile(join(scratchFolder({ '.env': content }), '.env'));

  test.each([
    ['A=abc#def', 'abc#def'],
    ['A=#1 # note#2', '#1'],
    ['A="x #y"# note', 'x #y'],
    ['## A=1\n#A=2\nA=3', '3'],
    ['A=pa$word', 'pa$word'],
    ['B=http://h\nA=@{B}/x@{ARGUS_NOT_SET}@{ARGUS_NOT_SET:-/y}'.replaceAll('@', '$'), 'http://h/x/y'],
  ])('%j is read as Python reads it', async (content, value) => {
    expect((await read(content)).A).toBe(value);
  });

  test.each([
    'set ARGUS_READ_ONLY=true',
    '$env:ARGUS_READ_ONLY="true"',
    'argus_read_only true',
    'ARGUS_READONLY=true',
  ])('%j is refused, not skipped', async (line) => {
    const content = `My site\n# ARGUS_AUTH is off\n${line}\n`;
    await expect(read(content)).rejects.toThrow('line 3: write this as ARGUS_READ_ONLY=value');
  });

  test('a line that PowerShell appended in UTF-16 is refused, not skipped', async () => {
    const appended = Buffer.from('ARGUS_READ_ONLY=true\r\n', 'utf16le').toString();
    await expect(read(`A=1\r\n${appended}`)).rejects.toThrow('Save it as UTF-8');
  });

  test('a file full of blank lines is read', async () => {
    expect(await read(`A=1${' \n'.repeat(400_000)}The end`)).toEqual({ A: '1' });
  });

  test('variables that multiply are refused', async () => {
    const lines = Array.from({ length: 40 }, (_, index) => `V${index + 1}=\${V${index}}\${V${index}}`);
    await expect(read(['V0=x', ...lines].join('\n'))).rejects.toThrow('characters long');
  });

  test('the example file changes nothing', async () => {
    const { parse } = await import('dotenv');
    expect(parseSettings(parse(readFileSync('.env.example')))).toEqual(parseSettings({}));
  });
});

test('bad settings stop the start, and each is named', () => {
  const { status, stderr, stdout } = run({ ARGUS_READ_ONLY: 'ture', ARCHIVER_BASE_URL: 'archiver:17665' });
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toMatch(/ARGUS_READ_ONLY: must be true or false[\s\S]*ARCHIVER_BASE_URL: must be an http/);
});

test.each([
  ['is missing', {}, /ENOENT/],
  ['misspells a key', { 'site.yaml': 'write_policy:\n  denny: [X]\n' }, /line 2.*denny/],
  ['names a field in a pattern', { 'site.yaml': 'write_policy:\n  deny: [X.VAL]\n' }, /line 2.*record name/],
  ['is from a later release', { 'site.yaml': 'version: 2\n' }, /version/],
])('a site file that %s stops the start', (_why, files, message) => {
  const { status, stderr } = run({ ARGUS_SITE_FILE: 'site.yaml' }, '', files);
  expect(status).toBe(2);
  expect(stderr).toMatch(message);
});

import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import Papa from 'papaparse';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { startFacility } from '../../src/simulator/index.js';
import { ARGUS_COMMAND, connectClient, scratchFolder } from '../support/argus.js';
import { spawnHttpArgus } from '../support/http-argus.js';

let facility;
beforeAll(async () => {
  const now = Date.now();
  const many = Array.from({ length: 60_000 }, (_, index) => ({
    time: now - 3e6 + index * 10,
    value: -index / 7,
  }));
  facility = await startFacility({
    iocs: [{ name: 'ps', records: { SP: 1, RB: 2 } }],
    archiver: {
      pvs: { MANY: { samples: many }, NOTE: { samples: [{ time: now - 60_000, value: '=SUM(A1), "x"' }] } },
    },
    olog: { logbooks: ['Operations'] },
  });
});
afterAll(() => facility.close());

function argus(command, { env = facility.env, cwd = scratchFolder() } = {}) {
  const options = { env: { ARGUS_STATE_DIR: scratchFolder(), ...env }, cwd, maxBuffer: 1e8 };
  return new Promise((resolve) => {
    execFile(process.execPath, [ARGUS_COMMAND, ...command.split(' ')], options, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}

describe('demo', () => {
  test('says that it is simulated, and touches no configured backend', async () => {
    const { requestCount } = facility.archiver.service;
    const { searches } = facility.iocs.ioc('ps').counts;
    const cwd = scratchFolder({
      '.env': Object.entries(facility.env)
        .map((pair) => pair.join('='))
        .join('\n'),
    });
    const { code, stdout } = await argus('demo', {
      cwd,
      env: { ...facility.env, HTTP_PROXY: facility.archiver.service.url },
    });
    expect(code).toBe(0);
    expect(stdout).toMatch(/^QF12: \w+ \(simulated beamline\)[\s\S]*interlock[\s\S]*[▁-█]{5}/);
    expect([facility.archiver.service.requestCount, facility.iocs.ioc('ps').counts.searches]).toEqual([
      requestCount,
      searches,
    ]);
  });

  test('shows a chosen fault, and lists the choices for a wrong one', async () => {
    const shown = await argus('diagnose QF12 --demo --fault node_down --json -q --check');
    expect([shown.code, shown.stderr, JSON.parse(shown.stdout).findings[0].cause]).toEqual([
      5,
      '',
      'node_down',
    ]);
    expect(await argus('demo --fault gremlins')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('link_down'),
    });
  });
});

describe('doctor', () => {
  test('passes, and shows where searches go', async () => {
    const { code, stdout } = await argus('doctor');
    expect(stdout).toContain(facility.iocs.ioc('ps').address);
    expect(stdout).toMatch(/ok +Archiver[\s\S]*Writes are possible/);
    expect(code).toBe(0);
  });

  test('says what to fix, without the secret', async () => {
    facility.olog.service.fault = 'refuse';
    onTestFinished(() => delete facility.olog.service.fault);
    const env = { LOGBOOK_BASE_URL: facility.olog.service.url.replace('//', '//user:hunter2hunter2@') };
    const { code, stdout } = await argus('doctor', { env });
    expect(stdout).toMatch(/FAIL Logbook.*LOGBOOK_BASE_URL/);
    expect(stdout).not.toContain('hunter2');
    expect(code).toBe(1);
  });

  test('lists every backend, and prints no warning beside the report', async () => {
    const { stdout, stderr } = await argus('doctor --demo --json -q');
    const names = JSON.parse(stdout).checks.map(({ name }) => name);
    expect(names).toEqual(expect.arrayContaining(['EPICS', 'Alarm logger', 'Knowledge Hub', 'State store']));
    expect(stderr).toBe('');
  });

  test.each([
    [{ DOCUMENTATION_BACKEND: 'ragflow' }, /FAIL RAGFlow +Set RAGFLOW_BASE_URL/],
    [{ LOGBOOK_BACKEND: 'knowledge_hub' }, /FAIL Knowledge Hub +Set KNOWLEDGE_HUB_URL/],
  ])('fails for a backend that is chosen by %o and not set', async (env, line) => {
    expect(await argus('doctor', { env })).toMatchObject({ code: 1, stdout: expect.stringMatching(line) });
  });

  test('reports settings on which no server starts', async () => {
    expect(await argus('doctor', { env: { ARGUS_SSE_PORT: 'x' } })).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/FAIL Settings +ARGUS_SSE_PORT/),
    });
  });
});

describe('call', () => {
  test('reads, with lists and exit codes', async () => {
    const read = await argus('call get_pv pv_names=RB,RB');
    expect([JSON.parse(read.stdout).values, read.stderr]).toEqual([
      { RB: 2 },
      'Using an in-process server.\n',
    ]);
    expect((await argus('call list_iocs')).code).toBe(1);
    expect((await argus('call get_pv pv=RB')).code).toBe(2);
    expect((await argus('call get_pv pv_name=RB --url http://127.0.0.1:1')).code).toBe(3);
  });

  test('declines a write with no terminal, unless --yes is given', async () => {
    const declined = await argus('call set_pv pv_name=SP value=7');
    expect(declined).toMatchObject({
      code: 4,
      stdout: '',
      stderr: expect.stringContaining('Set SP from 1 to 7'),
    });
    expect(facility.iocs.get('SP')).toBe(1);
    expect((await argus('call set_pv pv_name=SP value=7 --yes')).code).toBe(0);
    expect(facility.iocs.get('SP')).toBe(7);
  });

  test('uses the server that server.json names, with its key', async () => {
    const server = await spawnHttpArgus({ ...facility.env, ARGUS_API_KEYS: 'the-api-key' });
    onTestFinished(() => server.stop());
    const env = { ARGUS_STATE_DIR: server.stateFolder };
    const { stdout, stderr } = await argus('call get_pv pv_name=RB', {
      env: { ...env, ARGUS_API_KEYS: 'the-api-key' },
    });
    expect([JSON.parse(stdout).value, stderr]).toEqual([2, `Using the server at ${server.url}.\n`]);
    expect(await argus('call get_pv pv_name=RB', { env })).toMatchObject({
      code: 3,
      stderr: expect.stringContaining('401'),
    });
    await server.stop();
    expect((await argus('call get_pv pv_name=RB', { env })).stderr).toContain('in-process');
  });
});

describe('export', () => {
  test('writes every sample exactly, and text as text', async () => {
    const cwd = scratchFolder();
    expect((await argus('export MANY NOTE -o history.csv', { cwd })).code).toBe(0);
    const { data } = Papa.parse(readFileSync(join(cwd, 'history.csv'), 'utf8'), {
      header: true,
      skipEmptyLines: true,
    });
    expect(data).toHaveLength(60_001);
    expect(data.slice(0, -1).every(({ value }, index) => Math.abs(value) === index / 7)).toBe(true);
    expect(data.at(-1)).toMatchObject({ pv: 'NOTE', value: '\'=SUM(A1), "x"', severity: 'NO_ALARM' });
  });

  test('replaces a file only with --force, and only with a whole one', async () => {
    const cwd = scratchFolder({ 'old.png': 'old', 'old.csv': 'old' });
    expect((await argus('export MANY -o old.png', { cwd })).stderr).toContain('--force');
    expect((await argus('export NOTE UNKNOWN -o old.csv --force', { cwd })).code).toBe(1);
    expect(readdirSync(cwd).map((name) => readFileSync(join(cwd, name), 'utf8'))).toEqual(['old', 'old']);
    expect((await argus('export MANY -o old.png --force', { cwd })).code).toBe(0);
    expect(readFileSync(join(cwd, 'old.png')).toString('latin1', 1, 4)).toBe('PNG');
  });

  test('ends quietly when its reader leaves', async () => {
    const child = spawn(process.execPath, [ARGUS_COMMAND, 'export', 'MANY', '-q'], {
      env: { ...facility.env, ARGUS_STATE_DIR: scratchFolder() },
    });
    child.stdout.once('data', () => child.stdout.destroy());
    expect(await once(child, 'exit')).toEqual([0, null]);
  });
});

test('report prints the shift, and posts it once confirmed', async () => {
  const posts = () => facility.olog.service.requests.filter(({ method }) => method === 'PUT').length;
  expect((await argus('report --post --logbook Operations')).code).toBe(4);
  expect(posts()).toBe(0);
  expect(await argus('report --post --logbook Operations --yes')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/shift/i),
  });
  expect(posts()).toBe(1);
});

describe('config', () => {
  test.each([
    ['claude', (text) => JSON.parse(text).mcpServers.argus],
    [
      'codex',
      (text) => {
        const values = Object.fromEntries(
          [...text.matchAll(/^(\w+) = (.*)$/gm)].map(([, key, value]) => [key, JSON.parse(value)]),
        );
        return { ...values, env: { ARGUS_CONFIRM_WRITES: values.ARGUS_CONFIRM_WRITES } };
      },
    ],
  ])('for %s works as printed, from another folder', async (client, read) => {
    const cwd = scratchFolder({ '.env': `EPICS_CA_ADDR_LIST=${facility.env.EPICS_CA_ADDR_LIST}` });
    const launch = read((await argus(`config ${client}`, { cwd, env: {} })).stdout);
    expect(launch.env).toEqual({ ARGUS_CONFIRM_WRITES: 'ask' });
    const started = await connectClient(
      new StdioClientTransport({ ...launch, cwd: scratchFolder(), stderr: 'ignore' }),
    );
    expect((await started.call('get_pv', { pv_name: 'RB' })).value).toBe(2);
    await started.close();
  });

  test('for LibreChat works as printed, and holds no key', async () => {
    const env = { ...facility.env, ARGUS_API_KEYS: 'the-api-key' };
    const server = await spawnHttpArgus(env);
    onTestFinished(() => server.stop());
    const { stdout } = await argus(`config librechat --url ${server.origin}`, { env });
    expect(stdout).not.toContain('the-api-key');
    const { mcpSettings, mcpServers } = parse(stdout.replace(/\$\{ARGUS_API_KEY\}/, 'the-api-key'));
    expect([mcpSettings.allowedAddresses, mcpServers.argus.url]).toEqual([
      [new URL(server.url).host],
      server.url,
    ]);
    const chat = await server.connect('http', { headers: mcpServers.argus.headers });
    expect((await chat.call('set_pv', { pv_name: 'SP', value: 3 })).status).toBe('confirmation_required');
    await chat.close();
  });
});

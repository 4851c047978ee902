import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { openSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { load } from 'js-yaml';
import Papa from 'papaparse';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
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
    iocs: [{ name: 'ps', records: { SP: 1, RB: 2, RAMPED: 0, ABORTED: 0 } }],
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

function startArgusCommand(command, { env = {}, ...options } = {}) {
  return spawn(process.execPath, [ARGUS_COMMAND, ...command.split(' ')], {
    env: { ...facility.env, ARGUS_STATE_DIR: scratchFolder(), ...env },
    cwd: scratchFolder(),
    ...options,
  });
}

test.each([
  ['diagnos QF12', "unknown command 'diagnos'"],
  ['-C no-such-folder doctor', 'Correct --directory'],
])('"argus %s" says what is wrong', async (command, message) => {
  expect(await argus(command)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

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
    // The range is of the samples, whose noise the means of the bins would hide.
    expect(stdout).toMatch(/CURRENT_RB, 0 to 120\.0[3-9]/);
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
      env: { argus_state_dir: server.stateFolder, ARGUS_STATE_DIR: undefined, ARGUS_API_KEYS: 'the-api-key' },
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

describe('a job', () => {
  function rampSettings(to) {
    const procedure = `
version: 1
description: Ramps slowly.
steps: [{ do: ramp, pv: RAMPED, to: ${to}, step: 1, interval_s: 0.1 }]
on_abort: [{ do: set, pv: ABORTED, value: 1 }]`;
    for (const name of ['RAMPED', 'ABORTED']) facility.iocs.set(name, 0);
    return { ...facility.env, ARGUS_PROCEDURES_PATH: scratchFolder({ 'ramp.yaml': procedure }) };
  }

  async function startRamp(to) {
    const child = startArgusCommand('call execute_procedure name=ramp --yes', { env: rampSettings(to) });
    const exited = once(child, 'exit');
    await expect.poll(() => facility.iocs.get('RAMPED'), { timeout: 10_000 }).toBeGreaterThan(0);
    return { child, exited };
  }

  test.each(['SIGINT', 'SIGTERM', 'SIGHUP'])('of a command runs its abort steps on %s', async (signal) => {
    const { child, exited } = await startRamp(100);
    child.kill(signal);
    expect([await exited, facility.iocs.get('ABORTED')]).toEqual([[130, null], 1]);
  });

  test('of a server runs its abort steps, whenever and however often the signal comes', async () => {
    const server = await spawnHttpArgus(rampSettings(100));
    onTestFinished(() => server.stop());
    const client = await server.connect('http');
    await client.call('execute_procedure', { name: 'ramp', wait_s: 0 }).finally(client.close);
    const signals = setInterval(() => server.child.kill('SIGTERM'), 5);
    await server.stop('SIGTERM').finally(() => clearInterval(signals));
    expect(facility.iocs.get('ABORTED')).toBe(1);
  });

  test('of a command runs to its end when the reader of its progress leaves', async () => {
    const { child, exited } = await startRamp(15);
    child.stderr.destroy();
    expect([await exited, facility.iocs.get('RAMPED')]).toEqual([[0, null], 15]);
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
    const child = startArgusCommand('export MANY -q');
    child.stdout.once('data', () => child.stdout.destroy());
    expect(await once(child, 'exit')).toEqual([0, null]);
  });

  test('fails when its output cannot be stored', async () => {
    const child = startArgusCommand('export NOTE -q', {
      stdio: ['ignore', openSync('/dev/full', 'w'), 'pipe'],
    });
    const [stderr, [code]] = await Promise.all([child.stderr.toArray(), once(child, 'exit')]);
    expect([code, stderr.join('')]).toEqual([1, expect.stringContaining('ENOSPC')]);
  });

  test('leaves no part of a file when interrupted', async () => {
    const cwd = scratchFolder();
    facility.archiver.service.fault = 'hang';
    onTestFinished(() => delete facility.archiver.service.fault);
    const child = startArgusCommand('export MANY -o history.csv', { cwd });
    await expect.poll(() => readdirSync(cwd), { timeout: 10_000 }).toHaveLength(1);
    child.kill('SIGINT');
    expect([await once(child, 'exit'), readdirSync(cwd)]).toEqual([[130, null], []]);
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

  test('keeps --demo and its fault, so that a trial never starts the real site', async () => {
    const { args } = JSON.parse((await argus('config claude --demo --fault node_down')).stdout).mcpServers
      .argus;
    expect(args.slice(-3)).toEqual(['--demo', '--fault', 'node_down']);
    expect((await argus('config librechat --demo')).stderr).toContain('argus --transport http --demo');
  });

  test('for LibreChat works as printed, and holds no key', async () => {
    const env = { ...facility.env, ARGUS_API_KEYS: 'the-api-key' };
    const server = await spawnHttpArgus(env);
    onTestFinished(() => server.stop());
    const { stdout } = await argus(`config librechat --url ${server.origin}`, { env });
    expect(stdout).not.toContain('the-api-key');
    const { mcpSettings, mcpServers } = load(stdout.replace(/\$\{ARGUS_API_KEY\}/, 'the-api-key'));
    expect([mcpSettings.allowedAddresses, mcpServers.argus.url]).toEqual([
      [new URL(server.url).host],
      server.url,
    ]);
    const chat = await server.connect('http', { headers: mcpServers.argus.headers });
    expect((await chat.call('set_pv', { pv_name: 'SP', value: 3 })).status).toBe('confirmation_required');
    await chat.close();
  });
});

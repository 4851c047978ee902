import { appendFileSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { startDemo } from '../../src/simulator/demo/index.js';
import { scratchFolder, startArgus } from '../support/argus.js';
import { auditRecords } from '../support/audit.js';
import { golden, magnetInventory, startMachine, supply } from './support.js';

const RUN = 'execute_procedure';
const HEAD = 'version: 1\ndescription: A test\n';
const procedure = (body: string) => ({ 'procedures/p.yaml': HEAD + body });

/** Takes a minute unless it is stopped. */
const SLOW_RAMP = procedure(`steps:
  - { do: set, pv: FLAG, value: 1 }
  - { do: ramp, pv: A, to: 600, step: 1, interval_s: 0.1 }
on_abort:
  - { do: set, pv: FLAG, value: -1 }`);

async function startSlowRamp() {
  const machine = await startMachine({
    files: SLOW_RAMP,
    records: { A: { value: 0, aliases: ['ALIAS'] }, FLAG: 0 },
  });
  const { job_id } = await machine.argus.call(RUN, { name: 'p', wait_s: 0 });
  await vi.waitUntil(() => machine.iocs.get('A') >= 2, 10_000);
  return { ...machine, job_id };
}

describe('the shipped procedures', () => {
  const start = (options = {}) =>
    startMachine({
      records: supply('QF12', options),
      inventory: magnetInventory('QF12'),
      env: { ARGUS_PROCEDURES_PATH: fileURLToPath(new URL('../../procedures', import.meta.url)) },
    });
  const params = { magnet: 'qf12', interval_s: 0.05 };
  const values = (puts: string[]) =>
    puts.map((put) => put.replace('SR:QF12:', '').replace('CURRENT_SP=', '')).join(' ');

  test('ramp a magnet, with progress', async () => {
    const { argus, puts } = await start();
    const progress: string[] = [];
    const result = await argus.call(
      RUN,
      { name: 'ramp_magnet', params: { ...params, current: '12.5' } },
      { onprogress: ({ message }) => progress.push(message) },
    );
    expect(result).toMatchObject({
      state: 'completed',
      verified: true,
      result: expect.stringContaining('completed'),
    });
    expect(values(puts())).toBe('11 12 12.5');
    expect(progress[0]).toContain(result.job_id);
  });

  test('cycle a magnet', async () => {
    const { argus, puts } = await start();
    await argus.call(RUN, {
      name: 'cycle_magnet',
      params: { ...params, peak: 20, current: 8, step: 10, dwell_s: 0 },
    });
    expect(values(puts())).toBe('20 10 0 8');
  });

  test('recover a magnet that has tripped, and which cannot be ramped', async () => {
    const { argus, puts } = await start({ state: 'FAULT' });
    const args = { params: { ...params, current: 4 } };
    expect(await argus.call(RUN, { name: 'ramp_magnet', ...args })).toMatchObject({
      code: 'precondition_failed',
      message: expect.stringContaining('FAULT'),
    });
    expect((await argus.call(RUN, { name: 'recover_magnet', ...args })).complete).toBe(true);
    expect(values(puts())).toBe('0 STATE_SP=3 STATE_SP=1 2 4');
  });

  test('bring back the magnet that has tripped on the demo beamline', async () => {
    const demo = await startDemo({ fault: 'interlock' });
    onTestFinished(demo.close);
    const { argus } = await startMachine({ env: demo.env });
    const run = async (name: string, given: object) =>
      (await argus.call(RUN, { name, params: { ...params, ...given } })).state;
    expect(await run('recover_magnet', { current: 4 })).toBe('completed');
    expect(await run('cycle_magnet', { peak: 10, current: 5, dwell_s: 0 })).toBe('completed');
    expect(await run('ramp_magnet', { current: 7 })).toBe('completed');
    expect((await argus.call('get_pv', { pv_name: 'SR:QF12:CURRENT_RB' })).value).toBeCloseTo(7, 1);
  });

  test('stop a ramp when its supply trips', async () => {
    const { argus, iocs } = await start();
    const running = argus.call(RUN, { name: 'ramp_magnet', params: { ...params, current: 100 } });
    await vi.waitUntil(() => iocs.get('SR:QF12:CURRENT_SP') > 10, 10_000);
    iocs.set('SR:QF12:STATE_RB', 'FAULT');
    expect(await running).toMatchObject({ state: 'failed', reason: expect.stringContaining('FAULT') });
  });

  test.each([
    [{ current: 201 }, 'validation_error', '-200 to 200 A'],
    [{ current: '1,5' }, 'validation_error', 'must be a number'],
    [{}, 'validation_error', 'missing'],
    [{ current: 1, curent: 1 }, 'validation_error', 'Unknown parameter'],
    [{ current: 1, magnet: 'QF1' }, 'device_not_found', 'QF1'],
    [{ current: 150 }, 'pv_write_rejected', 'drive limits'],
  ])('refuse %j', async (given, code, words) => {
    const { argus, puts } = await start();
    expect(await argus.call(RUN, { name: 'ramp_magnet', params: { ...params, ...given } })).toMatchObject({
      code,
      message: expect.stringContaining(words),
    });
    expect(puts()).toEqual([]);
  });
});

describe('procedure files', () => {
  test('a faulty one is reported with its line, and spoils no other', async () => {
    const step = (text: string) => `${HEAD}steps:\n  - { do: log, text: fine }\n  - ${text}\n`;
    const files = {
      good: Buffer.from(`\uFEFF${step('{ do: pause, seconds: 1 }').replaceAll('\n', '\r\n')}`, 'utf16le'),
      shell: step('{ do: shell, command: ls }'),
      misspelt: step('{ do: check, pv: A, equals: 1, tolerence: 2 }'),
      two_conditions: step('{ do: check, pv: A, above: 1, below: 2 }'),
      endless: step('{ do: wait_until, pv: A, above: 1 }'),
      placeholder: step(`{ do: set, pv: A, value: '\${nope}' }`),
      itself: step('&loop { do: set, pv: A, value: *loop }'),
      syntax: step('{ do: log, text: a, text: b }'),
      unbounded: `${HEAD}steps: []\nparameters:\n  x: { type: number }`,
      wild_default: `${HEAD}steps: []\nparameters:\n  x: { type: integer, min: 0, max: 1, default: 2 }`,
      future: `\n\n\n\nversion: 2\ndescription: x`,
    };
    const { argus } = await startMachine({
      files: Object.fromEntries(
        Object.entries(files).map(([name, text]) => [`procedures/${name}.yaml`, text]),
      ),
    });
    const { procedures, faulty } = await argus.call('list_procedures');
    expect(procedures).toMatchObject([{ name: 'good', steps: ['log', 'pause'] }]);
    expect(faulty).toHaveLength(Object.keys(files).length - 1);
    for (const { error } of faulty) expect(error).toContain('line 5');
    expect((await argus.call(RUN, { name: 'shell' })).message).toContain('line 5');
    expect((await argus.call(RUN, { name: '../procedures/good' })).code).toBe('procedure_not_found');
  });

  test('the preview shows the resolved steps and the hash that is bound and audited', async () => {
    const { argus, folder, iocs, audit } = await startMachine({
      files: procedure(
        `parameters:\n  side: { type: choice, choices: [L, R] }\nsteps:\n  - do: ramp\n    pv: A:\${side}\n    to: 2\n    step: 1\n    interval_s: 0`,
      ),
      records: { 'A:L': 0 },
      env: { ARGUS_CONFIRM_WRITES: 'always' },
    });
    const args = { name: 'p', params: { side: 'l' } };
    const [first, second] = [await argus.call(RUN, args), await argus.call(RUN, args)];
    expect(first.action).toContain('1. Ramp A:L from 0 to 2');
    iocs.set('A:L', 0.5);
    expect((await argus.call(RUN, { ...args, confirmation_id: first.confirmation_id })).complete).toBe(true);
    expect(first.action).toContain(`SHA-256 ${audit()[0].sha256}`);
    appendFileSync(join(folder, 'procedures/p.yaml'), '.5');
    expect((await argus.call(RUN, { ...args, confirmation_id: second.confirmation_id })).code).toBe(
      'confirmation_invalid',
    );
  });
});

describe('steps', () => {
  test('write a value as it is spelt, and show it as the PV will hold it', async () => {
    const { argus, puts } = await startMachine({
      records: {
        TEXT: '',
        A: { value: 0, units: 'A' },
        GAIN: { value: '5.0', choices: ['1.0', '2.0', '5.0'] },
      },
      files: procedure(`steps:
  - { do: set, pv: TEXT, value: 007 }
  - { do: set, pv: TEXT, value: 1.10 }
  - { do: set, pv: GAIN, value: 1.0 }
  - { do: set, pv: A, value: 0x10 }
  - { do: set, pv: A, value: 2.50 }
  - { do: ramp, pv: A, to: 3.50, step: 1.0, interval_s: 0 }`),
      env: { ARGUS_CONFIRM_WRITES: 'always' },
    });
    const { action } = await argus.call(RUN, { name: 'p' });
    expect(action).toMatch(/TEXT to "007".*GAIN to "1\.0".*A to 2\.5 A.*from 2\.5 A/s);
    await argus.confirmed(RUN, { name: 'p' });
    expect(puts()).toEqual(['TEXT=007', 'TEXT=1.10', 'GAIN=0', 'A=16', 'A=2.5', 'A=3.5']);
  });

  test("are all checked first, a ramp's by its own size, and count once against a rate", async () => {
    const ramp = (step: number) =>
      `${HEAD}steps:\n  - { do: set, pv: B, value: 1 }\n  - { do: ramp, pv: A, to: 0.6, step: ${step}, interval_s: 0 }`;
    const { argus, puts } = await startMachine({
      files: {
        'procedures/fine.yaml': ramp(0.2),
        'procedures/coarse.yaml': ramp(0.3),
        'site.yaml':
          'write_policy: { rules: [{ match: A, max_step: 0.2, rate: { writes: 1, seconds: 60 } }] }',
      },
      records: { A: 0, B: 0 },
    });
    expect((await argus.call(RUN, { name: 'coarse' })).code).toBe('pv_write_rejected');
    await argus.call(RUN, { name: 'fine' });
    expect(puts()).toEqual(['B=1', 'A=0.2', 'A=0.4', 'A=0.6']);
    expect((await argus.call(RUN, { name: 'fine' })).message).toContain('rate limit');
  });

  test('never switch off a supply under current, and abort steps end at their first failure', async () => {
    const { argus, puts } = await startMachine({
      files: procedure(`steps:
  - { do: set, pv: 'SR:Q1:STATE_SP.VAL', value: 0 }
on_abort:
  - { do: set, pv: 'SR:Q1:CURRENT_SP', value: 0 }
  - { do: wait_until, pv: 'SR:Q1:CURRENT_RB', below: 1, timeout_s: 0.1 }
  - { do: set, pv: 'SR:Q1:CURRENT_SP', value: 1 }`),
      records: supply('Q1', { stuck: true }),
    });
    expect(await argus.call(RUN, { name: 'p' })).toMatchObject({
      state: 'failed',
      complete: false,
      result: expect.stringMatching(/carry current.*abort steps did not finish/),
    });
    expect(puts()).toEqual(['SR:Q1:CURRENT_SP=0']);
  });

  test('take a supply whose current has fallen silent for a supply still', async () => {
    const { 'SR:Q1:CURRENT_RB': readback, 'SR:Q1:STATE_SP': command } = supply('Q1');
    const { argus, puts, iocs } = await startMachine({
      files: procedure(`steps:
  - { do: check, pv: 'SR:Q1:CURRENT_RB', above: 0 }
  - { do: set, pv: CUT, value: true }
  - { do: set, pv: 'SR:Q1:STATE_SP', value: 'OFF' }`),
      iocs: [
        {
          name: 'main',
          records: {
            'SR:Q1:STATE_SP': command,
            CUT: { value: 0, choices: ['No', 'Yes'], onPut: () => iocs.ioc('meter').stop() },
          },
        },
        { name: 'meter', records: { 'SR:Q1:CURRENT_RB': readback } },
      ],
    });
    expect((await argus.call(RUN, { name: 'p' })).reason).toContain('may still carry current');
    expect(puts()).toEqual(['CUT=1']);
  });

  test('take a snapshot, restart an IOC and write to the logbook', async () => {
    const { argus, olog } = await startMachine({
      files: procedure(`steps:
  - { do: snapshot, configuration: /Ring/Set }
  - { do: restart_ioc, pod: magnets-0, namespace: ring }
  - { do: log, text: Restarted the magnet IOC, logbooks: [operations] }`),
      records: { A: 3 },
      saveRestore: golden({ A: 1 }),
      kubernetes: { namespace: 'ring', iocs: [{ name: 'magnets' }] },
      olog: {},
    });
    expect(await argus.call(RUN, { name: 'p' })).toMatchObject({ state: 'completed', steps: { length: 3 } });
    expect((await argus.call('search_snapshots', { configuration: '/Ring/Set' })).snapshot_count).toBe(2);
    expect(olog.entries).toMatchObject([{ title: 'Restarted the magnet IOC' }]);
  });
});

describe('jobs', () => {
  test('hold their PVs under any name, and run their abort steps when cancelled', async () => {
    const { argus, job_id, iocs, audit } = await startSlowRamp();
    expect(await argus.call('set_pv', { pv_name: 'ALIAS.VAL', value: 1 })).toMatchObject({
      code: 'busy',
      job_id,
    });
    expect((await argus.call(RUN, { name: 'p' })).code).toBe('busy');
    expect(await argus.call('job_status', { job_id })).toMatchObject({
      state: 'running',
      steps_done: 1,
      steps_total: 2,
    });

    expect(await argus.call('cancel_job', { job_id })).toMatchObject({
      state: 'cancelled',
      abort_steps: { length: 1 },
    });
    expect(iocs.get('FLAG')).toBe(-1);
    expect(audit()).toContainEqual(
      expect.objectContaining({ id: audit()[0].id, event: 'job_ended', state: 'cancelled' }),
    );
    expect((await argus.call('set_pv', { pv_name: 'A', value: 1 })).verified).toBe(true);
    expect((await argus.call('cancel_job', { job_id })).state).toBe('cancelled');
    expect((await argus.call('cancel_job', { job_id: '../x' })).code).toBe('job_not_found');
  });

  test('are seen and cancelled from another server on the same store, with no confirmation', async () => {
    const { settings, job_id, iocs } = await startSlowRamp();
    const other = await startArgus({ ...settings, ARGUS_CONFIRM_WRITES: 'always' });
    onTestFinished(other.close);
    expect((await other.call('job_status')).jobs).toMatchObject([{ job_id, state: 'running' }]);
    expect((await other.call('set_pv', { pv_name: 'A', value: 1 })).code).toBe('busy');
    expect((await other.call('cancel_job', { job_id })).state).toBe('cancelled');
    expect(iocs.get('FLAG')).toBe(-1);
  });

  test('of two that race for a PV, one runs', async () => {
    const { argus } = await startMachine({ files: SLOW_RAMP, records: { A: 0, FLAG: 0 } });
    const answers = await Promise.all([1, 2].map(() => argus.call(RUN, { name: 'p', wait_s: 0 })));
    expect(answers.map(({ state, code }) => code ?? state).sort()).toEqual(['busy', 'running']);
  });

  test('a ramp stops when something else moves its PV', async () => {
    const { argus, job_id, iocs } = await startSlowRamp();
    iocs.set('A', { onPut: (_, records) => void setTimeout(() => records.set('A', -50), 50) });
    expect(await argus.call('job_status', { job_id, wait_s: 10 })).toMatchObject({
      state: 'failed',
      reason: expect.stringContaining('-50'),
    });
  });

  test('write nothing more, not even abort steps, once their lease has run out', async () => {
    const { argus, job_id, iocs } = await startSlowRamp();
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 60_000 });
    onTestFinished(() => void vi.useRealTimers());
    expect((await argus.call('job_status', { job_id, wait_s: 10 })).state).toBe('interrupted');
    expect(iocs.get('FLAG')).toBe(1);
  });

  test('are stopped in order at shutdown', async () => {
    const { argus, settings, job_id, iocs } = await startSlowRamp();
    await argus.close();
    expect(iocs.get('FLAG')).toBe(-1);
    const next = await startArgus(settings);
    onTestFinished(next.close);
    expect(await next.call('job_status', { job_id })).toMatchObject({
      state: 'interrupted',
      reason: expect.stringContaining('shut down'),
    });
  });

  test('can be cancelled while the audit log is broken, which then still gets their end', async () => {
    const { argus, job_id, iocs } = await startSlowRamp();
    const log = join(argus.stateFolder, 'audit.jsonl');
    renameSync(log, `${log}.1`);
    mkdirSync(log);
    expect((await argus.call('cancel_job', { job_id })).state).toBe('cancelled');
    expect(iocs.get('FLAG')).toBe(-1);
    rmSync(log, { recursive: true });
    await expect.poll(() => auditRecords(argus), { timeout: 5000 }).toMatchObject([{ event: 'job_ended' }]);
  });

  test('that end while the store is broken do not pass for those of a dead server', async () => {
    const { argus, settings, job_id } = await startSlowRamp();
    const jobs = join(argus.stateFolder, 'jobs');
    renameSync(jobs, `${jobs}.away`);
    writeFileSync(jobs, '');
    expect((await argus.call('job_status', { job_id, wait_s: 10 })).state).toBe('failed');
    expect((await argus.call('job_status', { job_id })).state).toBe('failed');
    rmSync(jobs);
    renameSync(`${jobs}.away`, jobs);
    const other = await startArgus(settings);
    onTestFinished(other.close);
    const stateSeen = async () => (await other.call('job_status', { job_id })).state;
    await expect.poll(stateSeen, { timeout: 5000 }).toBe('failed');
  });

  test('write nothing when their record cannot be stored', async () => {
    const env = { ARGUS_STATE_DIR: scratchFolder({ jobs: 'a file in the place of the folder' }) };
    const { argus, puts } = await startMachine({ files: SLOW_RAMP, records: { A: 0, FLAG: 0 }, env });
    expect((await argus.call(RUN, { name: 'p' })).code).toBe('store_unavailable');
    expect(puts()).toEqual([]);
    expect((await argus.call('set_pv', { pv_name: 'A', value: 1 })).verified).toBe(true);
  });

  test('a damaged record hides no other', async () => {
    const env = {
      ARGUS_STATE_DIR: scratchFolder({
        'jobs/job-1.json': '{"version":',
        'jobs/job-2.json': '{"version":2}',
      }),
    };
    const { argus } = await startMachine({ env });
    expect((await argus.call('job_status')).jobs).toMatchObject([
      { job_id: 'job-2', error: expect.any(String) },
      { job_id: 'job-1' },
    ]);
  });
});

// Restores, magnet sets and procedures, judged by what a real IOC holds afterwards.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { GOLDEN, golden, startMachine } from '../operations/support.js';
import { spawnArgus } from '../support/argus.js';
import { startIoc } from './support/ioc.js';

const RESTORE = 'restore_saverestore_snapshot';
const RUN = 'execute_procedure';
const STATES = 'field(ZRST, "Off") field(ONST, "On") field(TWST, "Standby")';

const ao = (name: string, value: number, more = '') =>
  `record(ao, "${name}") { field(VAL, ${value}) field(PINI, YES) ${more} }\n`;

/** Its current moves by `slew` amperes every 0.1 s, and AT_SWITCH notes it whenever a state is commanded. */
const supply = (prefix: string, slew: number) => `
${ao(`${prefix}:CURRENT_SP`, 20, 'field(DRVL, -50) field(DRVH, 50) field(EGU, "A")')}
record(calc, "${prefix}:CURRENT_RB") {
  field(VAL, 20) field(SCAN, ".1 second") field(PINI, YES) field(INPA, "${prefix}:CURRENT_SP")
  field(CALC, "VAL+MAX(-${slew},MIN(${slew},A-VAL))")
}
record(mbbo, "${prefix}:STATE_SP") { ${STATES} field(VAL, 1) field(PINI, YES) field(FLNK, "${prefix}:STATE_RB") }
record(mbbi, "${prefix}:STATE_RB") { ${STATES} field(INP, "${prefix}:STATE_SP") field(FLNK, "${prefix}:AT_SWITCH") }
record(ai, "${prefix}:AT_SWITCH") { field(INP, "${prefix}:CURRENT_RB") }
`;

async function ioc(db: string, pva = false) {
  const started = await startIoc({ db, pva });
  onTestFinished(() => started.close());
  const numbers = async (...names: string[]) => (await started.caget(...names)).split('\n').map(Number);
  return { ...started, numbers };
}

const RAMP = {
  'procedures/ramp.yaml': `version: 1
description: A slow ramp
steps:
  - { do: set, pv: FLAG, value: 1 }
  - { do: ramp, pv: A, to: 1000, step: 1, interval_s: 0.3 }
on_abort:
  - { do: set, pv: FLAG, value: -1 }
`,
};
const RAMP_DB = ao('A', 0) + ao('FLAG', 0);

test.each(['caEnv', 'pvaEnv'])(
  '2,000 PVs are restored, and undo brings every one back (%s)',
  async (protocol) => {
    const names = Array.from({ length: 2000 }, (_, n) => `SR:PV${n}`);
    const real = await ioc(names.map((name, n) => ao(name, n)).join(''), true);
    const { argus } = await startMachine({
      env: real[protocol],
      saveRestore: golden(Object.fromEntries(names.map((name, n) => [name, n + 0.5]))),
    });
    const result = await argus.confirmed(RESTORE, GOLDEN);
    expect(result).toMatchObject({ verified: true, pvs_written: 2000 });
    expect(await real.numbers(...names)).toEqual(names.map((_, n) => n + 0.5));
    expect(await argus.confirmed(RESTORE, { snapshot: result.undo })).toMatchObject({
      verified: true,
      pvs_written: 2000,
    });
    expect(await real.numbers(...names)).toEqual(names.map((_, n) => n));
  },
);

test.each(['caEnv', 'pvaEnv'])(
  'a snapshot of every kind of value survives the round trip (%s)',
  async (protocol) => {
    const real = await ioc(
      `${ao('AO', 0.1)}
    record(longout, "LONG") { field(VAL, -7) field(PINI, YES) }
    record(bo, "BO") { field(VAL, 0) field(PINI, YES) }
    record(mbbo, "MODE") { ${STATES} field(VAL, 2) field(PINI, YES) }
    record(stringout, "TEXT") { field(VAL, "12") field(PINI, YES) }
    record(waveform, "FLOATS") { field(FTVL, FLOAT) field(NELM, 8) }
    record(waveform, "CHARS") { field(FTVL, CHAR) field(NELM, 64) }`,
      true,
    );
    const pvs = ['AO', 'LONG', 'BO', 'MODE', 'TEXT', 'FLOATS', 'CHARS'];
    await real.caput('-a', 'FLOATS', '2', '0.1', '0.2');
    await real.caput('-S', 'CHARS', '5 µm');
    const before = await real.caget(...pvs);
    const { argus } = await startMachine({
      env: real[protocol],
      saveRestore: { configurations: [{ path: '/Ring/Set', pvs: pvs.map((pvName) => ({ pvName })) }] },
    });
    expect((await argus.call('take_saverestore_snapshot', { configuration: '/Ring/Set' })).verified).toBe(
      true,
    );
    expect(await argus.call('compare_snapshot', GOLDEN)).toMatchObject({
      equal: true,
      differences: [],
      not_compared: [],
    });
    for (const pv of pvs) await real.caput(pv, '1');
    expect(await argus.confirmed(RESTORE, GOLDEN)).toMatchObject({ verified: true, pvs_written: pvs.length });
    expect(await real.caget(...pvs)).toBe(before);
  },
);

test('undo empties a waveform again that has room for one element', async () => {
  const real = await ioc('record(waveform, "ONE") { field(FTVL, DOUBLE) field(NELM, 1) }');
  const { argus } = await startMachine({ env: real.caEnv, saveRestore: golden({ ONE: [5] }) });
  const { undo, verified } = await argus.confirmed(RESTORE, GOLDEN);
  expect([verified, await real.numbers('ONE.NORD')]).toEqual([true, [1]]);
  expect(await argus.confirmed(RESTORE, { snapshot: undo })).toMatchObject({ verified: true, failed: [] });
  expect(await real.numbers('ONE.NORD')).toEqual([0]);
});

test('a snapshot or a procedure that changed after its preview is refused', async () => {
  const real = await ioc(RAMP_DB);
  const { argus, saveRestore, folder } = await startMachine({
    env: { ...real.env, ARGUS_CONFIRM_WRITES: 'always' },
    saveRestore: golden({ A: 5 }),
    files: RAMP,
  });
  const [restore, run] = [await argus.call(RESTORE, GOLDEN), await argus.call(RUN, { name: 'ramp' })];
  saveRestore.tree.at('/Ring/Set/golden').items[0].value.value = 6;
  appendFileSync(join(folder, 'procedures/ramp.yaml'), '  - { do: set, pv: A, value: 0 }\n');
  expect((await argus.call(RESTORE, { ...GOLDEN, confirmation_id: restore.confirmation_id })).code).toBe(
    'confirmation_invalid',
  );
  expect((await argus.call(RUN, { name: 'ramp', confirmation_id: run.confirmation_id })).code).toBe(
    'confirmation_invalid',
  );
  expect(await real.numbers('A', 'FLAG')).toEqual([0, 0]);
});

test('an IOC that dies half-way gives an exact list of what was and was not written', async () => {
  const survivor = await ioc(ao('SAFE', 0));
  const doomed = await ioc(
    `record(ao, "SLOW") { field(FLNK, "DELAY") }
    record(calcout, "DELAY") { field(CALC, "1") field(ODLY, 60) }
    ${supply('Q1', 5)}`,
  );
  const { argus } = await startMachine({
    env: { ...survivor.env, EPICS_CA_ADDR_LIST: `${survivor.caAddress} ${doomed.caAddress}` },
    saveRestore: golden({
      SAFE: 1,
      SLOW: 1,
      'Q1:CURRENT_SP': 5,
      'Q1:STATE_SP': { index: 1, labels: ['Off', 'On'] },
    }),
  });
  const restoring = argus.confirmed(RESTORE, GOLDEN);
  await vi.waitUntil(async () => (await doomed.caget('SLOW')) === '1', 10_000);
  await doomed.stop();
  const { verified, written, failed } = await restoring;
  expect({ verified, written }).toEqual({ verified: false, written: ['SAFE'] });
  expect(failed.map(({ pv_name, outcome }) => `${pv_name} ${outcome}`)).toEqual([
    'SLOW unknown',
    'Q1:CURRENT_SP not_written',
  ]);
  expect(await survivor.numbers('SAFE')).toEqual([1]);
});

test.each(['caEnv', 'pvaEnv'])('a supply goes off only once its current is gone (%s)', async (protocol) => {
  const real = await ioc(supply('Q1', 5) + supply('STUCK', 0), true);
  const { argus } = await startMachine({
    env: real[protocol],
    saveRestore: golden({ 'Q1:CURRENT_SP': 1, 'STUCK:CURRENT_SP': 1 }),
  });
  const result = await argus.confirmed('apply_magnet_set', {
    action: 'standby',
    configuration: '/Ring/Set',
    timeout_s: 2,
  });
  expect(result).toMatchObject({ completed: 1, not_switched_off_still_delivering_current: ['STUCK'] });
  expect(await real.caget('Q1:STATE_RB', 'Q1:AT_SWITCH', 'STUCK:STATE_RB')).toBe('Standby\n0\nOn');
});

test.each(['caEnv', 'pvaEnv'])(
  'a supply stays on when its readback goes INVALID or disconnects on the way down (%s)',
  async (protocol) => {
    const real = await ioc(
      supply('BLIND', 0) + supply('CUT', 0).replaceAll('CUT:CURRENT_RB', 'CUT:UNUSED'),
      true,
    );
    const meter = await ioc(ao('CUT:CURRENT_RB', 20), true);
    const list = protocol === 'caEnv' ? 'EPICS_CA_ADDR_LIST' : 'EPICS_PVA_ADDR_LIST';
    const { argus } = await startMachine({
      env: { ...real[protocol], [list]: `${real.env[list]} ${meter.env[list]}` },
      saveRestore: golden({ 'BLIND:CURRENT_SP': 1, 'CUT:CURRENT_SP': 1 }),
    });
    const standby = { action: 'standby', configuration: '/Ring/Set', timeout_s: 3, wait_s: 0 };
    const { job_id } = await argus.confirmed('apply_magnet_set', standby);
    await real.caput('BLIND:CURRENT_RB.LLSV', 'INVALID');
    await real.caput('BLIND:CURRENT_RB.CALC', '0');
    await meter.stop();
    expect(await argus.call('job_status', { job_id, wait_s: 20 })).toMatchObject({
      not_switched_off_still_delivering_current: ['BLIND', 'CUT'],
      readbacks_of_incomplete: { BLIND: { current: '0 (INVALID)' }, CUT: { current: 'not answering' } },
    });
    expect(await real.caget('BLIND:STATE_SP', 'CUT:STATE_SP')).toBe('On\nOn');
  },
);

test('a cancelled ramp stops within one step, and runs its abort steps', async () => {
  const real = await ioc(RAMP_DB);
  const { argus } = await startMachine({ env: real.env, files: RAMP });
  const { job_id } = await argus.call(RUN, { name: 'ramp', wait_s: 1 });
  const { value: before } = await argus.call('get_pv', { pv_name: 'A' });
  expect((await argus.call('cancel_job', { job_id })).state).toBe('cancelled');
  await sleep(700);
  const [reached, flag] = await real.numbers('A', 'FLAG');
  expect([before, before + 1]).toContain(reached);
  expect(flag).toBe(-1);
});

test('a killed server leaves a true record, and its job never resumes', async () => {
  const real = await ioc(RAMP_DB);
  const { argus, settings } = await startMachine({ env: real.env, files: RAMP });
  const doomed = await spawnArgus(settings);
  onTestFinished(doomed.close);
  const { job_id, ...started } = await doomed.call(RUN, { name: 'ramp', wait_s: 0 });
  expect(started).toMatchObject({ status: 'success', state: 'running' });
  await vi.waitUntil(async () => (await argus.call('job_status', { job_id })).progress, 10_000);
  process.kill(doomed.pid, 'SIGKILL');

  const status = await argus.call('job_status', { job_id, wait_s: 10 });
  expect(status).toMatchObject({
    state: 'interrupted',
    steps_done: 1,
    last_finished_step: expect.stringContaining('Set FLAG to 1'),
    current_step: expect.stringContaining('Ramp A'),
  });
  await sleep(700);
  const recorded = Number(/wrote (\d+)/.exec(status.progress)[1]);
  const [reached, flag] = await real.numbers('A', 'FLAG');
  expect([recorded, recorded + 1]).toContain(reached);
  expect(flag).toBe(1);
  expect((await argus.call('set_pv', { pv_name: 'A', value: 0 })).verified).toBe(true);
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { GOLDEN, golden, saved, startMachine, supply } from './support.js';

const RESTORE = 'restore_saverestore_snapshot';

describe('a restore', () => {
  test('previews, writes only what differs, skips what it must, and can be undone', async () => {
    const values = {
      A: 5,
      SAME: 1,
      TEXT: 'new',
      WAVE: [1, 2],
      MODE: saved('ON'),
      NULL: null,
      BAD: 9,
      LOCKED: 9,
    };
    const pvs = Object.keys(values).map((pvName) => ({ pvName, readOnly: pvName === 'LOCKED' }));
    const { argus, puts, iocs, audit, saveRestore } = await startMachine({
      saveRestore: golden(values, { pvs, invalid: ['BAD'] }),
      records: {
        A: 1,
        SAME: { value: 1, readOnly: true },
        TEXT: 'old',
        WAVE: [7, 8, 9],
        MODE: { value: 1, choices: ['ON', 'OFF'] },
        NULL: 0,
        BAD: 0,
        LOCKED: 0,
      },
    });
    const preview = await argus.call(RESTORE, GOLDEN);
    expect(preview.action).toContain('A from 1 to 5');
    expect(preview.action).toMatch(/NULL \(null.*BAD \(INVALID.*LOCKED \(read-only/);
    expect(puts()).toEqual([]);

    const result = await argus.call(RESTORE, { ...GOLDEN, confirmation_id: preview.confirmation_id });
    expect(result).toMatchObject({
      state: 'completed',
      verified: true,
      pvs_written: 4,
      failed: [],
      snapshot: { name: 'golden' },
    });
    expect(result.changed_before_restore).toContainEqual({
      pv_name: 'A',
      equal: false,
      saved: 5,
      live: 1,
      delta: -4,
    });
    expect(puts()).toEqual(['A=5', 'TEXT=new', 'WAVE=1,2', 'MODE=0']);
    expect(audit().map(({ event }) => event)).toEqual(['intent', 'job_ended', 'outcome']);
    expect(saveRestore.service.requests.every(({ method }) => method === 'GET')).toBe(true);

    expect(await argus.confirmed(RESTORE, { snapshot: result.undo })).toMatchObject({
      verified: true,
      pvs_written: 4,
    });
    expect(['A', 'TEXT', 'WAVE', 'MODE'].map((name) => iocs.get(name))).toEqual([1, 'old', [7, 8, 9], 1]);
  });

  test('has stored the present values by its first write', async () => {
    let record: unknown;
    const onPut = async () => {
      const [{ job_id }] = (await argus.call('job_status')).jobs;
      record = JSON.parse(readFileSync(join(argus.stateFolder, 'jobs', `${job_id}.json`), 'utf8'));
    };
    const { argus } = await startMachine({
      saveRestore: golden({ A: 5 }),
      records: { A: { value: 1, onPut } },
    });
    await argus.confirmed(RESTORE, GOLDEN);
    expect(record).toMatchObject({
      version: 1,
      state: 'running',
      current_step: 'Write 1 PV',
      previous_values: { A: { value: 1 } },
    });
  });

  test('is refused whole by one bad value, which exclude leaves out', async () => {
    const { argus, puts } = await startMachine({
      saveRestore: golden({ A: 5, HIGH: 50, DENIED: 5 }),
      records: { A: 1, HIGH: { value: 1, fields: { DRVL: 0, DRVH: 10 } }, DENIED: 1 },
      files: { 'site.yaml': 'write_policy: { deny: DENIED }' },
    });
    expect(await argus.call(RESTORE, GOLDEN)).toMatchObject({
      code: 'pv_write_rejected',
      message: expect.stringMatching(/DENIED.*HIGH.*exclude/),
    });
    expect((await argus.call(RESTORE, { ...GOLDEN, exclude: ['HIGH', 'DENYED'] })).code).toBe(
      'validation_error',
    );
    expect(
      (await argus.confirmed(RESTORE, { ...GOLDEN, exclude: ['HIGH', 'ca://DENIED.VAL'] })).verified,
    ).toBe(true);
    expect(puts()).toEqual(['A=5']);
  });

  test('is not verified when a PV is silent, refuses or does not keep its value', async () => {
    const { argus } = await startMachine({
      saveRestore: golden({ A: 5, DEAD: 5, REFUSING: 5, BOUNCY: 5 }),
      records: {
        A: 1,
        REFUSING: { value: 1, onPut: () => Promise.reject(new Error('refused')) },
        BOUNCY: { value: 1, onPut: (_, iocs) => iocs.set('BOUNCY', 2) },
      },
    });
    const result = await argus.confirmed(RESTORE, GOLDEN);
    expect(result).toMatchObject({
      status: 'success',
      state: 'failed',
      verified: false,
      written: ['A'],
      not_answering: ['DEAD'],
    });
    expect(result.failed.map(({ pv_name, outcome }) => `${pv_name} ${outcome}`)).toEqual([
      'REFUSING not_written',
      'BOUNCY differs',
      'DEAD not_written',
    ]);
  });

  test('tells a put that was acknowledged before its IOC died from one that never was', async () => {
    const die = () => sleep(100).then(() => iocs.ioc('main').stop());
    const { argus, iocs } = await startMachine({
      saveRestore: golden({ TAKEN: 5, FATAL: 5 }),
      records: { TAKEN: 1, FATAL: { value: 1, onPut: die } },
    });
    expect(await argus.confirmed(RESTORE, GOLDEN)).toMatchObject({
      state: 'failed',
      verified: false,
      summary: expect.stringContaining('1 written but not verified'),
      pvs_written: 1,
      written: ['TAKEN'],
      not_verified: ['TAKEN'],
      failed: [{ pv_name: 'FATAL', outcome: 'unknown' }],
    });
  });

  test('binds the snapshot, and not the live values', async () => {
    const { argus, saveRestore, iocs } = await startMachine({
      saveRestore: golden({ A: 5 }),
      records: { A: 1 },
    });
    const [first, second] = [await argus.call(RESTORE, GOLDEN), await argus.call(RESTORE, GOLDEN)];
    iocs.set('A', 2);
    expect((await argus.call(RESTORE, { ...GOLDEN, confirmation_id: first.confirmation_id })).verified).toBe(
      true,
    );
    saveRestore.tree.addSnapshot('/Ring/Set', { name: 'newer', values: { A: 6 } });
    expect((await argus.call(RESTORE, { ...GOLDEN, confirmation_id: second.confirmation_id })).code).toBe(
      'confirmation_invalid',
    );
    expect(iocs.get('A')).toBe(5);
  });

  test('is not verified when one of its writes changes a PV that was as saved', async () => {
    const { argus } = await startMachine({
      saveRestore: golden({ GAIN: 1, MODE: 2 }),
      records: { GAIN: 1, MODE: { value: 1, onPut: (_, iocs) => iocs.set('GAIN', 0) } },
    });
    expect(await argus.confirmed(RESTORE, GOLDEN)).toMatchObject({
      verified: false,
      written: ['MODE'],
      failed: [{ pv_name: 'GAIN', outcome: 'differs' }],
    });
  });

  test('is undone even if a PV held NaN before', async () => {
    const { argus, iocs } = await startMachine({
      saveRestore: golden({ A: 5, BLANK: 5 }),
      records: { A: 1, BLANK: Number.NaN },
    });
    const { undo } = await argus.confirmed(RESTORE, GOLDEN);
    expect((await argus.confirmed(RESTORE, { snapshot: undo })).skipped).toMatchObject([
      { pv_name: 'BLANK' },
    ]);
    expect(iocs.get('A')).toBe(1);
  });

  test('takes a composite', async () => {
    const { argus, puts, saveRestore } = await startMachine({
      saveRestore: golden({ A: 5 }),
      records: { A: 1, B: 1 },
    });
    saveRestore.tree.addConfiguration({ path: '/Ring/Other', snapshots: [{ name: 'b', values: { B: 6 } }] });
    const { fields } = saveRestore.tree.addComposite('/Ring/Both', ['/Ring/Set/golden', '/Ring/Other/b']);
    await argus.confirmed(RESTORE, { snapshot: fields.uniqueId });
    expect(puts()).toEqual(['A=5', 'B=6']);
  });
});

describe('a restore of magnet supplies', () => {
  const OFF_AT_TEN = golden({ 'SR:Q1:STATE_SP': saved('OFF'), 'SR:Q1:CURRENT_SP': 10 });

  test('goes through the phases, there and back', async () => {
    const { argus, puts, iocs } = await startMachine({
      saveRestore: golden({ 'SR:Q1:STATE_SP': saved('OFF') }),
      records: supply('Q1'),
    });
    const { undo, verified } = await argus.confirmed(RESTORE, GOLDEN);
    expect(verified).toBe(true);
    expect((await argus.confirmed(RESTORE, { snapshot: undo })).verified).toBe(true);
    expect(puts()).toEqual([
      'SR:Q1:CURRENT_SP=0',
      'SR:Q1:STATE_SP=0',
      'SR:Q1:STATE_SP=1',
      'SR:Q1:CURRENT_SP=10',
    ]);
    expect(iocs.get('SR:Q1:CURRENT_RB')).toBe(10);
  });

  test('leaves on a supply that still carries current, and says where its setpoint is', async () => {
    const { argus, puts } = await startMachine({
      saveRestore: OFF_AT_TEN,
      records: supply('Q1', { stuck: true }),
    });
    const { verified, failed } = await argus.confirmed(RESTORE, { ...GOLDEN, timeout_s: 0.1 });
    expect(puts()).toEqual(['SR:Q1:CURRENT_SP=0']);
    expect(verified).toBe(false);
    expect(failed).toContainEqual({
      pv_name: 'SR:Q1:STATE_SP',
      outcome: 'not_written',
      error: expect.stringContaining('10 A'),
    });
    expect(failed).toContainEqual({
      pv_name: 'SR:Q1:CURRENT_SP',
      outcome: 'differs',
      error: expect.stringContaining('Left at 0 A'),
    });
  });

  test('does not say that a setpoint is at 0 A when the IOC refused that', async () => {
    const { argus, iocs } = await startMachine({ saveRestore: OFF_AT_TEN, records: supply('Q1') });
    iocs.set('SR:Q1:CURRENT_SP', { value: 20, onPut: () => Promise.reject(new Error('refused')) });
    const { failed } = await argus.confirmed(RESTORE, GOLDEN);
    expect(failed.map(({ outcome }) => outcome)).toEqual(['not_written', 'not_written']);
  });

  test('awaits the readback of a supply whose state is not in the snapshot', async () => {
    const names = ['GOOD', 'STUCK', 'IDLE', 'STATELESS'].map((name) => `SR:${name}:CURRENT_SP`);
    const { argus } = await startMachine({
      saveRestore: golden(Object.fromEntries(names.map((name) => [name, 5]))),
      records: {
        ...supply('GOOD'),
        ...supply('STUCK', { stuck: true }),
        ...supply('IDLE', { state: 'OFF' }),
        'SR:STATELESS:CURRENT_SP': 1,
      },
    });
    expect(await argus.confirmed(RESTORE, { ...GOLDEN, timeout_s: 0.1 })).toMatchObject({
      verified: false,
      pvs_written: 4,
      failed: [{ pv_name: 'SR:STUCK:CURRENT_RB', outcome: 'not_following' }],
      notes: [expect.stringContaining('SR:IDLE is "OFF"')],
    });
  });

  test('warns of a polarity that it would reverse under current', async () => {
    const { argus } = await startMachine({
      saveRestore: golden({ 'SR:Q1:POLARITY_SP': -1 }),
      records: { ...supply('Q1'), 'SR:Q1:POLARITY_SP': 1 },
    });
    expect((await argus.call(RESTORE, GOLDEN)).action).toContain('SR:Q1:CURRENT_RB is 10 A');
  });

  const WITH_READBACKS = {
    pvs: ['STATE', 'CURRENT'].map((pv) => ({ pvName: `SR:Q1:${pv}_SP`, readbackPvName: `SR:Q1:${pv}_RB` })),
  };

  test('drives no current through a supply that ignored the command to go off, even on a second try', async () => {
    const { argus, puts } = await startMachine({
      saveRestore: OFF_AT_TEN,
      records: supply('Q1', { ignoresCommands: true }),
    });
    const restore = () => argus.confirmed(RESTORE, { ...GOLDEN, timeout_s: 0.1 });
    expect((await restore()).verified).toBe(false);
    expect(await restore()).toMatchObject({
      verified: false,
      failed: [{ pv_name: 'SR:Q1:CURRENT_SP', outcome: 'not_written' }],
    });
    expect(puts()).toEqual(['SR:Q1:CURRENT_SP=0', 'SR:Q1:STATE_SP=0']);
  });

  test('sets the current of a supply that was on when saved, whatever its last command was', async () => {
    const values = { 'SR:Q1:STATE_SP': saved('OFF'), 'SR:Q1:STATE_RB': saved('ON'), 'SR:Q1:CURRENT_SP': 5 };
    const { argus, puts, iocs } = await startMachine({
      saveRestore: golden(values, WITH_READBACKS),
      records: supply('Q1'),
    });
    iocs.set('SR:Q1:STATE_SP', 'OFF');
    expect((await argus.confirmed(RESTORE, GOLDEN)).verified).toBe(true);
    expect(puts()).toEqual(['SR:Q1:CURRENT_SP=5']);
  });

  test('says that a supply has tripped, although its setpoints are as saved', async () => {
    const { argus, puts } = await startMachine({
      saveRestore: golden({ 'SR:Q1:STATE_SP': saved('ON'), 'SR:Q1:CURRENT_SP': 10 }, WITH_READBACKS),
      records: supply('Q1', { state: 'FAULT' }),
    });
    expect((await argus.confirmed(RESTORE, GOLDEN)).summary).toContain('SR:Q1:STATE_RB is "FAULT"');
    expect(puts()).toEqual([]);
  });

  test('says so too when the snapshot holds only its current', async () => {
    const pvs = WITH_READBACKS.pvs.slice(1);
    const { argus } = await startMachine({
      saveRestore: golden({ 'SR:Q1:CURRENT_SP': 10, 'SR:Q1:CURRENT_RB': 10 }, { pvs }),
      records: supply('Q1', { state: 'FAULT' }),
    });
    expect((await argus.confirmed(RESTORE, GOLDEN)).summary).toContain('SR:Q1:CURRENT_RB is 0 A');
  });

  test("is not verified while a supply's readback is silent", async () => {
    const { 'SR:Q1:CURRENT_RB': _, ...records } = supply('Q1', { stuck: true });
    const { argus } = await startMachine({
      saveRestore: golden({ 'SR:Q1:STATE_SP': saved('ON'), 'SR:Q1:CURRENT_SP': 5 }, WITH_READBACKS),
      records,
    });
    expect(await argus.confirmed(RESTORE, GOLDEN)).toMatchObject({
      verified: false,
      written: ['SR:Q1:CURRENT_SP'],
      failed: [{ pv_name: 'SR:Q1:CURRENT_RB', outcome: 'not_following' }],
    });
  });

  test('does not let a supply come on at an old, higher setpoint, and reads a state saved as a number', async () => {
    const { argus, puts } = await startMachine({
      saveRestore: golden({ 'SR:Q1:STATE_SP': 1, 'SR:Q1:CURRENT_SP': 2 }),
      records: supply('Q1', { state: 'OFF', current: 50 }),
    });
    expect((await argus.confirmed(RESTORE, GOLDEN)).verified).toBe(true);
    expect(puts()).toEqual(['SR:Q1:CURRENT_SP=0', 'SR:Q1:STATE_SP=1', 'SR:Q1:CURRENT_SP=2']);
  });

  test('does not zero a setpoint that is excluded', async () => {
    const { argus } = await startMachine({ saveRestore: OFF_AT_TEN, records: supply('Q1') });
    expect((await argus.call(RESTORE, { ...GOLDEN, exclude: ['SR:Q1:CURRENT_SP'] })).code).toBe(
      'pv_write_rejected',
    );
  });

  test('does not switch off a supply whose readback is silent, and takes no valve for a supply', async () => {
    const { 'SR:Q1:CURRENT_RB': _, ...records } = supply('Q1');
    const { argus, puts } = await startMachine({
      saveRestore: golden({ 'SR:Q1:STATE_SP': saved('OFF'), 'SR:V1:STATE_SP': saved('OFF') }),
      records: { ...records, 'SR:V1:STATE_SP': { value: 'ON', choices: ['OFF', 'ON'] } },
    });
    expect(await argus.confirmed(RESTORE, GOLDEN)).toMatchObject({
      verified: false,
      failed: [{ pv_name: 'SR:Q1:STATE_SP' }],
    });
    expect(puts()).toEqual(['SR:V1:STATE_SP=0']);
  });
});

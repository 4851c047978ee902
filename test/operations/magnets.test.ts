import { describe, expect, test } from 'vitest';
import { GOLDEN, golden, magnetInventory, saved, startMachine, supply } from './support.js';

const APPLY = 'apply_magnet_set';
const setOf = (targets: Record<string, [number, string]>) =>
  golden(
    Object.fromEntries(
      Object.entries(targets).flatMap(([name, [current, state]]) => [
        [`SR:${name}:CURRENT_SP`, current],
        [`SR:${name}:STATE_SP`, saved(state)],
      ]),
    ),
  );
const SET = { action: 'set', ...GOLDEN, timeout_s: 0.2 };

describe('magnet files', () => {
  test('are shown beside the live supplies', async () => {
    const { argus } = await startMachine({ records: { ...supply('Q1'), ...supply('Q2') } });
    const file_text = 'Name,Prefix,Current,State\nQ1,SR,12.5,on\nQ2,SR,500,FAULT\nQ3,SR,1,ON\nQ4,SR,x,ON';
    const result = await argus.call('check_magnet_file', { file_text });
    expect(result).toMatchObject({
      format: 'csv',
      magnets: 3,
      not_connected: ['Q3'],
      outside_limits: [expect.stringContaining('Q2')],
      problems_in_file: [expect.stringContaining('line 5')],
    });
    expect(result.rows[0]).toEqual({
      magnet: 'Q1',
      pv_prefix: 'SR:Q1',
      target_state: 'ON',
      target_current: 12.5,
      state_now: 'ON',
      current_setpoint_now: 10,
      current_readback_now: 10,
      connected: true,
    });
    expect(
      (await argus.call('check_magnet_file', { file_text: `${file_text}\nQ1,SR,1,ON` })).message,
    ).toContain('lines 2, 6');
    expect((await argus.call('check_magnet_file', { file_text: 'nothing here' })).code).toBe(
      'validation_error',
    );
  });

  test('take their prefixes from the inventory when they are .dat', async () => {
    const { argus } = await startMachine({ records: supply('Q1'), inventory: magnetInventory('Q1') });
    expect(await argus.call('check_magnet_file', { file_text: '1 q1 5 - 2\n2 Q9 5 + 1' })).toMatchObject({
      format: 'dat',
      rows: [{ pv_prefix: 'SR:Q1', target_current: -5, target_state: 'ON' }],
      problems_in_file: ['line 2: Q9 is not in the inventory'],
    });
  });

  test("are stored with the file's values, and can then be applied", async () => {
    const { argus, puts } = await startMachine({ records: supply('Q1', { state: 'OFF' }), saveRestore: {} });
    const draft = {
      file_text: 'Name;Prefix;Current;State\nQ1;SR;12,5;ON',
      name: 'Optics',
      folder: '/Magnets',
      create_folders: true,
    };
    const created = await argus.call('create_magnet_set', draft);
    expect(created).toMatchObject({
      configuration: { path: '/Magnets/Optics', created: true },
      folders_created: ['/Magnets'],
      verified: true,
      magnets: 1,
      pv_count: 2,
    });
    expect(puts()).toEqual([]);
    expect((await argus.call('create_magnet_set', draft)).code).toBe('saverestore_refused');
    expect(
      (await argus.confirmed(APPLY, { action: 'set', snapshot: created.snapshot.unique_id })).complete,
    ).toBe(true);
    expect(puts()).toEqual(['SR:Q1:STATE_SP=1', 'SR:Q1:CURRENT_SP=12.5']);
  });

  test('reuse a configuration only if it has the same PVs', async () => {
    const { argus } = await startMachine({ saveRestore: setOf({ Q1: [1, 'ON'] }) });
    const create = (row: string) =>
      argus.call('create_magnet_set', {
        file_text: `Name,Prefix,Current,State\n${row}`,
        name: 'Set',
        folder: '/Ring',
      });
    expect((await create('Q2,SR,1,ON')).message).toContain('other PVs');
    expect((await create('Q1,SR,2,ON')).configuration.created).toBe(false);
  });
});

describe('applying a set', () => {
  test('zeroes, then switches, then sets currents', async () => {
    const { argus, puts } = await startMachine({
      saveRestore: setOf({ A: [20, 'ON'], B: [0, 'OFF'], C: [10, 'ON'], D: [0, 'OFF'] }),
      records: {
        ...supply('A', { state: 'OFF', current: 0 }),
        ...supply('B'),
        ...supply('C'),
        ...supply('D', { state: 'STANDBY', current: 0 }),
      },
    });
    expect(await argus.confirmed(APPLY, SET)).toMatchObject({
      job_id: expect.any(String),
      complete: true,
      completed: 4,
      of: 4,
      already_at_target: ['C', 'D'],
      pv_writes: 4,
      action: 'set',
    });
    expect(puts()).toEqual(['SR:B:CURRENT_SP=0', 'SR:A:STATE_SP=1', 'SR:B:STATE_SP=0', 'SR:A:CURRENT_SP=20']);
  });

  test.each([
    ['still carries current', { value: 10 }],
    ['is INVALID', { value: 0, severity: 'INVALID', status: 'COMM' }],
    ['is NaN', { value: Number.NaN }],
  ])('never switches off a supply whose readback %s, whatever its state', async (_, readback) => {
    const { argus, puts } = await startMachine({
      saveRestore: setOf({ A: [0, 'OFF'], B: [0, 'OFF'] }),
      records: {
        ...supply('A', { stuck: true }),
        ...supply('B', { stuck: true, state: 'FAULT' }),
        'SR:A:CURRENT_RB': readback,
        'SR:B:CURRENT_RB': readback,
      },
    });
    expect(await argus.confirmed(APPLY, SET)).toMatchObject({
      status: 'success',
      complete: false,
      not_switched_off_still_delivering_current: ['A', 'B'],
    });
    expect(puts()).toEqual(['SR:A:CURRENT_SP=0', 'SR:B:CURRENT_SP=0']);
  });

  test('names each supply that does not arrive, and moves the others', async () => {
    const { argus, puts } = await startMachine({
      saveRestore: setOf({ DEAF: [5, 'ON'], STUCK: [5, 'ON'], GONE: [5, 'ON'], GOOD: [5, 'ON'] }),
      records: {
        ...supply('DEAF', { state: 'OFF', ignoresCommands: true }),
        ...supply('STUCK', { stuck: true }),
        ...supply('GOOD'),
      },
    });
    expect(await argus.confirmed(APPLY, SET)).toMatchObject({
      completed: 1,
      state_not_reached: ['DEAF'],
      current_not_within_tolerance: ['STUCK'],
      errors: { GONE: expect.stringContaining('not connected') },
      readbacks_of_incomplete: { STUCK: { current: 10, state: 'ON' } },
    });
    expect(puts()).not.toContain('SR:DEAF:CURRENT_SP=5');
  });

  test('refuses a target beyond the limits, even when pretuning is far from it', async () => {
    const { argus } = await startMachine({
      saveRestore: setOf({ A: [5, 'ON'], B: [101, 'ON'] }),
      records: { ...supply('A'), ...supply('B') },
    });
    expect((await argus.call(APPLY, SET)).code).toBe('pv_write_rejected');
    expect((await argus.call(APPLY, { ...SET, action: 'pretune', steps_left: 10 })).code).toBe(
      'pv_write_rejected',
    );
    expect((await argus.call(APPLY, { ...SET, magnets: ['Z'] })).message).toContain('A, B');
    expect(await argus.confirmed(APPLY, { ...SET, magnets: ['a'] })).toMatchObject({ complete: true, of: 1 });
  });

  test('pretunes: on at the first step, off at the last', async () => {
    const { argus, puts } = await startMachine({
      saveRestore: setOf({ A: [20, 'ON'], B: [0, 'OFF'] }),
      records: { ...supply('A', { state: 'OFF', current: 0 }), ...supply('B') },
    });
    const first = await argus.confirmed(APPLY, { ...SET, action: 'pretune', steps_left: 2 });
    expect(first).toMatchObject({ complete: true, steps_left_before: 2, steps_left_after: 1 });
    expect(first.logbook_suggestion).toBeUndefined();
    expect(puts()).toEqual(['SR:A:STATE_SP=1', 'SR:A:CURRENT_SP=10', 'SR:B:CURRENT_SP=5']);
    const last = await argus.confirmed(APPLY, { ...SET, action: 'pretune', steps_left: 1 });
    expect(last).toMatchObject({ steps_left_after: 0, logbook_suggestion: {} });
    expect(puts().slice(3)).toEqual(['SR:B:CURRENT_SP=0', 'SR:B:STATE_SP=0', 'SR:A:CURRENT_SP=20']);
  });

  test('standby is 0 A and STANDBY, and on keeps the current', async () => {
    const { argus, puts } = await startMachine({
      saveRestore: setOf({ A: [20, 'ON'] }),
      records: supply('A'),
    });
    await argus.confirmed(APPLY, { action: 'standby', configuration: '/Ring/Set' });
    await argus.confirmed(APPLY, { action: 'on', configuration: '/Ring/Set' });
    expect(puts()).toEqual(['SR:A:CURRENT_SP=0', 'SR:A:STATE_SP=2', 'SR:A:STATE_SP=1']);
  });

  test('holds its supplies while it waits, and writes nothing more once cancelled', async () => {
    const { argus, puts } = await startMachine({
      saveRestore: setOf({ A: [0, 'OFF'] }),
      records: supply('A', { stuck: true }),
    });
    const { job_id, state } = await argus.confirmed(APPLY, { ...SET, timeout_s: 30, wait_s: 0.3 });
    expect(state).toBe('running');
    expect(await argus.call('set_pv', { pv_name: 'SR:A:STATE_SP', value: 'OFF' })).toMatchObject({
      code: 'busy',
      job_id,
    });
    expect(await argus.call('cancel_job', { job_id })).toMatchObject({ state: 'cancelled', complete: false });
    expect(puts()).toEqual(['SR:A:CURRENT_SP=0']);
  });
});

test('archive_pvs requests only what is new and answers', async () => {
  const { argus } = await startMachine({
    records: { ...supply('Q1'), 'SR:BPM:X': 1, 'SR:BPM:Y': 1 },
    channelFinder: { channels: [{ name: 'SR:BPM:X' }, { name: 'SR:BPM:Y' }] },
    archiver: { pvs: { 'SR:BPM:X': {} } },
  });
  const args = {
    pv_names: ['DEAD'],
    patterns: ['SR:BPM:*'],
    file_text: 'Name,Prefix,Current\nQ1,SR,1',
    include_readbacks: false,
  };
  const result = await argus.call('archive_pvs', args);
  expect(result).toMatchObject({
    verified: true,
    already_archived: ['SR:BPM:X'],
    not_answering_left_out: ['DEAD'],
  });
  expect(Object.keys(result.requested)).toEqual(['SR:BPM:Y', 'SR:Q1:CURRENT_SP', 'SR:Q1:STATE_SP']);
  expect(
    Object.keys((await argus.call('archive_pvs', { ...args, include_not_answering: true })).requested),
  ).toEqual(['DEAD']);
  expect((await argus.call('archive_pvs', { patterns: ['NO:*'] })).code).toBe('validation_error');
});

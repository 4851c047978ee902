import { describe, expect, test } from 'vitest';
import { GOLDEN, golden, magnetInventory, saved, startMachine, supply } from './support.js';

const HISTORY = {
  configurations: [
    {
      path: '/Ring/Quads',
      snapshots: [
        { name: 'a-older', created: 1e12, values: { A: 1, B: 2 }, description: 'before the shutdown' },
        { name: 'Q1-ramp', created: 1.2e12, values: { A: 5, B: 2.5 }, tags: ['golden'] },
        { name: 'z-middle', created: 1.1e12, values: { A: 3, B: null } },
      ],
    },
    {
      path: '/Ring/RF',
      snapshots: [{ name: 'rf', values: { C: 2n ** 60n + 1n, D: Number.NaN, E: saved('ON') } }],
    },
  ],
  composites: { '/Ring/Inner': ['/Ring/RF/rf'], '/Ring/All': ['/Ring/Quads/Q1-ramp', '/Ring/Inner'] },
};

describe('finding snapshots', () => {
  test('lists them newest first, however they were tagged since', async () => {
    const { argus, saveRestore } = await startMachine({ saveRestore: HISTORY });
    saveRestore.tree.at('/Ring/Quads/a-older').fields.lastModified = Date.now();
    // As old versions send it.
    saveRestore.tree.at('/Ring/Quads/z-middle').fields.created = '2004-11-09T11:33:20.000+00:00';
    const found = await argus.call('search_snapshots', { configuration: 'ring/QUADS' });
    expect(found).toMatchObject({ configuration: { path: '/Ring/Quads' }, snapshot_count: 3 });
    expect(found.snapshots.map(({ name }) => name)).toEqual(['Q1-ramp', 'z-middle', 'a-older']);
    expect(found.snapshots[0]).toMatchObject({
      owner: 'operator',
      tags: ['golden'],
      created: '2008-01-10T21:20:00Z',
    });
  });

  test('searches names with hyphens, descriptions, tags, and beyond the first page', async () => {
    const many = Array.from({ length: 1005 }, (_, n) => ({
      name: `hourly ${1000 + n}`,
      created: 1e12 + n,
      values: { A: n },
    }));
    const { argus } = await startMachine({
      saveRestore: { configurations: [...HISTORY.configurations, { path: '/Auto/H', snapshots: many }] },
    });
    const names = async (args) => (await argus.call('search_snapshots', args)).nodes.map(({ name }) => name);
    expect(await names({ query: 'q1-ramp' })).toEqual(['Q1-ramp']);
    expect(await names({ query: 'shutdown' })).toEqual(['a-older']);
    expect(await names({ query: 'Golden' })).toEqual(['Q1-ramp']);
    expect(await names({ query: '";|' })).toEqual([]);
    expect((await names({ query: 'hourly' }))[0]).toBe('hourly 2004');
    expect(await names({ query: 'hourly', offset: 1004 })).toEqual(['hourly 1000']);
    expect((await names({})).sort()).toEqual(['Auto', 'Ring']);
  });

  test('shows nested composites, with exact and non-finite numbers', async () => {
    const { argus, saveRestore } = await startMachine({ saveRestore: HISTORY });
    const { snapshot } = await argus.call('get_snapshot', {
      node_id: saveRestore.tree.at('/Ring/All').fields.uniqueId,
    });
    expect(snapshot.items.map(({ value }) => value)).toEqual([5, 2.5, '1152921504606846977', 'NaN', 'ON']);
    expect((await argus.call('get_snapshot', { node_id: '/Ring/Quads' })).configuration.pv_list).toHaveLength(
      2,
    );
    expect((await argus.call('get_snapshot', { node_id: '/Ring' })).message).toContain('folder');
  });

  test('a miss lists what exists, and a failure is no miss', async () => {
    const { argus, saveRestore } = await startMachine({ saveRestore: HISTORY });
    expect(await argus.call('search_snapshots', { configuration: '/Ring/Quad' })).toMatchObject({
      code: 'saverestore_query_error',
      message: expect.stringContaining('"Quads"'),
    });
    saveRestore.service.fault = 'refuse';
    expect((await argus.call('get_snapshot', { node_id: 'x' })).code).toBe('saverestore_unavailable');
  });

  test('without the backend, specialist tools are unlisted and all say so', async () => {
    const { argus } = await startMachine({ env: { ARGUS_PROCEDURES_PATH: undefined } });
    const names = (await argus.client.listTools()).tools.map(({ name }) => name);
    expect(names).toEqual(expect.arrayContaining(['restore_saverestore_snapshot', 'list_procedures']));
    for (const name of ['compare_snapshot', 'apply_magnet_set', 'job_status', 'archive_pvs'])
      expect(names).not.toContain(name);
    expect((await argus.call('compare_snapshot', GOLDEN)).code).toBe('saverestore_unconfigured');
    expect((await argus.call('archive_pvs', { pv_names: ['A'] })).code).toBe('archiver_unconfigured');
    expect((await argus.call('list_procedures')).code).toBe('procedures_unconfigured');
  });
});

describe('comparing', () => {
  test('with the machine: largest first, by label, and never equal for want of a value', async () => {
    const values = {
      SMALL: 1,
      BIG: 1,
      NAN: Number.NaN,
      FLOAT: 0.1,
      MODE: saved('ON'),
      LOOSE: -10,
      NULL: null,
      DEAD: 1,
    };
    const pvs = Object.keys(values).map((pvName) => ({
      pvName,
      comparison: pvName === 'LOOSE' ? { comparisonMode: 'RELATIVE', tolerance: 0.1 } : null,
    }));
    const { argus } = await startMachine({
      saveRestore: golden(values, { pvs }),
      records: {
        SMALL: 1.1,
        BIG: -40,
        NAN: Number.NaN,
        FLOAT: { value: 0.1, type: 'float32' },
        MODE: { value: 1, choices: ['ON', 'OFF'] },
        LOOSE: -10.5,
        NULL: 0,
      },
    });
    expect(await argus.call('compare_snapshot', GOLDEN)).toMatchObject({
      equal: false,
      compared: 6,
      differences: [
        { pv_name: 'BIG', saved: 1, live: -40, delta: -41 },
        { pv_name: 'SMALL', delta: 0.1 },
        { pv_name: 'MODE', saved: 'ON', live: 'OFF' },
      ],
      not_answering: ['DEAD'],
      not_compared: [{ pv_name: 'NULL' }],
    });
  });

  test('with another snapshot', async () => {
    const { argus } = await startMachine({ saveRestore: HISTORY });
    const result = await argus.call('compare_snapshot', {
      configuration: '/Ring/Quads',
      snapshot: 'latest',
      against: 'z-middle',
    });
    expect(result).toMatchObject({
      differences: [{ pv_name: 'A', delta: -2 }],
      not_compared: [{ pv_name: 'B' }],
    });
  });
});

describe('saving', () => {
  test("creates a configuration from devices and names, and saves the machine's values in it", async () => {
    const { argus } = await startMachine({
      saveRestore: {},
      inventory: magnetInventory('Q1'),
      records: {
        ...supply('Q1'),
        ODD: { value: Number.NaN, type: 'float32' },
        WAVE: [1, 2],
        BAD: { value: 1, severity: 'INVALID' },
      },
    });
    const draft = {
      name: 'Quads',
      folder: '/Ring/New',
      devices: ['q1', 'Q9'],
      pvs: ['ODD', 'ODD', 'BAD', { setpoint: 'WAVE', readback: 'ODD' }, 'DEAD'],
    };
    expect((await argus.call('create_saverestore_configuration', draft)).code).toBe(
      'saverestore_query_error',
    );
    expect(
      await argus.call('create_saverestore_configuration', { ...draft, create_folders: true }),
    ).toMatchObject({
      configuration: { path: '/Ring/New/Quads', owner: 'argus' },
      verified: true,
      pv_count: 6,
      readback_count: 3,
      devices: { Q1: expect.arrayContaining(['SR:Q1:CURRENT_SP', 'SR:Q1:STATE_SP']) },
      skipped_devices: { Q9: expect.any(String) },
    });
    expect((await argus.call('create_saverestore_configuration', draft)).code).toBe('saverestore_refused');

    const taken = await argus.call('take_saverestore_snapshot', { configuration: '/Ring/New/Quads' });
    expect(taken).toMatchObject({
      verified: true,
      pv_count: 6,
      not_connected: ['DEAD'],
      invalid: ['BAD'],
      logbook_suggestion: {},
    });
    const { snapshot } = await argus.call('get_snapshot', { node_id: taken.snapshot.unique_id });
    expect(snapshot.items).toContainEqual({
      pv_name: 'SR:Q1:CURRENT_SP',
      value: 10,
      readback_value: 10,
      units: 'A',
      severity: 'NO_ALARM',
    });
    expect(snapshot.items).toContainEqual(
      expect.objectContaining({ pv_name: 'SR:Q1:STATE_SP', value: 'ON' }),
    );
  });

  test('lets the service read what ARGUS cannot reach, and sends 64-bit integers whole', async () => {
    const { argus, saveRestore } = await startMachine({
      saveRestore: { ...golden({ A: 1 }), live: { A: 2n ** 60n + 1n } },
    });
    await argus.call('take_saverestore_snapshot', { configuration: '/Ring/Set' });
    expect(saveRestore.service.requests.find(({ method }) => method === 'PUT').body.toString()).toContain(
      ':1152921504606846977,',
    );
  });

  test('saves no snapshot without a single value', async () => {
    const { argus } = await startMachine({ saveRestore: golden({ A: 1 }) });
    expect((await argus.call('take_saverestore_snapshot', { configuration: '/Ring/Set' })).code).toBe(
      'epics_connection_error',
    );
  });

  test('writes as the signed-in user, and never falls back on the account', async () => {
    const { argus } = await startMachine({
      saveRestore: { ...golden({ A: 1 }), live: { A: 2 }, tokens: { 'good-token': 'shift-leader' } },
    });
    const takeWith = async (token: string) =>
      (await argus.connect({ headers: { 'x-argus-user-token': token } })).call('take_saverestore_snapshot', {
        configuration: '/Ring/Set',
      });
    expect((await takeWith('good-token')).snapshot.owner).toBe('shift-leader');
    expect((await takeWith('stale-token')).code).toBe('sign_in_expired');
  });

  test('a broken reply is an unknown outcome, and is not sent again', async () => {
    const { argus, saveRestore } = await startMachine({ saveRestore: golden({ A: 1 }), records: { A: 2 } });
    const { requests } = saveRestore.service;
    Object.defineProperty(saveRestore.service, 'fault', {
      get: () => (requests.at(-1).method === 'PUT' ? 'truncate' : undefined),
    });
    expect((await argus.call('take_saverestore_snapshot', { configuration: '/Ring/Set' })).message).toContain(
      'outcome is unknown',
    );
    expect(requests.filter(({ method }) => method === 'PUT')).toHaveLength(1);
  });
});

test('a comparison finds a snapshot by its name alone if only one has it, and a restore does not', async () => {
  const { argus, saveRestore } = await startMachine({ saveRestore: golden({ A: 5 }), records: { A: 1 } });
  expect((await argus.call('compare_snapshot', { snapshot: 'Golden' })).different).toBe(1);
  expect((await argus.call('restore_saverestore_snapshot', { snapshot: 'golden' })).code).toBe(
    'saverestore_query_error',
  );
  saveRestore.tree.addConfiguration({
    path: '/Ring/Other',
    snapshots: [{ name: 'golden', values: { A: 6 } }],
  });
  const { message } = await argus.call('compare_snapshot', { snapshot: 'golden' });
  expect(message).toContain('/Ring/Set/golden');
  expect(message).toContain('/Ring/Other/golden');
});

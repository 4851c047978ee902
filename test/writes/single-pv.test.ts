import { describe, expect, test } from 'vitest';
import { startMachine, supply } from '../operations/support.js';

describe('set_pv on a supply', () => {
  const machine = () =>
    startMachine({
      env: { ARGUS_CONFIRM_WRITES: 'always' },
      records: {
        ...supply('Q1'),
        ...supply('IDLE', { current: 0 }),
        'SR:Q1:POLARITY_SP': { value: '+', choices: ['+', '-'] },
        'SR:V1:STATE_SP': { value: 'ON', choices: ['OFF', 'ON'] },
      },
    });

  test.each([
    ['SR:Q1:STATE_SP', 'OFF'],
    ['ca://SR:Q1:STATE_SP.VAL', 2],
    ['SR:Q1:POLARITY_SP', '-'],
  ])('warns of %s = %j under current, and writes it', async (pv_name, value) => {
    const { argus } = await machine();
    const { action, confirmation_id } = await argus.call('set_pv', { pv_name, value });
    expect(action).toMatch(/Warning: .*SR:Q1:CURRENT_RB is 10 A/);
    expect(await argus.call('set_pv', { pv_name, value, confirmation_id })).toMatchObject({
      verified: true,
      warning: expect.stringContaining('SR:Q1:CURRENT_RB is 10 A'),
    });
  });

  test.each([
    ['SR:Q1:STATE_SP', 'ON'],
    ['SR:Q1:POLARITY_SP', '+'],
    ['SR:IDLE:STATE_SP', 'OFF'],
    ['SR:V1:STATE_SP', 'OFF'],
  ])('has no warning for %s = %j', async (pv_name, value) => {
    const { argus } = await machine();
    const result = await argus.confirmed('set_pv', { pv_name, value });
    expect([result.verified, result.warning]).toEqual([true, undefined]);
  });
});

test('a put that was acknowledged and cannot be read back is written, but not verified', async () => {
  const { argus } = await startMachine({
    records: { A: { value: 1, onPut: (_, iocs) => iocs.set('A', { unreadable: true }) } },
  });
  expect(await argus.call('set_pv', { pv_name: 'A', value: 2 })).toMatchObject({
    code: 'epics_timeout',
    outcome: 'unverified',
    verified: false,
    message: expect.stringContaining('Written, but not verified'),
  });
});

describe('states whose labels are numbers', () => {
  const machine = () =>
    startMachine({ records: { GAIN: { value: 'Off', choices: ['1.0', '2.0', '5.0', 'Off'] } } });

  test.each([
    ['1.0', '1.0'],
    [5, '5.0'],
    ['5', '5.0'],
    [0, '1.0'],
  ])('%j selects %s', async (value, label) => {
    const { argus } = await machine();
    expect(await argus.call('set_pv', { pv_name: 'GAIN', value })).toMatchObject({ readback: label });
  });

  test.each([1, '1', 2])("%j is also another state's index, and is refused", async (value) => {
    const { argus, puts } = await machine();
    expect(await argus.call('set_pv', { pv_name: 'GAIN', value })).toMatchObject({
      code: 'pv_write_rejected',
      message: expect.stringContaining('exact label'),
    });
    expect(puts()).toEqual([]);
  });
});

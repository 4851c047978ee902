import { afterAll, beforeAll, expect, test } from 'vitest';
import { startDemo } from '../../src/simulator/demo/index.js';
import { startArgus } from '../support/argus.js';

let demo;
let argus;
beforeAll(async () => {
  demo = await startDemo();
  argus = await startArgus(demo.env);
});
afterAll(async () => {
  await argus.close();
  await demo.close();
});

const valueOfPv = async (pv_name) => (await argus.call('get_pv', { pv_name })).value;

test('only QF12 is in trouble', async () => {
  const { faults } = await argus.call('machine_summary');
  expect(faults).toMatchObject([{ cause: 'interlock', devices: ['QF12'] }]);
});

test('the rollout went first, and the cooling water was the first fault', async () => {
  expect(await argus.call('what_changed')).toMatchObject({
    first: { kind: 'sync' },
    first_fault: { subject: 'SR:QF12:WATER_FLOW_RB' },
    order_uncertain: [],
  });
});

test('the pressure that creeps up makes no steps', async () => {
  expect((await argus.call('what_changed', { device_name: 'VGC01', start: '-24h' })).timeline).toEqual([]);
});

test('a quantity can be found by its description', async () => {
  const { channels } = await argus.call('search_pvs', { query: 'beam current' });
  expect(channels[0]).toMatchObject({
    name: 'SR:DCCT1:CURRENT_RB',
    properties: { iocName: 'beam-monitors' },
  });
});

test('a tripped supply stays off until it is reset, and then follows its setpoint', async () => {
  const set = (signal, value) => argus.call('set_pv', { pv_name: `SR:QF12:${signal}`, value });
  await set('STATE_SP', 'ON');
  expect(await valueOfPv('SR:QF12:STATE_RB')).toBe('FAULT');
  await set('STATE_SP', 'RESET');
  expect(await valueOfPv('SR:QF12:STATE_RB')).toBe('STANDBY');
  await set('STATE_SP', 'ON');
  await set('CURRENT_SP', 118);
  expect(await valueOfPv('SR:QF12:CURRENT_RB')).toBe(118);
  expect((await argus.call('diagnose_device', { device_name: 'QF12' })).verdict.health).toBe('healthy');
  expect((await set('CURRENT_SP', 500)).code).toBe('pv_write_rejected');
});

import { afterAll, expect, test } from 'vitest';
import { HOUR, toIso } from '../../src/core/time.js';
import { startArgus } from '../support/argus.js';
import { startWholeFacility } from '../support/whole-facility.js';

const facility = await startWholeFacility();
afterAll(() => facility.close());

const pv_name = 'SR:QF12:CURRENT_RB';
const start = toIso(Date.now() + HOUR);
const end = toIso(Date.now() + 2 * HOUR);

test.each([
  ['what_changed', { start, end }, 'message'],
  ['what_changed', { start }, 'message'],
  ['shift_report', { start, end }, 'message'],
  ['get_history', { pv_name, at: start }, 'message'],
  ['get_history', { pv_name, start, end }, 'note'],
  ['get_alarm_history', { device_name: 'QF12', start, end }, 'notes'],
])('%s says that a local time without its zone lies in the future (%#)', async (tool, args, key) => {
  const { call } = await startArgus(facility.env);
  expect(String((await call(tool, args))[key])).toMatch(/is in the future: it is now .* needs its zone/);
});

test('a time without a date is refused with the present one', async () => {
  const { call } = await startArgus(facility.env);
  const { message } = await call('what_changed', { start: '03:12' });
  expect(Date.now() - Date.parse(/it is now (\S+Z)/.exec(message)[1])).toBeLessThan(HOUR);
});

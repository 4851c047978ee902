// What a shift asks, answered on the demo beamline in one or two calls each.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { spawnArgus } from './support/argus.js';

const QF12 = { device_name: 'QF12' };
let argus;
beforeAll(async () => {
  argus = await spawnArgus({}, { args: ['--demo'] });
});
afterAll(() => argus.close());

test.each([
  ['Is it the hardware or the controls?', 'diagnose_device', QF12, /the equipment, not the controls/],
  ['What went first?', 'what_changed', { start: '-30m' }, /"summary":"First, [^"]*WATER_FLOW_RB/],
  [
    'What changed since it ran well?',
    'what_changed',
    {},
    /was synced.*HCOR1:CURRENT_SP went from 2.5 to 3.1/,
  ],
  ['What is in alarm, and why?', 'machine_summary', {}, /1 device down: QF12 has tripped/],
  ['Is it only this device?', 'beamline_status', { beamline: 'quads-arc1' }, /1 down, 2 healthy/],
  ['Is this reading live?', 'diagnose_device', { device_name: 'SR:QF11:CURRENT_RB' }, /"health":"healthy"/],
  ['Why did nothing move?', 'diagnose_device', { device_name: 'SR:QF12:CURRENT_SP' }, /"cause":"interlock"/],
  ['Which interlock holds it?', 'diagnose_device', QF12, /WATER_ILK holds it.*flow falls below 3 l\/min/],
  ['What fixed it before?', 'search_logbook', { device: 'QF12' }, /strainer on the return line was clogged/],
  [
    'How does it differ from the reference?',
    'compare_snapshot',
    { snapshot: 'Reference' },
    /HCOR1:CURRENT_SP/,
  ],
  ['What was it then?', 'get_history', { pv_name: 'SR:QF12:CURRENT_RB', at: '-30m' }, /"value":1[12]\d/],
  [
    'Which PV, on which IOC?',
    'search_pvs',
    { query: 'water flow of QF12' },
    /QF12:WATER_FLOW_RB.*quads-arc1/,
  ],
  ['What drops at a restart?', 'beamline_status', { beamline: 'quads-arc1' }, /QF11.*QD11|QD11.*QF11/],
  ['Will the settings come back?', 'search_documentation', { query: 'IOC restart setpoints' }, /autosave/],
  ['Is someone on it?', 'search_logbook', { device: 'QF12', start: '-8h' }, /plant group is on its way/],
  ['Whom do I call?', 'search_documentation', { query: 'whom to call for cooling water' }, /extension 2240/],
  ['What is still open?', 'shift_report', {}, /Still open.*QF12 has tripped/],
])('%s', async (_question, tool, args, answer) => {
  expect((await argus.raw(tool, args)).content[0].text).toMatch(answer);
});

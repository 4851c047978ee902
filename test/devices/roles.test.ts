import { join } from 'node:path';
import { expect, test } from 'vitest';
import { prefixOf, roleOf } from '../../src/services/devices/conventions.js';
import { scratchFolder, startArgus } from '../support/argus.js';
import { argusOn, channelsAt } from './support.js';

test.each(
  Object.entries({
    setpoint:
      'CURRENT_SP CURRENT:SET Current-SP ISet ISET SETI BDES Cur-S SetCurrent I:SETPOINT Phase_Demand I_CMD',
    readback: 'CURRENT_RB CURRENT:READ Current-Mon Gain_RBV I IMON BACT Cur-R PRESSURE X TEMP_MEAS STRIP_RB',
    state_readback: 'STATE_RB STATUS PwrState-Sts Pwr-Sts MODE OnOff_RBV STA LOCAL Acquire_RBV',
    state_setpoint: 'STATE_SP PwrState-Sel On-Cmd MODE:SET ENABLE_CMD',
    interlock:
      'ILK Intlk-Mon INTLK:WATER FAULT_RB SumFault TRIP WATERFLT DOOR_OPEN_ILK LEVEL_TRIP IntlkSoft-Mon',
    command: 'RESET ILK_RESET FaultReset Reset-Cmd STOP CLEAR_FAULT Home-Cmd',
    heartbeat: 'HEARTBEAT HeartBeat HB',
    other: 'DEFAULT ILK_MASK FAULT_COUNT TRIP_LEVEL CURRENT_MAX CURRENT_SP_RB SERIAL IntlkLabels-Cte PRESET',
  }),
)('%s by convention', (role, signals) => {
  const wrong = signals.split(' ').filter((signal) => roleOf(`SR:QF12:${signal}`) !== role);
  expect(wrong).toEqual([]);
});

test.each([
  ['SR:QF12:CURRENT:SET', 'SR:QF12'],
  ['SR:QF12:WATER:FLOW', 'SR:QF12'],
  ['QF12:I:SP', 'QF12'],
  ['SR:QF12_CURRENT_SP', 'SR:QF12'],
  ['QF12-I-RB', 'QF12'],
  ['SR:M1.RBV', 'SR:M1'],
  ['SR:CAM1:Stats1:Total_RBV', 'SR:CAM1'],
  ['SR:CAM1:cam1:Acquire', 'SR:CAM1'],
  ['L1:GUN:PHASE', 'L1:GUN'],
  ['LINAC:GUN:TEMP1', 'LINAC:GUN'],
  ['SI-01M1:PS-QFA:Current-SP', 'SI-01M1:PS-QFA'],
  ['SR:C01-MG{PS:QH1A}I:Sp1-SP', 'SR:C01-MG{PS:QH1A}'],
])('%s belongs to %s', (pv, prefix) => expect(prefixOf(pv)).toBe(prefix));

test.each([
  [['I', 'ISet', 'V'], 'ISet', 'I'],
  [['Gain', 'Gain_RBV'], 'Gain', 'Gain_RBV'],
  [['Current-SP', 'Current-RB', 'Current-Mon'], 'Current-SP', 'Current-Mon'],
  [['CUR:SET', 'CURRENT:READ', 'VOLT:READ'], 'CUR:SET', 'CURRENT:READ'],
  [['STATE_CMD', 'STATUS'], 'STATE_CMD', 'STATUS'],
  [['SP', 'RB'], 'SP', 'RB'],
])('pairs %j', async (signals, setpoint, readback) => {
  const { get } = await argusOn({ channelFinder: { channels: channelsAt('SR:PS1', {}, signals) } });
  expect((await get('PS1')).pv_pairs).toMatchObject([
    { setpoint: `SR:PS1:${setpoint}`, readback: `SR:PS1:${readback}` },
  ]);
});

test('a motor is known by its record type or its group', async () => {
  const { get } = await argusOn({
    channelFinder: {
      channels: [{ name: 'BL1:M1', properties: { recordType: 'motor' } }, { name: 'BL1:SLT2' }],
    },
    inventory: { iocs: [{ name: 'mot', iocprefix: 'BL1', devgroup: 'mot', devices: [{ name: 'SLT2' }] }] },
  });
  expect((await get('M1')).pvs_by_role).toEqual({ motor: ['BL1:M1'] });
  expect((await get('SLT2')).pvs_by_role).toEqual({ motor: ['BL1:SLT2'] });
});

const siteFile = (text: string) => ({
  ARGUS_SITE_FILE: join(scratchFolder({ 'site.yaml': text }), 'site.yaml'),
});

test('a site adds types and conventions', async () => {
  const site = siteFile(`
device_types:
  kicker:
    match: KCK*
    pvs:
      voltage_setpoint: SOLL
      voltage_readback: { suffix: IST, tolerance: 0.5 }
      door: { suffix: TUER, role: interlock }
  everywhere:
    match: "*"
    endings: { _OUT: setpoint, _IN: readback }
`);
  const channels = channelsAt('SR:KCK1', {}, ['SOLL', 'IST', 'TUER', 'PHI_OUT', 'PHI_IN']);
  const { get } = await argusOn({ channelFinder: { channels } }, site);
  expect(await get('KCK1')).toMatchObject({
    key_pvs: { voltage_setpoint: 'SR:KCK1:SOLL' },
    pvs_by_role: { interlock: ['SR:KCK1:TUER'] },
    pv_pairs: [
      { setpoint: 'SR:KCK1:SOLL', readback: 'SR:KCK1:IST', tolerance: 0.5 },
      { setpoint: 'SR:KCK1:PHI_OUT', readback: 'SR:KCK1:PHI_IN' },
    ],
  });
});

test('a misspelt role stops the start, with its line', async () => {
  await expect(startArgus(siteFile('device_types:\n  a:\n    endings: { _X: setpiont }\n'))).rejects.toThrow(
    'line 3',
  );
});

// Model-labelled queries over three generated facilities, each with its own naming convention.
import { expect, test } from 'vitest';
import { numericKey, spokenTokensOf } from '../../src/services/devices/spelling.js';
import { argusOn, namesOf } from './support.js';

const upTo = (count: number) => Array.from({ length: count }, (_, index) => index + 1);
const padded = (number: number, width: number) => String(number).padStart(width, '0');

/** Short names, known only from PV names. */
const plain = {
  channelFinder: {
    channels: Object.entries({ LINAC: 0, BOOSTER: 30, RING: 60 }).flatMap(([zone, start]) =>
      ['QF', 'QD', 'HCOR', 'VCOR', 'DIP', 'BPM'].flatMap((type) =>
        upTo(25).flatMap((number) =>
          (type === 'BPM' ? ['X', 'Y'] : ['CURRENT_SP', 'CURRENT_RB', 'VOLTAGE_RB', 'STATE_RB', 'ILK']).map(
            (signal) => ({
              name: `${zone}:${type}${start + number}:${signal}`,
            }),
          ),
        ),
      ),
    ),
  },
};

/** Packed names with leading zeros, from an inventory. */
const packed = {
  inventory: {
    iocs: Object.entries({ LL: 'LINAC', TB: 'TRANSFER', DP: 'DUMP' }).flatMap(([code, zones]) =>
      Object.entries({
        QUA: 'mag',
        CHH: 'mag',
        CVV: 'mag',
        DHS: 'mag',
        SOL: 'mag',
        SIP: 'vac',
        SLT: 'mot',
      }).map(([type, devgroup]) => ({
        name: `${type}-${code}`.toLowerCase(),
        iocprefix: `ACC:${devgroup.toUpperCase()}`,
        devgroup,
        zones,
        devices: [...upTo(14), 101, 102].map((number) => ({
          name: `${type}${code}${padded(number, 3)}`,
          ...(type + code + number === 'DHSDP1' && { alias: 'SPECTRO', description: 'Energy spectrometer' }),
        })),
      })),
    ),
  },
};

/** Long dashed names, in ChannelFinder's `device` property. */
const dashed = {
  channelFinder: {
    channels: upTo(12).flatMap((sector) =>
      ['MA-QUAD', 'MA-SEXT', 'DI-BPM', 'VA-IONP', 'VA-VALVE', 'DI-CAM'].flatMap((type) =>
        upTo(6).flatMap((number) => {
          const device = `SR${padded(sector, 2)}-${type}-${padded(number, 2)}`;
          const signals =
            type === 'VA-IONP' ? ['Pressure-Mon', 'Pwr-Sts'] : ['Current-SP', 'Current-Mon', 'Pwr-Sts'];
          return signals.map((signal) => ({ name: `${device}:${signal}`, properties: { device } }));
        }),
      ),
    ),
  },
};

/** `spelled` must resolve, `loose` must only be offered, and `pvs` go to search_pvs. */
const CASES = [
  {
    facility: plain,
    spelled: {
      QF12: [
        'Q F twelve',
        'qf 12',
        'QF-12',
        'qf_12',
        'Q.F. 12',
        'q f one two',
        'linac qf twelve',
        'ＱＦ１２',
      ],
      QF1: ['Q F one', 'the QF 1'],
      QD21: ['q d twenty one', 'QD twenty-one', 'linac:qd-21'],
      HCOR40: ['h cor forty', 'H-COR 40', 'hcor four zero'],
      BPM77: ['B P M seventy seven', 'bpm double seven', 'ring bpm 77'],
      DIP20: ['dip twenty', 'dip number 20'],
    },
    loose: {
      QF1: ['the first quad in the linac', 'first focusing quadrupole'],
      QF12: ['QG12', 'QFF12', 'FQ12', 'focusing quad twelve'],
      HCOR33: ['HOCR33', 'HCR33', 'horizontal corrector 33', 'third horizontal corrector in the booster'],
      VCOR65: ['vertical steerer sixty five', 'VCORR65'],
      DIP85: ['last dipole in the ring', 'bending magnet 85', 'dipol 85'],
      BPM32: ['BMP32', 'second bpm of the booster', 'beam position monitor 32'],
      QD7: ['defocusing quad seven', 'quadropole 7'],
    },
    pvs: {
      'LINAC:QF12:CURRENT_RB': ['qf twelve current readback', 'current of Q F 12'],
      'RING:DIP70:ILK': ['dipole 70 interlock'],
      'BOOSTER:BPM35:Y': ['vertical position bpm 35'],
      'LINAC:HCOR3:CURRENT_SP': ['setpoint of horizontal corrector three'],
    },
  },
  {
    facility: packed,
    spelled: {
      QUATB102: [
        'qua tb 102',
        'QUA-TB-102',
        'Q U A T B one zero two',
        'quatb one hundred and two',
        'quatb one oh two',
      ],
      QUALL001: ['quall one', 'QUA LL 001', 'quall zero zero one', 'quall double oh one'],
      CHHDP013: ['chh dp thirteen', 'chh_dp_013'],
      SIPTB007: ['sip tb seven', 'SIP TB 7'],
      DHSDP001: ['spectro', 'spec-tro'],
    },
    loose: {
      QUALL001: ['the first quad in the linac', 'QUALL01', 'linac quadrupole one'],
      QUATB102: ['QUTAB102', 'QUATB120', 'QAUTB102', 'last quad in the transfer', 'transfer quad 102'],
      SOLLL002: ['second solenoid in the linac', 'SOLL002'],
      CVVDP004: ['dump vertical corrector four', 'CVDP004'],
      SIPTB007: ['ion pump 7 in transfer', 'SIPTB0007'],
      SLTDP003: ['third slit of the dump'],
      DHSDP001: ['energy spectrometer', 'the spectrometer dipole', 'SPECTOR'],
    },
    pvs: {
      'ACC:VAC:SIPLL003:PRES_RB': ['pressure at linac pump three'],
      'ACC:MAG:DHSDP001:CURRENT_SP': ['spectrometer current setpoint'],
    },
  },
  {
    facility: dashed,
    spelled: {
      'SR03-MA-QUAD-02': ['sr03 ma quad 02', 'SR03MAQUAD02', 'S R three M A quad two', 'sr03_ma_quad_02'],
      'SR12-DI-BPM-06': ['sr twelve di bpm six', 'SR12:DI:BPM:06', 'sr 12 dash di dash bpm dash 06'],
      'SR10-VA-IONP-01': ['sr ten va ion p one', 'sr10.va.ionp.01'],
    },
    loose: {
      'SR03-MA-QUAD-02': [
        'quad two in sector three',
        'second quadrupole in sector 3',
        'SR03-MA-QAUD-02',
        'SR3-MA-QUAD-2',
        'sr03 quad 2',
      ],
      'SR12-DI-BPM-06': ['last bpm in cell twelve', 'SR12-DI-BMP-06', 'sector 12 bpm 6'],
      'SR10-VA-IONP-01': ['first ion pump in sector ten', 'SR10-VA-ION-01'],
      'SR05-MA-SEXT-04': ['sextupole four sector five', 'SR05-SEXT-04'],
      'SR07-DI-CAM-01': ['camera 1 in sector 7', 'sector seven camra one'],
      'SR02-VA-VALVE-03': ['3rd vacuum valve of sector 2'],
    },
    pvs: {
      'SR10-VA-IONP-01:Pressure-Mon': ['sector 10 ion pump 1 pressure'],
      'SR03-MA-QUAD-02:Current-SP': ['current setpoint of quad 2 in sector 3'],
    },
  },
];

const queriesIn = (labels) =>
  Object.entries(labels).flatMap(([meant, texts]) => texts.map((text) => [text, meant]));

test('what was meant is among the first three in 95% of queries, and none resolves wrongly', async () => {
  const missed = [];
  let count = 0;
  const score = (text, meant, offered) => {
    count++;
    if (!offered.slice(0, 3).includes(meant)) missed.push(`${text}: ${offered.slice(0, 3)}`);
  };
  for (const { facility, spelled, loose, pvs } of CASES) {
    const { get, call } = await argusOn(facility);
    for (const [text, meant] of queriesIn(spelled)) {
      const { device, candidates } = await get(text);
      expect.soft(device?.name, text).toBe(meant);
      score(text, meant, candidates ?? [device.name]);
    }
    for (const [text, meant] of queriesIn(loose)) {
      const { code, candidates = [] } = await get(text);
      expect.soft(code, text).toBe('device_not_found');
      score(text, meant, candidates);
    }
    for (const [query, meant] of queriesIn(pvs)) {
      score(query, meant, namesOf((await call('search_pvs', { query })).channels ?? []));
    }
  }
  expect(count).toBeGreaterThanOrEqual(100);
  expect(missed.length / count, missed.join('\n')).toBeLessThanOrEqual(0.05);
});

test('a spelling that fits two devices resolves to neither', async () => {
  const devices = ['Q1-2', 'Q12', 'S1', 'S01'].map((name) => ({ name }));
  const { get } = await argusOn({ inventory: { iocs: [{ name: 'a', iocprefix: 'A', devices }] } });
  expect((await get('q one two')).candidates).toEqual(['Q1-2', 'Q12']);
  expect((await get('Q12')).device.name).toBe('Q12');
  expect((await get('s zero one')).device.name).toBe('S01');
});

test.each([
  ['twenty', '20.'],
  ['twenty twenty', '20.20.'],
  ['nine hundred and ninety nine', '999.'],
  ['one thousand two hundred five', '1205.'],
  ['ten one', '10.1.'],
])('"%s" is %s', (words, key) => expect(numericKey(spokenTokensOf(words))).toBe(key));

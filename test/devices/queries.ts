// Model-labelled queries: under each device or PV, the things that people might say for it.
import * as facilities from './facilities.js';

/** `spelled` must resolve, `loose` must only be offered, and `pvs` go to search_pvs. */
export const CASES = [
  {
    facility: facilities.plain,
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
    facility: facilities.packed,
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
    facility: facilities.dashed,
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

  {
    facility: facilities.typeFirst,
    spelled: {
      'QUAD:LI21:201': [
        'quad li21 201',
        'quad L I twenty one two oh one',
        'QUAD-LI21-201',
        'quad li twenty-one two hundred and one',
      ],
      'XCOR:LI24:315': [
        'x cor li twenty four three fifteen',
        'xcor_li24_315',
        'X COR L I two four three one five',
      ],
      'BPMS:LTU1:901': ['B P M S L T U one nine oh one', 'bpms ltu 1 901'],
      'KLYS:LI22:211': ['klys li twenty two two eleven', 'Klys.Li22.211'],
    },
    loose: {
      'QUAD:LI21:201': ['QAUD:LI21:201', 'quadrupole 201 in LI21', 'first quad in li21', 'LI21 quad 201'],
      'XCOR:LI24:315': ['horizontal corrector 315 in li24', 'XCOR:LI24:351', 'XCRO:LI24:315'],
      'YCOR:LI22:401': ['vertical corrector li22 401', 'YCOR:L122:401'],
      'BPMS:LTU1:901': ['last bpm in ltu1', 'BPM:LTU1:901', 'beam position monitor 901 LTU one'],
      'KLYS:LI22:211': ['klystron 211 in sector 22', 'klystorn li22 211'],
      'VPIO:LI21:301': ['ion pump li21 301'],
    },
    pvs: {
      'QUAD:LI21:201:BDES': ['quad li21 201 bdes', 'setpoint of quad 201 in li21'],
      'KLYS:LI22:211:PHAS': ['klystron li22 211 phase'],
      'BPMS:LTU1:901:X': ['ltu1 bpm 901 horizontal'],
      'VPIO:LI21:301:P': ['pressure li21 301'],
    },
  },
  {
    facility: facilities.sectioned,
    spelled: {
      'SI-01M1:PS-QFA': [
        'si 01 m1 ps qfa',
        'S I zero one M one P S Q F A',
        'SI01M1-PS-QFA',
        'S I one M one P S Q F A',
      ],
      'SI-07C1:DI-BPM': ['si seven c one di bpm', 'si-07c1 di-bpm'],
      'SI-04M2:VA-CCG': ['S I oh four M two V A C C G', 'si_04m2_va_ccg'],
    },
    loose: {
      'SI-01M1:PS-QFA': ['SI-01M1:PS-QAF', 'SI-01M1:QFA', 'QFA in 01M1', 'focusing quad sector 1 M1'],
      'SI-03M2:PS-QDA': ['defocusing quadrupole in sector three m2', 'SI-03M2:SP-QDA'],
      'SI-05C1:PS-CH': ['horizontal corrector in 05C1', 'sector five C one horizontal steerer'],
      'SI-05C1:PS-CV': ['vertical corector 05c1'],
      'SI-07C1:DI-BPM': ['the bpm at 7 c1', 'SI-07C1:DI-BMP', 'S1-07C1:DI-BPM'],
      'SI-04M2:VA-CCG': ['cold cathode gauge 04M2', 'vacuum gauge in sector 4 m2'],
    },
    pvs: {
      'SI-01M1:PS-QFA:Current-Mon': ['qfa 01m1 current readback', 'measured current of QFA in sector 1 M1'],
      'SI-07C1:DI-BPM:PosY-Mon': ['vertical position at 07C1'],
      'SI-04M2:VA-CCG:Pressure-Mon': ['what is the pressure in 04M2'],
      'SI-05C1:PS-CH:PwrState-Sts': ['power state of the horizontal corrector 05C1'],
    },
  },
  {
    facility: facilities.lettered,
    spelled: {
      'SARUN03-MQUA080': [
        'sarun 03 mqua 080',
        'sarun three m qua eighty',
        'SARUN03:MQUA080',
        'S A R U N zero three M Q U A zero eight zero',
      ],
      'S10CB02-DBPM220': [
        's ten c b two d bpm two twenty',
        'S10CB02 DBPM220',
        's ten cb zero two dbpm two hundred twenty',
      ],
      'SINEG01-MSOL130': ['sineg one m sol one thirty', 'sineg01_msol130'],
    },
    loose: {
      'SARUN03-MQUA080': [
        'SARUN03-MQAU080',
        'SARUN30-MQUA080',
        'quad 80 in sarun03',
        'second quadrupole of SARUN03',
        'SARUN03-MQUAO80',
      ],
      'S10CB02-DBPM220': ['bpm 220 in S10CB02', 'last bpm of s10cb02', 'S10CB02-BPM220'],
      'SINEG01-MSOL130': ['solenoid 130 sineg01', 'SINGE01-MSOL130'],
      'SARUN12-DSCR010': ['first screen in sarun twelve'],
      'SARUN12-MCRX220': ['sarun12 horizontal corrector 220'],
    },
    pvs: {
      'SARUN03-MQUA080:I-READ': ['sarun03 quad 80 current readback', 'sarun03 mqua080 read'],
      'SARUN12-VPIG130:PRESSURE': ['pressure sarun twelve 130'],
      'SINEG01-MSOL130:I-SET': ['sineg01 solenoid 130 setpoint'],
    },
  },
  {
    facility: facilities.worded,
    spelled: {
      inj_q11: ['inj q eleven', 'INJ-Q11', 'I N J Q one one'],
      arc_q1: ['arc q one', 'Arc Q 1'],
      gun_sol: ['gun sol', 'Bucking Coil', 'bucking-coil'],
      'ip-07': ['I P seven', 'IP07', 'ip oh seven'],
      yag2: ['yag two', 'dump screen'],
      vsteer_4: ['v steer four'],
      chl_b: ['C H L B'],
    },
    loose: {
      inj_q1: ['the first quad in the injector', 'injector quadrupole number one'],
      arc_q12: ['last quad of the arc', 'twelfth arc quadrupole', 'acr_q12'],
      main_sol: ['emittance solenoid', 'main solenoid', 'mian_sol'],
      gun_sol: ['buking coil'],
      'ip-07': ['ion pump seven', 'seventh pump in the arc'],
      chl_a: ['gun cooling water', 'the chiller for the gun'],
      chl_b: ['laser chiller'],
      vcc: ['virtual cathode', 'cathode camera'],
      hwp: ['half wave plate', 'the attenuator', 'waveplate'],
      dly2: ['laser delay stage'],
      vsteer_4: ['vertical steerer 4', 'fourth vertical corrector'],
      iris_x: ['horizontal iris'],
    },
    pvs: {
      'lab:water:chl_a:TEMP_RB': ['gun water temperature'],
      'lab:pumps:ip-07:PRES_RB': ['pressure of ion pump 7'],
      'lab:arc-mag:arc_q3:CURRENT_SP': ['arc quad three current setpoint'],
    },
  },
  {
    facility: facilities.braced,
    spelled: {
      QH1C03A: ['Q H one C zero three A', 'qh1 c03 a', 'QH1-C03-A', 'q h one c three a'],
      GV2C06B: ['g v two c oh six b'],
    },
    loose: {
      QH1C03A: ['QH1C30A', 'HQ1C03A', 'quadrupole 1A in cell 3'],
      GV2C06B: ['gate valve 2B in cell six', 'GV2CO6B'],
      SM2C01A: ['sextupole 2 a cell one'],
      PL1C05B: ['bpm 1b cell 5'],
    },
    pvs: {
      'SR:C03{QH:1A}I-RB': ['QH1C03A current readback', 'cell 3 quad 1a readback'],
      'SR:C05{PL:1B}Pos:Y-I': ['vertical position of bpm 1B in cell 5'],
    },
  },

  {
    facility: facilities.described,
    spelled: {
      'DTL-020:PBI-BCM-003': [
        'dtl twenty pbi bcm three',
        'DTL 020 PBI BCM 003',
        'D T L zero two zero P B I B C M zero zero three',
      ],
      'MEBT-010:Vac-VVS-001': ['mebt ten vac vvs one', 'mebt_010_vac_vvs_001'],
    },
    loose: {
      'DTL-020:PBI-BCM-003': [
        'beam current monitor 3 in dtl 20',
        'DTL-020:PBI-BMC-003',
        'DTL-20:BCM-3',
        'third bcm of DTL-020',
      ],
      'LEBT-010:PBI-FC-001': ['first faraday cup in the lebt', 'lebt faraday cup one', 'LBET-010:PBI-FC-001'],
      'MEBT-010:PwrC-PSQV-004': ['mebt quad 4', 'fourth quadrupole supply in MEBT'],
      'MEBT-010:Vac-VVS-005': ['last valve in the mebt'],
      'DTL-030:EMR-TT-002': ['temperature sensor two in dtl thirty', 'DTL-030:EMR-T-002'],
    },
    pvs: {
      'MEBT-010:PwrC-PSCH-002:Cur-S': ['mebt horizontal corrector 2 current setpoint'],
      'DTL-030:EMR-TT-002:Temp-R': ['dtl 30 temperature 2'],
      'LEBT-010:PBI-FC-001:Status': ['status of lebt faraday cup 1'],
    },
  },
  {
    facility: facilities.terse,
    spelled: {
      S12AQ3: ['s twelve a q three', 'S12A Q3', 'S12A:Q3', 's-12-a-q-3'],
      S7BH1: ['S seven B H one'],
      S20BP4: ['s twenty b p four'],
    },
    loose: {
      S12AQ3: ['S12QA3', 'sector 12 A quad 3', 'quadrupole three in sector twelve a', 'S21AQ3'],
      S7BH1: ['sector seven b horizontal corrector one', 'S7HB1'],
      S20BP4: ['bpm 4 in sector 20 B', 'S2OBP4'],
      S3AS2: ['second sextupole in sector 3 A'],
    },
    pvs: {
      'S12A:Q3:CurrentAI': ['S12AQ3 current readback', 'sector 12 quad 3 current readback'],
      'S20B:P4:y': ['vertical position sector 20 B bpm 4'],
    },
  },
  {
    facility: facilities.underscored,
    spelled: {
      BST_QUAD_17: ['bst quad seventeen', 'BST-QUAD-17', 'b s t quad one seven'],
      LIN_IPMP_03: ['lin ipmp three', 'linipmp03'],
      STR_WSCN_21: ['str w s c n twenty-one'],
    },
    loose: {
      BST_QUAD_17: [
        'booster quad 17',
        'seventeenth quadrupole in the booster',
        'BST_QAUD_17',
        'BTS_QUAD_17',
        'buster quad seventeen',
      ],
      LIN_IPMP_03: ['linac ion pump number three', 'third pump of the linac', 'LIN_IMPP_03'],
      STR_WSCN_21: [
        'wire scanner 21 in the storage ring',
        'twenty first wire scanner in the ring',
        'wirescanner 21 ring',
      ],
      TRL_BEND_01: ['first dipole in the transfer line', 'transfer line bending magnet 1'],
      TRL_SHTR_24: ['last shutter in the transfer line', 'transfer shuter 24'],
      LIN_HSTR_09: ['linac corrector nine', 'please show me horizontal steerer 9 of the linac'],
      BST_TGAU_02: ['booster vacuum gauge two', 'pressure gauge 2 booster'],
    },
    pvs: {
      'FAC:BST_QUAD_17:CURRENT_RB': ['how much current is in booster quad seventeen'],
      'FAC:LIN_IPMP_03:PRES_RB': ['linac pump 3 pressure', 'vacuum at ion pump three in the linac'],
      'FAC:TRL_BEND_01:STATE_RB': ['is transfer dipole 1 on or off'],
    },
  },
  {
    facility: facilities.dotted,
    spelled: {
      'Quad.37.I1': ['quad thirty seven I one', 'QUAD 37 I1', 'quad dot 37 dot i1'],
      'Toroid.104.B1': ['toroid one oh four B one', 'toroid one hundred four b1'],
    },
    loose: {
      'Quad.37.I1': ['Qaud.37.I1', 'quadrupole 37 in I1', 'I1 quad 37'],
      'Toroid.104.B1': ['Torid.104.B1', 'toroid in B1 at 104'],
      'Screen.23.GUN': ['first screen in the gun', 'gun flag 23'],
      'Phaseshifter.112.L1': ['phase shifter 112 in L1', 'L1 phase shifter one twelve'],
      'Corr.25.GUN': ['gun steerer twenty five'],
    },
    pvs: {
      'Corr.25.GUN:Setpoint': ['gun corrector 25 setpoint'],
      'Toroid.104.B1:Readback': ['reading of toroid 104 B1'],
    },
  },
];

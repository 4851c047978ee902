// Generated facilities, each with its own naming convention.
const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);
const padded = (number, width) => String(number).padStart(width, '0');
const channelsOf = (prefix, signals, properties = {}) =>
  signals.map((signal) => ({ name: `${prefix}:${signal}`, properties }));

/** Short names, known only from PV names. */
export const plain = {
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
export const packed = {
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
export const dashed = {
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

/** Type first, then area and unit, known only from PV names: QUAD:LI21:201:BDES. */
export const typeFirst = {
  channelFinder: {
    channels: ['LI21', 'LI22', 'LI24', 'LTU1'].flatMap((area) =>
      Object.entries({
        QUAD: ['BDES', 'BACT', 'STAT'],
        XCOR: ['BDES', 'BACT'],
        YCOR: ['BDES', 'BACT'],
        BPMS: ['X', 'Y', 'TMIT'],
        KLYS: ['PDES', 'PHAS', 'AMPL'],
        VPIO: ['P', 'STAT'],
      }).flatMap(([type, signals]) =>
        [201, 211, 301, 315, 401, 901].flatMap((unit) => channelsOf(`${type}:${area}:${unit}`, signals)),
      ),
    ),
  },
};

/** Section, discipline and device, in the `device` property: SI-01M1:PS-QFA:Current-SP. */
export const sectioned = {
  channelFinder: {
    channels: upTo(8).flatMap((sector) =>
      ['M1', 'M2', 'C1'].flatMap((part) =>
        Object.entries({
          'PS-QFA': 'Focusing quadrupole supply',
          'PS-QDA': 'Defocusing quadrupole supply',
          'PS-CH': 'Horizontal corrector',
          'PS-CV': 'Vertical corrector',
          'DI-BPM': 'Beam position',
          'VA-CCG': 'Cold cathode gauge',
        }).flatMap(([type, recordDesc]) => {
          const device = `SI-${padded(sector, 2)}${part}:${type}`;
          const signals = { 'DI-BPM': ['PosX-Mon', 'PosY-Mon'], 'VA-CCG': ['Pressure-Mon'] }[type] ?? [
            'Current-SP',
            'Current-Mon',
            'PwrState-Sts',
          ];
          return channelsOf(device, signals, { device, recordDesc });
        }),
      ),
    ),
  },
};

/** Section and a lettered code with a position, known only from PV names: SARUN03-MQUA080:I-SET. */
export const lettered = {
  channelFinder: {
    channels: ['SARUN03', 'SARUN12', 'SINEG01', 'S10CB02'].flatMap((section) =>
      Object.entries({
        MQUA: ['I-SET', 'I-READ'],
        MCRX: ['I-SET', 'I-READ'],
        MSOL: ['I-SET', 'I-READ'],
        DBPM: ['X1', 'Y1', 'Q1'],
        DSCR: ['POS-SET', 'POS-READ'],
        VPIG: ['PRESSURE'],
      }).flatMap(([type, signals]) =>
        [10, 80, 130, 220].flatMap((place) => channelsOf(`${section}-${type}${padded(place, 3)}`, signals)),
      ),
    ),
  },
};

const iocOf = (name, devgroup, devtype, zones, devices) => ({
  name,
  iocprefix: `lab:${name}`,
  devgroup,
  devtype,
  zones,
  devices: devices.map((device) => (typeof device === 'string' ? { name: device } : device)),
});

/** Lower-case words, from an inventory with aliases and descriptions. */
export const worded = {
  inventory: {
    iocs: [
      iocOf(
        'inj-mag',
        'mag',
        'quadrupole',
        'injector',
        upTo(12).map((number) => `inj_q${number}`),
      ),
      iocOf(
        'arc-mag',
        'mag',
        'quadrupole',
        'arc',
        upTo(12).map((number) => `arc_q${number}`),
      ),
      iocOf('gun-mag', 'mag', 'solenoid', 'gun', [
        { name: 'gun_sol', alias: 'bucking coil' },
        { name: 'main_sol', description: 'Emittance compensation solenoid' },
      ]),
      iocOf(
        'steer',
        'mag',
        'corrector',
        'injector',
        upTo(6).flatMap((number) => [`hsteer_${number}`, `vsteer_${number}`]),
      ),
      iocOf(
        'pumps',
        'vac',
        'ion pump',
        'arc',
        upTo(15).map((number) => `ip-${padded(number, 2)}`),
      ),
      iocOf('water', 'cool', 'chiller', 'gun', [
        { name: 'chl_a', description: 'Gun cooling water' },
        { name: 'chl_b', description: 'Laser room chiller' },
      ]),
      iocOf('cams', 'cam', 'camera', 'dump', [
        { name: 'yag1', description: 'Screen after the gun' },
        { name: 'yag2', alias: 'dump_screen' },
        { name: 'vcc', description: 'Virtual cathode camera' },
      ]),
      iocOf('stages', 'mot', 'motor', 'laser', [
        { name: 'hwp', description: 'Half-wave plate attenuator' },
        { name: 'dly2', description: 'Delay stage' },
        'iris_x',
        'iris_y',
      ]),
    ],
  },
};

/** Braces around the device, named in the `device` property: SR:C03-MG{PS:QH1A}I-SP. */
export const braced = {
  channelFinder: {
    channels: upTo(6).flatMap((cell) =>
      Object.entries({ QH: 'Quadrupole', SM: 'Sextupole', PL: 'BPM', GV: 'Gate valve' }).flatMap(
        ([type, deviceClass]) =>
          ['1A', '1B', '2A', '2B'].flatMap((place) =>
            (({ PL: ['Pos:X-I', 'Pos:Y-I'], GV: ['Pos-Sts', 'Opn-Cmd'] })[type] ?? ['I-SP', 'I-RB']).map(
              (signal) => ({
                name: `SR:C${padded(cell, 2)}{${type}:${place}}${signal}`,
                properties: { device: `${type}${place[0]}C${padded(cell, 2)}${place[1]}`, deviceClass },
              }),
            ),
          ),
      ),
    ),
  },
};

/** System and subsystem, with record descriptions: DTL-020:PBI-BCM-003:Value-R. */
export const described = {
  channelFinder: {
    channels: ['LEBT-010', 'MEBT-010', 'DTL-020', 'DTL-030'].flatMap((section) =>
      Object.entries({
        'PwrC-PSQV': 'Vertical focusing quadrupole power supply',
        'PwrC-PSCH': 'Horizontal corrector power supply',
        'PBI-BCM': 'Beam current monitor',
        'PBI-FC': 'Faraday cup',
        'Vac-VVS': 'Sector valve',
        'EMR-TT': 'Temperature transmitter',
      }).flatMap(([type, recordDesc]) => {
        const signals = { Pwr: ['Cur-S', 'Cur-R'], EMR: ['Temp-R'] }[type.slice(0, 3)] ?? [
          'Value-R',
          'Status',
        ];
        return upTo(5).flatMap((number) =>
          channelsOf(`${section}:${type}-${padded(number, 3)}`, signals, { recordDesc }),
        );
      }),
    ),
  },
};

/** One-letter types, explained by `deviceClass`: S12A:Q3:CurrentAI. */
export const terse = {
  channelFinder: {
    channels: upTo(20).flatMap((sector) =>
      ['A', 'B'].flatMap((half) =>
        Object.entries({
          Q: 'quadrupole',
          S: 'sextupole',
          H: 'horizontal corrector',
          V: 'vertical corrector',
          P: 'bpm',
        }).flatMap(([type, deviceClass]) =>
          upTo(4).flatMap((number) =>
            channelsOf(
              `S${sector}${half}:${type}${number}`,
              type === 'P' ? ['x', 'y'] : ['CurrentAO', 'CurrentAI'],
              { device: `S${sector}${half}${type}${number}`, deviceClass },
            ),
          ),
        ),
      ),
    ),
  },
};

/** Codes between underscores, from an inventory: BST_QUAD_17. */
export const underscored = {
  inventory: {
    iocs: Object.entries({ LIN: 'linac', BST: 'booster', TRL: 'transfer line', STR: 'storage ring' }).flatMap(
      ([place, zones]) =>
        Object.entries({
          QUAD: ['mag', 'quadrupole'],
          BEND: ['mag', 'dipole'],
          HSTR: ['mag', 'steerer'],
          IPMP: ['vac', 'ion pump'],
          TGAU: ['vac', 'gauge'],
          SHTR: ['mot', 'shutter'],
          WSCN: ['diag', 'wire scanner'],
        }).map(([type, [devgroup, devtype]]) => ({
          name: `${place}-${type}`.toLowerCase(),
          iocprefix: 'FAC',
          devgroup,
          devtype,
          zones,
          devices: upTo(24).map((number) => ({ name: `${place}_${type}_${padded(number, 2)}` })),
        })),
    ),
  },
};

/** Words and dots, known only from PV names: Quad.37.I1:Setpoint. */
export const dotted = {
  channelFinder: {
    channels: ['GUN', 'I1', 'L1', 'B1'].flatMap((zone) =>
      ['Quad', 'Corr', 'Toroid', 'Screen', 'Phaseshifter'].flatMap((type) =>
        [23, 25, 37, 104, 112].flatMap((place) =>
          channelsOf(`${type}.${place}.${zone}`, ['Setpoint', 'Readback']),
        ),
      ),
    ),
  },
};

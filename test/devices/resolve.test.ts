import { setImmediate as nextTurn } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { argusOn, channelsAt, MAGNET, namesOf } from './support.js';

const channels = () => [
  ...channelsAt('LINAC:QF1', { iocName: 'mag-1' }),
  ...channelsAt('LINAC:QF12', { iocName: 'mag-1' }),
  ...channelsAt('LINAC:QD2', { iocName: 'mag-2' }),
  ...channelsAt('RING:QD2', { iocName: 'mag-3' }),
  ...channelsAt('RING:PS7', { device: 'RING:BEND7', iocName: 'bend', k8sPod: 'bend-x', rack: 'R4' }),
];
const inventory = {
  beamline: 'test',
  namespace: 'linac',
  iocs: [
    {
      name: 'Mag-1',
      iocprefix: 'LINAC',
      devgroup: 'mag',
      zones: 'L1',
      devices: [{ name: 'QF1' }, { name: 'QF12', alias: 'MATCHER' }],
    },
    {
      name: 'old',
      iocprefix: 'LINAC',
      devgroup: 'mag',
      disable: true,
      devices: [{ name: 'SOL1' }, { name: 'QF1' }],
    },
  ],
};

describe.each(['5.0.0', '4.7.0', '4.0.4'])('ChannelFinder %s', (version) => {
  test('finds a device by property, segment, prefix, IOC, pod and PV, in any case', async () => {
    const { get } = await argusOn({ channelFinder: { channels: channels(), version } });
    const expected = {
      qf1: 'LINAC:QF1',
      QF12: 'LINAC:QF12',
      'ring:qd2': 'RING:QD2',
      bend7: 'RING:PS7',
      PS7: 'RING:PS7',
      'mag-2': 'LINAC:QD2',
      'MAG-3-0': 'RING:QD2',
      'mag-3-1': 'RING:QD2',
      'bend-x': 'RING:PS7',
      'RING:PS7:STATE_RB': 'RING:PS7',
    };
    for (const [name, prefix] of Object.entries(expected)) {
      const { device } = await get(name);
      expect(device?.pv_names.sort(), name).toEqual(MAGNET.map((signal) => `${prefix}:${signal}`).sort());
    }
  });
});

test('a case-sensitive ChannelFinder still finds the pod of a mixed-case IOC', async () => {
  const listed = channelsAt('A:QF1', { iocName: 'Ocem-A' });
  const { get } = await argusOn({ channelFinder: { channels: listed, version: '4.7.0' } });
  expect((await get('ocem-a-0')).device.name).toBe('QF1');
});

test('several matches and typos give candidates, each of which resolves', async () => {
  const { get } = await argusOn({ channelFinder: { channels: channels() } });
  const several = await get('QD2');
  expect(several).toMatchObject({ code: 'device_not_found', candidates: ['LINAC:QD2', 'RING:QD2'] });
  for (const name of several.candidates)
    expect((await get(name)).device.primary_pv).toBe(`${name}:CURRENT_RB`);
  expect((await get('mag-1')).candidates.sort()).toEqual(['QF1', 'QF12']);
  expect((await get('mag-1-0')).message).toContain('beamline_status');
  expect((await get('LINAC')).candidates).toHaveLength(3);
  for (const typo of ['QF21', 'LINAC:QF21']) {
    const { code, candidates } = await get(typo);
    expect([code, candidates[0]]).toEqual(['device_not_found', 'QF12']);
  }
});

test('a device has the keys of the contract', async () => {
  const { get } = await argusOn({ channelFinder: { channels: channels() } });
  expect((await get('RING:BEND7')).device).toMatchObject({
    name: 'RING:BEND7',
    device_class: null,
    primary_pv: 'RING:PS7:CURRENT_RB',
    ioc_name: 'bend',
    pod_name: 'bend-x',
    rack: 'R4',
    owner: 'cf',
    documentation_refs: [],
    properties: { rack: 'R4' },
  });
});

test('merges what ChannelFinder and the inventory know', async () => {
  const listed = [...channels(), ...channelsAt('LINAC:QF12', { iocName: 'mag-1' }, ['WATER_ILK'])];
  const { get, devices } = await argusOn({ channelFinder: { channels: listed }, inventory });
  expect(await get('matcher')).toMatchObject({
    device: { name: 'QF12', ioc_name: 'Mag-1', namespace: 'linac', device_class: 'mag' },
    zones: ['L1'],
    pvs_by_role: { interlock: ['LINAC:QF12:WATER_ILK'] },
  });
  expect((await get('QF1')).device.ioc_name).toBe('Mag-1');
  expect((await get('SOL1')).notes.join()).toContain('stopped on purpose');
  expect(namesOf((await devices.all({})).devices)).toEqual([
    'QF1',
    'QF12',
    'SOL1',
    'LINAC:QD2',
    'RING:BEND7',
    'RING:QD2',
  ]);
  expect(namesOf((await devices.all({}, { zone: 'ring' })).devices)).toEqual(['RING:BEND7', 'RING:QD2']);
  expect(namesOf((await devices.all({}, { glob: 'linac:qf*' })).devices)).toEqual(['QF1', 'QF12']);
  expect(namesOf((await devices.onIoc('mag-1-0', {})).devices)).toEqual(['QF1', 'QF12']);
});

test('a misspelt PV comes with its siblings, and is marked as unlisted', async () => {
  const { devices } = await argusOn({ channelFinder: { channels: channels() } });
  const { pvs, ioc, primaryPv } = await devices.resolve('LINAC:QF12:CURRNT_RB', {});
  expect([primaryPv, ioc.name]).toEqual(['LINAC:QF12:CURRNT_RB', 'mag-1']);
  expect(pvs.map(({ guessed }) => guessed)).toEqual([true, false, false, false, false]);
});

test("leaves out aliases, recsync's port as an IOC name, and a removed PV's old IOC", async () => {
  const listed = [
    { name: 'A:PS1:CUR', properties: { iocName: 'new', pvStatus: 'Active' } },
    { name: 'A:PS1:I', properties: { iocName: 'new', alias: 'A:PS1:CUR' } },
    { name: 'A:PS1:VOLT', properties: { iocName: 'old', pvStatus: 'Inactive' } },
    { name: 'A:PS2:CUR', properties: { iocName: '41234', DB_PASSWORD: 'hunter22' } },
  ];
  const { get } = await argusOn({ channelFinder: { channels: listed } });
  expect((await get('PS1')).device).toMatchObject({ ioc_name: 'new', pv_names: ['A:PS1:CUR', 'A:PS1:VOLT'] });
  expect((await get('PS2')).device).toMatchObject({
    ioc_name: null,
    properties: { DB_PASSWORD: '[redacted]' },
  });
});

test('asks ChannelFinder once, and sees a new device at once', async () => {
  const { get, facility } = await argusOn({ channelFinder: { channels: channels() } });
  await get('QF12');
  await get('QF12');
  expect(facility.channelFinder.service.requestCount).toBe(3);
  expect((await get('QF30')).code).toBe('device_not_found');
  facility.channelFinder.channels.push(...channelsAt('LINAC:QF30'));
  expect((await get('QF30')).device.name).toBe('QF30');
});

test.each(['*', 'QF1,QF12', 'QF1|QD2', 'Q?1', '\\', '~name', '💥'.repeat(200)])(
  '%s stays text',
  async (name) => {
    const { get } = await argusOn({ channelFinder: { channels: channels() }, inventory });
    expect((await get(name)).code).toBe('device_not_found');
  },
);

describe('with ChannelFinder in trouble', () => {
  test.each(['refuse', 'garbage', 'error', 'truncate'])('%s never reads as not found', async (fault) => {
    const { get, devices, facility } = await argusOn({ channelFinder: { channels: channels() }, inventory });
    facility.channelFinder.service.fault = fault;
    expect((await get('QD2')).code).toMatch(/^channelfinder_/);
    expect(await devices.resolve('QD2', {})).toMatchObject({
      matchedBy: 'nothing',
      gaps: [{ directory: 'channelfinder' }],
    });
    expect((await get('QF12')).notes[0]).toContain('ChannelFinder');
    await expect(devices.resolveExactly('QF12', {})).rejects.toThrow('ChannelFinder');
  });

  test('a hang is waited for once, and a cached answer does not count as recovery', async () => {
    const { devices, facility } = await argusOn({ channelFinder: { channels: channels() }, inventory });
    await devices.resolve('QF1', {});
    facility.channelFinder.service.fault = 'hang';
    expect((await devices.resolve('QF12', {})).gaps[0].message).toContain('1000 ms');
    await devices.resolve('QF1', {});
    expect((await devices.resolve('SOL1', {})).gaps[0].message).toContain('150 ms');
  });

  test('the list of all devices can be had from the other directory', async () => {
    const { devices, facility } = await argusOn({ channelFinder: { channels: channels() }, inventory });
    facility.channelFinder.service.fault = 'hang';
    const all = await devices.all({}, {}, 500);
    expect([namesOf(all.devices), all.gaps[0].failure]).toEqual([['QF1', 'QF12', 'SOL1'], 'timeout']);
  });

  test('get_device waits out a slow one', async () => {
    const { get, facility } = await argusOn({ channelFinder: { channels: channels() } });
    facility.channelFinder.service.latencyMs = 1300;
    expect((await get('QF12')).device.pv_names).toHaveLength(4);
  });
});

test('a write takes no guessed name', async () => {
  const { devices } = await argusOn({ channelFinder: { channels: channels() }, inventory });
  expect((await devices.resolveExactly('matcher', {})).keyPvs.current_setpoint).toBe('LINAC:QF12:CURRENT_SP');
  for (const name of ['QF-12', 'q f twelve', 'mag-2', 'QD2', 'LINAC:QF99']) {
    await expect(devices.resolveExactly(name, {}), name).rejects.toMatchObject({ code: 'device_not_found' });
  }
});

test.each(['epik8s', 'epics-containers'])(
  'get_device finds the pod and application under %s',
  async (convention) => {
    const kubernetes = { namespace: 'linac', iocs: [{ name: 'mag-1', beamline: 'test', convention }] };
    const { get, facility } = await argusOn({ inventory, kubernetes });
    const argocd_app = convention === 'epik8s' ? 'test-mag-1-ioc' : 'mag-1';
    await expect
      .poll(async () => (await get('QF12')).device, { timeout: 10_000 })
      .toMatchObject({ pod_name: 'mag-1-0', namespace: 'linac', argocd_app });
    facility.kubernetes.service.fault = 'hang';
    expect((await get('QF12')).notes.join()).toContain('Its pod could not be looked up');
  },
);

describe('probing', () => {
  const records = (prefix) =>
    Object.fromEntries([...MAGNET, 'ILK'].map((signal) => [`${prefix}:${signal}`, 1]));
  const iocs = [{ name: 'mag-1', records: { ...records('LINAC:QF12'), ...records('QD7') } }];

  test('finds a device with no directory, and remembers it when its IOC dies', async () => {
    const { get, devices, facility } = await argusOn({ iocs }, { CACHE_DEVICE_TTL_SECONDS: '0' });
    for (const name of ['QD7', 'qd7', 'Q D seven', 'LINAC:QF12', 'LINAC:QF12:STATE_RB']) {
      expect((await get(name)).device.pv_names, name).toHaveLength(5);
    }
    expect((await devices.resolve('QF99', {})).matchedBy).toBe('nothing');
    await facility.iocs.ioc('mag-1').stop();
    expect((await get('QD7')).device.pv_names).toHaveLength(5);
  });

  test.each(['QD7:NOPE', 'QD7:CURRENT_RBV2'])('%s is an unknown PV of a device that answers', async (pv) => {
    const { devices } = await argusOn({ iocs });
    const { pvs, primaryPv } = await devices.resolve(pv, {});
    expect([primaryPv, pvs[0].guessed, pvs.length]).toEqual([pv, true, 6]);
  });

  test('a directory that hangs again does not hold up the probe', async () => {
    const { devices, facility, runtime } = await argusOn({ iocs, channelFinder: { channels: [] } });
    facility.channelFinder.service.fault = 'hang';
    await devices.resolve('QD7', {});
    const read = vi.spyOn(runtime.services.epics, 'read');
    const resolving = devices.resolve('LINAC:QF12', {});
    // The wait for the directory is on a timer, so by the next turn only a probe beside it can have begun.
    await nextTurn();
    expect(read).toHaveBeenCalled();
    expect(await resolving).toMatchObject({ matchedBy: 'probe', gaps: [{ failure: 'timeout' }] });
  });

  test('finds a device behind a gateway that answers only a later search', async () => {
    const { get } = await argusOn({ iocs: [{ ...iocs[0], ignoredSearches: 3 }] });
    expect((await get('QD7')).device.pv_names).toHaveLength(5);
  });

  test('a probe that gave up does not shorten the wait for a slow PV', async () => {
    const { get, call, facility } = await argusOn({ iocs: [{ ...iocs[0], state: 'frozen' }], inventory });
    const { primary_pv } = (await get('QF12')).device;
    setTimeout(() => facility.iocs.ioc('mag-1').start(), 300);
    expect((await call('get_pv', { pv_name: primary_pv })).value).toBe(1);
  });

  test("confirms an inventory device's PVs, and adds those that its type lacks", async () => {
    const { devices } = await argusOn({ iocs, inventory });
    const live = await devices.resolve('QF12', {});
    expect(live.pvs.at(-1)).toEqual({ name: 'LINAC:QF12:ILK', role: 'interlock', guessed: false });
    expect((await devices.resolve('QF1', {})).pvs.map(({ guessed }) => guessed)).toEqual([
      true,
      true,
      true,
      true,
    ]);
  });
});

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scratchFolder } from '../support/argus.js';
import { argusOn, namesOf } from './support.js';

const BEAMLINE = `
beamline: Test
namespace: test
iocDefaults:
  supply: { devgroup: mag, devtype: e642, iocprefix: "TST:MAG", opi: ps.bob }
  camera: { devgroup: cam }
epicsConfiguration:
  iocs:
    Mag-A:
      template: supply
      iocroot: A
      zones: LINAC
      iocparam: [{ name: server, value: moxa.invalid }, { name: port, value: 4001 }, { name: config, value: a.json }]
      devices:
        - { name: QUATB1, geo: 12, address: 5 }
        - { name: CHHTB2, alias: STEER2, zones: [TB, DUMP] }
        - { id: 3 }
    cams:
      devtype: camera
      iocprefix: "TST:CAM:"
      disable: yes
      devices: [{ name: 001, id: 127.0.0.9 }]
    daq: { iocprefix: "TST:DAQ", host: rack-pc }
softiocs:
  - { name: pumps, iocprefix: TST, devgroup: vac, zones: "TB, DUMP", devices: [{ name: SIP1, ip: "127.0.0.8:502" }] }
`;

async function argusReading(content: string | Uint8Array) {
  const path = join(scratchFolder({ 'values.yaml': content }), 'values.yaml');
  const argus = await argusOn({}, { ARGUS_INVENTORY_PATH: path });
  return { ...argus, path, list: (args = {}) => argus.call('list_beamline_devices', args) };
}

test('reads what Helm reads, though strict YAML forbids it', async () => {
  const { list } = await argusReading(`softiocs:
  - name: a
    iocprefix: "TST"#no space before this comment
    description: "two
    lines"
    devices: [
    { name: Q1 },
    { name: Q2 }
    ]
`);
  expect((await list()).devices.map(({ name }) => name)).toEqual(['Q1', 'Q2']);
});

test('reads an epik8s file', async () => {
  const { list, devices } = await argusReading(BEAMLINE);
  const result = await list();
  expect(result).toMatchObject({ source: 'yaml', device_count: 4 });
  expect(result.notes).toEqual([
    expect.stringContaining('Device 3 of Mag-A'),
    expect.stringContaining('daq'),
  ]);
  expect(result.devices).toMatchObject([
    {
      name: 'QUATB1',
      ioc_name: 'Mag-A',
      iocprefix: 'TST:MAG:A',
      devtype: 'e642',
      devfunc: 'QUA',
      zones: ['LINAC'],
      geo: 12,
      opi: 'ps.bob',
      template: 'supply',
      key_pvs: { current_setpoint: 'TST:MAG:A:QUATB1:CURRENT_SP' },
    },
    { name: 'STEER2', pv_prefix: 'TST:MAG:A:CHHTB2', devfunc: 'COR', zones: ['TB', 'DUMP', 'LINAC'] },
    { name: '001', pv_prefix: 'TST:CAM:001', devgroup: 'cam', zones: ['ALL'], disabled: true },
    {
      name: 'SIP1',
      devfunc: 'ion',
      zones: ['TB', 'DUMP'],
      key_pvs: { pressure_readback: 'TST:SIP1:PRES_RB' },
    },
  ]);
  expect((await devices.iocs({})).iocs).toMatchObject([
    { name: 'Mag-A', beamline: 'Test', namespace: 'test', addresses: [{ host: 'moxa.invalid', port: 4001 }] },
    { name: 'cams', disabled: true, addresses: [{ host: '127.0.0.9', kind: 'camera', device: '001' }] },
    { name: 'daq', addresses: [{ host: 'rack-pc', kind: 'ioc_host' }] },
    { name: 'pumps', addresses: [{ host: '127.0.0.8', port: 502 }] },
  ]);
});

test('filters and pages', async () => {
  const { list } = await argusReading(BEAMLINE);
  const found = async (args) => namesOf((await list(args)).devices);
  expect(await found({ zone: 'DUMP' })).toEqual(['STEER2', '001', 'SIP1']);
  expect(await found({ devgroup: 'mag', devfunc: 'QUA' })).toEqual(['QUATB1']);
  expect(await found({ query: 'linac correctors' })).toEqual(['STEER2']);
  expect(await found({ query: 'undulator' })).toEqual([]);
  expect((await list({ devgroup: 'MAG' })).notes.join()).toContain('In use: cam, mag, vac');
  expect(await list({ limit: 2, offset: 1 })).toMatchObject({
    device_count: 4,
    next_offset: 3,
    devices: [{}, {}],
  });
});

test.each([
  ['CRLF and a byte-order mark', `\uFEFF${BEAMLINE.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\uFEFF${BEAMLINE}`, 'utf16le')],
  ['a repeated key', `---\nnamespace: old${BEAMLINE}`],
])('reads a file with %s', async (_form, content) => {
  expect(await (await argusReading(content)).list()).toEqual(await (await argusReading(BEAMLINE)).list());
});

test('a file whose IOCs lost their indentation says so', async () => {
  const { list } = await argusReading('epicsConfiguration:\niocs:\n  - { name: mag, devices: [Q1] }');
  expect(await list()).toMatchObject({ device_count: 0, notes: [expect.stringContaining('indentation')] });
});

const bomb = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`).join(
  '\n',
);

test.each([
  ['bad syntax', 'epicsConfiguration:\n  iocs: [\n', 'line'],
  ['bad syntax, and large', `${'# padding\n'.repeat(10_000)}epicsConfiguration: [`, 'line'],
  ['a no-break space', 'beamline:\u00a0a\nnamespace: b\n', 'no-break'],
  ['another kind of file', 'name: x', 'not an epik8s'],
  ['an alias bomb', `a0: &a0 x\n${bomb}\nsoftiocs: *a12`, 'alias'],
  ['too many values', `softiocs: [${'a,'.repeat(1_100_000)}]`, 'limit'],
  ['deep nesting', `softiocs: ${'['.repeat(20_000)}${']'.repeat(20_000)}`, 'not usable YAML'],
  ['a long list, aliased often', `a: &a [${'x,'.repeat(9000)}]\nsoftiocs: [${'*a,'.repeat(3000)}]`, 'alias'],
  ['an alias of itself', 'softiocs: &a [*a]', 'alias'],
  ['deep nesting, and large', `softiocs:\n  ${'- '.repeat(1_000_000)}a`, 'nesting'],
  ['too large', '#'.repeat(9_000_000), 'limit'],
])('%s is an error until the file is repaired', async (_fault, content, cause) => {
  const { list, get, path } = await argusReading(content);
  expect(await list()).toMatchObject({
    code: 'beamline_inventory_error',
    message: expect.stringContaining(cause),
  });
  expect((await get('SIP1')).code).toBe('beamline_inventory_error');
  writeFileSync(path, BEAMLINE);
  expect((await get('SIP1')).device.ioc_name).toBe('pumps');
});

test('a large file is read, and its pages fit a result', async () => {
  const devices = Array.from({ length: 3000 }, (_, index) => ({ name: `QUA${index}` }));
  const { call } = await argusOn({
    inventory: { iocs: [{ name: 'a', iocprefix: 'A', devgroup: 'mag', devices }] },
  });
  const first = await call('list_beamline_devices');
  expect(first).toMatchObject({ device_count: 3000, next_offset: first.devices.length });
  expect((await call('list_beamline_devices', { limit: 3000 })).devices).toHaveLength(3000);
});

test('reads an epics-containers folder', async () => {
  const services = {
    'bl01t-mo-01': {
      entities: [
        { type: 'devIocStats.iocAdminSoft', IOC: '{{ ioc_name | upper }}' },
        { type: 'autosave.Autosave', P: 'BL01T-MO-01:' },
        { type: 'sim.Controller', controllerName: 'c1', P: '{{ ioc_name | upper }}:', IP: '127.0.0.7:1025' },
        { type: 'sim.Axis', controller: 'c1', M: 'M1', DESC: 'Sample height' },
        { type: 'sim.Axis', P: '{{ lookup(1) }}', M: ':M2' },
      ],
    },
    'bl01t-cam-01': {
      enabled: false,
      entities: [
        { type: 'ADSimDetector.simDetector', P: 'BL01T-CAM-01', R: ':DET:' },
        { type: 'ADCore.NDROI', P: 'BL01T-CAM-01', R: ':ROI:', NDARRAY_PORT: 'DET' },
      ],
    },
  };
  const { call, get, devices } = await argusOn({ inventory: { services, namespace: 'bl01t' } });
  expect(await call('list_beamline_devices')).toMatchObject({
    notes: [expect.stringContaining('lookup(1)')],
    devices: [
      { pv_prefix: 'BL01T-CAM-01:DET', devgroup: 'cam', disabled: true },
      { name: 'M1', pv_prefix: 'BL01T-MO-01:M1', devgroup: 'mot', description: 'Sample height' },
    ],
  });
  expect((await get('BL01T-CAM-01')).device).toMatchObject({ ioc_name: 'bl01t-cam-01', namespace: 'bl01t' });
  expect((await devices.iocs({})).iocs[1].addresses).toMatchObject([{ host: '127.0.0.7', port: 1025 }]);
});

test('a name that is not found comes with the file that could not be read', async () => {
  const folder = scratchFolder({
    'a/config/ioc.yaml': 'entities:\n\t- { P: "A:", M: M1 }',
    'b/config/ioc.yaml': 'entities:\n  - { P: "B:", M: M2 }',
  });
  const { get } = await argusOn({}, { ARGUS_INVENTORY_PATH: folder });
  expect((await get('M2')).device.ioc_name).toBe('b');
  expect((await get('M1')).message).toContain('a/config/ioc.yaml is not usable YAML: line 2');
});

test("many skipped entries do not crowd out the note on a filter's value", async () => {
  const { list } = await argusReading(
    `softiocs: [{ name: a, devgroup: mag, devices: [Q1${', {}'.repeat(20)}] }]`,
  );
  expect((await list({ devgroup: 'MAG' })).notes.slice(-2)).toEqual([
    '12 more notes on the inventory.',
    expect.stringContaining('In use: mag'),
  ]);
});

test('without an inventory the list is unconfigured', async () => {
  const { call } = await argusOn({});
  expect((await call('list_beamline_devices')).code).toBe('beamline_inventory_unconfigured');
});

const git = {
  repositories: [
    {
      host: 'gitlab',
      name: 'ops/test',
      commits: [{ message: 'Add', time: 0, files: { 'deploy/values.yaml': BEAMLINE } }],
    },
  ],
};

test("reads the beamline's repository", async () => {
  const { call, get } = await argusOn({ git });
  expect((await get('steer2')).device.primary_pv).toBe('TST:MAG:A:CHHTB2:CURRENT_RB');
  expect((await call('list_beamline_devices', { path: 'other.yaml' })).code).toBe('gitlab_not_found');
});

describe('the Knowledge Hub', () => {
  const quad = (name) => ({
    name,
    attributes: { ioc: 'Mag-A', system: 'mag', zones: ['LINAC'], pv_prefix: `TST:MAG:${name}` },
  });
  const hub = {
    workspaces: [
      { id: 'linac', devices: [quad('QUATB1')] },
      { id: 'ring', devices: [quad('QUARG1')] },
    ],
    userTokens: { 'linac-token': ['linac'], 'ring-token': ['ring'] },
  };
  const env = { INVENTORY_BACKEND: 'knowledge_hub' };

  test('gives the same shapes, and gives way to the file when nothing matches', async () => {
    const { call, get } = await argusOn({ hub, git }, env);
    expect(await call('list_beamline_devices', { workspace: 'linac' })).toMatchObject({
      source: 'knowledge_hub',
      devices: [{ name: 'QUATB1', iocprefix: 'TST:MAG', devfunc: 'QUA', opi: null, workspace: 'linac' }],
    });
    expect((await get('qua rg one')).device.primary_pv).toBe('TST:MAG:QUARG1:CURRENT_RB');
    expect(await call('list_beamline_devices', { devgroup: 'vac' })).toMatchObject({
      source: 'yaml',
      device_count: 1,
    });
  });

  test("keeps one caller's devices from another", async () => {
    const { connect } = await argusOn({ hub }, { ...env, KNOWLEDGE_HUB_AS_CALLER: 'true' });
    const ask = async (token) =>
      (await connect({ headers: { 'X-Argus-User-Token': token } })).call('get_device', {
        device_name: 'qua tb 1',
      });
    expect((await ask('linac-token')).device.name).toBe('QUATB1');
    expect(await ask('ring-token')).toMatchObject({ status: 'error', candidates: ['QUARG1'] });
  });

  test('a failing workspace never reads as not found', async () => {
    const workspaces = [hub.workspaces[0], { id: 'ring', failure: 'Database is down' }];
    const { get } = await argusOn({ hub: { workspaces } }, env);
    expect(await get('QUARG1')).toMatchObject({
      code: 'provider_unavailable',
      message: expect.stringContaining('ring'),
    });
  });
});

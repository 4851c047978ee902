// Our clients against softIocPVA, judged by EPICS base's own tools.
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { EVENTUALLY, epicsFor, openEpics, simulatedIocs, timed, watch } from '../epics/support.js';
import { scratchFolder } from '../support/argus.js';
import { permit } from '../support/permit.js';
import { epicsProgram, type RealIoc, startIoc } from './support/ioc.js';
import { freePort, startProgram } from './support/programs.js';

const WAIT = 10_000;
const LONG_TEXT = 'A string record can hold much more than thirty-nine bytes: µ, ü and all';
const ARRAYS = {
  CHAR: [1, 127],
  UCHAR: [1, 255],
  SHORT: [-32_768, 32_767],
  USHORT: [1, 65_535],
  LONG: [-2_147_483_648, 2_147_483_647],
  ULONG: [1, 4_294_967_295],
  FLOAT: [0.1, -2.5],
  DOUBLE: [0.1, 1e300],
  STRING: ['µ', 'two'],
};

const record = (type: string, name: string, fields = {}, more = '') =>
  `record(${type}, "${name}") {\n${Object.entries(fields)
    .map(([field, value]) => `field(${field}, "${value}")\n`)
    .join('')}${more}\n}\n`;
const member = (group: string, mapping: object) => `info(Q:group, ${JSON.stringify({ [group]: mapping })})`;
const column = (name: string) => ({ [`value.${name}`]: { '+type': 'plain', '+channel': 'VAL' } });

const DATABASE = [
  record('ao', 'AO', {
    VAL: 1.5,
    PINI: 'YES',
    EGU: 'µA',
    PREC: 3,
    DRVL: -5,
    DRVH: 20,
    LOPR: -10,
    HOPR: 30,
    DESC: 'Current',
  }),
  record('ai', 'HOT', { VAL: 12, PINI: 'YES', HIHI: 11, HHSV: 'MAJOR', HIGH: 9, HSV: 'MINOR' }),
  record('ai', 'LINKED', { INP: 'HOT MS', PINI: 'RUNNING' }),
  record('ai', 'BROKEN', { INP: 'NOWHERE CA', PINI: 'YES' }),
  record('ao', 'NEVER'),
  record('longout', 'LONGOUT'),
  record('int64out', 'INT64'),
  record('stringout', 'STRINGOUT'),
  record('lso', 'LSO', { SIZV: 200 }),
  record('mbbo', 'MODE', { ZRST: 'Off', ONST: 'Standby', TWST: 'Grün', PINI: 'YES' }),
  record('ao', 'LOCKED', { DISP: 1 }),
  record('ao', 'GUARDED', { ASG: 'READ_ONLY', VAL: 4 }),
  record('ao', 'SECRET', { ASG: 'HIDDEN' }),
  record('calcout', 'SLOW', { CALC: 'A', ODLY: 1.5 }),
  record('waveform', 'MILLION', { FTVL: 'DOUBLE', NELM: 1_000_000 }),
  record('waveform', 'TOO_LARGE', { FTVL: 'UCHAR', NELM: 6_000_000 }),
  record('waveform', 'PATH', { FTVL: 'CHAR', NELM: 200 }),
  ...Object.keys(ARRAYS).flatMap((type) => [
    record('waveform', `ARRAY:${type}`, { FTVL: type, NELM: 10 }),
    record('aSub', `SCALAR:${type}`, { FTA: type }),
  ]),
  record('ai', 'G:X', { VAL: 3, PINI: 'YES' }, member('GROUP', { x: { '+channel': 'VAL' } })),
  record(
    'ai',
    'G:Y',
    { VAL: 4, PINI: 'YES', HIGH: 1, HSV: 'MINOR' },
    member('GROUP', { y: { '+channel': 'VAL' } }),
  ),
  record(
    'waveform',
    'T:A',
    { FTVL: 'LONG', NELM: 4, INP: '[1,2]' },
    member('TABLE', { '+id': 'epics:nt/NTTable:1.0', ...column('a') }),
  ),
  record('waveform', 'T:B', { FTVL: 'DOUBLE', NELM: 4, INP: '[0.5,1.5]' }, member('TABLE', column('b'))),
  record(
    'waveform',
    'PIXELS',
    { FTVL: 'USHORT', NELM: 4, INP: '[1,2,3,6]' },
    member('IMAGE', { '+id': 'epics:nt/NTNDArray:1.0', value: { '+type': 'any', '+channel': 'VAL' } }),
  ),
  record(
    'longin',
    'WIDTH',
    { VAL: 4 },
    member('IMAGE', { 'dimension[0].size': { '+type': 'plain', '+channel': 'VAL' } }),
  ),
].join('');

const ACCESS =
  'ASG(DEFAULT) { RULE(1, WRITE) }\nASG(READ_ONLY) { RULE(1, READ) }\nASG(HIDDEN) { RULE(1, NONE) }\n';

let ioc: RealIoc;
beforeAll(async () => {
  ioc = await startIoc({ db: DATABASE, acf: ACCESS, pva: true });
});
afterAll(() => ioc.close());

/** The elements of an array, as caget or pvget prints them. */
async function printedElements(protocol: string, name: string) {
  if (protocol === 'ca') return (await ioc.caget('-g', '15', name)).split(' ').slice(1);
  return /\[(.*)\]/.exec(await ioc.pvget(name))[1].split(',');
}

describe.each(['ca', 'pva'])('over %s', (protocol) => {
  let epics: ReturnType<typeof openEpics>;
  const read = async (name: string) => (await epics.read([name], { patienceMs: WAIT }))[0];
  const put = async (name: string, value) =>
    expect(await epics.put(name, value, permit, WAIT)).toEqual({ state: 'completed' });

  const theirPut = (name: string, value: string) =>
    protocol === 'pva' ? ioc.pvput(name, value) : ioc.caput(name, value);

  beforeAll(async () => {
    await ioc.restart();
    epics = openEpics(protocol === 'ca' ? ioc.caEnv : ioc.pvaEnv);
  });
  afterAll(() => epics.close());

  test.each(Object.entries(ARRAYS))('%s, as a scalar and as an array', async (type, elements) => {
    await put(`ARRAY:${type}`, elements);
    await put(`SCALAR:${type}.A`, elements[0]);
    expect(await read(`ARRAY:${type}`)).toMatchObject({ protocol, value: elements });
    expect([(await read(`SCALAR:${type}.A`)).value].flat()).toEqual([elements[0]]);
    const printed = await printedElements(protocol, `ARRAY:${type}`);
    if (type === 'STRING') return expect(printed[1]).toContain('two');
    // caget prints bytes with a sign.
    const exact = (value) =>
      type.endsWith('CHAR') ? value & 255 : Number(Number(value).toPrecision(type === 'FLOAT' ? 6 : 15));

    expect(printed.slice(0, 2).map(exact)).toEqual(elements);
  });

  test.each([
    ['AO', '2.25', 2.25],
    ['LONGOUT', '42', 42],
    ['STRINGOUT', '5 µA', '5 µA'],
    ['MODE', 'Standby', 'Standby'],
  ])("%s reads what base's tool wrote", async (name, text, value) => {
    await theirPut(name, text);
    expect(await read(name)).toMatchObject({ value, severity: 'NO_ALARM', status: 'NO_ALARM' });
  });

  test('metadata, and the time that caget gives', async () => {
    const [described] = await epics.describe(['AO']);
    expect(described).toMatchObject({
      elementType: 'float64',
      isArray: false,
      units: 'µA',
      precision: 3,
      displayLimits: [-10, 30],
      controlLimits: [-5, 20],
      server: protocol === 'ca' ? ioc.caAddress : ioc.pvaAddress,
    });
    const [, date, time] = (await ioc.run('caget', ['-a', 'AO'])).split(/\s+/);
    expect(Math.abs(described.timestamp - Date.parse(`${date}T${time}Z`))).toBeLessThanOrEqual(1);
  });

  test('alarms have the names that caget gives', async () => {
    for (const name of ['HOT', 'LINKED', 'BROKEN', 'NEVER']) {
      const [status, severity] = (await ioc.caget(`${name}.STAT`, `${name}.SEVR`)).split('\n');
      expect(severity).not.toBe('NO_ALARM');
      expect(await read(name)).toMatchObject({ status, severity });
    }
    expect(await read('NEVER')).toMatchObject({ timestamp: null });
  });

  test('an enum is its label, also after the label changes', async () => {
    await put('MODE', 2);
    expect(await ioc.caget('-n', 'MODE')).toBe('2');
    expect(await epics.describe(['MODE'])).toMatchObject([
      { value: 'Grün', index: 2, choices: ['Off', 'Standby', 'Grün'] },
    ]);
    const { seen } = watch(epics, 'MODE');
    await expect.poll(() => seen.at(-1), EVENTUALLY).toBe('Grün');
    await ioc.caput('MODE.TWST', 'On');
    expect(await read('MODE')).toMatchObject({ value: 'On' });
    await expect.poll(() => seen.at(-1), EVENTUALLY).toBe('On');
  });

  test('long text', async () => {
    expect(await epics.describe(['LSO'])).toMatchObject([{ value: '', isArray: false }]);
    expect(await epics.read(['LSO.VAL$', 'PATH'])).toMatchObject([{ text: '' }, { text: '' }]);
    const bytes = [...Buffer.from(LONG_TEXT), 0];
    await put('PATH', bytes);
    await ioc.caput('-S', 'LSO.VAL$', 'x'.repeat(100));
    expect(await read('PATH')).toMatchObject({ text: LONG_TEXT });
    expect(await read('LSO')).toMatchObject({ value: 'x'.repeat(100) });
    expect(await read('LSO.VAL$')).toMatchObject({ text: 'x'.repeat(100) });
  });

  test('empty and million-element arrays', async () => {
    expect(await read('MILLION')).toMatchObject({ value: [] });
    const ramp = Array.from({ length: 1_000_000 }, (_, index) => index / 4);
    await put('MILLION', ramp);
    const { value } = await read('MILLION');
    expect([value.length, value.findIndex((element, index) => element !== ramp[index])]).toEqual([
      ramp.length,
      -1,
    ]);
    expect(await ioc.caget('MILLION.NORD')).toMatch(/^(1000000|1e\+06)$/);
    await put('MILLION', []);
    expect(await read('MILLION')).toMatchObject({ value: [] });
  });

  test('an array past the limit fails alone', async () => {
    await put('TOO_LARGE', new Array(6_000_000).fill(1));
    expect(await epics.read(['TOO_LARGE', 'HOT', 'TOO_LARGE.[0:1]'], { patienceMs: WAIT })).toMatchObject([
      { state: 'failed', message: expect.stringContaining('elements') },
      { value: 12 },
      { value: [1, 1] },
    ]);
  });

  test.each([
    ['GUARDED', WAIT],
    ['GUARDED', 0],
    ['LOCKED', 0],
    ['HOT.SEVR', WAIT],
  ])('a put to %s with a wait of %i ms is refused, and the IOC goes on', async (name, waitMs) => {
    const before = await ioc.caget(name);
    expect(await epics.put(name, 1, permit, waitMs)).toMatchObject({ state: 'refused' });
    expect(await ioc.caget(name)).toBe(before);
  });

  test('a second put during a slow one stalls no read', async () => {
    expect(await epics.put('SLOW.A', 1, permit, 400)).toEqual({ state: 'in_progress' });
    expect(await epics.put('SLOW.A', 2, permit, WAIT)).toEqual({ state: 'sent' });
    expect(await epics.read(['SLOW.PACT', 'SLOW.A'])).toMatchObject([{ value: 1 }, { value: 2 }]);
    await expect.poll(() => epics.read(['SLOW.PACT']), EVENTUALLY).toMatchObject([{ value: 0 }]);
    expect(await epics.put('SLOW.A', 3, permit, WAIT)).toEqual({ state: 'completed' });
  });

  test('odd names fail alone', async () => {
    const names = ['AO.NOPE', 'AO.{"bad', 'AO.MLIS', 'A O', 'é'.repeat(250), 'HOT'];
    const states = (await epics.read(names)).map(({ state }) => state === 'ok');
    expect(states).toEqual([false, false, false, false, false, true]);
  });

  test('text in Latin-1', async () => {
    const latin = epicsFor({ ...(protocol === 'ca' ? ioc.caEnv : ioc.pvaEnv), ARGUS_PV_ENCODING: 'latin1' });
    await latin.put('STRINGOUT', '5 µA', permit, WAIT);
    expect(await ioc.caget('STRINGOUT')).toBe('5 \\xb5A');
    expect(await latin.read(['STRINGOUT'])).toMatchObject([{ value: '5 µA' }]);
    expect(await read('STRINGOUT')).toMatchObject({ value: '5 \ufffdA' });
  });

  test('a name server is enough', async () => {
    const env =
      protocol === 'ca'
        ? { EPICS_CA_NAME_SERVERS: ioc.caAddress }
        : { EPICS_PVA_NAME_SERVERS: ioc.pvaAddress };
    expect(await epicsFor(env).read(['HOT', 'NOBODY'])).toMatchObject([
      { value: 12, protocol },
      { state: 'silent' },
    ]);
  });

  test('a freeze and a restart are reported and survived', async () => {
    await put('AO', 7);
    const { seen } = watch(epics, 'AO');
    const reports = (last) => expect.poll(() => seen.at(-1), EVENTUALLY).toBe(last);
    await reports(7);
    ioc.freeze();
    expect(await epics.read(['AO'])).toMatchObject([{ state: 'unresponsive' }]);
    expect(await epics.put('AO', 8, permit, WAIT)).toMatchObject({ state: 'refused' });
    await reports('unresponsive');
    ioc.thaw();
    expect(await read('AO')).toMatchObject({ value: 7 });
    await reports(7);
    await ioc.stop();
    await reports('silent');
    expect(await epics.read(['AO'])).toMatchObject([{ state: 'silent' }]);
    await ioc.restart();
    const { result, ms } = await timed(() => read('AO'));
    expect(result).toMatchObject({ value: 1.5 });
    expect(ms).toBeLessThan(2000);
    await reports(1.5);
  });

  test('the check finds the server', async () => {
    expect(await epics.check({})).toMatch(/1 server/);
  });
});

describe('only over Channel Access', () => {
  test('access rights are known before a put', async () => {
    expect(await epicsFor(ioc.caEnv).describe(['AO', 'GUARDED', 'SECRET'])).toMatchObject([
      { writable: true },
      { writable: false },
      { state: 'denied' },
    ]);
  });

  test('caget and caput work against the simulator', async () => {
    const records = {
      I: { value: 1.5, units: 'A', precision: 2, fields: { DRVH: 20 } },
      MODE: { value: 1, choices: ['Off', 'On'] },
      W: [1, 2, 3],
      S: 'text',
    };
    const { env, get } = await simulatedIocs({ name: 'ioc', records });
    expect(await ioc.run('caget', ['-t', ...Object.keys(records)], env)).toBe('1.5\nOn\n3 1 2 3\ntext');
    expect(await ioc.run('caget', ['-d', 'DBR_CTRL_DOUBLE', 'I'], env)).toMatch(
      /Units: +A[\s\S]+Hi ctrl limit: +20/,
    );
    await ioc.run('caput', ['-c', 'I', '25'], env);
    await ioc.run('caput', ['MODE', 'Off'], env);
    expect([get('I'), get('MODE')]).toEqual([20, 0]);
  });
});

describe('only over pvAccess', () => {
  test('a 64-bit integer stays exact in both directions', async () => {
    const epics = epicsFor(ioc.pvaEnv);
    await ioc.pvput('INT64', '9007199254740993');
    expect(await epics.describe(['INT64'])).toMatchObject([
      { value: 9_007_199_254_740_993n, elementType: 'int64' },
    ]);
    await epics.put('INT64', -9_223_372_036_854_775_807n, permit, WAIT);
    expect(await ioc.pvget('INT64')).toContain('-9223372036854775807');
  });

  test("base's gateway, which answers only a later search, passes reads and puts", async () => {
    const [serverport, bcastport] = [await freePort(), await freePort()];
    const loopback = { addrlist: '127.0.0.1', autoaddrlist: false };
    const configuration = {
      version: 1,
      clients: [
        {
          name: 'inside',
          provider: 'pva',
          ...loopback,
          serverport: await freePort(),
          bcastport: Number(ioc.toolEnv.EPICS_PVA_BROADCAST_PORT),
        },
      ],
      servers: [
        { name: 'outside', clients: ['inside'], interface: '127.0.0.1', ...loopback, serverport, bcastport },
      ],
    };
    const cwd = scratchFolder({ 'gateway.json': JSON.stringify(configuration) });
    const gateway = await startProgram(epicsProgram('p2p'), ['gateway.json'], { cwd, env: ioc.toolEnv });
    onTestFinished(() => gateway.stop());
    const epics = epicsFor({ EPICS_PVA_ADDR_LIST: `127.0.0.1:${bcastport}` });
    await expect.poll(() => epics.check({}), EVENTUALLY).toMatch(/1 server/);
    expect(await epics.describe(['HOT'])).toMatchObject([{ value: 12, server: `127.0.0.1:${serverport}` }]);
    expect(await epics.put('LONGOUT', 5, permit, WAIT)).toEqual({ state: 'completed' });
    expect(await ioc.caget('LONGOUT')).toBe('5');
  });

  test('a group is plain data in its worst alarm, a table its columns, an image a summary', async () => {
    const epics = epicsFor(ioc.pvaEnv);
    expect(await epics.read(['GROUP', 'TABLE', 'IMAGE'])).toMatchObject([
      { value: { x: { value: 3 }, y: { value: 4 } }, severity: 'MINOR', status: 'HIGH' },
      { value: { a: [1, 2], b: [0.5, 1.5] } },
      { value: { dimensions: [4], pixel_type: 'uint16', min: 1, max: 6, mean: 3 } },
    ]);
    expect(await epics.put('GROUP', 1, permit, WAIT)).toMatchObject({ state: 'refused' });
  });
});

describe('with both protocols', () => {
  test('pvAccess wins, a prefix chooses, and a PV on either is found', async () => {
    const { env } = await simulatedIocs({ name: 'old', records: { OLD: 1 } });
    const epics = epicsFor({ ...ioc.env, EPICS_CA_ADDR_LIST: `${ioc.caAddress} ${env.EPICS_CA_ADDR_LIST}` });
    const results = await epics.read(['AO', 'ca://AO', 'pva://AO', 'GROUP', 'OLD']);
    expect(results.map((result) => result.protocol)).toEqual(['pva', 'ca', 'pva', 'pva', 'ca']);
  });

  test('one IOC is no duplicate of itself', async () => {
    expect(await epicsFor(ioc.env).readFromEveryServer('AO', 300)).toHaveLength(1);
  });
});

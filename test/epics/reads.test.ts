import { describe, expect, onTestFinished, test } from 'vitest';
import { permit } from '../support/permit.js';
import { serveTcp } from './pva-peer.js';
import { EVENTUALLY, epicsFor, oneIoc, simulatedIocs, timed, watch } from './support.js';

const values = (results) => results.map((result) => (result.state === 'ok' ? result.value : result.state));

describe('values', () => {
  test('every native type, alone and as an array', async () => {
    const records = {
      text: { value: 'µA' },
      short: { value: -7, type: 'int16' },
      float: { value: 0.1, type: 'float32' },
      byte: { value: 200, type: 'uint8' },
      long: { value: -2_000_000_000, type: 'int32' },
      nan: { value: Number.NaN },
      texts: { value: ['a', 'b'] },
      floats: { value: [0.1, 3.4e38, 1e-30], type: 'float32' },
      one: { value: [5], capacity: 10 },
      none: { value: [], capacity: 10 },
      large: { value: Array.from({ length: 100_000 }, (_, index) => index / 2) },
    };
    const { epics } = await oneIoc(records);
    expect(values(await epics.read(Object.keys(records)))).toEqual(
      Object.values(records).map(({ value }) => value),
    );
  });

  test('a description has the alarm, the time, the limits and the rights', async () => {
    const { epics, ioc } = await oneIoc({
      I: {
        value: 12,
        units: 'A',
        precision: 3,
        timestamp: 1_800_000_000_250,
        displayLimits: [0, 30],
        warningLimits: [1, 9],
        alarmLimits: [-1, 11],
        fields: { DRVL: -5, DRVH: 20 },
        readOnly: true,
      },
    });
    expect(await epics.describe(['I'])).toEqual([
      {
        state: 'ok',
        name: 'I',
        protocol: 'ca',
        value: 12,
        timestamp: 1_800_000_000_250,
        severity: 'MAJOR',
        status: 'HIHI',
        units: 'A',
        precision: 3,
        displayLimits: [0, 30],
        warningLimits: [1, 9],
        alarmLimits: [-1, 11],
        controlLimits: [-5, 20],
        elementType: 'float64',
        isArray: false,
        capacity: 1,
        server: ioc.address,
        writable: false,
      },
    ]);
  });

  test('a record that was never processed has no time', async () => {
    const { epics } = await oneIoc({ NEW: { value: 0, timestamp: null } });
    expect(await epics.read(['NEW', 'NEW.STAT'])).toMatchObject([
      { timestamp: null, severity: 'INVALID', status: 'UDF' },
      { value: 'UDF', index: 17 },
    ]);
  });

  test('enum labels and units follow a change', async () => {
    const { epics, ioc } = await oneIoc({
      MODE: { value: 1, choices: ['Off', 'On'] },
      I: { value: 1, units: 'A' },
    });
    const read = () => epics.read(['MODE', 'I'], { withUnits: true });
    expect(await read()).toMatchObject([{ value: 'On', index: 1 }, { units: 'A' }]);
    const { seen } = watch(epics, 'MODE');
    await expect.poll(() => seen, EVENTUALLY).toEqual(['On']);
    ioc.set('MODE', { choices: ['Local', 'Remote'] });
    ioc.set('I', { units: 'mA' });
    expect(await read()).toMatchObject([{ value: 'Remote', index: 1 }, { units: 'mA' }]);
    await expect.poll(() => seen.at(-1), EVENTUALLY).toBe('Remote');
    ioc.set('MODE', 5);
    expect((await read())[0]).toMatchObject({ value: 5, index: 5 });
  });

  test('long strings come whole, and bytes are text only when they look like it or are asked as such', async () => {
    const long = 'the quick brown fox jumps over the lazy dog, twice over';
    const { epics } = await oneIoc({
      LONG: long,
      PATH: { value: '/data/µ.h5', type: 'uint8' },
      IMAGE: { value: [65, 1, 2, 0, 9], type: 'uint8' },
    });
    const [whole, dollar, path, image] = await epics.read(['LONG', 'LONG.VAL$', 'PATH', 'IMAGE']);
    expect([whole.value, dollar.text, path.text, image.text]).toEqual([long, long, '/data/µ.h5', undefined]);
    expect(await epics.read(['IMAGE'], { asText: true })).toMatchObject([{ text: 'A\x01\x02' }]);
  });

  test('the configured encoding serves both ways, and an odd byte fails nothing', async () => {
    const records = { UNIT: { value: [0x31, 0x30, 0x20, 0xb5, 0x41, 0], type: 'uint8' } };
    const { epics: latin } = await oneIoc(records, { env: { ARGUS_PV_ENCODING: 'latin1' } });
    const { epics: utf8 } = await oneIoc(records);
    expect(await latin.read(['UNIT'])).toMatchObject([{ text: '10 µA' }]);
    expect(await utf8.read(['UNIT'])).toMatchObject([{ text: '10 \ufffdA' }]);
    expect([...latin.encodeText('µ')]).toEqual([0xb5]);
    expect(latin.encodeText('Ω')).toBeUndefined();
  });

  test('a bad name, a denied PV and a silent one each fail alone', async () => {
    const { epics } = await oneIoc({ A: 1, SECRET: { value: 2, unreadable: true } });
    const names = ['', 'x'.repeat(501), 'A\0B', 'pva://A', 'SECRET', 'NOBODY', 'ca://A', 'A', 'A'];
    const results = await epics.read(names, { patienceMs: 400 });
    expect(values(results)).toEqual(['failed', 'failed', 'failed', 'failed', 'denied', 'silent', 1, 1, 1]);
    expect(results.map(({ name }) => name)).toEqual(names);
  });
});

describe('waiting', () => {
  test('a silent PV gets a second once, then the short wait, until it answers', async () => {
    const { epics, ioc } = await oneIoc({});
    expect((await timed(() => epics.read(['LATE']))).ms).toBeGreaterThan(990);
    expect((await timed(() => epics.read(['LATE']))).ms).toBeLessThan(900);
    expect((await timed(() => epics.read(['LATE'], { fresh: true }))).ms).toBeGreaterThan(990);
    ioc.add('LATE', 3);
    await expect.poll(async () => values(await epics.read(['LATE'])), EVENTUALLY).toEqual([3]);
  });

  test('a deadline ends the read with what it has, and cancelling rejects it', async () => {
    const { epics } = await oneIoc({ A: 1 });
    await epics.read(['A']);
    const read = epics.read(['A', 'NOBODY'], { patienceMs: 60_000, deadlineMs: 300 });
    expect(values(await read)).toEqual([1, 'silent']);
    const signal = AbortSignal.timeout(20);
    await expect(epics.read(['NOBODY'], { patienceMs: 60_000, signal })).rejects.toThrow(/timeout/);
    await expect(epics.read(['A'], { signal })).rejects.toThrow(/timeout/);
  });

  test('equal reads in flight share a request, and fresh ones do not', async () => {
    const { epics, ioc } = await oneIoc({ A: 1 });
    await Promise.all(Array.from({ length: 20 }, () => epics.read(['A'])));
    expect(ioc.counts.reads).toBe(1);
    await Promise.all([epics.read(['A']), epics.read(['A'], { fresh: true })]);
    expect(ioc.counts.reads).toBe(3);
  });

  test('a gateway that answers only the fourth search is found', async () => {
    const { epics } = await oneIoc({ A: 1 }, { ignoredSearches: 3 });
    expect(values(await epics.read(['A']))).toEqual([1]);
  });
});

describe('trouble', () => {
  test('a frozen IOC is unresponsive, gives no stale value, and costs its neighbour nothing', async () => {
    const iocs = await simulatedIocs({ name: 'a', records: { A: 1 } }, { name: 'b', records: { B: 2 } });
    const epics = epicsFor(iocs.env);
    await epics.read(['A', 'B']);
    iocs.ioc('a').freeze();
    expect(values(await epics.read(['A', 'B']))).toEqual(['unresponsive', 2]);
    expect((await timed(() => epics.read(['A']))).ms).toBeLessThan(900);
    iocs.set('A', 5);
    await iocs.ioc('a').start();
    expect(values(await epics.read(['A'], { fresh: true }))).toEqual([5]);
  });

  test('an IOC that answers searches and nothing else is unresponsive', async () => {
    const { epics } = await oneIoc({ A: 1 }, { state: 'hung' });
    expect(values(await epics.read(['A']))).toEqual(['unresponsive']);
  });

  test('a monitor reports changes, a freeze, a restart, and leaves nothing behind', async () => {
    const { epics, ioc } = await oneIoc({ A: 1 });
    const { seen, stop } = watch(epics, 'A');
    const reports = (last) => expect.poll(() => seen.at(-1), EVENTUALLY).toBe(last);
    await reports(1);
    ioc.set('A', 2);
    await reports(2);
    ioc.freeze();
    await reports('unresponsive');
    await ioc.start();
    await reports(2);
    await ioc.stop();
    await reports('silent');
    ioc.set('A', 3);
    await ioc.start();
    await reports(3);
    stop();
    await expect.poll(() => ioc.counts, EVENTUALLY).toMatchObject({ channels: 0, subscriptions: 0 });
  });

  test('a monitor of a PV that nobody serves says so', async () => {
    const { seen } = watch((await oneIoc({})).epics, 'NOBODY');
    await expect.poll(() => seen, EVENTUALLY).toEqual(['silent']);
  });

  test('a PV is followed to another server while its old circuit hangs', async () => {
    const iocs = await simulatedIocs(
      { name: 'old', records: { A: 1 } },
      { name: 'new', records: { A: 2 }, state: 'stopped' },
    );
    const epics = epicsFor(iocs.env);
    await epics.read(['A']);
    iocs.ioc('old').freeze();
    await iocs.ioc('new').start();
    await expect.poll(async () => values(await epics.read(['A'])), EVENTUALLY).toEqual([2]);
  });

  test('a host name is looked up again until it resolves', async () => {
    const ioc = (await simulatedIocs({ name: 'ioc', records: { A: 1 } })).ioc('ioc');
    let lookups = 0;
    const resolveHost = async () => (++lookups < 2 ? Promise.reject(new Error('ENOTFOUND')) : ['127.0.0.1']);
    const epics = epicsFor(
      { EPICS_CA_ADDR_LIST: ioc.address.replace('127.0.0.1', 'ioc.test') },
      { resolveHost },
    );
    await expect.poll(async () => values(await epics.read(['A'])), EVENTUALLY).toEqual([1]);
    expect(lookups).toBe(2);
  });

  test('a name server is enough', async () => {
    const ioc = (await simulatedIocs({ name: 'ioc', records: { A: 1 } })).ioc('ioc');
    expect(values(await epicsFor({ EPICS_CA_NAME_SERVERS: ioc.address }).read(['A']))).toEqual([1]);
  });

  test('every server of a duplicate is read', async () => {
    const iocs = await simulatedIocs({ name: 'a', records: { A: 1 } }, { name: 'b', records: { A: 2 } });
    const found = await epicsFor(iocs.env).readFromEveryServer('A', 300);
    expect(Object.fromEntries(found.map(({ server, value }) => [server, value]))).toEqual({
      [iocs.ioc('a').address]: 1,
      [iocs.ioc('b').address]: 2,
    });
    await expect.poll(() => iocs.ioc('a').counts.channels, EVENTUALLY).toBe(0);
  });
});

describe('the channel cache', () => {
  const numbered = (prefix: string, count: number) =>
    Object.fromEntries(Array.from({ length: count }, (_, index) => [`${prefix}:${index}`, index]));

  test('stays within its bound, and idle channels expire', async () => {
    const records = numbered('R', 300);
    const { epics, ioc } = await oneIoc(records, {
      needs: { channelLimits: { maxChannels: 100, idleMs: 2000 } },
    });
    expect(values(await epics.read(Object.keys(records)))).toEqual(Object.values(records));
    await epics.put('R:0', 1, permit, 1000);
    await epics.read(['R:0']);
    expect(ioc.counts.channels).toBeLessThanOrEqual(100);
    await expect.poll(() => ioc.counts.channels, EVENTUALLY).toBe(0);
  });

  test('reads 5,000 PVs from 20 IOCs in one call', async () => {
    const specs = Array.from({ length: 20 }, (_, index) => ({
      name: `${index}`,
      records: numbered(`${index}`, 250),
    }));
    const epics = epicsFor((await simulatedIocs(...specs)).env);
    const records = Object.assign({}, ...specs.map((spec) => spec.records));
    expect(values(await epics.read(Object.keys(records)))).toEqual(Object.values(records));
  });
});

test('a server that talks nonsense costs only its own circuit', async () => {
  const { env } = await simulatedIocs({ name: 'ioc', records: { A: 1 } });
  let connections = 0;
  const nonsense = await serveTcp((socket) => {
    connections++;
    socket.write(Buffer.alloc(64, 0xff));
  });
  const epics = epicsFor({ ...env, EPICS_CA_NAME_SERVERS: nonsense, EPICS_PVA_NAME_SERVERS: nonsense });
  expect(values(await epics.read(['A', 'NOBODY']))).toEqual([1, 'silent']);
  expect(connections).toBeGreaterThan(0);
  expect(connections).toBeLessThan(30);
});

test('a name with a prefix keeps to the server of the bare name', async () => {
  const iocs = await simulatedIocs(
    { name: 'a', records: { A: 1 }, state: 'stopped' },
    { name: 'b', records: { A: 2 } },
  );
  const epics = epicsFor(iocs.env);
  await epics.read(['A']);
  await iocs.ioc('a').start();
  await epics.put('ca://A', 3, permit, 5000);
  expect(values(await epics.read(['ca://A']))).toEqual([3]);
  expect([iocs.ioc('a').get('A'), iocs.ioc('b').get('A')]).toEqual([1, 3]);
});

test('a stream of silent names does not hold up a new PV', async () => {
  const { epics } = await oneIoc({ A: 1 });
  let asked = 0;
  const silentNames = () => Array.from({ length: 50 }, () => `NOBODY:${asked++}`);
  const stream = setInterval(() => epics.read(silentNames(), { patienceMs: 50 }), 1);
  onTestFinished(() => clearInterval(stream));
  await expect.poll(() => asked, EVENTUALLY).toBeGreaterThan(5000);
  expect(values(await epics.read(['A'], { deadlineMs: 5000 }))).toEqual([1]);
});

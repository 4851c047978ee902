// What softIocPVA never does: big-endian, segments, searches answered over TCP, gets of changes only.
import { expect, test } from 'vitest';
import { permit } from '../support/permit.js';
import { startPvaPeer } from './pva-peer.js';
import { EVENTUALLY, epicsFor, simulatedIocs } from './support.js';

const ALARM = { fields: { severity: 'int32', status: 'int32', message: 'string' } };
const TIME = { fields: { secondsPastEpoch: 'int64', nanoseconds: 'int32' } };

function scalar(type, value, alarm = { severity: 0, status: 0, message: '' }) {
  return {
    type: { id: 'epics:nt/NTScalar:1.0', fields: { value: type, alarm: ALARM, timeStamp: TIME } },
    value: { value, alarm, timeStamp: { secondsPastEpoch: 1_800_000_000n, nanoseconds: 5e8 } },
  };
}

test('values are exact, and a second read is as whole as the first', async () => {
  const { env } = await startPvaPeer({
    COUNT: scalar('uint64', 2n ** 64n - 1n),
    TRACE: scalar({ array: 'float32' }, [0.1, -2.5], { severity: 2, status: 1, message: 'HIHI_ALARM' }),
    PLAIN: { type: { fields: { on: 'boolean', name: 'string' } }, value: { on: true, name: 'µ' } },
  });
  const epics = epicsFor(env);
  const expected = [
    { value: 2n ** 64n - 1n, timestamp: 1_800_000_000_500, severity: 'NO_ALARM', status: 'NO_ALARM' },
    { value: [0.1, -2.5], severity: 'MAJOR', status: 'HIHI' },
    { value: { on: true, name: 'µ' } },
  ];
  expect(await epics.read(['COUNT', 'TRACE', 'PLAIN'])).toMatchObject(expected);
  expect(await epics.read(['COUNT', 'TRACE', 'PLAIN'])).toMatchObject(expected);
});

test("an alarm with a message of its own keeps the message, and the status's class", async () => {
  const { env } = await startPvaPeer({
    A: scalar('float64', 1, { severity: 3, status: 2, message: 'No reply' }),
  });
  expect(await epicsFor(env).describe(['A'])).toMatchObject([
    { severity: 'INVALID', status: 'DRIVER', alarmMessage: 'No reply' },
  ]);
});

test("a put goes in the server's byte order, and only if the value fits", async () => {
  const { env, puts } = await startPvaPeer({ A: scalar('int16', 0) });
  const epics = epicsFor(env);
  expect(await epics.put('A', 0x0102, permit, 5000)).toEqual({ state: 'completed' });
  expect(await epics.put('A', 40_000, permit, 5000)).toMatchObject({ state: 'refused' });
  expect(puts.map((bytes) => bytes.toString('hex'))).toEqual(['01020102']);
});

test('an oversized reply fails its PV, and its neighbour is read again', async () => {
  const { env } = await startPvaPeer({
    HUGE: { ...scalar('int32', 0), oversized: true },
    A: scalar('int32', 1),
  });
  expect(await epicsFor(env).read(['HUGE', 'A'])).toMatchObject([
    { state: 'failed', message: expect.stringContaining('64 MiB') },
    { value: 1 },
  ]);
});

test('with both protocols, a PV on either is found, and pvAccess wins a tie', async () => {
  const peer = await startPvaPeer({ BOTH: scalar('int32', 1), NEW: scalar('int32', 2) });
  const iocs = await simulatedIocs({ name: 'ioc', records: { BOTH: 3, OLD: 4 } });
  const epics = epicsFor({ ...peer.env, ...iocs.env });
  await epics.read(['NEW']);
  const results = await epics.read(['BOTH', 'NEW', 'OLD', 'ca://BOTH']);
  expect(results.map(({ value }) => value)).toEqual([1, 2, 4, 3]);
  await epics.put('BOTH', 9, permit, 5000);
  expect([peer.puts.length, iocs.ioc('ioc').puts.length]).toEqual([1, 0]);
});

function manyPvs(count: number, more = (_index: number) => ({})) {
  const pvs = Array.from({ length: count }, (_, index) => [
    `PV${index}`,
    { ...scalar('int32', index), ...more(index) },
  ]);
  return { pvs: Object.fromEntries(pvs), names: pvs.map(([name]) => name) };
}

test('a large read leaves a bounded number of channels open, even when it is cancelled', async () => {
  const { pvs, names } = manyPvs(3000);
  const { env, channels } = await startPvaPeer(pvs);
  const epics = epicsFor(env);
  const cancel = new AbortController();
  const cancelled = epics.read(names, { signal: cancel.signal }).catch(() => 'cancelled');
  await expect.poll(() => channels.mostOpen, { interval: 1, timeout: 10_000 }).toBeGreaterThan(1024);
  cancel.abort();
  expect(await cancelled).toBe('cancelled');
  await expect.poll(() => channels.open, EVENTUALLY).toBe(1024);

  expect((await epics.read(names)).map(({ value }) => value)).toEqual(names.map((_name, index) => index));
  await expect.poll(() => channels.open, EVENTUALLY).toBe(1024);
  expect(channels.mostOpen).toBeLessThan(2200);
});

test('channels that a gateway never opens do not hold up the rest of a large read', async () => {
  const { pvs, names } = manyPvs(2000, (index) => ({ neverOpens: index < 1900 }));
  const results = await epicsFor((await startPvaPeer(pvs)).env).read(names);
  expect(results.filter(({ state }) => state === 'ok').map(({ name }) => name)).toEqual(names.slice(1900));
});

test('a distant server is swept in few rounds, and a single read goes ahead of them', async () => {
  const { pvs, names } = manyPvs(5000);
  const { env, channels } = await startPvaPeer(pvs, { latencyMs: 100 });
  const epics = epicsFor(env);
  const sweep = epics.read(names);
  await expect.poll(() => channels.everOpened, { interval: 1, timeout: 10_000 }).toBeGreaterThan(1100);
  expect(await epics.read(['PV4999'])).toMatchObject([{ value: 4999 }]);
  expect(channels.everOpened).toBeLessThan(4500);
  expect((await sweep).map(({ value }) => value)).toEqual(names.map((_name, index) => index));
  expect(channels.echoes).toBeLessThan(50);
});

test('a long string is read whole from a server that is slow to answer', async () => {
  const whole = 'long '.repeat(12);
  const pvs = { TEXT: scalar('string', whole.slice(0, 39)), 'TEXT.VAL$': scalar('string', whole) };
  const { env } = await startPvaPeer(pvs, { latencyMs: 200 });
  expect(await epicsFor(env).read(['TEXT'])).toMatchObject([{ value: whole }]);
});

test('a string that may be cut is given only if its server still answers', async () => {
  const pvs = { TEXT: scalar('string', 'x'.repeat(39)) };
  const read = async (options) => epicsFor((await startPvaPeer(pvs, options)).env).read(['TEXT']);
  expect(await read({})).toMatchObject([{ value: 'x'.repeat(39) }]);
  expect(await read({ freezesAt: 'TEXT.VAL$' })).toMatchObject([{ state: 'unresponsive' }]);
});

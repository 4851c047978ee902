// Two servers that share one real Valkey.
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { LocalStore } from '../../src/providers/store/local-store.js';
import { RedisStore } from '../../src/providers/store/redis-store.js';
import { startFacility } from '../../src/simulator/index.js';
import { scratchFolder } from '../support/argus.js';
import { spawnHttpArgus } from '../support/http-argus.js';
import { freePort, installed, startProgram } from './support/programs.js';

const PROCEDURE = `
version: 1
description: Ramps slowly.
steps:
  - { do: ramp, pv: RAMPED, to: 100, step: 1, interval_s: 0.2 }
on_abort:
  - { do: set, pv: ABORTED, value: 1 }
`;

let port, valkey, facility, servers, first, second;
const url = () => `redis://127.0.0.1:${port}`;
const startValkey = () =>
  startProgram(
    installed('servers', 'bin', 'valkey-server'),
    ['--bind', '127.0.0.1', '--port', `${port}`, '--save', ''],
    {
      ready: /Ready to accept/,
    },
  );

beforeAll(async () => {
  port = await freePort();
  valkey = await startValkey();
  facility = await startFacility({ iocs: [{ name: 'ps', records: { SP: 0, RAMPED: 0, ABORTED: 0 } }] });
  const env = {
    ...facility.env,
    ARGUS_REDIS_URL: url(),
    ARGUS_PROCEDURES_PATH: scratchFolder({ 'slow_ramp.yaml': PROCEDURE }),
  };
  servers = await Promise.all([spawnHttpArgus(env), spawnHttpArgus(env)]);
  const headers = { 'x-argus-confirm-writes': 'true', 'x-librechat-user-id': 'operator' };
  [first, second] = await Promise.all(servers.map((server) => server.connect('http', { headers })));
});
afterAll(() => Promise.all([...servers.map((server) => server.stop()), valkey.stop(), facility.close()]));

describe.each([
  ['local', () => new LocalStore(scratchFolder())],
  ['Redis', () => new RedisStore(url())],
])('the %s store', (_kind, create) => {
  function open() {
    const store = create();
    onTestFinished(() => store.close());
    return store;
  }

  test('spends all rates or none', async () => {
    const store = open();
    const [a, b] = ['a', 'b'].map((key) => ({ key, limit: 2, windowMs: 60_000 }));
    expect([await store.spend([a]), await store.spend([a])]).toEqual([undefined, undefined]);
    expect(await store.spend([b, a])).toEqual({ key: 'a', retryInMs: expect.closeTo(60_000, -4) });
    expect([await store.spend([b]), await store.spend([b])]).toEqual([undefined, undefined]);
  });

  test('leases all targets or none, until released or run out', async () => {
    const store = open();
    expect(await store.lease('one', ['A', 'B'], 60_000)).toEqual([]);
    expect(await store.lease('two', ['B', 'C'], 60_000)).toEqual([{ target: 'B', owner: 'one' }]);
    expect(await store.holds(['C'])).toEqual([]);
    await store.release('one');
    expect(await store.lease('two', ['B'], 300)).toEqual([]);
    await expect.poll(() => store.hasLease('two')).toBe(false);
  });

  test('lists records newest first', async () => {
    const store = open();
    for (const id of ['2026-02', '2026-03', '2026-01']) await store.save('things', id, `"${id}"`);
    expect(await store.ids('things', 2)).toEqual(['2026-03', '2026-02']);
    expect([await store.load('things', '2026-01'), await store.load('things', '../x')]).toEqual([
      '"2026-01"',
      undefined,
    ]);
  });
});

test('a preview on one is confirmed on the other, once under a race', async () => {
  const write = { pv_name: 'SP', value: 5 };
  const confirm = async (replica, { confirmation_id }) =>
    replica.call('set_pv', { ...write, confirmation_id });
  expect((await confirm(second, await first.call('set_pv', write))).verified).toBe(true);

  const preview = await first.call('set_pv', write);
  const answers = await Promise.all(
    Array.from({ length: 20 }, (_, index) => confirm(index % 2 ? first : second, preview)),
  );
  expect(answers.filter(({ verified }) => verified)).toHaveLength(1);
  expect(facility.iocs.ioc('ps').puts).toHaveLength(2);
});

test("what_changed says that it cannot see the other replica's writes", async () => {
  const { not_checked } = await first.call('what_changed', { start: '-1h' });
  expect(not_checked).toContainEqual(expect.stringContaining('other replicas'));
});

test('a job started on one is seen, respected and cancelled from the other', async () => {
  const { job_id } = await first.confirmed('execute_procedure', { name: 'slow_ramp', wait_s: 0 });
  expect((await second.call('job_status', { job_id })).state).toBe('running');
  expect((await second.call('set_pv', { pv_name: 'RAMPED', value: 0 })).code).toBe('busy');
  await second.call('cancel_job', { job_id });
  expect((await second.call('job_status', { job_id, wait_s: 10 })).state).toBe('cancelled');
  expect(facility.iocs.get('RAMPED')).toBeLessThan(50);
  expect(facility.iocs.get('ABORTED')).toBe(1);
});

test('with Valkey down, writes are refused and reads go on', async () => {
  const unconfirmed = await servers[0].connect('http');
  const write = { pv_name: 'SP', value: 9 };
  await valkey.stop();
  expect((await unconfirmed.call('set_pv', write)).code).toBe('store_unavailable');
  expect((await unconfirmed.call('get_pv', { pv_name: 'SP' })).value).toBe(5);
  valkey = await startValkey();
  expect((await unconfirmed.call('set_pv', write)).verified).toBe(true);
});

test('with Valkey frozen, every refusal says why, and a job can still be cancelled', async () => {
  const { job_id } = await first.confirmed('execute_procedure', { name: 'slow_ramp', wait_s: 0 });
  valkey.child.kill('SIGSTOP');
  onTestFinished(() => void valkey.child.kill('SIGCONT'));
  const cancelled = first.call('cancel_job', { job_id });
  const refusals = await Promise.all([1, 2].map((value) => first.call('set_pv', { pv_name: 'SP', value })));
  for (const { message } of refusals) expect(message).toContain('no answer within 2000 ms');
  valkey.child.kill('SIGCONT');
  expect((await cancelled).state).toBe('cancelled');
});

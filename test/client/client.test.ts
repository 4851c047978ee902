import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import {
  AuthenticationError,
  ConnectionError,
  connect,
  TimeoutError,
  ToolError,
} from '../../src/client/index.js';
import { startFacility } from '../../src/simulator/index.js';
import { scratchFolder } from '../support/argus.js';
import { spawnHttpArgus } from '../support/http-argus.js';

let facility, server;
beforeAll(async () => {
  facility = await startFacility({ iocs: [{ name: 'ps', records: { SP: 1 } }] });
  server = await spawnHttpArgus({ ...facility.env, ARGUS_API_KEYS: 'the-api-key' });
});
afterAll(() => Promise.all([server.stop(), facility.close()]));

describe.each([
  ['a running server', () => ({ url: server.origin, key: 'the-api-key' })],
  ['a spawned server', () => ({ spawn: { env: { ...facility.env, ARGUS_STATE_DIR: scratchFolder() } } })],
])('with %s', (_which, options) => {
  async function open() {
    const argus = await connect(options());
    onTestFinished(() => argus.close());
    return argus;
  }

  test('a write happens only if onConfirm agrees', async () => {
    facility.iocs.set('SP', 1);
    const argus = await open();
    const write = (callOptions) => argus.call('set_pv', { pv_name: 'SP', value: 2 }, callOptions);
    await expect(write()).rejects.toMatchObject({ name: 'ToolError', code: 'confirmation_declined' });
    await expect(write({ onConfirm: () => 'no' })).rejects.toThrow(ToolError);
    expect(facility.iocs.get('SP')).toBe(1);
    expect(await write({ onConfirm: ({ action }) => action === 'Set SP from 1 to 2' })).toMatchObject({
      readback: 2,
    });
  });

  test('streams progress, and times out on silence', async () => {
    const argus = await open();
    const messages = [];
    await argus.call(
      'watch_pv',
      { pv_names: ['SP'], duration_s: 2 },
      { onProgress: (message) => messages.push(message) },
    );
    expect(messages.length).toBeGreaterThan(0);
    await expect(argus.call('get_pv', { pv_name: 'NOBODY' }, { timeoutMs: 50 })).rejects.toThrow(
      TimeoutError,
    );
  });
});

test('failures to connect have their own types', async () => {
  await expect(connect({ url: server.url, key: 'wrong' })).rejects.toThrow(AuthenticationError);
  await expect(connect({ url: 'http://127.0.0.1:1' })).rejects.toThrow(ConnectionError);
  await expect(connect({ spawn: { env: { ARGUS_READ_ONLY: 'perhaps' } } })).rejects.toThrow(
    /ARGUS_READ_ONLY: must be/,
  );
});

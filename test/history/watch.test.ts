import { expect, test, vi } from 'vitest';
import { argusOn, hour, samples } from './support.js';

const records = {
  RB: { value: 10, units: 'A' },
  SP: 12,
  STATE: { value: 0, choices: ['OFF', 'ON'] },
};

async function start(more = {}) {
  const argus = await argusOn({ iocs: [{ name: 'ioc', records }], ...more });
  const ioc = argus.facility.iocs.ioc('ioc');
  const unsubscribed = () => vi.waitFor(() => expect(ioc.counts.subscriptions).toBe(0), { timeout: 10_000 });

  /** Resolves at the first progress, by when the watch has its first values. */
  async function begin(args, options = {}) {
    let watching: Promise<unknown>;
    const progress = await new Promise((onprogress) => {
      watching = argus.call('watch_pv', args, { ...options, onprogress });
    });
    expect(ioc.counts.subscriptions).toBeGreaterThan(0);
    return { watching, progress };
  }
  return { ...argus, ioc, begin, unsubscribed };
}

const nearTwelve = { until: 'within', target: 12, tolerance: 0.1, duration_s: 20 };

test('it ends when the condition holds on a valid value, and leaves no subscription', async () => {
  const { begin, ioc, unsubscribed } = await start();
  const { watching } = await begin({ pv_names: ['RB', 'STATE'], until_pv: 'RB', ...nearTwelve });
  ioc.set('STATE', 1);
  ioc.set('RB', { value: 12, severity: 'INVALID', status: 'COMM' });
  ioc.set('RB', { value: 11.95, severity: 'NO_ALARM', status: 'NO_ALARM' });
  const result = await watching;
  expect(result.condition_met).toBe(true);
  expect(result.pvs[0]).toMatchObject({ first: 10, last: 11.95, max: 11.95, units: 'A', change_count: 2 });
  expect(result.changes).toMatchObject([
    { pv_name: 'STATE', value: 'ON' },
    { value: 12, severity: 'INVALID' },
    { value: 11.95, severity: 'NO_ALARM' },
  ]);
  await unsubscribed();
});

test('a PV that does not answer meets no condition, and costs the others nothing', async () => {
  const { call } = await start();
  await call('watch_pv', { pv_names: ['SP'], ...nearTwelve });
  const result = await call('watch_pv', { pv_names: ['SP', 'TYPO'], ...nearTwelve, duration_s: 0.5 });
  expect(result).toMatchObject({ condition_met: false, pvs: [{ last: 12 }, { connected: false }] });
  expect(result.summary).toContain('Not answering: TYPO');
});

test('a disconnection is a change, and progress is reported', async () => {
  const { begin, ioc } = await start();
  const { watching, progress } = await begin({ pv_names: ['RB'], duration_s: 3 });
  await ioc.stop();
  expect(await watching).toMatchObject({
    pvs: [{ connected: false, disconnects: 1 }],
    changes: [{ event: 'disconnected' }],
  });
  expect(progress.message).toContain('RB 10');
});

test('many changes are cut to the earliest and the latest', async () => {
  const { begin, ioc } = await start();
  const { watching } = await begin({ pv_names: ['RB'], until: 'above', target: 999, duration_s: 20 });
  for (let value = 1; value <= 1000; value++) ioc.set('RB', value);
  const { changes, truncated } = await watching;
  expect([changes.length, changes[0].value, changes.at(-1).value]).toEqual([120, 1, 1000]);
  expect(truncated).toContain('120 of 1000');
});

test('cancelling ends the subscriptions', async () => {
  const { begin, unsubscribed } = await start();
  const cancel = new AbortController();
  const { watching } = await begin({ pv_names: ['RB', 'SP'], duration_s: 50 }, { signal: cancel.signal });
  cancel.abort();
  await expect(watching).rejects.toThrow();
  await unsubscribed();
});

test.each([
  [{ until: 'not_equals', target: 'OF' }, 'OFF, ON'],
  [{ until: 'above' }, 'needs a target'],
  [{ target: 'ON', until_pv: 'RB' }, 'one of pv_names'],
])('%o is refused', async (args, words) => {
  const { call, unsubscribed } = await start();
  expect((await call('watch_pv', { pv_names: ['STATE'], ...args })).message).toContain(words);
  await unsubscribed();
});

test('history takes the labels that the archiver lacks from the IOC', async () => {
  const { call } = await start({ archiver: { pvs: { STATE: { type: 'enum', samples: samples([1, 1]) } } } });
  await call('watch_pv', { pv_names: ['STATE'], target: 'off' });
  expect((await call('get_history', { pv_name: 'STATE', ...hour })).summary.last).toBe('ON');
});

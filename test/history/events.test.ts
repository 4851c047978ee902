import { describe, expect, onTestFinished, test } from 'vitest';
import { createArchiver } from '../../src/providers/archiver/index.js';
import { HttpConnections } from '../../src/providers/http/connections.js';
import { Ends } from '../../src/services/history/ends.js';
import { startArchiver } from '../../src/simulator/archiver/index.js';
import { permit } from '../support/permit.js';
import { argusOn, at, every, noise, samples } from './support.js';

const window = { start: at(0), end: at(3600) };

async function historyOn(pvs, spec = {}) {
  const { runtime, facility } = await argusOn({ archiver: { pvs, ...spec } });
  return { history: runtime.services.history, service: facility.archiver.service };
}

async function eventsOf(pv, spec = {}) {
  const { history } = await historyOn({ PV: pv }, spec);
  return (await history.events(['PV'], window, {})).read[0];
}

describe('steps', () => {
  test('only the trip of a noisy readback stands out, at its exact time', async () => {
    const { steps } = await eventsOf({ samples: every(1, (t) => (t < 1800 ? 12 : 0) + 0.02 * noise(t)) });
    expect(steps.filter((step) => step.standsOut)).toMatchObject([{ time: at(1800) }]);
  });

  test('a ramp is one step, and an INVALID value is none', async () => {
    const rows = [
      [-9, 0],
      [10, 1],
      [11, 2],
      [12, 3],
      [500, 0, 'INVALID', 'COMM'],
      [600, 3],
    ];
    const { steps, alarmChanges } = await eventsOf({ samples: samples(...rows) });
    expect(steps).toMatchObject([{ time: at(10), until: at(12), from: 0, to: 3 }]);
    expect(alarmChanges).toMatchObject([
      { time: at(500), severity: 'INVALID', status: 'COMM', previousSeverity: 'NO_ALARM' },
      { time: at(600), severity: 'NO_ALARM', previousSeverity: 'INVALID' },
    ]);
  });

  test.each([false, true])(
    'a change of state has labels (earlier sample omitted: %s)',
    async (omitsEarlierSample) => {
      const pv = {
        labels: ['OFF', 'ON'],
        samples: samples([-9e6, 1], [70, 0]),
        gaps: [{ start: at(5), end: at(70) }],
      };
      const { steps } = await eventsOf(pv, { omitsEarlierSample });
      expect(steps).toMatchObject([{ from: 'ON', to: 'OFF', standsOut: true, acrossGap: true }]);
    },
  );
});

test('a trend up to now takes one request for samples and one for the status', async () => {
  const { history, service } = await historyOn({ PV: { samples: noise, periodMs: 1000 } });
  const now = Date.now();
  const trend = await history.trend('pva://PV.VAL', { start: now - 3_600_000, end: now }, {});
  expect(trend).toMatchObject({ binned: true, archiving: { state: 'archiving' }, gaps: [] });
  expect(trend.points).toHaveLength(60);
  expect(service.requestCount).toBe(2);
});

test('PVs that the deadline cuts off are unread, not quiet', async () => {
  const { history, service } = await historyOn({});
  service.fault = 'hang';
  const names = Array.from({ length: 100 }, (_, n) => `PV${n}`);
  const { read, unread } = await history.events(names, window, { deadlineMs: 200 });
  expect(read).toEqual([]);
  expect(unread.map(({ failure }) => failure)).toEqual(names.map(() => 'timeout'));
  expect(service.requestCount).toBeLessThanOrEqual(17);
});

test('Ends keeps the earliest and the latest, in order', () => {
  const kept = [3, 5, 6, 7, 8, 20].map((length) => {
    const ends = new Ends(6);
    for (let n = 0; n < length; n++) ends.add(n);
    return ends.items().join(' ');
  });
  expect(kept).toEqual(['0 1 2', '0 1 2 3 4', '0 1 2 3 4 5', '0 1 2 4 5 6', '0 1 2 5 6 7', '0 1 2 17 18 19']);
});

describe('the management side', () => {
  const pvs = { UP: {}, LOST: { gaps: [{ start: 1 }] }, PAUSED: { pausedAt: 1 } };

  async function archiverOn(spec = {}) {
    const simulated = await startArchiver({ pvs, ...spec });
    const http = new HttpConnections({});
    onTestFinished(() => http.close().then(simulated.close));
    const settings = { ARCHIVER_BASE_URL: `${simulated.service.url}/retrieval/`, ARGUS_PV_ENCODING: 'utf-8' };
    return { archiver: createArchiver({ settings, http }), service: simulated.service };
  }

  test.each([
    [false, ['archiving', 'disconnected', 'paused', 'not_archived', 'unknown'], /and management answer/],
    [true, ['known', 'known', 'known', 'not_archived', 'unknown'], /Without management/],
  ])('status (hidden: %s)', async (hidesManagement, states, checked) => {
    const { archiver } = await archiverOn({ hidesManagement });
    const statuses = await archiver.status(['ca://UP', 'LOST', 'PAUSED', 'TYPO', 'UP,LOST'], {});
    expect(statuses.map(({ state }) => state)).toEqual(states);
    expect(await archiver.check({})).toMatch(checked);
  });

  test('a request to archive needs a permit, and is never read as a list', async () => {
    const { archiver, service } = await archiverOn();
    await expect(archiver.requestArchiving(['NEW'], { id: 'other' })).rejects.toThrow(/pipeline/);
    expect(service.requestCount).toBe(0);
    const answers = await archiver.requestArchiving(['pva://NEW', 'UP', 'A,B'], permit);
    expect(answers.map(({ outcome }) => outcome)).toEqual(['submitted', 'already_submitted', 'not_sent']);
    expect(service.requests[0].query.get('pv')).toBe('pva://NEW,UP');
  });

  test('a lost answer is unknown and never repeated, and stops the rest', async () => {
    const { archiver, service } = await archiverOn();
    service.fault = 'truncate';
    const answers = await archiver.requestArchiving(
      Array.from({ length: 2000 }, (_, n) => `SR:PV${n}`),
      permit,
    );
    expect([answers[0].outcome, answers[1999].outcome]).toEqual(['unknown', 'not_sent']);
    expect(service.requestCount).toBe(1);
  });
});

import { describe, expect, onTestFinished, test } from 'vitest';
import { serveHttp } from '../../src/simulator/http-service.js';
import { argusOn, at, every, hour, iso, noise, samples } from './support.js';

async function historyOf(pv, args = {}, spec = {}) {
  const argus = await argusOn({ archiver: { pvs: { PV: pv }, ...spec } });
  return argus.call('get_history', { pv_name: 'PV', ...('at' in args ? {} : hour), ...args });
}

const interrupted = {
  samples: samples([-50, 1], [100, 2], [2000, 3]),
  gaps: [{ start: at(600), end: at(2000) }],
};

describe('a window', () => {
  test('few samples are exact, and the earlier one is the opening value and no event', async () => {
    const pv = {
      units: 'µA',
      samples: samples([-9e7, 99], [10, 0.123456789012], [20.5, 7, 'MAJOR', 'HIHI']),
    };
    const result = await historyOf(pv);
    expect(result).toMatchObject({
      ...hour,
      units: 'µA',
      mode: 'raw',
      samples_in_range: 2,
      point_count: 2,
      columns: ['time', 'value'],
      points: [
        [iso(10), 0.123456789012],
        [iso(20.5), 7],
      ],
      summary: { min: 0.123456789012, max: 7, first: 0.123456789012, last: 7 },
      opening_value: { time: iso(-9e7), value: 99 },
      alarm_points: [[iso(20.5), 'MAJOR']],
      gaps: [],
    });
    expect(new URL(result.viewer_url).searchParams.get('pv')).toBe('PV');
  });

  test('bins keep spikes, count every sample once and leave gaps empty', async () => {
    const values = every(0.1, (t) => ({ 500: 1e6, 3000: -5 })[t] ?? 12 + noise(t));
    const result = await historyOf({ samples: values, gaps: [{ start: at(1000), end: at(2000) }] });
    expect(result).toMatchObject({ mode: 'binned', columns: ['time', 'mean', 'min', 'max', 'count'] });
    expect(result.summary).toMatchObject({ min: -5, max: 1e6 });
    expect(result.points.length).toBeLessThanOrEqual(120);
    expect(result.points.filter((row) => row[3] === 1e6 || row[2] === -5)).toHaveLength(2);
    expect(result.points.reduce((sum, row) => sum + row[4], 0)).toBe(result.samples_in_range);
    expect(result.points.filter(([time]) => time > iso(1000) && time < iso(2000))).toEqual([]);
    expect(result.gaps).toEqual([{ start: iso(1000), end: iso(2000), reason: 'disconnected' }]);
  });

  test('a mean keeps the digits in which its samples differ', async () => {
    const { points } = await historyOf({ samples: every(1, (t) => 499_654_321 + noise(t)) });
    for (const [, mean, min, max] of points) expect(mean > min && mean < max).toBe(true);
  });

  test('a window across the new year uses the year of each chunk', async () => {
    const times = ['2024-12-31T23:59:59Z', '2025-01-01T00:00:01Z'];
    const pv = { samples: times.map((time) => ({ time: Date.parse(time), value: 1 })) };
    const { points } = await historyOf(pv, { start: '2024-12-31', end: '2025-01-02' });
    expect(points.map(([time]) => time)).toEqual(times);
  });

  test('NaN and infinities are shown, and stay out of the statistics', async () => {
    const result = await historyOf({ samples: samples([1, 1], [2, Number.NaN], [3, -Infinity], [4, 3]) });
    expect(result.points.map(([, value]) => value)).toEqual([1, 'NaN', '-Infinity', 3]);
    expect(result.summary).toMatchObject({ min: 1, max: 3 });
    const binned = await historyOf({ samples: every(1, (t) => (t === 77 ? Number.NaN : 1)) });
    expect(binned.non_finite_points).toEqual([[iso(77), 'NaN']]);
    expect(binned.points.every(([, mean]) => mean === 1)).toBe(true);
  });

  test('states are labels and are never averaged', async () => {
    const labels = ['OFF', 'ON', 'FAULT'];
    const steady = await historyOf({ labels, samples: every(1, (t) => (t === 100 ? 2 : 1)) });
    expect(steady.points).toEqual([
      [iso(0), 'ON', 1, 100],
      [iso(100), 'FAULT', 2, 1],
      [iso(101), 'ON', 1, 3499],
    ]);
    const flapping = await historyOf({ labels, samples: every(1, (t) => (t === 100 ? 2 : t % 2)) });
    expect(flapping.columns).toEqual(['time', 'value', 'index', 'count', 'seen']);
    expect(flapping.points.filter((row) => row[4].includes('FAULT'))).toHaveLength(1);
  });

  test('strings are kept, and a waveform spike shows in any element', async () => {
    expect((await historyOf({ samples: samples([1, 'a\nµ']) })).points).toEqual([[iso(1), 'a\nµ']]);
    const waveform = (t) => Array.from({ length: 100 }, (_, n) => (t === 50 && n === 70 ? 9 : 1));
    const raw = await historyOf({ samples: samples([1, [1, 2]], [50, waveform(50)]) });
    expect(raw.points.map(([, value]) => value)).toMatchObject([[1, 2], { array_length: 100, max: 9 }]);
    const binned = await historyOf({ samples: every(10, waveform) });
    expect(binned.points.filter((row) => row[3] === 9)).toHaveLength(1);
  });

  test('six compared PVs fit the usual size uncut, and more points can be asked for', async () => {
    const names = [...'ABCDEF'];
    const pv = { samples: every(1.001, (t) => noise(t) * 1e-9) };
    const argus = await argusOn({ archiver: { pvs: Object.fromEntries(names.map((name) => [name, pv])) } });
    const args = { pv_name: 'A', compare_with: names.slice(1), ...hour };
    const usual = await argus.call('get_history', args);
    expect(usual.truncated).toBeUndefined();
    expect(usual.series.map((series) => series.pv_name)).toEqual(names);
    const large = await argus.call('get_history', { ...args, max_points: 2000 });
    expect(large.series[5].points.length).toBeGreaterThan(1990);
  });
});

describe('gaps', () => {
  test('one that ends after the window is found', async () => {
    const { gaps } = await historyOf(interrupted, { end: iso(1000) });
    expect(gaps).toEqual([{ start: iso(600), end: iso(2000), reason: 'disconnected' }]);
  });

  test('the value before a gap does not open a window that starts inside it', async () => {
    const result = await historyOf(interrupted, { start: iso(1000) });
    expect(result.opening_value).toBeUndefined();
    expect(result.last_known).toMatchObject({ value: 2 });
  });

  test('after a restart of the archiver, the start is uncertain and never 1970', async () => {
    const { gaps } = await historyOf({ ...interrupted, gaps: [{ ...interrupted.gaps[0], startup: true }] });
    expect(gaps).toEqual([
      { start: iso(100), end: iso(2000), reason: 'archiver_restart', start_uncertain: true },
    ]);
  });

  test.each([false, true])('one that goes on is open (management hidden: %s)', async (hidesManagement) => {
    const { gaps } = await historyOf({ ...interrupted, gaps: [{ start: at(600) }] }, {}, { hidesManagement });
    expect(gaps).toEqual([{ start: iso(600), end: null, reason: 'disconnected' }]);
  });

  test("today's outage is no gap in an earlier window", async () => {
    const pv = { samples: samples([100, 1], [90_000, 2]), pausedAt: at(90_001) };
    expect((await historyOf(pv)).gaps).toEqual([]);
  });
});

describe('an empty window says why', () => {
  const old = samples([-9e7, 5]);
  test.each([
    ['unchanged', { samples: old }, {}, iso(-9e7)],
    ['unchanged', { samples: old }, { omitsEarlierSample: true }, iso(-9e7)],
    ['unchanged', { samples: old, pausedAt: at(-10) }, { hidesManagement: true }, 'whether it is paused'],
    ['paused', { samples: old, pausedAt: at(-10) }, {}, 'paused'],
    ['disconnected', { samples: old, gaps: [{ start: at(-10) }] }, {}, iso(-10)],
    ['pending', { status: 'Initial sampling' }, {}, 'Initial sampling'],
    ['no_samples', { samples: samples([9000, 1]) }, {}, 'no sample'],
    ['never_processed', { samples: [{ time: Date.UTC(1990), value: 0 }] }, {}, 'never processed'],
    ['not_archived', undefined, {}, 'not archived'],
    ['not_archived', undefined, { hidesManagement: true }, 'not archived'],
  ])('%s (%#)', async (reason, pv, spec, words) => {
    const result = await historyOf(pv, {}, spec);
    expect(result).toMatchObject({ mode: 'empty', empty_reason: reason, points: [] });
    expect(result.note).toContain(words);
    expect('opening_value' in result).toBe(reason === 'unchanged');
  });
});

describe('one instant', () => {
  test.each([
    [99, 1],
    [100, 2],
    [599, 2],
    [601, null],
    [1999, null],
    [2000, 3],
    [-51, null],
  ])('at %i s the value is %s', async (seconds, value) => {
    expect(await historyOf(interrupted, { at: iso(seconds) })).toMatchObject({ at: iso(seconds), value });
  });

  test('a state has its label, and a waveform is whole', async () => {
    const state = await historyOf({ labels: ['OFF', 'ON'], samples: samples([0, 1]) }, { at: iso(5) });
    expect(state).toMatchObject({ status: 'success', value: 'ON', index: 1, timestamp: iso(0) });
    const waveform = Array.from({ length: 100 }, (_, n) => n);
    expect((await historyOf({ samples: samples([0, waveform]) }, { at: iso(5) })).value).toEqual(waveform);
  });
});

test('pages give every sample once, even where several share a millisecond', async () => {
  const values = Array.from({ length: 100 }, (_, n) => ({ time: at(0) + n * 0.25, value: n }));
  const argus = await argusOn({ archiver: { pvs: { PV: { samples: values } } } });
  const rows = [];
  for (let start = iso(-1); start;) {
    const page = await argus.call('get_history', { pv_name: 'PV', start, end: hour.end, page_size: 7 });
    rows.push(...page.points);
    start = page.next_start;
  }
  expect(rows.map(([, value]) => value)).toEqual(values.map(({ value }) => value));
  expect(rows[1]).toEqual(['2025-06-01T12:00:00.000250000Z', 1, 'NO_ALARM', 'NO_ALARM']);
});

describe('failures never read as no data', () => {
  test.each([
    ['refuse', 'archiver_unavailable'],
    ['error', 'archiver_unavailable'],
    ['truncate', 'archiver_unavailable'],
    ['garbage', 'archiver_query_error'],
  ])('%s', async (fault, code) => {
    const argus = await argusOn({ archiver: { pvs: { PV: interrupted } } });
    argus.facility.archiver.service.fault = fault;
    expect(await argus.call('get_history', { pv_name: 'PV', ...hour })).toMatchObject({ code });
  });

  test('no archiver', async () => {
    const argus = await argusOn({});
    expect(await argus.call('get_history', { pv_name: 'PV' })).toMatchObject({
      code: 'archiver_unconfigured',
    });
  });

  test('an address that serves only the management side', async () => {
    const rows = [{ pvName: 'PV', status: 'Being archived', connectionState: 'true' }];
    const service = await serveHttp(({ path }) =>
      path.startsWith('/mgmt') ? { body: rows } : { status: 404 },
    );
    onTestFinished(service.close);
    const argus = await argusOn({}, { ARCHIVER_BASE_URL: service.url });
    expect((await argus.call('get_history', { pv_name: 'PV' })).message).toContain('ARCHIVER_BASE_URL');
  });

  test('a silent management side costs no samples', async () => {
    const silent = await serveHttp(() => ({}));
    silent.fault = 'hang';
    onTestFinished(silent.close);
    const argus = await argusOn(
      { archiver: { pvs: { PV: interrupted } } },
      { ARCHIVER_MGMT_URL: silent.url },
    );
    const result = await argus.call('get_history', { pv_name: 'PV', ...hour }, { timeout: 5000 });
    expect(result.point_count).toBe(2);
    expect(silent.requestCount).toBe(1);
  });

  test.each([
    { pv_name: 'mean_60(PV)' },
    { pv_name: 'PV*' },
    { at: '2999-01-01' },
    { at: '-1h', start: '-2h' },
    { page_size: 5, compare_with: ['B'] },
    { start: 'now', end: '-1h' },
  ])('%o is refused', async (args) => {
    const argus = await argusOn({ archiver: { pvs: {} } });
    expect(await argus.call('get_history', { pv_name: 'PV', ...args })).toMatchObject({
      code: 'validation_error',
    });
  });
});

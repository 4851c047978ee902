import { describe, expect, test } from 'vitest';
import { argusOn, at, every, hour, noise, samples } from './support.js';

const sine = (hertz: number, t: number) => Math.sin(2 * Math.PI * hertz * t);

const pvs = {
  RAMP: { units: 'A', samples: every(10, (t) => t / 10) },
  LINE: { units: 'V', samples: every(10, (t) => 5 + t / 5) },
  SETPOINT: { units: 'A', samples: samples([-9e6, 100]) },
  SPIKY: { samples: every(0.25, (t) => (t === 1234 ? 50 : Math.sign(sine(2, t + 0.1)))) },
  LOST: { units: 'A', samples: samples([0, 0], [3000, 0]), gaps: [{ start: at(1005), end: at(3000) }] },
  BURST: { samples: Array.from({ length: 3000 }, (_, n) => ({ time: at(0) + n / 4, value: n })) },
  STATE: { labels: ['OFF', 'ON'], samples: samples([-5, 0], [100, 1], [200, 0]) },
  TEXT: { samples: samples([1, 'text']) },
  BROKEN: { samples: samples([1, Number.NaN]) },
};

async function plot(args, more = {}) {
  const argus = await argusOn({ archiver: { pvs: { ...pvs, ...more } } });
  return argus.call('plot_pv_history', { ...hour, ...args });
}

/** The lines of the chart, from the page that is drawn from the same description as the picture. */
async function drawn(args) {
  const argus = await argusOn({ archiver: { pvs } }, {}, { name: 'LibreChat' });
  const { content } = await argus.raw('plot_pv_history', { ...hour, ...args });
  const json = /id="option">(.*?)<\/script>/.exec(content[1].resource.text)[1];
  return JSON.parse(json).series;
}

test.each(['trend', 'histogram', 'difference', 'scatter', 'fft'])(
  '%s gives a PNG, and only LibreChat a page',
  async (kind) => {
    const argus = await argusOn({ archiver: { pvs } });
    const args = { ...hour, kind, pvs: ['RAMP', 'STATE'], title: '<&\u0001\uffff' };
    const { content } = await argus.raw('plot_pv_history', args);
    expect(content.map(({ type }) => type)).toEqual(['text', 'image']);
    expect(Buffer.from(content[1].data, 'base64').toString('latin1', 1, 4)).toBe('PNG');
    const libreChat = await argus.connect({ name: 'LibreChat' });
    const { resource } = (await libreChat.raw('plot_pv_history', args)).content[1];
    expect(resource.uri).toMatch(/^ui:\/\/argus\/plot\/[0-9a-f]{32}$/);
  },
);

test('statistics are of the samples, not of their bins', async () => {
  const result = await plot({ kind: 'histogram', pvs: ['SPIKY', 'RAMP', 'SETPOINT'] });
  expect(result.pvs[0]).toMatchObject({
    pv: 'SPIKY',
    samples_in_range: 14_400,
    points_used: 2000,
    binned: true,
  });
  expect(result.stats.SPIKY).toMatchObject({ points: 14_400, min: -1, max: 50, p05: -1, p95: 1 });
  expect(result.stats.RAMP).toEqual({
    points: 360,
    min: 0,
    max: 359,
    mean: 179.5,
    std: 103.923,
    first: 0,
    last: 359,
    p05: 17.95,
    p50: 179.5,
    p95: 341.05,
  });
  expect(result.stats.SETPOINT).toMatchObject({ min: 100, max: 100, p50: 100 });
});

test('a difference holds an unchanged PV, but nothing across a gap', async () => {
  const held = await plot({ kind: 'difference', pvs: ['RAMP', 'SETPOINT'] });
  expect(held.difference).toMatchObject({ points: 360, min: -100, max: 259, max_abs: 259 });
  const interrupted = await plot({ kind: 'difference', pvs: ['RAMP', 'LOST'] });
  expect(interrupted.difference.points).toBe(101 + 60);
});

test('scatter fits the second PV to the first, or says why not', async () => {
  expect(await plot({ kind: 'scatter', pvs: ['RAMP', 'LINE'] })).toMatchObject({
    aligned_points: 360,
    pearson_r: 1,
    r_squared: 1,
    fit: { slope: 2, intercept: 5 },
  });
  const constant = await plot({ kind: 'scatter', pvs: ['RAMP', 'SETPOINT'] });
  expect(constant).toMatchObject({ pearson_r: null, note_correlation: expect.stringContaining('constant') });
});

describe('fft', () => {
  const spectrumOf = async (valueAt, period = 1) =>
    (await plot({ kind: 'fft', pvs: ['X'] }, { X: { samples: every(period, valueAt) } })).spectra.X;

  test('finds lines with their amplitudes, on top of drift and noise', async () => {
    const spectrum = await spectrumOf(
      (t) => 100 + t / 50 + 2 * sine(0.0503, t) + 0.5 * sine(0.4, t) + noise(t),
    );
    expect(spectrum).toMatchObject({ sample_period_s: 1, nyquist_hz: 0.5 });
    expect(spectrum.peaks).toMatchObject([
      { freq_hz: expect.closeTo(0.0503, 3), amplitude: expect.closeTo(2, 1) },
      { freq_hz: expect.closeTo(0.4, 3), amplitude: expect.closeTo(0.5, 1) },
    ]);
  });

  test.each([3, 4, 6, 10, 60])('a pure sine of %i cycles is one line', async (cycles) => {
    const { peaks } = await spectrumOf((t) => sine(cycles / 3600, t), 10);
    expect(peaks.map((peak) => Math.round(peak.freq_hz * 3600))).toEqual([cycles]);
  });

  test.each([
    ['noise', noise],
    ['a constant', () => 0.1],
    ['a ramp', (t) => t / 7],
    ['a step', (t) => (t > 1500 ? 1 : 0)],
  ])('%s has no line', async (_what, valueAt) => {
    expect((await spectrumOf(valueAt)).peaks).toEqual([]);
  });
});

describe('what is drawn', () => {
  test('a line breaks at a gap, which is shaded', async () => {
    const [line] = await drawn({ pvs: ['LOST'] });
    expect(line.data).toEqual([
      [at(0), 0],
      [at(1005), 0],
      [at(1005), null],
      [at(3000), 0],
      [at(3600), 0],
    ]);
    expect(line.markArea.data).toEqual([[{ xAxis: at(1005) }, { xAxis: at(3000) }]]);
  });

  test('after a burst the last value holds, not the mean', async () => {
    expect((await drawn({ pvs: ['BURST'] })).at(-1).data.at(-1)).toEqual([at(3600), 2999]);
  });

  test('a state holds until the next', async () => {
    const [line] = await drawn({ pvs: ['STATE'] });
    expect(line.data.slice(0, 5)).toEqual([
      [at(0), 0],
      [at(100), 0],
      [at(100), 1],
      [at(200), 1],
      [at(200), 0],
    ]);
  });
});

test.each([
  [{ pvs: ['TEXT'] }, 'string'],
  [{ pvs: ['BROKEN'] }, 'NaN'],
  [{ pvs: ['RAMP', 'TYPO'] }, 'not archived'],
  [{ pvs: ['RAMP', 'RAMP'], kind: 'scatter' }, 'two different'],
])('%o is refused', async (args, words) => {
  expect(await plot(args)).toMatchObject({
    code: 'validation_error',
    message: expect.stringContaining(words),
  });
});

test.each(['__proto__', 'constructor'])('the text %s is drawn like any other', async (text) => {
  const odd = { ODD: { units: text, samples: samples([1, 1]) } };
  expect((await plot({ pvs: ['ODD'], title: text }, odd)).status).toBe('success');
});

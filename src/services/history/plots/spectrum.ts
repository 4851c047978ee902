// The amplitude spectrum of a timeline, and the lines that stand out from its noise.
import FFT from 'fft.js';
import { linearRegression, linearRegressionLine, median } from 'simple-statistics';
import { chunked } from '../../../core/collections.js';
import { rounded } from '../../../core/numbers.js';
import { SECOND } from '../../../core/time.js';
import type { Xy } from './chart.js';
import type { Moment } from './timeline.js';

export const MAX_SPECTRUM_SAMPLES = 8192;
const MIN_SAMPLES = 8;
const MAX_PEAKS = 3;
const MAX_DRAWN_POINTS = 1000;
/** Zero padding, so that a line between two frequencies keeps its height. */
const PADDING = 4;
/** White noise stays below this multiple of its median, over thousands of frequencies. */
const ABOVE_NOISE = 5;
/** In steps of the resolution. A drift has a high floor at low frequencies, which is no line. */
const NEIGHBOURHOOD = 24;
const LINE_WIDTH = 4;
const FEWEST_CYCLES = 1.5;
/** The Hann window's own ripples, beyond the line's width, are weaker than this share of it. */
const RIPPLE = 0.01;
/** Of the signal's size: what is left of a constant or a straight line by rounding errors. */
const ROUNDING_NOISE = 1e-13;

export interface Peak {
  freq_hz: number;
  period_s: number;
  amplitude: number;
  /** Its amplitude as a multiple of the spectrum's median. */
  x_median: number;
}

export interface Spectrum {
  sample_period_s: number | null;
  nyquist_hz: number | null;
  resolution_hz: number | null;
  verdict: string;
  peaks: Peak[];
}

export function spectrumOf(timeline: Moment[]): { spectrum: Spectrum; curve: Xy[] } {
  const samples = longestStretch(timeline);
  if (samples.length < MIN_SAMPLES) {
    const verdict = `Too few samples in a row for a spectrum: ${samples.length}. Widen the window.`;
    return {
      spectrum: { sample_period_s: null, nyquist_hz: null, resolution_hz: null, verdict, peaks: [] },
      curve: [],
    };
  }
  const { values, periodS } = resampled(samples);
  const amplitudes = amplitudesOf(values);
  const stepHz = 1 / (2 * periodS * (amplitudes.length - 1));
  const resolutionHz = 1 / (values.length * periodS);
  const floor = median(amplitudes);
  const least = Math.max(ABOVE_NOISE * floor, ROUNDING_NOISE * Math.max(...values.map(Math.abs)));
  const curve = amplitudes.map((amplitude, index): Xy => [index * stepHz, amplitude]);
  const peaks = linesIn(curve, least, resolutionHz).map(([frequency, amplitude]) => ({
    freq_hz: rounded(frequency),
    period_s: rounded(1 / frequency),
    amplitude: rounded(amplitude),
    x_median: rounded(amplitude / floor),
  }));
  const [strongest] = peaks;
  const spectrum = {
    sample_period_s: rounded(periodS),
    nyquist_hz: rounded(0.5 / periodS),
    resolution_hz: rounded(resolutionHz),
    verdict: strongest
      ? `Periodic: the strongest line is at ${strongest.freq_hz} Hz (every ${strongest.period_s} s).`
      : 'No line stands out from the noise.',
    peaks,
  };
  return { spectrum, curve: chunked(curve, Math.ceil(curve.length / MAX_DRAWN_POINTS)).map(highest) };
}

/** The most samples with no gap or NaN between them. */
function longestStretch(timeline: Moment[]): Moment[] {
  let longest: Moment[] = [];
  let stretch: Moment[] = [];
  for (const moment of timeline) {
    if (Number.isNaN(moment.value)) stretch = [];
    else if (moment.isSample && stretch.push(moment) > longest.length) longest = stretch;
  }
  return longest;
}

/** Holds the samples on an even grid, whose points fall between them so that jitter skips none. */
function resampled(samples: Moment[]): { values: number[]; periodS: number } {
  const times = samples.map(({ time }) => time - (samples[0]?.time ?? 0));
  const span = times.at(-1) ?? 0;
  const usual = median(times.slice(1).map((time, index) => time - (times[index] ?? 0)));
  const steps = Math.min(MAX_SPECTRUM_SAMPLES, Math.round(span / Math.max(1, usual)));
  const period = Math.max(1, span) / Math.max(1, steps);
  let held = 0;
  const values = Array.from({ length: Math.max(MIN_SAMPLES, steps + 1) }, (_, step) => {
    while ((times[held + 1] ?? Infinity) <= (step + 0.5) * period) held++;
    return samples[held]?.value ?? 0;
  });
  return { values, periodS: period / SECOND };
}

/** From zero to the Nyquist frequency, scaled so that a sine shows its own amplitude. */
function amplitudesOf(values: number[]): number[] {
  const offsets = values.map((value) => value - (values[0] ?? 0));
  const drift = linearRegressionLine(linearRegression(offsets.map((offset, index) => [index, offset])));
  const fft = new FFT(2 ** Math.ceil(Math.log2(PADDING * (values.length - 1))));
  const windowed = new Float64Array(fft.size);
  offsets.forEach((offset, index) => {
    windowed[index] = (offset - drift(index)) * Math.sin((Math.PI * index) / values.length) ** 2;
  });
  const complex = new Float64Array(2 * fft.size);
  fft.realTransform(complex, windowed);
  // Half of a sine is at the negative frequency, and the window halves it again.
  const scale = 4 / values.length;
  return Array.from(
    { length: fft.size / 2 + 1 },
    (_, index) => scale * Math.sqrt((complex[2 * index] ?? 0) ** 2 + (complex[2 * index + 1] ?? 0) ** 2),
  );
}

function linesIn(curve: Xy[], least: number, resolutionHz: number): Xy[] {
  const pointsPerResolution = resolutionHz / (curve[1]?.[0] ?? 1);
  const around = (index: number, resolutions: number): Xy[] => {
    const reach = Math.ceil(resolutions * pointsPerResolution);
    return curve.slice(Math.max(0, index - reach), index + reach + 1);
  };
  const lines = curve
    .filter((point, index) => {
      const [frequency, amplitude] = point;
      if (amplitude <= least || frequency < FEWEST_CYCLES * resolutionHz) return false;
      if (highest(around(index, 0.1)) !== point || highest(around(index, LINE_WIDTH)) !== point) return false;
      const reach = Math.min(NEIGHBOURHOOD, Math.max(2 * LINE_WIDTH, frequency / resolutionHz));
      return amplitude > ABOVE_NOISE * median(around(index, reach).map(([, nearby]) => nearby));
    })
    .sort((a, b) => b[1] - a[1]);
  return lines.filter(([, amplitude]) => amplitude >= RIPPLE * (lines[0]?.[1] ?? 0)).slice(0, MAX_PEAKS);
}

function highest(points: Xy[]): Xy {
  return points.reduce((best, point) => (point[1] > best[1] ? point : best));
}

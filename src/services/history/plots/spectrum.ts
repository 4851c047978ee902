// The amplitude spectrum of a timeline, and the lines that stand out from its noise.
import FFT from 'fft.js';
import { linearRegression, linearRegressionLine, median } from 'simple-statistics';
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

/** Setting one up costs more than running it. There is at most one for each power of two. */
const transforms = new Map<number, FFT>();

interface Peak {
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
  const pointAt = (index: number): Xy => [index * stepHz, amplitudes[index] ?? 0];
  const lines = linesIn(amplitudes, least, resolutionHz / stepHz).map(pointAt);
  const peaks = lines.map(([frequency, amplitude]) => ({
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
  const width = Math.ceil(amplitudes.length / MAX_DRAWN_POINTS);
  const curve = Array.from({ length: Math.ceil(amplitudes.length / width) }, (_, part) =>
    pointAt(highestBetween(amplitudes, part * width, (part + 1) * width - 1)),
  );
  return { spectrum, curve };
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
  const fft = transformOf(2 ** Math.ceil(Math.log2(PADDING * (values.length - 1))));
  const windowed = new Float64Array(fft.size);
  offsets.forEach((offset, index) => {
    windowed[index] = (offset - drift(index)) * Math.sin((Math.PI * index) / values.length) ** 2;
  });
  const complex = new Float64Array(2 * fft.size);
  fft.realTransform(complex, windowed);
  // Half of a sine is at the negative frequency, and the window halves it again.
  const scale = 4 / values.length;
  const amplitudes: number[] = [];
  for (let real = 0; real <= fft.size; real += 2) {
    amplitudes.push(scale * Math.sqrt((complex[real] ?? 0) ** 2 + (complex[real + 1] ?? 0) ** 2));
  }
  return amplitudes;
}

function transformOf(size: number): FFT {
  return transforms.getOrInsertComputed(size, () => new FFT(size));
}

/** The indexes of the strongest lines, strongest first. */
function linesIn(amplitudes: number[], least: number, pointsPerResolution: number): number[] {
  const at = (index = 0): number => amplitudes[index] ?? 0;
  const inPoints = (resolutions: number): number => Math.ceil(resolutions * pointsPerResolution);
  const isLine = (index: number): boolean => {
    const cycles = index / pointsPerResolution;
    if (at(index) <= least || cycles < FEWEST_CYCLES) return false;
    const width = inPoints(LINE_WIDTH);
    if (highestBetween(amplitudes, index - width, index + width) !== index) return false;
    const reach = inPoints(Math.min(NEIGHBOURHOOD, Math.max(2 * LINE_WIDTH, cycles)));
    return at(index) > ABOVE_NOISE * median(amplitudes.slice(Math.max(0, index - reach), index + reach + 1));
  };
  const lines = [...amplitudes.keys()].filter(isLine).sort((a, b) => at(b) - at(a));
  return lines.filter((index) => at(index) >= RIPPLE * at(lines[0])).slice(0, MAX_PEAKS);
}

/** The index of the first of the highest values, both ends included. */
function highestBetween(values: number[], first: number, last: number): number {
  let highest = Math.max(0, first);
  for (let index = highest + 1; index <= Math.min(last, values.length - 1); index++) {
    if ((values[index] ?? 0) > (values[highest] ?? 0)) highest = index;
  }
  return highest;
}

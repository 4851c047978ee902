import type { Statistics } from './types.js';

/** Statistics of a stream of numbers, by Welford's method. NaN and the infinities are left out. */
export class RunningStatistics {
  count = 0;
  min = Infinity;
  max = -Infinity;
  mean = 0;
  private squares = 0;

  get std(): number {
    return Math.sqrt(this.squares / this.count);
  }

  add(value: number): void {
    if (!Number.isFinite(value)) return;
    if (value < this.min) this.min = value;
    if (value > this.max) this.max = value;
    const deviation = value - this.mean;
    this.mean += deviation / ++this.count;
    this.squares += deviation * (value - this.mean);
  }

  addAll(values: Iterable<unknown>): this {
    for (const value of values) if (typeof value === 'number') this.add(value);
    return this;
  }

  result(): Statistics | undefined {
    const { count, min, max, mean, std } = this;
    return count > 0 ? { count, min, max, mean, std } : undefined;
  }
}

/** Six significant digits, or as many more as it takes to show a spread of 2 Hz on 500 MHz. */
export function roundedWithin(statistic: number, { min, max }: { min: number; max: number }): number {
  if (min === max) return statistic;
  const digitsToSpread = Math.ceil(Math.log10(Math.abs(statistic) / (max - min)));
  return Number(statistic.toPrecision(Math.min(17, Math.max(6, digitsToSpread + 2))));
}

const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;

/** A finite decimal number and nothing else. Unlike `Number`, it reads neither "" as 0 nor "0x10" as 16. */
export function parseDecimal(text: string): number | undefined {
  const number = DECIMAL.test(text.trim()) ? Number(text) : Number.NaN;
  return Number.isFinite(number) ? number : undefined;
}

/** Six significant digits. For statistics only: readings are never rounded. */
export function rounded(statistic: number): number {
  return Number(statistic.toPrecision(6));
}

/** The value a fraction of the way, without the noise of binary arithmetic, and never past either end. */
export function pointBetween(from: number, to: number, fraction: number): number {
  if (fraction >= 1) return to;
  const point = Number((from + (to - from) * fraction).toPrecision(14));
  return Math.min(Math.max(point, Math.min(from, to)), Math.max(from, to));
}

// Vacuum pressures and beam charges would get ticks such as 0.00000000125.
import type { Axis, Curve, Panel } from './chart.js';

const READABLE = { from: 1e-3, below: 1e10 };

/** Moves a power of ten from the ticks into the axis label where they would be too long. */
export function withReadableScales({ x, y, curves }: Panel): Panel {
  const points = curves.flatMap((curve) => curve.points);
  const xPower = x.isTime ? 0 : powerFor(points.map((point) => point[0]));
  const yPower = powerFor(points.map((point) => point[1]));
  const [xUnit, yUnit] = [10 ** xPower, 10 ** yPower];
  const scaled = (curve: Curve): Curve => ({
    ...curve,
    points: curve.points.map(([x, y]) => [x / xUnit, y / yUnit]),
    range: curve.range?.map(([x, min, max]) => [x / xUnit, min / yUnit, max / yUnit]),
  });
  return { x: labelled(x, xPower), y: labelled(y, yPower), curves: curves.map(scaled) };
}

function powerFor(values: number[]): number {
  const largest = values.reduce(
    (most, value) => (Number.isFinite(value) ? Math.max(most, Math.abs(value)) : most),
    0,
  );
  const isReadable = largest === 0 || (largest >= READABLE.from && largest < READABLE.below);
  return isReadable ? 0 : Math.floor(Math.log10(largest));
}

function labelled(axis: Axis, power: number): Axis {
  return power === 0 ? axis : { ...axis, label: `${axis.label}  ×1e${power}` };
}

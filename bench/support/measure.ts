// Timing, and the table in which every figure stands beside its baseline and its target.

export interface Row {
  what: string;
  ours: number;
  unit: string;
  baseline?: { name: string; value: number };
  /** A ratio where there is a baseline, else in the row's unit. */
  atMost?: number;
  atLeast?: number;
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)];
}

export function median(values: readonly number[]): number {
  return percentile(values, 0.5);
}

export async function repeated(times: number, work: (round: number) => Promise<unknown>): Promise<number[]> {
  const durations: number[] = [];
  for (let round = 0; round < times; round++) durations.push(await timed(() => work(round)));
  return durations;
}

export function isMet({ ours, baseline, atMost = Infinity, atLeast = -Infinity }: Row): boolean {
  const figure = ours / (baseline?.value ?? 1);
  return figure <= atMost && figure >= atLeast;
}

export function printTable(title: string, rows: readonly Row[]): void {
  console.log(
    `\n### ${title}\n\n| Measure | ARGUS | Baseline | Ratio | Target | Met |\n|---|---|---|---|---|---|`,
  );
  for (const row of rows) {
    const { what, ours, unit, baseline, atMost, atLeast } = row;
    const bound = atMost ?? atLeast;
    const cells = [
      what,
      `${short(ours)} ${unit}`,
      baseline ? `${baseline.name}: ${short(baseline.value)}` : '',
      baseline ? `${short(ours / baseline.value, 2)}x` : '',
      bound === undefined ? '' : `${atMost === undefined ? '≥' : '≤'} ${bound}${baseline ? 'x' : ` ${unit}`}`,
      bound === undefined ? '' : isMet(row) ? 'yes' : 'NO',
    ];
    console.log(`| ${cells.join(' | ')} |`);
  }
}

function short(figure: number, digits = 3): string {
  return Number(figure.toPrecision(digits)).toLocaleString('en');
}

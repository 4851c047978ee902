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

/** A table with columns of its own. */
export interface Table {
  headings: string[];
  lines: string[][];
  isMet: boolean;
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

function isMet({ ours, baseline, atMost = Infinity, atLeast = -Infinity }: Row): boolean {
  const figure = ours / (baseline?.value ?? 1);
  return figure <= atMost && figure >= atLeast;
}

export function tableOf(rows: readonly Row[]): Table {
  const headings = ['Measure', 'ARGUS', 'Baseline', 'Ratio', 'Target', 'Met'];
  return { headings, lines: rows.map(cellsOf), isMet: rows.every(isMet) };
}

function cellsOf(row: Row): string[] {
  const { what, ours, unit, baseline, atMost, atLeast } = row;
  const bound = atMost ?? atLeast;
  const target = `${atMost === undefined ? '≥' : '≤'} ${bound}${baseline ? 'x' : ` ${unit}`}`;
  return [
    what,
    `${short(ours)} ${unit}`,
    ...(baseline
      ? [`${baseline.name}: ${short(baseline.value)}`, `${short(ours / baseline.value, 2)}x`]
      : ['', '']),
    ...(bound === undefined ? ['', ''] : [target, isMet(row) ? 'yes' : 'NO']),
  ];
}

export function printTable(title: string, { headings, lines }: Table): void {
  console.log(`\n### ${title}\n`);
  for (const cells of [headings, headings.map(() => '---'), ...lines])
    console.log(`| ${cells.join(' | ')} |`);
}

export function short(figure: number, digits = 3): string {
  return Number(figure.toPrecision(digits)).toLocaleString('en');
}

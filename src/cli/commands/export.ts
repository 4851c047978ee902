import { extname } from 'node:path';
import Papa from 'papaparse';
import type { ArgusClient } from '../../client/argus-client.js';
import type { ToolResult } from '../../client/types.js';
import { ArgusError, invalid } from '../../core/errors.js';
import { counted } from '../../core/text.js';
import { HOUR, parseWindow, toIso } from '../../core/time.js';
import { type ClientFlags, progressFor, withClient } from '../connection.js';
import { assertFree, writeNewFile } from '../new-file.js';
import { printAnswer, printJson } from '../output.js';

const PAGE_SIZE = 50_000;
const COLUMNS = ['time', 'pv', 'value', 'severity', 'status'];
/** A spreadsheet would run text that starts like this. Negative numbers are no such text. */
const FORMULA = /^(?!-(\d+|Infinity)$)[=+\-@\t\r]/;

interface ExportFlags extends ClientFlags {
  start?: string;
  end?: string;
  out?: string;
  force?: boolean;
}

type Window = { start: string; end: string };
type RawPage = Extract<ToolResult<'get_history'>, { page_size: number }>;

export function exportHistory(pvs: string[], flags: ExportFlags): Promise<void> {
  const { out, force = false } = flags;
  const format = out === undefined ? '.csv' : extname(out).toLowerCase();
  if (format !== '.csv' && format !== '.png') throw invalid('The name after --out must end in .csv or .png.');
  if (out === undefined && flags.json) throw invalid('--json describes a written file. Add --out.');
  if (out !== undefined && !force) assertFree(out);
  // Fixed once, so that every PV and page covers the same time.
  const { start, end } = parseWindow(flags, HOUR);
  const window = { start: toIso(start), end: toIso(end) };

  return withClient(flags, async (client) => {
    const content =
      format === '.png' ? plot(client, pvs, window) : csv(client, pvs, window, progressFor(flags));
    if (out === undefined) return print(content);
    await writeNewFile(out, content, force);
    if (flags.json) printJson({ status: 'success', file: out, pvs, ...window });
    else printAnswer(out);
  });
}

async function* plot(client: ArgusClient, pvs: string[], window: Window): AsyncGenerator<Buffer> {
  const { png } = await client.callUntyped('plot_pv_history', { pvs, ...window });
  if (!png) throw new Error('The server sent no image.');
  yield png;
}

async function* csv(
  client: ArgusClient,
  pvs: string[],
  window: Window,
  progress: (message: string) => void,
): AsyncGenerator<string> {
  let header = asCsv([COLUMNS]);
  for (const pv of pvs) {
    let count = 0;
    for await (const { points, gaps, note } of pagesOf(client, pv, window)) {
      const rows = points.map(([time, value, severity, status]) => {
        return [time, pv, typeof value === 'object' ? JSON.stringify(value) : value, severity, status];
      });
      yield header + asCsv(rows);
      header = '';
      count += rows.length;
      for (const gap of gaps) progress(`${pv}: not recorded from ${gap.start} to ${gap.end ?? 'now'}.`);
      if (count === 0 && note) progress(`${pv}: ${note}`);
    }
    progress(`${pv}: ${counted(count, 'sample')}.`);
  }
}

async function* pagesOf(client: ArgusClient, pv: string, window: Window): AsyncGenerator<RawPage> {
  let start: string | undefined = window.start;
  while (start !== undefined) {
    const question = { pv_name: pv, start, end: window.end, page_size: PAGE_SIZE };
    const page = (await client.call('get_history', question)) as RawPage;
    // An empty file would hide a misspelt name.
    if (page.mode === 'empty' && page.archiving === 'not_archived') {
      throw new ArgusError('pv_not_found', `${pv}: ${page.note}`);
    }
    yield page;
    start = page.next_start;
  }
}

function asCsv(rows: unknown[][]): string {
  return rows.length === 0 ? '' : `${Papa.unparse(rows, { escapeFormulae: FORMULA })}\r\n`;
}

async function print(content: AsyncIterable<string | Buffer>): Promise<void> {
  for await (const chunk of content) {
    // `watchOutput` reports the failure.
    const failure = await new Promise((resolve) => process.stdout.write(chunk, resolve));
    if (failure) return;
  }
}

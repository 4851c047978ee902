import { extname } from 'node:path';
import { pipeline } from 'node:stream/promises';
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
    if (out === undefined) return pipeline(content, process.stdout, { end: false });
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
  let rows: unknown[][] = [COLUMNS];
  for (const pv of pvs) {
    let count = 0;
    for (let start: string | undefined = window.start; start !== undefined; rows = []) {
      const page: RawPage = await readPage(client, pv, start, window.end);
      // An empty file would hide a misspelt name.
      if (page.mode === 'empty' && page.archiving === 'not_archived') {
        throw new ArgusError('pv_not_found', `${pv}: ${page.note}`);
      }
      for (const [time, value, severity, status] of page.points) {
        rows.push([time, pv, typeof value === 'object' ? JSON.stringify(value) : value, severity, status]);
      }
      if (rows.length > 0) yield `${Papa.unparse(rows, { escapeFormulae: FORMULA })}\r\n`;
      for (const gap of page.gaps ?? [])
        progress(`${pv}: not recorded from ${gap.start} to ${gap.end ?? 'now'}.`);
      count += page.points.length;
      start = page.next_start;
      if (count === 0 && page.note) progress(`${pv}: ${page.note}`);
    }
    progress(`${pv}: ${counted(count, 'sample')}.`);
  }
}

type RawPage = Extract<ToolResult<'get_history'>, { page_size: number }>;

async function readPage(client: ArgusClient, pv_name: string, start: string, end: string): Promise<RawPage> {
  return (await client.call('get_history', { pv_name, start, end, page_size: PAGE_SIZE })) as RawPage;
}

// Reads the text of a magnet file, CSV or `.dat`. A row that could mean two things is never guessed at.
import { invalid } from '../../../core/errors.js';
import { parseDecimal } from '../../../core/numbers.js';
import { shorten } from '../../../core/text.js';
import { commandedState } from '../../supplies.js';

const MAX_LINES = 20_000;
const SEPARATORS = [',', ';', '\t', '|'];
const DAT_STATES: Record<string, string> = { 1: 'OFF', 2: 'ON' };
const POLARITY = /^[-+*−]$/;
const NEGATIVE = /[-−]/;
/** `1,234` or `1.234`: a fraction, or a thousand and more? */
const MAY_BE_GROUPED = /^[+-]?[1-9]\d{0,2}[.,]\d{3}$/;
/** With both marks, `1,200.5` and `1.200,5` leave no doubt. */
const GROUPED = /^[+-]?\d{1,3}([.,\s'])\d{3}(?!\1)[.,]\d+$/;
/** A spreadsheet's `#N/A` or `#REF!` stands where a name was lost, and is no comment. */
const COMMENT = /^#(?!N\/A$|[A-Z/0]+[!?]$)/;
const OTHER_UNIT = /^[([]?[mkuµμ]A[)\]]?$/i;
const NAME_PART = /^[\w:;<>[\]{}+-]+$/;

export interface MagnetRow {
  line: number;
  name: string;
  /** What comes before the name in its PVs. A `.dat` file does not say. */
  prefix?: string;
  current: number;
  /** In upper case. */
  state?: string;
}

export interface Problem {
  line: number;
  message: string;
}

interface MagnetTable {
  format: 'csv' | 'dat';
  rows: MagnetRow[];
  problems: Problem[];
}

type RawRow = Omit<MagnetRow, 'current'> & { current: string; isNegated?: boolean };

export async function parseMagnetFile(text: string): Promise<MagnetTable> {
  const lines = text.replace(/^\uFEFF/, '').split(/\r\n|\r|\n/);
  if (lines.length > MAX_LINES) {
    throw invalid(`The magnet file has ${lines.length} lines, and the limit is ${MAX_LINES}. Split it.`);
  }
  const header = findHeader(lines);
  const entries = header ? await csvEntries(lines, header) : datEntries(lines);
  const rawRows = entries.filter((entry) => 'name' in entry);
  const decimalMark = decimalMarkOf(rawRows, header?.separator);
  const read = entries.map((entry) => ('name' in entry ? withCurrent(entry, decimalMark) : entry));
  return {
    format: header ? 'csv' : 'dat',
    rows: read.filter((entry) => 'name' in entry),
    problems: read.filter((entry) => 'message' in entry),
  };
}

/** `Current (A)` is the current. `Current (mA)` is not. */
function columnName(cell: string): string {
  return cell
    .toLowerCase()
    .replace(/["#\s]/g, '')
    .replace(/\(a\)$|\[a\]$/, '')
    .replace(/^polarity$/, 'pol');
}

/** Whatever stands above the header is a title. */
function findHeader(lines: string[]): { index: number; separator: string } | undefined {
  for (const [index, line] of lines.entries()) {
    const separator = SEPARATORS.find((candidate) => {
      const columns = line.split(candidate).map(columnName);
      const isDatHeader = columns.includes('pol');
      return (
        columns.includes('name') &&
        (columns.includes('prefix') || (columns.includes('current') && !isDatHeader))
      );
    });
    if (separator) return { index, separator };
  }
  return undefined;
}

async function csvEntries(
  lines: string[],
  { index, separator }: { index: number; separator: string },
): Promise<(RawRow | Problem)[]> {
  const { default: papa } = await import('papaparse');
  const { data, errors } = papa.parse<string[]>(lines.slice(index).join('\n'), {
    delimiter: separator,
    newline: '\n',
  });
  if (errors[0]) {
    throw invalid(
      `The magnet file has a stray or unclosed quote near line ${index + 1 + (errors[0].row ?? 0)}.`,
    );
  }
  const [header = [], ...records] = data;
  const columns = header.map(columnName);
  assertColumns(header, records, index + 1);

  const entries: (RawRow | Problem)[] = [];
  let line = index + 2;
  for (const record of records) {
    const cells = record.map((cell) => cell.trim());
    const isHeaderAgain = cells.map(columnName).join() === columns.join();
    if (cells.some(Boolean) && !COMMENT.test(cells[0] ?? '') && !isHeaderAgain) {
      assertSameTable(cells, columns, line);
      entries.push(csvEntry(cells, columns, line));
    }
    // A quoted cell may span lines.
    line += record.join('').split('\n').length;
  }
  return entries;
}

function assertColumns(header: string[], records: string[][], line: number): void {
  const columns = header.map(columnName);
  for (const column of ['name', 'prefix', 'current', 'state']) {
    const count = columns.filter((other) => other === column).length;
    if (count === 1 || (count === 0 && column === 'state')) continue;
    throw invalid(
      `The header on line ${line} has ${count || 'no'} "${column}" columns. ` +
        'It needs Name, Prefix and Current (in amperes), and may have State.',
    );
  }
  if (columns.includes('state')) return;
  // Passed over, such a column would leave on a supply that the file means to be off.
  const ofStates = header.find((_heading, at) => records.some((record) => commandedState(record[at])));
  if (ofStates === undefined) return;
  throw invalid(
    `The column "${shorten(ofStates, 40)}" holds states. Name it State to use them, or remove it.`,
  );
}

/** Such a row changes what other rows mean, so leaving it out would give wrong currents. */
function assertSameTable(cells: string[], columns: string[], line: number): void {
  const names = cells.map(columnName);
  if (names.includes('name') && names.includes('prefix')) {
    throw invalid(
      `Line ${line} is a header with other columns than the first. Give each table its own file.`,
    );
  }
  const unit = cells.find(
    (cell, at) => /^(current|units?)$/.test(columns[at] ?? '') && OTHER_UNIT.test(cell),
  );
  if (unit) throw invalid(`Line ${line} gives the current in ${unit}. Convert the file to amperes.`);
}

function csvEntry(cells: string[], columns: string[], line: number): RawRow | Problem {
  const cell = (column: string): string => cells[columns.indexOf(column)] ?? '';
  const [name, prefix, state] = [cell('name'), cell('prefix').replace(/:$/, ''), cell('state').toUpperCase()];
  // An unquoted decimal comma pushes the rest of the row one column to the right.
  const isShifted =
    cells.length > columns.length && /^\d+$/.test(cells[columns.indexOf('current') + 1] ?? '');
  if (isShifted || cells.some((text, column) => text && !columns[column]) || /^\d/.test(state)) {
    return {
      line,
      message: 'its cells do not fit the header. Quote a decimal comma, and write the state as a word',
    };
  }
  if (!NAME_PART.test(name) || !NAME_PART.test(prefix)) {
    return { line, message: `"${shorten(`${prefix}:${name}`, 80)}" is not a prefix and a name` };
  }
  const polarity = cell('pol');
  if (polarity && !POLARITY.test(polarity)) return { line, message: 'its polarity is not + or -' };
  const isNegated = NEGATIVE.test(polarity);
  return { line, name, prefix, current: cell('current'), isNegated, state: state || undefined };
}

function datEntries(lines: string[]): (RawRow | Problem)[] {
  const entries: (RawRow | Problem)[] = [];
  for (const [index, text] of lines.entries()) {
    const words = text.trim().split(/\s+/);
    const numbers = words.filter((word) => parseDecimal(word) !== undefined);
    const isTitle = entries.length === 0 && numbers.length < 2 && !POLARITY.test(words.at(-2) ?? '');
    if (text.trim() && !text.includes('#') && !isTitle) entries.push(datEntry(words, index + 1));
  }
  return entries;
}

function datEntry(words: string[], line: number): RawRow | Problem {
  const hasIndex = words.length === 5 && /^\d+$/.test(words[0] ?? '');
  const [name = '', current = '', polarity = '', code = '', ...extra] = words.slice(hasIndex ? 1 : 0);
  if (extra.length > 0 || !POLARITY.test(polarity) || !/^\d+$/.test(code)) {
    return { line, message: 'it is not "[index] Name Current Pol StateCode", with + or - as Pol' };
  }
  return {
    line,
    name,
    current,
    isNegated: NEGATIVE.test(polarity),
    state: DAT_STATES[code] ?? `CODE ${code}`,
  };
}

/** The mark that the unambiguous numbers use, or undefined if they disagree. Without any, the separator decides. */
function decimalMarkOf(rows: RawRow[], separator: string | undefined): string | undefined {
  const clear = rows.map(({ current }) => current).filter((current) => !MAY_BE_GROUPED.test(current));
  const marks = new Set(clear.flatMap((current) => /^[+-]?\d*([.,])\d+$/.exec(current)?.[1] ?? []));
  if (marks.size > 0) return marks.size === 1 ? [...marks][0] : undefined;
  return separator === ';' ? ',' : '.';
}

function withCurrent({ isNegated, ...row }: RawRow, decimalMark: string | undefined): MagnetRow | Problem {
  const text = row.current.replace('−', '-');
  const problem = (fault: string): Problem => ({
    line: row.line,
    message: `the current "${shorten(row.current, 40)}" of ${shorten(row.name, 40)} ${fault}`,
  });
  if (MAY_BE_GROUPED.test(text) && !(decimalMark && text.includes(decimalMark))) {
    return problem(
      'is ambiguous: a decimal mark or a thousands separator? Write it like the other rows, or add a zero after its decimals',
    );
  }
  const thousandsMark = GROUPED.exec(text)?.[1] ?? '';
  const current = parseDecimal(text.replace(thousandsMark, '').replace(',', '.'));
  if (current === undefined) return problem('is not a plain number such as 12.5');
  if (isNegated && current < 0) return problem('is ambiguous: both it and its polarity are negative');
  // A subtraction, because negating 0 would give -0.
  return { ...row, current: isNegated ? 0 - current : current };
}

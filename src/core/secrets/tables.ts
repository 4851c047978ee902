// Finds the secrets in tables: under a heading such as "Password", or beside such a label.
// A table is Markdown, reStructuredText, HTML, CSV, an EPICS substitution file, or aligned text.
import { ANY_ENDING, isSurelySecret, mayBeSecret, type Span } from './names.js';
import { isNoValue, LOOKS_RANDOM } from './values.js';

const MAX_ROW_LENGTH = 5000;
const MAX_LABEL_LENGTH = 100;
const MENTIONS_SECRET = new RegExp(`(?:${ANY_ENDING}|\\bkey|\\bpw)(?![a-z\\d])`, 'i');

/** In each, the group is what stands between two cells. The first that fits a line is taken. */
const SEPARATORS = [
  /\\\||(\|)/g,
  /(\t)/g,
  // Unlike prose, CSV has no space after its separator.
  /"[^"]*"|(;)(?! )/g,
  /"[^"]*"|(,)(?! )/g,
  // A substitution's row ends in a brace.
  /"[^"]*"|(,)(?=[^{}]{0,500}\})/g,
  /( {2,})/g,
];
/** Most lines of a log have none of them, which this tells sooner. */
const ANY_SEPARATOR = /[|\t}]|[;,](?! )|\S {2}/;
/** A diff's mark, a quotation, a comment or the brace of a substitution, and then a table's left border. */
const MARGIN = /^[-+>#{ ]*\|?/;
const RULE = /^(?=.*(?:-|===))[-=+|:> ]+$/;
const HTML_TABLE = /<table\b[\s\S]*?(?:<\/table>|$)/gi;

const PLAIN_HEADING = /^[\p{L}_/()*" -]{0,40}$/u;
const ACCOUNT_HEADING = /user|login|account/i;
const SHORT_PASSWORD = /^(?:pass|pwd?)$/i;
const VALUE_HEADING = /^\W*(?:value|default|default value)\W*$/i;
const REMARK_HEADING = /^\W*(?:description|meaning|type|required)\W*$/i;
/** "Wrong password" is a message, and no label. */
const LABEL = /^(?!(?:wrong|invalid|incorrect|bad|no|missing|expired|forgot)\b)[\w./-]+(?: [\w./-]+){0,4}$/i;
const EMPTY_CELL = /^(?:[-–—?]*|n\/a|[=:] .*)$/i;

interface Cell extends Span {
  text: string;
}

interface Table {
  separator: RegExp;
  /** Whether its first row begins with "|". */
  hasBorder: boolean;
  /** Whether a line is drawn under its first row. */
  hasRule: boolean;
  rows: Cell[][];
}

/** `perhaps` is for words such as "Pass" and "Token", which also head test results and syntax. */
type Secrecy = 'surely' | 'perhaps' | undefined;

export function secretsInTables(text: string): Span[] {
  return MENTIONS_SECRET.test(text) ? tablesIn(text.replace(HTML_TABLE, withBars)).flatMap(secretsIn) : [];
}

/** Draws an HTML table with bars, and keeps every other character in its position. */
function withBars(html: string): string {
  return html.replace(/<[^<>]*>|[\r\n]/g, (markup) => {
    if (/^<(?:tr|\/table)\b/i.test(markup)) return '\n'.padEnd(markup.length);
    return (/^<t[dh]\b/i.test(markup) ? '|' : '').padEnd(markup.length);
  });
}

function tablesIn(text: string): Table[] {
  const tables: Table[] = [];
  let table: Table | undefined;
  for (const { 1: line = '', index } of text.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    if (line.length > MAX_ROW_LENGTH) continue;
    if (RULE.test(line)) {
      if (table?.rows.length === 1) table.hasRule = true;
      continue;
    }
    const cells = table ? cellsOf(line, index, table.separator) : [];
    if (table && continues(table, cells)) table.rows.push(cells);
    else {
      table = tableBegunBy(line, index);
      if (table) tables.push(table);
    }
  }
  return tables;
}

/** One line with fewer cells than the next, such as "Cameras, hall 2", was only a title. */
function continues({ rows }: Table, cells: Cell[]): boolean {
  const [first = []] = rows;
  const wasTitle = rows.length === 1 && first.length < cells.length && !first.some(secrecyOf);
  return cells.length > 1 && !wasTitle;
}

function tableBegunBy(line: string, offset: number): Table | undefined {
  if (!ANY_SEPARATOR.test(line)) return undefined;
  for (const separator of SEPARATORS) {
    const cells = cellsOf(line, offset, separator);
    if (cells.filter(({ text }) => text).length < 2) continue;
    return { separator, hasBorder: marginOf(line).endsWith('|'), hasRule: false, rows: [cells] };
  }
  return undefined;
}

function marginOf(line: string): string {
  return MARGIN.exec(line)?.[0] ?? '';
}

function cellsOf(line: string, offset: number, separator: RegExp): Cell[] {
  const cells: Cell[] = [];
  const margin = marginOf(line);
  let from = margin.length;
  const endCell = (to: number): void => {
    const padded = line.slice(from, to);
    const text = padded.trim();
    const start = offset + from + padded.indexOf(text);
    cells.push({ text, start, end: start + text.length });
  };
  const row = margin.includes('{') ? line.replace(/\} *$/, '') : line;
  for (const { 1: between, index } of line.matchAll(separator)) {
    if (!between || index < from) continue;
    endCell(index);
    from = index + between.length;
  }
  if (row.slice(from).trim()) endCell(row.length);
  return cells;
}

function secretsIn(table: Table): Span[] {
  const headings = headingsOf(table);
  const listsAccounts = headings.some(({ text }) => ACCOUNT_HEADING.test(text));
  const columns = headings.map((heading) =>
    listsAccounts && SHORT_PASSWORD.test(heading.text) ? 'surely' : secrecyOf(heading),
  );

  const secrecyByLabel = (row: Cell[], column: number): Secrecy => {
    const heading = headings[column]?.text ?? '';
    if (REMARK_HEADING.test(heading)) return undefined;
    if (column > 0 && VALUE_HEADING.test(heading) && secrecyOf(row[0])) return secrecyOf(row[0]);
    // Without a border, a word in the middle of a line may be part of a list or of a shell's pipeline.
    const mayFollowLabel = (table.hasBorder || column === 1) && !columns[column - 1];
    return mayFollowLabel ? secrecyOf(row[column - 1]) : undefined;
  };
  return table.rows.flatMap((row) => {
    // What was taken for a heading may yet be the value of the label before it.
    if (row === headings)
      return row.filter((cell, column) => columns[column - 1] && isSecret(cell, 'perhaps'));
    return row.filter((cell, column) => isSecret(cell, columns[column] ?? secrecyByLabel(row, column)));
  });
}

/** The first row, or nothing if that holds values like the others. */
function headingsOf({ rows, hasBorder, hasRule }: Table): Cell[] {
  const [first = []] = rows;
  const isPlain = first.every(({ text }) => PLAIN_HEADING.test(text));
  const beginsWithLabel = first.length === 2 && secrecyOf(first[0]) !== undefined;
  const areHeadings = beginsWithLabel ? hasRule && isPlain : hasRule || hasBorder || isPlain;
  return areHeadings && rows.length > 1 ? first : [];
}

function secrecyOf(label: Cell | undefined): Secrecy {
  if (!label || label.text.length > MAX_LABEL_LENGTH || !MENTIONS_SECRET.test(label.text)) return undefined;
  const words = label.text.replace(/[*`"]|\(.*| for .*|:\W*$/g, '').trim();
  if (!LABEL.test(words)) return undefined;
  const name = words.replaceAll(' ', '_');
  if (isSurelySecret(name)) return 'surely';
  return mayBeSecret(name) ? 'perhaps' : undefined;
}

function isSecret({ text }: Cell, secrecy: Secrecy): boolean {
  if (!secrecy || EMPTY_CELL.test(text) || isNoValue(text)) return false;
  return secrecy === 'surely' || LOOKS_RANDOM.test(text);
}

// From a manual's bytes to its text, in sections that can be cited.
import { extname } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Parser } from 'htmlparser2';
import MarkdownIt from 'markdown-it';
import { decodeText, MEGABYTE } from '../../core/files.js';

export interface Section {
  /** The headings above it, outermost first. */
  headings: string[];
  page?: number;
  text: string;
}

export interface Format {
  maxBytes: number;
  read(bytes: Buffer): Section[] | Promise<Section[]>;
}

const HIDDEN_TAGS = new Set(['script', 'style', 'title', 'nav', 'template']);
const INLINE_TAGS = new Set('a abbr b code em font i kbd mark s small span strong sub sup tt u'.split(' '));
/** A list of definitions is read as a table of two columns. */
const TABLE_TAGS = new Set(['table', 'dl']);
const CELL_TAGS = new Set(['td', 'th', 'dt', 'dd']);
const ROW_ENDS = new Set(['tr', 'dd']);
const HEADING_TAG = /^h[1-6]$/;
const FRONT_MATTER = /^---\r?\n([\s\S]*?)\r?\n---\r?\n/;
const RST_ADORNMENT = /^(?:={3,}|-{3,}|~{3,}|\^{3,}|"{3,}|'{3,}|\*{3,}|\+{3,}|#{3,}|`{3,}|_{3,})$/;

/** Gathers text under a trail of headings. */
class Outline {
  private readonly sections: Section[] = [];
  private trail: { level: number; title: string }[] = [];
  private text = '';

  add(text: string): void {
    this.text += text;
  }

  heading(level: number, title: string): void {
    this.endSection(level);
    this.trail = this.trail.filter((above) => above.level < level);
    this.trail.push({ level, title: title.replace(/[\s¶]+/g, ' ').trim() });
  }

  finish(): Section[] {
    this.endSection(0);
    return this.sections;
  }

  private endSection(nextLevel: number): void {
    const last = this.trail.at(-1);
    // A heading with nothing at all under it must still be found.
    const loneHeading = last && last.level >= nextLevel ? last.title : '';
    const text = this.text.trim() || loneHeading;
    if (text) this.sections.push({ headings: this.trail.map(({ title }) => title), text });
    this.text = '';
  }
}

function htmlSections(html: string): Section[] {
  const outline = new Outline();
  let title: string | undefined;
  const depths = { hidden: 0, table: 0, pre: 0 };
  const count = (tag: string, step: number): void => {
    if (HIDDEN_TAGS.has(tag)) depths.hidden += step;
    else if (TABLE_TAGS.has(tag)) depths.table += step;
    else if (tag === 'pre') depths.pre += step;
  };
  const add = (text: string): void => {
    if (depths.hidden > 0) return;
    if (title === undefined) outline.add(text);
    else title += text;
  };
  // A table's row stays one line, or redaction could not tell which heading a cell stands under.
  const addFlowing = (text: string): void =>
    add(depths.table > 0 && depths.pre === 0 ? text.replace(/\s+/g, ' ').replaceAll('|', '\\|') : text);
  new Parser({
    ontext: addFlowing,
    onopentag(tag): void {
      if (HEADING_TAG.test(tag) && depths.hidden === 0) title = '';
      else if (CELL_TAGS.has(tag)) add('| ');
      else if (!INLINE_TAGS.has(tag)) addFlowing('\n');
      count(tag, 1);
    },
    onclosetag(tag): void {
      count(tag, -1);
      if (HEADING_TAG.test(tag) && title !== undefined) {
        outline.heading(Number(tag[1]), title);
        title = undefined;
      } else if (ROW_ENDS.has(tag)) add('\n');
      else if (tag === 'thead') add('---\n');
      else if (!INLINE_TAGS.has(tag)) addFlowing('\n');
    },
  }).end(html);
  return outline.finish();
}

// Raw HTML stays off, because manuals write placeholders such as <PREFIX>:CURRENT_SP.
const markdown = new MarkdownIt({ html: false });

function markdownSections(text: string): Section[] {
  return htmlSections(markdown.render(text.replace(FRONT_MATTER, '$1\n\n')));
}

/** A title is an underlined line. Its level is the order in which its style of adornment first appeared. */
function rstSections(text: string): Section[] {
  const outline = new Outline();
  const styles: string[] = [];
  const lines = text.split(/\r\n?|\n/).map((line) => line.trimEnd());
  for (const [index, line] of lines.entries()) {
    if (RST_ADORNMENT.test(line)) continue;
    const [above = '', below = ''] = [lines[index - 1], lines[index + 1]];
    if (line && RST_ADORNMENT.test(below)) {
      const style = `${below[0]}${above === below}`;
      if (!styles.includes(style)) styles.push(style);
      outline.heading(styles.indexOf(style) + 1, line);
    } else outline.add(`${line}\n`);
  }
  return outline.finish();
}

async function pdfSections(bytes: Buffer): Promise<Section[]> {
  const { getDocumentProxy } = await import('unpdf');
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
  const sections: Section[] = [];
  try {
    for (let page = 1; page <= pdf.numPages; page++) {
      const { items } = await (await pdf.getPage(page)).getTextContent();
      const text = items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : '')).join('');
      if (text.trim()) sections.push({ headings: [], page, text });
      await nextTurn();
    }
  } finally {
    await pdf.loadingTask.destroy();
  }
  if (sections.length === 0) throw new Error('it holds no text; a scan needs OCR first');
  return sections;
}

function textFormat(sectionsOf: (text: string) => Section[]): Format {
  return {
    maxBytes: 20 * MEGABYTE,
    read(bytes): Section[] {
      const text = decodeText(bytes);
      if (text.includes('\0')) throw new Error('it is not text');
      return sectionsOf(text);
    },
  };
}

const FORMATS = new Map<string, Format>([
  ['.md', textFormat(markdownSections)],
  ['.markdown', textFormat(markdownSections)],
  ['.txt', textFormat((text) => [{ headings: [], text }])],
  ['.rst', textFormat(rstSections)],
  ['.html', textFormat(htmlSections)],
  ['.htm', textFormat(htmlSections)],
  ['.pdf', { maxBytes: 200 * MEGABYTE, read: pdfSections }],
]);

export function formatOf(path: string): Format | undefined {
  return FORMATS.get(extname(path).toLowerCase());
}

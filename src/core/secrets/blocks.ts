// Finds the secrets that YAML puts on another line than their name.
import { isSurelySecret, mayBeSecret, type Span } from './names.js';
import { secretOfVariable } from './values.js';

const DOCUMENT_START = /^(?=[+ -]?---\r?$)/m;
/** A log's time, a diff's mark, the indentation and a list's dash. */
const MARGIN = /^(\d{4}-[\d:.TZ+-]{14,35} )?[+-]? *(?:- +)?/;
const FIELD = /^"?([\w./-]{1,120})"?:(?: +|$)/;
const TEXT_BLOCK = /^[|>][+\d-]{0,2}$/;

interface Block {
  indent: number;
  /** In `text` every line is secret; in `fields` each value; in `items` only what has no key of its own. */
  holds: 'text' | 'fields' | 'items';
}

/** A diff interleaves two versions of a file, so each is read on its own. This is the old, or only, one. */
export function secretsInBlocks(text: string): Span[] {
  return text.includes('\n') ? secretsInLines(text, /^[^+\r\n].*/gm) : [];
}

export function secretsInAddedBlocks(text: string): Span[] {
  return /^\+/m.test(text) ? secretsInLines(text, /^[^-\r\n].*/gm) : [];
}

function secretsInLines(text: string, lines: RegExp): Span[] {
  let documentEnd = 0;
  return text.split(DOCUMENT_START).flatMap((document) => {
    const offset = documentEnd;
    documentEnd += document.length;
    return secretsInDocument(document, lines).map(({ start, end }) => ({
      start: offset + start,
      end: offset + end,
    }));
  });
}

function secretsInDocument(document: string, lines: RegExp): Span[] {
  const isSecretObject = /\bkind: ["']?Secret\b/.test(document);
  const spans: Span[] = [];
  let block: Block | undefined;
  /** The last `name:` or `key:` field, to which a `value:` beside it belongs. */
  let variable = { indent: 0, name: '' };
  for (const { 0: line, index } of document.matchAll(lines)) {
    const [margin = '', time = ''] = MARGIN.exec(line) ?? [];
    const indent = margin.length - time.length;
    const content = line.slice(margin.length).trimEnd();
    if (!content) continue;
    if (block && indent <= block.indent) block = undefined;
    const [field = '', key = ''] = (block?.holds !== 'text' && FIELD.exec(content)) || [];
    const value = content.slice(field.length);
    const start = index + margin.length + field.length;
    if (block && (block.holds !== 'items' || !key)) {
      if (value) spans.push({ start, end: start + value.length });
      continue;
    }
    const name = /[\w.-]+/.exec(value)?.[0] ?? '';
    if (key === 'name' || (key === 'key' && mayBeSecret(name))) variable = { indent, name };
    const opensItem = margin.includes(' - ', time.length);
    const isVariable = key === 'value' && indent === variable.indent && !opensItem;
    if (isVariable) spans.push(...secretOfVariable(variable.name, document, start));
    const holds = contentsUnder(isVariable ? variable.name : key, value, isSecretObject);
    if (holds) block = { indent, holds };
  }
  return spans;
}

function contentsUnder(name: string, value: string, isSecretObject: boolean): Block['holds'] | undefined {
  if (TEXT_BLOCK.test(value)) return mayBeSecret(name) ? 'text' : undefined;
  if (value) return undefined;
  if (name === 'stringData' || (name === 'data' && isSecretObject)) return 'fields';
  return isSurelySecret(name) || /tokens?$/i.test(name) ? 'items' : undefined;
}

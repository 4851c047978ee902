// Finds the value that follows a secret's name, in YAML, JSON, INI, shell, IOC shell and log lines.
import { ANY_ENDING, isSurelySecret, mayBeSecret, type Span } from './names.js';

/** How much text on each side of a name is looked at to judge it. */
const CONTEXT_LENGTH = 160;

/** A quote, which is escaped where JSON stands inside JSON. */
const QUOTE = `\\\\?["']?`;
const GAP = '[ \\t]{0,40}';
/** Markdown may end its emphasis on either side of the colon. */
const MARKED_COLON = '[*_`]{1,2}:|:[*_]{1,2}(?= )';

/** A name's ending, and what may join it to a value: `: `, `=`, a flag's space or a call's comma. */
const NAMED = new RegExp(
  `(${ANY_ENDING})(${QUOTE}(?:${GAP}(?:${MARKED_COLON}|:=|=>|[:=,])|[ \\t])${GAP})`,
  'gi',
);
/** Kubernetes and XML give a variable's name and its value in two fields. Here both are on one line. */
const VARIABLE = new RegExp(
  `\\b(?:name|key)${QUOTE}[:=] ?${QUOTE}([\\w.-]{1,120})${QUOTE},?(?: |\\\\n){0,200}${QUOTE}value${QUOTE}[:=] ?`,
  'g',
);

/** The first group is the opening quote, and the second the value. */
const QUOTED = [
  /(\\")((?:[^\\\n]|\\[^"]){0,20000})/y,
  /(")((?:[^"\\\n]|\\.){0,20000})/y,
  /(')((?:[^'\n]|''){0,20000})/y,
  /(`)([^`\n]{1,500})(?=`)/y,
];
const REST_OF_LINE = /[^\r\n]+/y;
const UP_TO_SPACE = /\S+/y;
/** Amid other text, a value ends at a space, a quote or the next field. */
const WORD = /(?:(?![&,;][\w.-]{1,40}=|[,;)}](?:[\s"]|$)|\\?["'])\S){1,20000}/y;

const NOT_VALUES = [
  // A switch, or a reference to a variable.
  /^\\?["']?(?:true|false|null|none|yes|no|~|\$\{\w+\}|\$\(\w+\))(?:\\?["',}]|\s*$)/i,
  /^\\?["']?(?:\{\{|\[redacted\])/,
  // The start of a nested structure or a block, a comment, the next cell of a table, or nothing.
  /^(?:[{[]\s*(?:["{}\]]|$)|[|>][+\d-]{0,2}\s*$|[#|] |$)/,
];
const NUMBER_OR_PATH = /^["']?(?:-?\d{1,5}(?:\.\d+)?(?![^\s"',;)}])|\/[a-z]+(?:[/\s]|$))/;
const EVERYDAY_WORD = /^(?:tokens?|pass|auth|secrets|credentials|passwords)$/i;
export const LOOKS_RANDOM = /^(?=\S*[a-z])(?=\S*\d)[^\s:]{6}|^[\w-]{16}/i;
/** Before the name there is only a log's time or colour, indentation, a diff's mark, `#` or `export`. */
const OPENS_LINE = /(?:^|[\r\n])(?:[\d:.TZ+-]{19,40} )?(?:\S\[[\d;]{1,12}m)?[ \t#+-]*(?:export )?["']?$/;
const SETTING_COMMAND = /\b(?:epicsEnvSet|setenv|dbpf|caput|ENV)[ (]\s?["']?(?:[\w$():-]{0,80}:)?$/;

/** One place where a name that may be a secret's stands. */
interface Mention {
  before: string;
  name: string;
  joint: string;
  /** The rest of its line, as far as `CONTEXT_LENGTH`. */
  after: string;
}

export function secretsAfterNames(text: string): Span[] {
  const spans: Span[] = [];
  for (const { 0: whole, 1: ending = '', 2: joint = '', index } of text.matchAll(NAMED)) {
    if (index < (spans.at(-1)?.end ?? 0)) continue;
    const context = text.slice(Math.max(0, index - CONTEXT_LENGTH), index);
    const before = withoutLastName(context);
    const start = index + whole.length;
    const mention = {
      before,
      name: context.slice(before.length) + ending,
      joint,
      after: lineFrom(text, start),
    };
    if (!mayBeSecret(mention.name) || !givesValue(mention) || isOrdinary(mention)) continue;
    spans.push(...valueAt(text, start, reachOf(mention)));
  }
  return spans;
}

export function secretsOfVariables(text: string): Span[] {
  const spans: Span[] = [];
  for (const { 0: whole, 1: name = '', index } of text.matchAll(VARIABLE)) {
    if (index >= (spans.at(-1)?.end ?? 0))
      spans.push(...secretOfVariable(name, text, index + whole.length, WORD));
  }
  return spans;
}

/** The value at `start`, if the variable `name` holds a secret. */
export function secretOfVariable(name: string, text: string, start: number, unquoted = REST_OF_LINE): Span[] {
  const isSecret = isSurelySecret(name) || (mayBeSecret(name) && !NUMBER_OR_PATH.test(lineFrom(text, start)));
  return isSecret ? valueAt(text, start, unquoted) : [];
}

/** A space or a comma gives a value only in a command, and a colon alone also joins the parts of a PV name. */
function givesValue({ before, name, joint, after }: Mention): boolean {
  if (joint === ':') return isSurelySecret(name) && name !== name.toUpperCase() && !before.endsWith(':');
  if (/[:=]/.test(joint)) return true;
  return name.startsWith('--') ? !/^["']?--/.test(after) : SETTING_COMMAND.test(before);
}

/** True for a PV name, a count, a folder or prose that only happens to have such a word in it. */
function isOrdinary({ before, name, joint, after }: Mention): boolean {
  if (!isSurelySecret(name) && NUMBER_OR_PATH.test(after)) return true;
  if (!EVERYDAY_WORD.test(name)) return false;
  const endsPvName = /[A-Z\d]:$/.test(before) && name === name.toUpperCase();
  const isSetting = /^["']/.test(after) || (OPENS_LINE.test(before) && /^\S+\s*(?:#|$)/.test(after));
  return endsPvName || (joint === ': ' && !isSetting && !LOOKS_RANDOM.test(after));
}

/** On a line of its own a YAML or INI value may hold spaces. In a shell the next word is the command. */
function reachOf({ before, name, joint }: Mention): RegExp {
  if (!OPENS_LINE.test(before)) return WORD;
  return /\s/.test(joint) && !name.startsWith('--') ? REST_OF_LINE : UP_TO_SPACE;
}

/** The inside of the quotes that open at `start`, else as much as `unquoted` matches there. */
function valueAt(text: string, start: number, unquoted: RegExp): Span[] {
  if (isNoValue(lineFrom(text, start))) return [];
  const [, quote = '', inside] = QUOTED.map((pattern) => matchAt(pattern, text, start)).find(Boolean) ?? [];
  const value = inside ?? matchAt(unquoted, text, start)?.[0];
  return value ? [{ start: start + quote.length, end: start + quote.length + value.length }] : [];
}

export function isNoValue(text: string): boolean {
  return NOT_VALUES.some((pattern) => pattern.test(text));
}

function matchAt(sticky: RegExp, text: string, position: number): RegExpExecArray | null {
  sticky.lastIndex = position;
  return sticky.exec(text);
}

function lineFrom(text: string, start: number): string {
  return text.slice(start, start + CONTEXT_LENGTH).split(/[\r\n]/, 1)[0] ?? '';
}

function withoutLastName(text: string): string {
  let end = text.length;
  while (end > 0 && /[\w.-]/.test(text.charAt(end - 1))) end--;
  return text.slice(0, end);
}

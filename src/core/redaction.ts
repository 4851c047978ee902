// A secret is recognised by its own shape, or by the name that it is given. Every repetition in these
// patterns is bounded or cannot be tried twice, so that time grows only with the length of the text.
import { secretsInAddedBlocks, secretsInBlocks } from './secrets/blocks.js';
import { PASSWORD, type Span, SURE_ENDING } from './secrets/names.js';
import { secretsAfterNames, secretsOfVariables } from './secrets/values.js';

export const REDACTED = '[redacted]';

/** Anything shorter also occurs in ordinary names and numbers, and hiding it there would falsify them. */
export const SHORTEST_MATCHED_SECRET = 6;

/** In each pattern the first group is kept and the rest is the secret. */
const SHAPES: readonly RegExp[] = [
  /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,6}-----)(?:[^-]|-(?!----)){1,20000}/g,
  // A line from the middle of a key, as a diff's hunk may show it.
  /^([+-]?[ \t]{0,40})(?=[A-Za-z\d+/]{64,76}\r?$)(?=.*[a-z])(?=.*[A-Z])(?=.*\d)\S+/gm,
  // The password or token in an address.
  /(:\/\/[^\s/:@]{0,200}:)[^\s/"]{1,500}(?=@)/g,
  /(https?:\/\/)[\w-]{20,500}(?=@)/g,
  // Headers. A plain word after "bearer" is prose.
  /(authorization\\?["']?[:=] ?\\?["']?(?:basic|bearer|token|apikey) )[\w.~+/=-]+/gi,
  /(\bbearer )(?![a-z]{1,15}\.?(?![\w.~+/=-]))[\w.~+/=-]{8,}/gi,
  /(\bcookie: )[\w-]{1,80}=[^\r\n"']+/gi,
  // Tokens that say what they are.
  /()\b(?:gh[pousr]_|github_pat_|gl(?:pat|dt|rt|ptt)-|argus_(?:pat|bot)_|xox[abp]-)[\w-]{8,}/g,
  /()\bAKIA[A-Z\d]{16}\b/g,
  /()(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g,
  // Commands that take a password after a one-letter flag.
  /(\bcurl\b.{0,300}? (?:-u|--user)[ =]?["']?[^\s:]{1,80}:)[^\s"']+/g,
  /(\bsshpass -p ?|\bmysql(?:dump)?\b.{0,200}? -p)(?:"[^"\n]{0,500}"|'[^'\n]{0,500}'|\S+)/g,
  // A variable whose value is written before its name.
  new RegExp(
    `(\\bvalue"?: ?["']?)[^\\s"'][^\\n"']{0,200}?(?=["']?,?[\\s+]{0,80}"?\\bname"?: ?["']?[\\w.-]{0,80}(?:${SURE_ENDING}|token)\\b)`,
    'gi',
  ),
  // An XML element.
  new RegExp(`(<[\\w:.-]{0,40}(?:${SURE_ENDING}|token)>)[^<\\n]+(?=</)`, 'gi'),
  // Prose or a .netrc, where only a mix of letters and digits tells a password from the next word.
  new RegExp(
    `(\\b${PASSWORD} (?:is )?["']?)(?=[^\\s:=]{0,40}\\d)(?=[^\\s:=]{0,40}[a-z])[^\\s"':=]{6,}`,
    'gi',
  ),
];

/** Hides what looks like a credential in text from a log, a configuration file, a diff or a manual. */
export function redactText(text: string): string {
  const rest = SHAPES.reduce((cleaned, shape) => cleaned.replace(shape, `$1${REDACTED}`), text);
  return [secretsOfVariables, secretsAfterNames, secretsInBlocks, secretsInAddedBlocks].reduce(hide, rest);
}

function hide(text: string, secretsIn: (text: string) => Span[]): string {
  let hidden = '';
  let done = 0;
  for (const { start, end } of secretsIn(text)) {
    hidden += text.slice(done, start) + REDACTED;
    done = end;
  }
  return hidden + text.slice(done);
}

/** Hides the known `secrets` in serialised JSON. It runs once, on every result and log line. */
export function hideSecrets(json: string, secrets: readonly string[]): string {
  const present = secrets.filter(
    (secret) =>
      secret.length >= SHORTEST_MATCHED_SECRET && json.includes(JSON.stringify(secret).slice(1, -1)),
  );
  if (present.length === 0) return json;
  const cover = (text: string): string =>
    present.reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text);
  return JSON.stringify(JSON.parse(json), (_key, value) =>
    typeof value === 'string' ? cover(value) : value,
  );
}

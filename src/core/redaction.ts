export const REDACTED = '[redacted]';

/** Anything shorter also occurs in ordinary names and numbers, and hiding it there would falsify them. */
const SHORTEST_MATCHED_SECRET = 6;

const SECRET_KEY =
  '(?:pass(?:word|wd|phrase)|(?<![a-z])pass|pwd|secret|token|credentials?|(?:api|access|private|secret)[_-]?key)';
const QUOTED_OR_WORD = `"(?:[^"\\\\\\n]|\\\\.)*"|'[^'\\n]*'|[^\\s"',;&]+`;

/** In each pattern the first group is kept and the rest is the secret. */
const SECRET_PATTERNS: readonly RegExp[] = [
  /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----)[^-]*/g,
  /(:\/\/[^\s/:@]{0,200}:)[^\s/]{1,500}(?=@)/g,
  /(\b(?:bearer|authorization["']?[:=] ?["']?(?:basic|token|apikey)) )[\w.~+/=-]{8,}/gi,
  /()\b(?:gh[pousr]_|github_pat_|glpat-|argus_(?:pat|bot)_|xox[abp]-)[\w-]{8,}/g,
  /()(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g,
  // Kubernetes spreads a variable over two lines: `name: DB_PASSWORD`, then `value: ...`.
  new RegExp(
    `(\\bname["']?: ?["']?[\\w.-]{0,60}${SECRET_KEY}["']?,?[\\s+-]{0,80}["']?value["']?: ?)(?:${QUOTED_OR_WORD})`,
    'gi',
  ),
  // A YAML block scalar: the indented lines under `password: |`.
  new RegExp(`^([+-]?( *)[\\w.-]{0,60}${SECRET_KEY}: +)[|>][+-]?\\r?(?:\\n[+-]?\\2 +.*)+`, 'gim'),
  // An unquoted YAML value runs to the end of its line. The space tells it from the PV `DOOR:PASS:SET`.
  new RegExp(`(${SECRET_KEY}["']?: +)(?:"(?:[^"\\\\\\n]|\\\\.)*"|'[^'\\n]*'|[^\\r\\n]+)`, 'gi'),
  new RegExp(`(${SECRET_KEY}(?:["']:|["']? ?= ?|["'], ?(?=["'])))(?:${QUOTED_OR_WORD})`, 'gi'),
  new RegExp(`(--[\\w-]{0,40}${SECRET_KEY} +)(?:${QUOTED_OR_WORD})`, 'gi'),
];

/** Hides what looks like a credential in text from a log, a configuration file or a diff. */
export function redactText(text: string): string {
  return SECRET_PATTERNS.reduce((cleaned, pattern) => cleaned.replace(pattern, `$1${REDACTED}`), text);
}

/** Hides the known `secrets` in serialised JSON. It runs once, on every result and log line. */
export function hideSecrets(json: string, secrets: readonly string[]): string {
  const present = secrets.filter(
    (secret) =>
      secret.length >= SHORTEST_MATCHED_SECRET && json.includes(JSON.stringify(secret).slice(1, -1)),
  );
  if (present.length === 0) return json;
  const hide = (text: string): string =>
    present.reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text);
  return JSON.stringify(JSON.parse(json), (_key, value) => (typeof value === 'string' ? hide(value) : value));
}

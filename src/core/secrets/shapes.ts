// Secrets that one pattern finds. In each, the first group is kept and the rest of the match is the secret.
import { PASSWORD, SURE_ENDING } from './names.js';

const pattern = (source: string): RegExp => new RegExp(source, 'gi');

const KEYS_AND_TOKENS = [
  /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,6}-----)(?:[^-]|-(?!----)){1,20000}/g,
  // A line from the middle of a key, as a diff's hunk may show it.
  /^([+-]?[ \t]{0,40})(?=[A-Za-z\d+/]{64,76}\r?$)(?=.*[a-z])(?=.*[A-Z])(?=.*\d)\S+/gm,
  // Tokens of GitHub, GitLab, the Knowledge Hub, Slack and AWS, a JWT, and a password's hash.
  /()\b(?:gh[pousr]_|github_pat_|gl(?:pat|dt|rt|ptt)-|argus_(?:pat|bot)_|xox[abp]-)[\w-]{8,}/g,
  /()\bAKIA[A-Z\d]{16}\b/g,
  /()(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g,
  /()\$(?:apr1|2[aby]|[156y])\$[\w./$=]{20,}/g,
  /(hooks\.slack\.com\/services\/)[\w/]+/g,
];

/** The colons of a PV name or a Windows path bring no password. */
const SCHEME_END = '(?<!\\b(?:ca|pva|file))://';
/** In `host:8080/users/op@site` the colon brings a port, and the "@" belongs to the path. */
const PORT = '(?:\\d{1,5}|[$({<]{0,2}\\w{0,30}port[)}>]?)(?:[/\\]]|\\?\\w{1,40}=)';
const IN_ADDRESS = '(?:(?!://)[^\\s"])';
const AT_DOTTED_HOST = '@[\\w-]{1,63}[.:][\\w.:-]{1,200}(?![\\w.:@-])';
/** A password may hold "/" and "@". It ends before what is surely a host, else at the last "@". */
const ADDRESS_PASSWORD = `${IN_ADDRESS}{1,500}?(?=${AT_DOTTED_HOST})|${IN_ADDRESS}{1,500}(?=@)`;

const ADDRESSES = [
  pattern(`(${SCHEME_END}[^\\s/:@[]{0,200}:)(?!${PORT}|[\\w.-]{1,128}@sha256:)(?:${ADDRESS_PASSWORD})`),
  // The user is an e-mail address, or there is only a token.
  /(:\/\/[\w.+-]{1,64}@[\w.-]{1,200}:)[^\s/"]{1,500}(?=@)/g,
  /(https?:\/\/)[\w-]{20,500}(?=@)/g,
  // Without a scheme, only a well-known user or Go's "@tcp(" tells it from a PV name.
  /((?<![\w:/])(?:admin|root):)[^\s"@]{1,100}(?=@\w)/g,
  /(\w:)[^\s":]{1,100}(?=@tcp\()/g,
];

const HEADERS = [
  /(authorization\\?["']?[:=] ?\\?["']?(?:basic|bearer|token|apikey) )[\w.~+/=-]+/gi,
  // A plain word after "bearer" is prose.
  /(\bbearer )(?![a-z]{1,15}\.?(?![\w.~+/=-]))[\w.~+/=-]{8,}/gi,
  /(\bcookie: )[\w-]{1,80}=[^\r\n"']+/gi,
];

const SHELL_WORD = `(?:"[^"\\n]{0,500}"|'[^'\\n]{0,500}'|\\S+)`;
/** Each command, with the short flag after which it takes a password. */
const PASSWORD_FLAGS = {
  sshpass: '-p ?',
  'mysql(?:dump)?': '-p',
  '(?:docker|podman) login': '-p ',
  ipmitool: '-P ?',
  'redis-cli': '-a ',
  'snmp(?:get|set|walk)': '-c ?',
};
const UP_TO_PASSWORD = Object.entries(PASSWORD_FLAGS).map(
  ([command, flag]) => `${command}\\b.{0,200}? ${flag}`,
);

const COMMANDS = [
  new RegExp(`\\b(${UP_TO_PASSWORD.join('|')})${SHELL_WORD}`, 'g'),
  /(\bcurl\b.{0,300}? (?:-u|--user)[ =]?["']?[^\s:]{1,80}:)[^\s"']+/g,
  /(\becho )[^|\n]{1,200}?(?= ?\| ?(?:sudo -S|chpasswd))/g,
  /(\bidentified by ')[^'\n]+/gi,
];

const SECRET_NAME = `(?:${SURE_ENDING}|token)`;

const FILES = [
  // A variable whose value is written before its name.
  pattern(
    `(\\bvalue"?: ?["']?)[^\\s"'][^\\n"']{0,200}?(?=["']?,?[\\s+]{0,80}"?\\bname"?: ?["']?[\\w.-]{0,80}${SECRET_NAME}\\b)`,
  ),
  // An XML element, by its own name or that of its key.
  pattern(`(<(?:\\w{1,40} (?:name|key)=")?[\\w:.-]{0,40}${SECRET_NAME}"?>)[^<\\n]+(?=</)`),
  // The default of a shell variable, and of a Helm value.
  pattern(`(\\$\\{\\w{0,80}${SECRET_NAME}:-)[^}\\n]+`),
  pattern(`(${SECRET_NAME} ?\\| ?default ")[^"\\n]+`),
  // A record's value, in an autosave file and in a database.
  pattern(`(${PASSWORD}\\.VAL )\\S+`),
  pattern(`(${PASSWORD}"\\)\\s{0,20}\\{[^}]{0,500}?\\bfield\\(VAL, ?")[^"\\n]+`),
  /^([ \t+-]{0,40}(?:requirepass|masterauth|bindpw|rootpw) +)[^\s=:]\S*/gm,
];

/** "for the camera" */
const WHOSE = '(?: (?:of|for|on)(?: [\\w-]{1,30}){1,4}?)';
const IS = '(?:is|was|è|->|→|-|(?:\\w{1,4} ){0,2}(?:changed|(?:re)?set) to)(?: now)?';
const PASSWORD_IS = `${PASSWORD}(?:${WHOSE}? ${IS})? `;
const SET_PASSWORD_TO = `(?:changed?|(?:re)?set) (?:[\\w-]{1,30} ){0,4}${PASSWORD}${WHOSE}? to `;
/** In prose, only a mix of letters and digits tells a password from the next word. */
const MIXED_WORD = `(?=[^\\s:=]{0,40}\\d)(?=[^\\s:=]{0,40}[a-z])[^\\s"'\`:=]{6,}`;

const PROSE = [
  pattern(`((?:${PASSWORD_IS}|${SET_PASSWORD_TO})(["'\`]))(?![\\s$,])[^\\n]{1,200}?(?=\\2)`),
  pattern(`\\b(${PASSWORD_IS}|${SET_PASSWORD_TO})${MIXED_WORD}`),
  pattern(`\\b(${PASSWORD}(?: \\([^()\\n]{1,40}\\)|${WHOSE}): +)\\S+`),
  pattern(`\\b(${PASSWORD}:[ \\r]{0,4}\\n\\s{0,40})(?=\\w)${MIXED_WORD}(?=\\r?\\n|$)`),
  // PW is also a pulse width, whose value begins with a digit.
  pattern(`\\b(pw ?[:=] ?)(?=[a-z])${MIXED_WORD}`),
  pattern(`\\b((?:login|credentials):? [a-z][\\w.-]{0,30} ?/ ?)${MIXED_WORD}`),
];

const MENTIONS_NAME = new RegExp(`${SECRET_NAME}|requirepass|masterauth|pw|login`, 'i');

/** Leaves out the groups that cannot match, as most of them cannot in most logs. */
export function shapesFor(text: string): RegExp[] {
  return [
    ...KEYS_AND_TOKENS,
    ...(text.includes('@') ? ADDRESSES : []),
    ...HEADERS,
    ...COMMANDS,
    ...(MENTIONS_NAME.test(text) ? [...FILES, ...PROSE] : []),
  ];
}

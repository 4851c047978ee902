// `.env`, read as the Python server reads it.
import dotenv from 'dotenv';
import { ArgusError } from './errors.js';
import { MEGABYTE, readTextFile } from './files.js';
import { SETTING_SCHEMAS } from './settings.js';

/** Only after a space or a quote does `#` start a comment. dotenv would cut the password `abc#def` short. */
const HASH_IN_VALUE = /(?<=[^\s"'])#/g;
const HIDDEN_HASH = '\u0000';
const MAX_VALUE_LENGTH = 100_000;
/** dotenv's time grows with the square of a run of blank lines. */
const SPACE_AFTER_LINE = /[\r\n]\s+/g;
const VARIABLE = /\$\{(\w+)(?::-([^}$]*))?\}/g;

export async function readEnvFile(path: string): Promise<Record<string, string>> {
  const text = await readTextFile(path, MEGABYTE);
  if (text.includes('\0')) {
    const message = `${path} is partly or wholly UTF-16, as PowerShell's >> writes it. Save it as UTF-8.`;
    throw new ArgusError('invalid_settings', message);
  }
  const values = dotenv.parse(text.replace(SPACE_AFTER_LINE, '\n').replace(HASH_IN_VALUE, HIDDEN_HASH));
  assertNoSettingIsLost(path, text, Object.keys(values));
  const expanded: Record<string, string> = {};
  for (const [name, value] of Object.entries(values)) {
    expanded[name] = value
      .replaceAll(HIDDEN_HASH, '#')
      .replace(VARIABLE, (_match, other, fallback = '') => expanded[other] ?? process.env[other] ?? fallback);
    if (expanded[name].length <= MAX_VALUE_LENGTH) continue;
    throw new ArgusError('invalid_settings', `${path}: ${name} is over ${MAX_VALUE_LENGTH} characters long.`);
  }
  return expanded;
}

/** dotenv skips a line that it cannot read, and `set ARGUS_READ_ONLY=true` must not leave writes on. */
function assertNoSettingIsLost(path: string, text: string, readNames: string[]): void {
  const read = new Set(readNames.map((name) => name.toUpperCase()));
  text.split(/\r\n?|\n/).forEach((line, index) => {
    const [beforeValue = ''] = line.toUpperCase().split(/[#=]/, 1);
    const words = beforeValue.match(/\w+/g) ?? [];
    const lost = words.map(settingMeantBy).find((setting) => setting && !read.has(setting));
    if (!lost) return;
    throw new ArgusError('invalid_settings', `${path}, line ${index + 1}: write this as ${lost}=value.`);
  });
}

/** Other programs' names may resemble ours, but `ARGUS_READONLY` can only be a slip. */
function settingMeantBy(word: string): string | undefined {
  if (word in SETTING_SCHEMAS) return word;
  if (!word.startsWith('ARGUS')) return undefined;
  return Object.keys(SETTING_SCHEMAS).find((name) => name.replaceAll('_', '') === word.replaceAll('_', ''));
}

// `.env`, read as the Python server reads it.
import dotenv from 'dotenv';
import { ArgusError } from './errors.js';
import { MEGABYTE, readTextFile } from './files.js';
import { SETTING_SCHEMAS } from './settings.js';

/** Only after a space or a quote does `#` start a comment. dotenv would cut the password `abc#def` short. */
const HASH_IN_VALUE = /(?<=[^\s"'])#/g;
const HIDDEN_HASH = '\u0000';
const MAX_VALUE_LENGTH = 100_000;
const VARIABLE = /\$\{(\w+)(?::-([^}$]*))?\}/g;

export async function readEnvFile(path: string): Promise<Record<string, string>> {
  const text = await readTextFile(path, MEGABYTE);
  const values = dotenv.parse(text.replace(HASH_IN_VALUE, HIDDEN_HASH));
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
    const lost = beforeValue.match(/\w+/g)?.find((word) => word in SETTING_SCHEMAS && !read.has(word));
    if (!lost) return;
    throw new ArgusError('invalid_settings', `${path}, line ${index + 1}: write this as ${lost}=value.`);
  });
}

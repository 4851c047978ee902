import { readFile, stat } from 'node:fs/promises';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { invalid } from './errors.js';

export const MEGABYTE = 1024 * 1024;

/** UTF-8, or what a byte-order mark says, as Windows editors write it. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

export async function readTextFile(path: string, maxBytes: number): Promise<string> {
  const { size } = await stat(path);
  if (size > maxBytes) {
    throw invalid(`${path} has ${size} bytes, and the limit is ${maxBytes}. Split it or shorten it.`);
  }
  return decodeText(await readFile(path));
}

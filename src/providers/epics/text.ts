// EPICS sends text as bare bytes, so one configured encoding serves in both directions.
import { createRequire } from 'node:module';
import { ArgusError } from '../../core/errors.js';

export interface TextCodec {
  /** Never fails: a byte that the encoding lacks becomes U+FFFD. */
  decode(bytes: Buffer, start: number, end: number): string;
  /** Undefined if the encoding cannot hold the text. */
  encode(text: string): Buffer | undefined;
}

export const UTF8: TextCodec = {
  decode: (bytes, start, end) => bytes.toString('utf8', start, end),
  encode: (text) => (text.isWellFormed() ? Buffer.from(text) : undefined),
};

export function textCodec(encoding: string): TextCodec {
  if (/^utf-?8$/i.test(encoding)) return UTF8;
  const iconv: typeof import('iconv-lite') = createRequire(import.meta.url)('iconv-lite');
  if (!iconv.encodingExists(encoding)) {
    throw new ArgusError(
      'invalid_settings',
      `ARGUS_PV_ENCODING "${encoding}" is not a known encoding. Use one such as utf-8 or latin1.`,
    );
  }
  return {
    decode: (bytes, start, end) => iconv.decode(bytes.subarray(start, end), encoding),
    encode: (text) => {
      const bytes = iconv.encode(text, encoding);
      return iconv.decode(bytes, encoding) === text ? bytes : undefined;
    },
  };
}

/** The text in a fixed-size field, which ends at its first NUL. */
export function terminatedText(codec: TextCodec, bytes: Buffer, start: number, size: number): string {
  const limit = Math.min(start + size, bytes.length);
  let end = start;
  while (end < limit && bytes[end] !== 0) end++;
  return end === start ? '' : codec.decode(bytes, start, end);
}

const CONTROL_CHARACTER = /[^\P{Cc}\t\n\r]/u;

/** A byte array as text, unless it is more likely an image or a trace. A name ending in `$` asks for text. */
export function textOfBytes(codec: TextCodec, bytes: Buffer, pvName: string): string | undefined {
  const text = terminatedText(codec, bytes, 0, bytes.length);
  if (pvName.endsWith('$') || bytes.length === 0) return text;
  if (text === '') return bytes.length === 1 ? text : undefined;
  if (CONTROL_CHARACTER.test(text)) return undefined;
  const oddCharacters = text.length - text.replaceAll('\ufffd', '').length;
  return oddCharacters * 3 <= text.length ? text : undefined;
}

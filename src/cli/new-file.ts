import { randomUUID } from 'node:crypto';
import { createWriteStream, existsSync } from 'node:fs';
import { link, rename, rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { ArgusError, systemCodeOf } from '../core/errors.js';

export function assertFree(path: string): void {
  if (existsSync(path))
    throw new ArgusError('file_exists', `${path} exists. Choose another name, or add --force.`);
}

/** The file appears whole or not at all, and replaces another only if `mayReplace`. */
export async function writeNewFile(
  path: string,
  content: AsyncIterable<string | Buffer>,
  mayReplace: boolean,
): Promise<void> {
  const partial = `${path}.${randomUUID().slice(0, 8)}.part`;
  try {
    await pipeline(content, createWriteStream(partial, { flags: 'wx', flush: true }));
    // Unlike a rename, a link fails if the name was taken in the meantime.
    await (mayReplace ? rename(partial, path) : link(partial, path));
  } catch (error) {
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    if (!mayReplace) assertFree(path);
    throw new ArgusError(
      'file_error',
      `${path} cannot be written (${systemCodeOf(error)}). Check its folder.`,
    );
  } finally {
    await rm(partial, { force: true });
  }
}

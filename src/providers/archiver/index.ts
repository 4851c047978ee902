import type { Archiver } from './types.js';

export type { Archiver } from './types.js';

export function createArchiver(_needs: object): Archiver | undefined {
  return undefined;
}

import type { Checkable } from '../../core/call.js';

export type Archiver = Checkable;

export function createArchiver(_needs: object): Archiver | undefined {
  return undefined;
}

import type { Checkable } from '../../core/call.js';

export type SaveRestore = Checkable;

export function createSaveRestore(_needs: object): SaveRestore | undefined {
  return undefined;
}

import type { Checkable } from '../../core/call.js';

export type Git = Checkable;

export function createGit(_needs: object): Git | undefined {
  return undefined;
}

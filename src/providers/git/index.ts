import type { Git } from './types.js';

export type { Git };

export function createGit(_needs: object): Git | undefined {
  return undefined;
}

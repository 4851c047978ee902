import type { Olog } from './types.js';

export type { Olog } from './types.js';

export function createOlog(_needs: object): Olog | undefined {
  return undefined;
}

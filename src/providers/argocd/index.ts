import type { ArgoCd } from './types.js';

export type { ArgoCd };

export function createArgoCd(_needs: object): ArgoCd | undefined {
  return undefined;
}

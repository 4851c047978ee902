import type { Checkable } from '../../core/call.js';

export type ArgoCd = Checkable;

export function createArgoCd(_needs: object): ArgoCd | undefined {
  return undefined;
}

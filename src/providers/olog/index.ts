import type { Checkable } from '../../core/call.js';

export type Olog = Checkable;

export function createOlog(_needs: object): Olog | undefined {
  return undefined;
}

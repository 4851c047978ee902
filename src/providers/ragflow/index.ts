import type { Checkable } from '../../core/call.js';

export type Ragflow = Checkable;

export function createRagflow(_needs: object): Ragflow | undefined {
  return undefined;
}

import type { Checkable } from '../../core/call.js';

export type Loki = Checkable;

export function createLoki(_needs: object): Loki | undefined {
  return undefined;
}

import type { Checkable } from '../../core/call.js';

export type Inventory = Checkable;

export function createInventory(_needs: object): Inventory | undefined {
  return undefined;
}

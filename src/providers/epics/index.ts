import type { Epics } from './types.js';

export function createEpics(_needs: object): Epics | undefined {
  return undefined;
}

import type { LocalDocuments } from './types.js';

export type { LocalDocuments };

export function createLocalDocuments(_needs: object): LocalDocuments | undefined {
  return undefined;
}

import type { Checkable } from '../../core/call.js';

export type LocalDocuments = Checkable;

export function createLocalDocuments(_needs: object): LocalDocuments | undefined {
  return undefined;
}

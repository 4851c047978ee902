import type { KnowledgeHub } from './types.js';

export type { KnowledgeHub };

export function createKnowledgeHub(_needs: object): KnowledgeHub | undefined {
  return undefined;
}

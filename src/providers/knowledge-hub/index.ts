import type { Checkable } from '../../core/call.js';

export type KnowledgeHub = Checkable;

export function createKnowledgeHub(_needs: object): KnowledgeHub | undefined {
  return undefined;
}

import { configured } from '../../core/errors.js';
import { DOCUMENTATION } from '../../providers/documents/types.js';
import { GIT } from '../../providers/git/types.js';
import type { Documentation, Repositories } from './types.js';

export interface KnowledgeServices {
  documentation: Documentation;
  repositories: Repositories;
}

export function createKnowledgeServices(_needs: object): KnowledgeServices {
  return {
    documentation: { search: async () => configured<never>(undefined, DOCUMENTATION) },
    repositories: { isConfigured: false, beamlineCommits: async () => configured<never>(undefined, GIT) },
  };
}

import { configured } from '../../core/errors.js';
import { listed } from '../../core/text.js';
import type { Git } from '../../providers/git/types.js';
import { KNOWLEDGE_HUB, type KnowledgeHub } from '../../providers/knowledge-hub/types.js';
import { createDocumentation, type DocumentationNeeds } from './documentation.js';
import { GitRepositories } from './repositories.js';
import type { Documentation, HubWorkspaces, Repositories, WorkspaceList } from './types.js';

export interface KnowledgeServices {
  documentation: Documentation;
  repositories: Repositories;
  hubWorkspaces: HubWorkspaces;
}

interface Needs extends DocumentationNeeds {
  hub: KnowledgeHub | undefined;
  git: Git | undefined;
}

export function createKnowledgeServices(needs: Needs): KnowledgeServices {
  return {
    documentation: createDocumentation(needs),
    repositories: new GitRepositories(needs.git),
    hubWorkspaces: createHubWorkspaces(needs.hub),
  };
}

function createHubWorkspaces(provider: KnowledgeHub | undefined): HubWorkspaces {
  return {
    isConfigured: provider !== undefined,
    async list(read): Promise<WorkspaceList> {
      const hub = configured(provider, KNOWLEDGE_HUB);
      // Fresh, because this is how a person finds out whether the hub works and what they may read.
      const workspaces = await hub.workspaces({ ...read, fresh: true });
      const missing = hub.restrictedTo.filter((id) => !workspaces.some((workspace) => workspace.id === id));
      return {
        workspaces,
        restricted_to: hub.restrictedTo.length > 0 ? hub.restrictedTo : null,
        notes:
          missing.length > 0
            ? [`Configured, but not readable with this token: ${listed(missing)}.`]
            : undefined,
      };
    },
  };
}

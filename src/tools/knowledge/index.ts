import * as z from 'zod';
import { BEAMLINE_FILE } from '../../services/knowledge/repositories.js';
import type { ConfigDiff, ConfigFile, ConfigHistory } from '../../services/knowledge/types.js';
import { integer, name, words } from '../parameters.js';
import { readTool } from '../tool.js';

const searchDocumentation = readTool({
  name: 'search_documentation',
  title: 'Search the manuals',
  description:
    'Search manuals and written procedures: how a device works, what a fault means, how to recover. ' +
    'Gives the best passages with file and heading or page; cite them.',
  toolset: 'knowledge',
  input: {
    query: words,
    device: name.optional().describe('Device name, added to the query'),
    top_k: integer(1, 50).default(5),
  },
  whenCut: 'Lower top_k.',
  run: ({ query, device, top_k }, { documentation }, call) =>
    documentation.search(device ? `${device} ${query}` : query, top_k, call),
});

const searchKnowledgeBase = readTool({
  name: 'search_knowledge_base',
  title: 'Search git issues',
  description:
    "Search the issues of the facility's git repositories for a known problem or its fix. " +
    'At most 25, latest update first.',
  toolset: 'knowledge',
  input: {
    query: words,
    repos: z.array(name).max(50).optional().describe('Default: all that are configured'),
    state: z.enum(['all', 'open', 'closed']).default('all'),
  },
  listed: ({ repositories }) => repositories.isConfigured,
  run: ({ query, repos, state }, { repositories }, call) =>
    repositories.searchIssues({ words: query, repos, state }, call),
});

const getConfigHistory = readTool({
  name: 'get_config_history',
  title: 'Configuration history',
  description:
    "Who changed a configuration file in git, and when. With commit_sha: that commit's diff. " +
    'With ref: the file itself. Secrets are redacted.',
  toolset: 'knowledge',
  input: {
    repo: name.optional().describe("Default: the beamline's"),
    path: name.optional().describe(`Default: ${BEAMLINE_FILE}`),
    limit: integer(1, 500).default(20),
    commit_sha: name.optional(),
    ref: name.optional().describe('Branch, tag, commit or HEAD'),
    start_line: z.number().int().min(1).default(1).describe('To go on after a cut'),
  },
  listed: ({ repositories }) => repositories.isConfigured,
  wantsVolume: ({ limit }) => limit > 20,
  run(args, { repositories }, call): Promise<ConfigDiff | ConfigFile | ConfigHistory> {
    const { repo, path = BEAMLINE_FILE, limit, commit_sha: sha, ref, start_line: startLine } = args;
    if (sha) return repositories.diff({ repo, sha, path: args.path, startLine }, call);
    if (ref) return repositories.file({ repo, path, ref }, startLine, call);
    return repositories.history({ repo, path, limit }, call);
  },
});

const listKnowledgeHubWorkspaces = readTool({
  name: 'list_knowledge_hub_workspaces',
  title: 'Knowledge Hub workspaces',
  description:
    'List the Knowledge Hub workspaces that can be read, and those that this server is limited to.',
  toolset: 'knowledge',
  input: {},
  listed: ({ hubWorkspaces }) => hubWorkspaces.isConfigured,
  run: (_args, { hubWorkspaces }, call) => hubWorkspaces.list(call),
});

export const knowledgeTools = [
  searchDocumentation,
  searchKnowledgeBase,
  getConfigHistory,
  listKnowledgeHubWorkspaces,
] as const;

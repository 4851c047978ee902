// Which tools this server offers, and how each is presented.
import type { Tool as ListedTool, ToolAnnotations } from '@modelcontextprotocol/sdk/types.js';
import { ArgusError } from '../core/errors.js';
import type { Settings } from '../core/settings.js';
import { shorten } from '../core/text.js';
import type { Services } from '../services/index.js';
import { TOOLS } from '../tools/index.js';
import { TOOLSETS, type Tool } from '../tools/tool.js';
import { inputSchemaOf } from './schemas.js';

const CONFIRMATION_PARAGRAPH =
  'Two steps: the first call only returns a preview. Show it to the user, and only if they agree, ' +
  'call again with the same arguments plus confirmation_id.';

export class Catalog {
  private readonly byName = new Map<string, Tool>(TOOLS.map((tool: Tool) => [tool.name, tool]));
  private readonly toolsets: readonly string[];

  constructor(
    private readonly services: Services,
    private readonly settings: Pick<Settings, 'ARGUS_TOOLSETS' | 'ARGUS_READ_ONLY'>,
  ) {
    const chosen = settings.ARGUS_TOOLSETS.map((toolset) => toolset.toLowerCase());
    const unknown = chosen.find((toolset) => !TOOLSETS.some((known) => known === toolset));
    if (unknown) {
      const message = `ARGUS_TOOLSETS: there is no toolset "${unknown}". Choose from ${TOOLSETS.join(', ')}.`;
      throw new ArgusError('invalid_settings', message);
    }
    this.toolsets = chosen.length > 0 ? chosen : TOOLSETS;
  }

  list(isTwoStep: (tool: Tool) => boolean): ListedTool[] {
    return [...this.byName.values()]
      .filter((tool) => this.toolsets.includes(tool.toolset) && (tool.listed?.(this.services) ?? true))
      .filter((tool) => tool.kind === 'read' || !this.settings.ARGUS_READ_ONLY)
      .map((tool) => present(tool, isTwoStep(tool)));
  }

  find(name: string): Tool {
    const tool = this.byName.get(name);
    if (!tool)
      throw new ArgusError('unknown_tool', `There is no tool "${shorten(name, 80)}". List the tools again.`);
    if (!this.toolsets.includes(tool.toolset)) {
      throw new ArgusError('unknown_tool', `${name} is turned off. Add "${tool.toolset}" to ARGUS_TOOLSETS.`);
    }
    return tool;
  }
}

function present(tool: Tool, isTwoStep: boolean): ListedTool {
  const { name, title, description } = tool;
  const inputSchema = inputSchemaOf(tool);
  const listed = { name, title, description, inputSchema, annotations: annotationsOf(tool) };
  if (!isTwoStep) return listed;
  const confirmation_id = { type: 'string', description: 'From the preview, once the user has agreed' };
  return {
    ...listed,
    description: `${description}\n\n${CONFIRMATION_PARAGRAPH}`,
    inputSchema: { ...inputSchema, properties: { ...inputSchema.properties, confirmation_id } },
  };
}

function annotationsOf(tool: Tool): ToolAnnotations {
  if (tool.kind === 'read') return { readOnlyHint: true, destructiveHint: false, openWorldHint: false };
  // Codex asks for approval only if a tool is destructive or reaches the world outside.
  return { readOnlyHint: false, destructiveHint: !tool.onlyAdds, idempotentHint: false, openWorldHint: true };
}

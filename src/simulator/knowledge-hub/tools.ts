// What each of the hub's tools answers within one workspace.
import { toIso } from '../../core/time.js';
import { shareOfWords } from '../word-match.js';
import type { KnowledgeHubSpec, SimulatedHubEntry, SimulatedWorkspace } from './spec.js';

const MAX_PAGE_SIZE = 100;
const MAX_BODY_LENGTH = 6000;

export interface ToolArguments {
  workspace?: string;
  query?: string;
  type?: string;
  limit?: number;
  offset?: number;
  with_attributes?: boolean;
  uid_or_key?: string;
  uid_or_code?: string;
}

type WorkspaceTool = (workspace: SimulatedWorkspace, args: ToolArguments, hub: KnowledgeHubSpec) => object;

interface HubRecord {
  uid: string;
  url: string;
  link: string;
}

interface HubDocument extends HubRecord {
  code: string;
  title: string;
  type: string;
  body: string;
  heading?: string;
}

function recordOf(uid: string, title: string): HubRecord {
  const url = `https://hub.example.org/records/${uid}`;
  return { uid, url, link: `[${title}](${url})` };
}

function objectsOf({
  id,
  devices = [],
}: SimulatedWorkspace): (HubRecord & { name: string; attributes: object })[] {
  return devices.map((device, index) => ({ ...recordOf(`${id}-object-${index}`, device.name), ...device }));
}

function bodyOf({ time, author, logbooks, tags, text }: SimulatedHubEntry): string {
  const logged = time && `${toIso(time).slice(0, 16).replace('T', ' ')} UTC`;
  const fields = { Logged: logged, By: author, Logbooks: logbooks?.join(', '), Tags: tags?.join(', ') };
  const written = Object.entries(fields).flatMap(([name, value]) => (value ? `**${name}:** ${value}` : []));
  return [written.join(' · '), text].filter(Boolean).join('\n\n');
}

function documentsOf({ id, manuals = [], entries = [] }: SimulatedWorkspace): HubDocument[] {
  const documents = [
    ...manuals.map(({ text, ...manual }, index) => ({
      ...manual,
      code: `DOC-${index + 1}`,
      type: 'Manual',
      body: text,
    })),
    ...entries.map((entry) => ({
      code: `OLOG-${id.toUpperCase()}-${entry.id}`,
      title: entry.title,
      type: 'Logbook Entry',
      body: bodyOf(entry),
    })),
  ];
  return documents.map((document) => ({
    ...recordOf(`${id}-${document.code}`, document.title),
    ...document,
  }));
}

export const WORKSPACE_TOOLS: Record<string, WorkspaceTool> = {
  search_objects(workspace, { limit = 20, offset = 0, with_attributes }, { old }): object {
    if (!workspace.devices) return { total: 0, objects: [], unknown_types: ['Control Device'] };
    const start = old ? 0 : offset;
    const page = objectsOf(workspace).slice(start, start + Math.min(limit, MAX_PAGE_SIZE));
    const objects =
      with_attributes && !old ? page : page.map((object) => ({ ...object, attributes: undefined }));
    return { total: workspace.devices.length, objects };
  },

  get_object(workspace, { uid_or_key }): object {
    const object = objectsOf(workspace).find(({ uid }) => uid === uid_or_key);
    return object ? { found: true, ...object } : { found: false, looked_for: uid_or_key };
  },

  search_knowledge(workspace, { query = '', limit = 8 }, { withoutEmbeddings }): object {
    if (withoutEmbeddings) return { available: false, reason: 'No embedding model is configured.' };
    const results = documentsOf(workspace)
      .filter(({ type }) => type === 'Manual')
      .map(({ title, heading, body, uid, url, link }) => {
        const score = shareOfWords(query, `${title} ${heading ?? ''} ${body}`);
        return { kind: 'document', title, where: heading, excerpt: body, record: { uid, url, link }, score };
      })
      .filter(({ score }) => score > 0);
    return { available: true, results: results.sort((a, b) => b.score - a.score).slice(0, limit) };
  },

  search_documents(workspace, { query = '', type, limit = 20 }): object {
    const holds = (text: string): boolean => text.toLowerCase().includes(query.toLowerCase());
    const documents = documentsOf(workspace)
      .filter(
        (document) => (!type || document.type === type) && (holds(document.title) || holds(document.body)),
      )
      .map(({ body, heading: _, ...document }) =>
        holds(document.title)
          ? { ...document, matched: 'title' }
          : { ...document, matched: 'text', excerpt: body.slice(0, 200) },
      )
      .sort((a, b) => Number(b.matched === 'title') - Number(a.matched === 'title'));
    return { total: documents.length, documents: documents.slice(0, Math.min(limit, MAX_PAGE_SIZE)) };
  },

  get_document(workspace, { uid_or_code }): object {
    const found = documentsOf(workspace).find(({ uid, code }) => uid_or_code === uid || uid_or_code === code);
    if (!found) return { found: false, looked_for: uid_or_code };
    const { body, ...document } = found;
    const truncated = body.length > MAX_BODY_LENGTH;
    return { found: true, ...document, body_markdown: body.slice(0, MAX_BODY_LENGTH), truncated };
  },
};

import type * as z from 'zod';
import type { ReadOptions } from '../../core/call.js';
import { ArgusError, BackendError } from '../../core/errors.js';
import { redactedStart } from '../../core/redaction.js';
import type { Settings } from '../../core/settings.js';
import { counted } from '../../core/text.js';
import { SECOND } from '../../core/time.js';
import { lazily } from '../../core/waiting.js';
import type { HttpConnections } from '../http/connections.js';
import { ListingClock } from '../http/listing-clock.js';
import { basicAuth, bearerAuth, type RestRequest, route } from '../http/requests.js';
import { NoReplyError, RestClient, StatusError } from '../http/rest-client.js';
import {
  type Author,
  type ConfiguredPv,
  type NewNode,
  ROOT_FOLDER_ID,
  SAVE_RESTORE,
  type SaveRestore,
  type SnapshotItem,
  type TreeNode,
} from './types.js';

/** The service silently caps a page at this size. */
const SEARCH_PAGE = 1000;
const MAX_SEARCH_HITS = 5000;
const LIVE_READ_TIMEOUT_MS = 30 * SECOND;

const loadWire = lazily(() => import('./wire.js'));

export function createSaveRestore(needs: {
  settings: Settings;
  http: HttpConnections;
}): SaveRestore | undefined {
  const { SAVERESTORE_BASE_URL: baseUrl, SAVERESTORE_USERNAME, SAVERESTORE_PASSWORD } = needs.settings;
  if (!baseUrl) return undefined;
  const rest = new RestClient(needs.http, { backend: SAVE_RESTORE, baseUrl });
  return new SaveRestoreClient(rest, basicAuth(SAVERESTORE_USERNAME, SAVERESTORE_PASSWORD));
}

/** Reads are anonymous, so that an expired sign-in never hides a snapshot. */
class SaveRestoreClient implements SaveRestore {
  constructor(
    private readonly rest: RestClient,
    private readonly account: string | undefined,
  ) {}

  async check(read: ReadOptions): Promise<string> {
    const folders = await this.children(ROOT_FOLDER_ID, read);
    return `${counted(folders.length, 'folder')} at the top`;
  }

  async node(id: string, read: ReadOptions): Promise<TreeNode | undefined> {
    const { nodeSchema } = await loadWire();
    const reply = await this.rest.send({ ...read, path: route`/node/${id}`, expect: [404] });
    if (reply.status !== 404) return this.rest.parse(reply, nodeSchema);
    // A wrong base URL gives 404 too, and must not read as "no such node".
    await this.children(ROOT_FOLDER_ID, read);
    return undefined;
  }

  async children(id: string, read: ReadOptions): Promise<TreeNode[]> {
    const { replySchemas } = await loadWire();
    return this.rest.json({ ...read, path: route`/node/${id}/children` }, replySchemas.nodes);
  }

  async pathOf(id: string, read: ReadOptions): Promise<string> {
    const path = (await this.rest.send({ ...read, path: route`/path/${id}` })).body.toString();
    if (!path.startsWith('/')) throw this.rest.garbled('it is not a path');
    return path;
  }

  async search(words: string, read: ReadOptions): ReturnType<SaveRestore['search']> {
    const terms = searchTerms(words);
    // With no terms the service would list everything.
    if (!terms) return { nodes: [], isComplete: true };
    const found = await Promise.all([
      this.allHits({ name: terms }, read),
      this.allHits({ desc: terms }, read),
      // The service matches tags word by word, in lower case, and takes a dot for a field's name.
      ...(/^[\p{L}\p{N}_]+$/u.test(terms) ? [this.allHits({ tags: terms.toLowerCase() }, read)] : []),
    ]);
    const byId = new Map(found.flatMap(({ nodes }) => nodes).map((node) => [node.id, node]));
    return { nodes: [...byId.values()], isComplete: found.every(({ isComplete }) => isComplete) };
  }

  async configuredPvs(id: string, read: ReadOptions): Promise<ConfiguredPv[]> {
    const { replySchemas } = await loadWire();
    return (
      (await this.rest.json({ ...read, path: route`/config/${id}` }, replySchemas.configuration)).pvList ?? []
    );
  }

  async items({ id, type }: TreeNode, read: ReadOptions): Promise<SnapshotItem[]> {
    const { itemsSchema, replySchemas } = await loadWire();
    if (type === 'COMPOSITE_SNAPSHOT') {
      return this.exactJson({ ...read, path: route`/composite-snapshot/${id}/items` }, itemsSchema);
    }
    return (await this.exactJson({ ...read, path: route`/snapshot/${id}` }, replySchemas.snapshot))
      .snapshotItems;
  }

  async readLive(id: string, read: ReadOptions): Promise<SnapshotItem[]> {
    const { itemsSchema } = await loadWire();
    const request = { ...read, path: route`/take-snapshot/${id}`, timeoutMs: LIVE_READ_TIMEOUT_MS };
    return this.exactJson(request, itemsSchema);
  }

  async createFolder(node: NewNode, author: Author): Promise<TreeNode> {
    const { nodeSchema } = await loadWire();
    return this.create('/node', node, { name: node.name, nodeType: 'FOLDER' }, author, nodeSchema);
  }

  async createConfiguration(node: NewNode, pvs: readonly ConfiguredPv[], author: Author): Promise<TreeNode> {
    const { replySchemas, toConfigPv } = await loadWire();
    const body = {
      configurationNode: { name: node.name, description: node.description, nodeType: 'CONFIGURATION' },
      configurationData: { pvList: pvs.map(toConfigPv) },
    };
    return this.create('/config', node, body, author, replySchemas.newConfiguration);
  }

  async createSnapshot(node: NewNode, items: readonly SnapshotItem[], author: Author): Promise<TreeNode> {
    const { replySchemas, toItem } = await loadWire();
    const body = {
      snapshotNode: { name: node.name, description: node.description, nodeType: 'SNAPSHOT' },
      snapshotData: { snapshotItems: items.map(toItem) },
    };
    return this.create('/snapshot', node, body, author, replySchemas.newSnapshot);
  }

  private async allHits(
    filter: Record<string, string>,
    read: ReadOptions,
  ): ReturnType<SaveRestore['search']> {
    const { replySchemas } = await loadWire();
    const nodes: TreeNode[] = [];
    const clock = new ListingClock(SAVE_RESTORE);
    for (;;) {
      clock.assertTimeLeft();
      const query = { ...filter, size: SEARCH_PAGE, from: nodes.length };
      const page = await this.rest.json({ ...read, path: '/search', query }, replySchemas.search);
      nodes.push(...page.nodes);
      const isComplete = nodes.length >= page.hitCount;
      if (isComplete || page.nodes.length === 0 || nodes.length >= MAX_SEARCH_HITS) {
        return { nodes, isComplete };
      }
    }
  }

  private async exactJson<T>(request: RestRequest, schema: z.ZodType<T>): Promise<T> {
    const { reviverFor } = await loadWire();
    const reply = await this.rest.send(request);
    return this.rest.parse(reply, schema, reviverFor(reply.body.toString()));
  }

  private async create(
    path: string,
    { parentId, name }: NewNode,
    body: object,
    { permit, userToken }: Author,
    schema: z.ZodType<TreeNode>,
  ): Promise<TreeNode> {
    const headers = { authorization: bearerAuth(userToken) ?? this.account };
    const query = { parentNodeId: parentId };
    try {
      return await this.rest.json({ method: 'PUT', path, query, headers, body, permit }, schema);
    } catch (error) {
      throw explained(error, name, userToken);
    }
  }
}

/** The service splits lists at `,;|` and words at hyphens, so anything but a plain word goes as a phrase. */
function searchTerms(words: string): string {
  return words
    .split(/[\s,;|"\\]+/)
    .filter((term) => /[\p{L}\p{N}*]/u.test(term))
    .map((term) => (/^[\p{L}\p{N}_*?]+$/u.test(term) ? term : `"${term}"`))
    .join(' ');
}

function explained(error: unknown, name: string, userToken: string | undefined): unknown {
  if (error instanceof NoReplyError && error.mayHaveArrived) {
    const advice = `The outcome is unknown: look for "${name}" with search_snapshots before trying again.`;
    return new BackendError(SAVE_RESTORE, error.failure, `${error.message} ${advice}`);
  }
  if (!(error instanceof StatusError) || error.reply.status >= 500) return error;
  const { status, body } = error.reply;
  if (status === 401 && userToken) {
    return new ArgusError('sign_in_expired', 'Save-and-restore did not accept your sign-in. Sign in again.');
  }
  const reason =
    status === 401 || status === 403
      ? 'Sign in, or set SAVERESTORE_USERNAME and SAVERESTORE_PASSWORD to an account that may write.'
      : redactedStart(body.toString(), 300);
  return new BackendError(
    SAVE_RESTORE,
    'refused',
    `Save-and-restore refused "${name}" (HTTP ${status}). ${reason}`,
  );
}

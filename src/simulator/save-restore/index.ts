// Phoebus save-and-restore, as far as a client that does its own restoring and comparing uses it.
import stableStringify from 'safe-stable-stringify';
import { basicAuth } from '../../providers/http/requests.js';
import type { SimulatedBackend } from '../backend.js';
import { type HttpService, type SimulatedReply, type SimulatedRequest, serveHttp } from '../http-service.js';
import {
  type ConfigPv,
  type ConfigurationSpec,
  type Item,
  itemsOf,
  type StoredNode,
  Tree,
  type ValueSpec,
} from './tree.js';

const BASE = '/save-restore';
const ACCOUNT = { SAVERESTORE_USERNAME: 'argus', SAVERESTORE_PASSWORD: 'simulated-save-restore' };
const MAX_PAGE = 1000;

interface SaveRestoreSpec {
  configurations?: ConfigurationSpec[];
  /** By path, with the paths of the snapshots or composites that each includes. */
  composites?: Record<string, string[]>;
  /** What the service sees when it reads the PVs itself. */
  live?: Record<string, ValueSpec>;
  /** The bearer tokens that it accepts, each with its user. */
  tokens?: Record<string, string>;
}

interface SimulatedSaveRestore extends SimulatedBackend {
  service: HttpService;
  tree: Tree;
}

export async function startSaveRestore(spec: SaveRestoreSpec): Promise<SimulatedSaveRestore> {
  const tree = new Tree();
  for (const configuration of spec.configurations ?? []) tree.addConfiguration(configuration);
  for (const [path, members] of Object.entries(spec.composites ?? {})) tree.addComposite(path, members);
  const service = await serveHttp((request) => {
    if (!request.path.startsWith(`${BASE}/`))
      return { status: 404, body: { status: 404, error: 'Not Found' } };
    const path = request.path.slice(BASE.length);
    if (request.method !== 'GET') return write(tree, spec, { ...request, path });
    const body = path === '/search' ? search(tree, request.query) : read(tree, spec, path);
    if (body === undefined) return { status: 404, body: 'Node not found' };
    if (typeof body === 'string') return { body };
    // Unlike JSON.stringify, this writes a 64-bit integer in full.
    return { body: stableStringify(body), headers: { 'content-type': 'application/json' } };
  });
  return {
    env: { SAVERESTORE_BASE_URL: service.url + BASE, ...ACCOUNT },
    service,
    tree,
    close: service.close,
  };
}

/** Undefined for an unknown id, and for data that is asked of the wrong type of node. */
function read(tree: Tree, spec: SaveRestoreSpec, path: string): object | string | undefined {
  const [, kind, uniqueId = '', part = ''] = path.split('/');
  const node = tree.nodes.get(uniqueId);
  if (!node) return undefined;
  switch (`${kind}/${part}`) {
    case 'node/':
      return node.fields;
    case 'node/children':
      return tree.childrenOf(node).map(({ fields }) => fields);
    case 'path/':
      return tree.pathOf(node);
    case 'config/':
      return node.pvList && { uniqueId, pvList: node.pvList };
    case 'snapshot/':
      return node.items && { uniqueId, snapshotItems: node.items };
    case 'composite-snapshot/items':
      return node.members && includedItems(node);
    case 'take-snapshot/':
      return node.pvList && itemsOf(node, spec.live ?? {});
    default:
      return undefined;
  }
}

function includedItems({ items, members = [] }: StoredNode): Item[] {
  return items ?? members.flatMap(includedItems);
}

/** Sorted by name, never by date. Unknown keys are ignored. */
function search(tree: Tree, query: URLSearchParams): object {
  const tag = query.get('tags');
  const hits = [...tree.nodes.values()]
    .map(({ fields }) => fields)
    .filter(({ tags }) => tag === null || tags?.some(({ name }) => wordsOf(name).includes(tag)))
    .filter(
      ({ name, description }) => matches(name, query.get('name')) && matches(description, query.get('desc')),
    )
    .sort((a, b) => a.name.localeCompare(b.name));
  const from = Number(query.get('from') ?? 0);
  const size = Math.min(Number(query.get('size') ?? 100), MAX_PAGE);
  return { hitCount: hits.length, nodes: hits.slice(from, from + size) };
}

/** Each bare term must lie inside one word, so one with a hyphen finds nothing unless it is quoted. */
function matches(text: string | null, terms: string | null): boolean {
  const words = wordsOf(text ?? '');
  return (terms?.toLowerCase().match(/"[^"]*"|[^\s,;|]+/g) ?? []).every((term) =>
    term.startsWith('"')
      ? ` ${words.join(' ')} `.includes(` ${wordsOf(term).join(' ')} `)
      : words.some((word) => word.includes(term.replaceAll('*', ''))),
  );
}

function wordsOf(phrase: string): string[] {
  return phrase.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];
}

function write(tree: Tree, spec: SaveRestoreSpec, request: SimulatedRequest): SimulatedReply {
  const { authorization = '' } = request.headers;
  const isAccount = authorization === basicAuth(ACCOUNT.SAVERESTORE_USERNAME, ACCOUNT.SAVERESTORE_PASSWORD);
  const userName = isAccount
    ? ACCOUNT.SAVERESTORE_USERNAME
    : spec.tokens?.[authorization.replace('Bearer ', '')];
  if (!userName) return { status: 401, body: { status: 401, error: 'Unauthorized' } };
  const parent = tree.nodes.get(request.query.get('parentNodeId') ?? '');
  if (!parent || request.method !== 'PUT') return { status: 404, body: 'Parent node not found' };

  const body = JSON.parse(request.body.toString());
  const { name, description } = body.configurationNode ?? body.snapshotNode ?? body;
  const nodeType = { '/node': 'FOLDER', '/config': 'CONFIGURATION', '/snapshot': 'SNAPSHOT' }[request.path];
  const fitsParent = parent.fields.nodeType === (nodeType === 'SNAPSHOT' ? 'CONFIGURATION' : 'FOLDER');
  if (!nodeType || !fitsParent || (nodeType === 'CONFIGURATION' && parent === tree.root)) {
    return { status: 400, body: 'The parent node cannot hold a node of this type' };
  }
  if (tree.childrenOf(parent).some(({ fields }) => fields.name === name && fields.nodeType === nodeType)) {
    return { status: 400, body: 'Node of same name and type already exists in parent node' };
  }
  const items: Item[] | undefined = body.snapshotData?.snapshotItems;
  if (items?.some((item) => !isReadable(item.value) || !isReadable(item.readbackValue))) {
    return { status: 400, body: 'A value cannot be deserialized' };
  }
  const pvList = body.configurationData && withoutRepeats(body.configurationData.pvList);
  const { fields } = tree.add(parent, { name, description, nodeType, userName }, { pvList, items });
  if (pvList) return { body: { configurationNode: fields, configurationData: { pvList } } };
  return { body: items ? { snapshotNode: fields, snapshotData: { snapshotItems: items } } : fields };
}

/** The service drops repeated names without a word, and keeps no order. */
function withoutRepeats(pvList: ConfigPv[]): ConfigPv[] {
  return [...new Map(pvList.map((pv) => [pv.pvName, pv])).values()].reverse();
}

function isReadable(vType: object | null | undefined): boolean {
  if (!vType) return true;
  const { type, value, alarm, time, display } = vType as Record<string, Record<string, unknown> | undefined>;
  const name = String(type?.name);
  if (!alarm || !time || name === 'VBoolean' || (name === 'VFloat' && typeof value === 'string'))
    return false;
  return /^V(String|Enum)/.test(name) || typeof display?.units === 'string';
}

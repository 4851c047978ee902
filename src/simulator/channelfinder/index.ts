// ChannelFinder's read side, with its silent limits and the query rules of its old versions.
import { unique } from '../../core/collections.js';
import type { SimulatedBackend } from '../backend.js';
import { type HttpService, type SimulatedReply, serveHttp } from '../http-service.js';

interface SimulatedChannel {
  name: string;
  owner?: string;
  /** Such as `iocName`, `device` and `recordType`. */
  properties?: Record<string, string>;
  tags?: string[];
}

interface ChannelFinderSpec {
  channels: SimulatedChannel[];
  /** Up to 4.7.0 queries are case-sensitive, and 4.0.4 has no `~search_after`. */
  version?: '4.0.4' | '4.7.0' | '5.0.0';
  /** The most channels that one query can reach. Default: 10,000. */
  window?: number;
}

interface SimulatedChannelFinder extends SimulatedBackend {
  service: HttpService;
  channels: SimulatedChannel[];
}

type Test = (channel: SimulatedChannel) => boolean;

export async function startChannelFinder(spec: ChannelFinderSpec): Promise<SimulatedChannelFinder> {
  const { channels, version = '5.0.0', window = 10_000 } = spec;
  const keywords = ['~size', '~from', ...(version === '4.0.4' ? [] : ['~search_after'])];

  function search(query: URLSearchParams, after: string, flags: string): SimulatedChannel[] {
    const tests = [...query].flatMap(([key, value]) =>
      keywords.includes(key) ? [] : testOf(key, value, flags),
    );
    const from = Number(query.get('~from') ?? 0);
    return channels
      .filter((channel) => channel.name > after && tests.every((test) => test(channel)))
      .sort((a, b) => (a.name < b.name ? -1 : 1))
      .slice(from, from + Number(query.get('~size') ?? window));
  }

  function answer(path: string, query: URLSearchParams): SimulatedReply {
    if (path === '/ChannelFinder') return { body: { name: 'ChannelFinder Service', version } };
    const [, resource, id = ''] = path.match(/^\/ChannelFinder\/resources\/(\w+)(?:\/(.+))?$/) ?? [];
    if (resource === 'tags') return definitions(channels.flatMap(({ tags = [] }) => tags));
    if (resource === 'properties') {
      return definitions(channels.flatMap(({ properties = {} }) => Object.keys(properties)));
    }
    if (Number(query.get('~from') ?? 0) + Number(query.get('~size') ?? window) > window) {
      return { status: version === '5.0.0' ? 400 : 500, body: { error: 'Max search window exceeded' } };
    }
    if (resource === 'scroll') {
      const page = search(query, decodeURIComponent(id), '');
      return { body: { id: page.at(-1)?.name ?? null, channels: page.map(onWire) } };
    }
    if (resource !== 'channels' || id) return { status: 404, body: { error: 'Not Found' } };
    const page = search(query, query.get('~search_after') ?? '', version === '5.0.0' ? 'i' : '');
    return { body: page.map(onWire) };
  }

  const service = await serveHttp(({ path, query }) => answer(path, query));
  return { env: { CHANNELFINDER_BASE_URL: service.url }, service, channels, close: service.close };
}

function testOf(key: string, value: string, flags: string): Test {
  const pattern = anyOf(value, flags);
  if (key === '~name') return ({ name }) => pattern.test(name);
  if (key === '~tag') return ({ tags = [] }) => tags.some((tag) => pattern.test(tag));
  const property = anyOf(key, flags);
  return ({ properties = {} }) =>
    Object.entries(properties).some(([name, text]) => property.test(name) && pattern.test(text));
}

function anyOf(globs: string, flags: string): RegExp {
  const wildcards: Record<string, string> = { '*': '.*', '?': '.' };
  const choices = globs
    .split(/[|,;]/)
    .map((glob) => glob.trim().replace(/\\?(.)/g, (all, last) => wildcards[all] ?? RegExp.escape(last)));
  return new RegExp(`^(?:${choices.join('|')})$`, flags);
}

function definitions(names: string[]): SimulatedReply {
  return { body: unique(names).map((name) => ({ name, owner: 'cf', channels: [] })) };
}

function onWire({ name, owner = 'cf', properties = {}, tags = [] }: SimulatedChannel): object {
  return {
    name,
    owner,
    properties: Object.entries(properties).map(([key, value]) => ({ name: key, owner, value })),
    tags: tags.map((tag) => ({ name: tag, owner })),
  };
}

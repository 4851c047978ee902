import * as z from 'zod';
import type { ReadOptions } from '../../core/call.js';
import { type RestRequest, route } from '../http/requests.js';
import { type RestClient, StatusError } from '../http/rest-client.js';
import { globPattern, literal } from './globs.js';
import type { Channel, ChannelFinder, ChannelList, ChannelQuery } from './types.js';

const PAGE_SIZE = 2500;
/** One query reads no further, however few of the channels it keeps. */
const MAX_SCANNED = 500_000;
/** A site can lower the largest `~size`. Above it the answer is 400, or 500 before 4.7.3. */
const SIZE_REFUSED = [400, 500];
const NO_TAGS: readonly string[] = [];

const named = z.array(z.object({ name: z.string() }));
const wireChannels = z.array(
  z.object({
    name: z.string(),
    owner: z.string().nullish(),
    properties: z.array(z.object({ name: z.string(), value: z.string().nullish() })).nullish(),
    tags: named.nullish(),
  }),
);
const scrollPage = z.object({ id: z.string().nullish(), channels: wireChannels.nullish() });

type WireChannel = z.output<typeof wireChannels>[number];
type Parameters = RestRequest['query'];

export class ChannelFinderClient implements ChannelFinder {
  constructor(private readonly rest: RestClient) {}

  async find(query: ChannelQuery, limit: number, options: ReadOptions): Promise<ChannelList> {
    const matches = matcherOf(query);
    const toChannel = channelReader();
    const found = new Map<string, Channel>();
    const sorted = (): Channel[] => [...found.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
    let scanned = 0;
    for await (const page of this.pages(parametersOf(query), limit + 1, options)) {
      for (const channel of page.map(toChannel).filter(matches)) found.set(channel.name, channel);
      scanned += page.length;
      if (found.size > limit || scanned > MAX_SCANNED) {
        return { channels: sorted().slice(0, limit), truncated: true };
      }
    }
    return { channels: sorted(), truncated: false };
  }

  async namesOf(kind: 'tags' | 'properties', options: ReadOptions): Promise<string[]> {
    const definitions = await this.get(route`/resources/${kind}`, {}, named, options);
    return definitions.map(({ name }) => name);
  }

  /** The service's own status page answers 200 even when its index is down, so this asks for channels. */
  async check(options: ReadOptions): Promise<string> {
    const { channels } = await this.find({}, 1, options);
    return channels[0] ? `lists channels, such as ${channels[0].name}` : 'answers, but lists no channels';
  }

  /** A reply stops at `~size` without a sign, so only a short or an empty page is the last. */
  private async *pages(filter: Parameters, wanted: number, read: ReadOptions): AsyncGenerator<WireChannel[]> {
    let size: number | undefined = Math.min(wanted, PAGE_SIZE);
    let after: string | undefined;
    for (let count = 0; ; count++) {
      const query: Parameters = { ...filter, '~size': size, '~search_after': after };
      const page = await this.get('/resources/channels', query, wireChannels, read).catch((error) => {
        if (size && error instanceof StatusError && SIZE_REFUSED.includes(error.reply.status)) return;
        throw error;
      });
      if (!page) {
        size = undefined;
        count--;
        continue;
      }
      const last = page.at(-1)?.name;
      // Before 4.7.0 `~search_after` is taken for a property, and so the second page is always empty.
      if (count === 1 && (!last || last === after))
        return yield* this.scroll(filter, size && PAGE_SIZE, read);
      yield page;
      if (!last || page.length < (size ?? 0)) return;
      after = last;
      size &&= PAGE_SIZE;
    }
  }

  /** Only a fallback, because up to 5.0.0 it is case-sensitive where the search is not. */
  private async *scroll(
    filter: Parameters,
    size: number | undefined,
    read: ReadOptions,
  ): AsyncGenerator<WireChannel[]> {
    let path = '/resources/scroll';
    for (;;) {
      const { id, channels } = await this.get(path, { ...filter, '~size': size }, scrollPage, read);
      if (!channels?.length) return;
      yield channels;
      if (!id) return;
      path = route`/resources/scroll/${id}`;
    }
  }

  private get<T>(path: string, query: Parameters, schema: z.ZodType<T>, read: ReadOptions): Promise<T> {
    return this.rest.json({ path, query, signal: read.signal, fresh: read.fresh }, schema);
  }
}

/** `|`, `,` and `;` mean OR and cannot be escaped, and a final `!` negates, so each is sent as "any character". */
function parametersOf({ names, tag, property }: ChannelQuery): Parameters {
  const anyOf = (globs: readonly string[]): string =>
    globs.map((glob) => glob.replace(/\\?[|,;]/g, '?').replace(/\*+/g, '*')).join(',');
  return {
    '~name': names && anyOf(names),
    '~tag': tag && anyOf([tag]),
    ...(property && { [literal(property.name).replace(/^~|[|,;!]/g, '?')]: anyOf(property.values) }),
  };
}

/** What was sent is wider than what was asked for. This is the exact test. */
export function matcherOf({ names, byLevel, tag, property }: ChannelQuery): (channel: Channel) => boolean {
  const name = names && globPattern(names, { byLevel });
  const tagged = tag && globPattern([tag]);
  const key = property?.name.toLowerCase();
  const value = property && globPattern(property.values);
  return (channel) =>
    (!name || name.test(channel.name)) &&
    (!tagged || channel.tags.some((text) => tagged.test(text))) &&
    (!value ||
      Object.entries(channel.properties).some(
        ([candidate, text]) => candidate.toLowerCase() === key && value.test(text),
      ));
}

/** An IOC's channels repeat the same values, so one copy of each is kept. */
function channelReader(): (wire: WireChannel) => Channel {
  const texts = new Map<string, string>();
  const shared = (text: string): string => {
    if (!texts.has(text)) texts.set(text, text);
    return texts.get(text) ?? text;
  };
  return ({ name, owner, properties, tags }) => ({
    name,
    owner: owner ? shared(owner) : undefined,
    properties: Object.fromEntries((properties ?? []).map((item) => [item.name, shared(item.value ?? '')])),
    tags: tags?.length ? tags.map((tag) => shared(tag.name)) : NO_TAGS,
  });
}

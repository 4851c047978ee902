import * as z from 'zod';
import type { ReadOptions } from '../../core/call.js';
import { ListingClock, WHOLE_DIRECTORY_SECONDS } from '../http/listing-clock.js';
import { type RestRequest, route } from '../http/requests.js';
import { type RestClient, StatusError } from '../http/rest-client.js';
import { globPattern, literal } from './globs.js';
import {
  CHANNELFINDER,
  type Channel,
  type ChannelFinder,
  type ChannelList,
  type ChannelQuery,
} from './types.js';

/** Small enough for its parsing not to hold up other calls. */
const PAGE_SIZE = 1500;
/** The most that one request returns, unless the site has lowered it. */
const WINDOW = 10_000;
/** One query reads no further, however few of the channels it keeps. */
const MAX_SCANNED = 500_000;
/** A query for more channels than this is one for the whole directory. */
const LARGEST_SEARCH = 100_000;
/** A site can lower the largest `~size`. Above it the answer is 400, or 500 before 4.7.3. */
const SIZE_REFUSED = [400, 500];
const CHANNELS = '/resources/channels';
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

interface Page {
  channels: WireChannel[];
  /** More may follow, but there is no way to ask for them. */
  isCut?: boolean;
}

export class ChannelFinderClient implements ChannelFinder {
  constructor(private readonly rest: RestClient) {}

  async find(query: ChannelQuery, limit: number, options: ReadOptions): Promise<ChannelList> {
    const matches = matcherOf(query);
    const toChannel = channelReader();
    const found = new Map<string, Channel>();
    let scanned = 0;
    let truncated = false;
    const seconds = limit > LARGEST_SEARCH ? WHOLE_DIRECTORY_SECONDS : undefined;
    const clock = new ListingClock(CHANNELFINDER, seconds);
    for await (const page of this.pages(parametersOf(query), limit + 1, options)) {
      for (const wire of page.channels) {
        const channel = toChannel(wire);
        if (matches(channel)) found.set(channel.name, channel);
      }
      scanned += page.channels.length;
      truncated = page.isCut === true || found.size > limit || scanned > MAX_SCANNED;
      if (truncated) break;
      clock.assertTimeLeft();
    }
    return { channels: [...found.values()].sort(byName).slice(0, limit), truncated };
  }

  async namesOf(kind: 'tags' | 'properties', options: ReadOptions): Promise<string[] | undefined> {
    const definitions = await unless([404], this.get(route`/resources/${kind}`, {}, named, options));
    return definitions?.map(({ name }) => name);
  }

  /** The service's own status page answers 200 even when its index is down, so this asks for channels. */
  async check(options: ReadOptions): Promise<string> {
    const { channels } = await this.find({}, 1, options);
    return channels[0] ? `lists channels, such as ${channels[0].name}` : 'answers, but lists no channels';
  }

  /** A reply stops at `~size` without a sign, so only a short or an empty page is the last. */
  private async *pages(filter: Parameters, wanted: number, read: ReadOptions): AsyncGenerator<Page> {
    let size: number | undefined = Math.min(wanted, PAGE_SIZE);
    let after: string | undefined;
    let pageCount = 0;
    for (;;) {
      const query: Parameters = { ...filter, '~size': size, '~search_after': after };
      const refusals: number[] = size ? SIZE_REFUSED : [];
      const channels = await unless(refusals, this.get(CHANNELS, query, wireChannels, read));
      if (!channels) {
        size = undefined;
        continue;
      }
      const last = channels.at(-1)?.name;
      // Before 4.7.0 `~search_after` is taken for a property, and so the second page is always empty.
      const isStuck = last ? last === after : pageCount === 1;
      if (isStuck) return yield* this.scroll(filter, size, read);
      pageCount++;
      yield { channels };
      if (!last || channels.length < (size ?? 0)) return;
      after = last;
      size &&= PAGE_SIZE;
    }
  }

  /** Only a fallback, because up to 5.0.0 it is case-sensitive where the search is not. */
  private async *scroll(
    filter: Parameters,
    size: number | undefined,
    read: ReadOptions,
  ): AsyncGenerator<Page> {
    const query = { ...filter, '~size': size };
    let page = await unless([404], this.get('/resources/scroll', query, scrollPage, read));
    if (!page) {
      // Where scrolling is not served either, all that is left is one reply of the largest size.
      const channels = await this.get(CHANNELS, { ...filter, '~size': size && WINDOW }, wireChannels, read);
      return yield { channels, isCut: !size || channels.length >= WINDOW };
    }
    while (page.channels?.length) {
      yield { channels: page.channels };
      if (!page.id) return;
      const last = page.channels.at(-1)?.name;
      page = await this.get(route`/resources/scroll/${page.id}`, query, scrollPage, read);
      if (page.channels?.at(-1)?.name === last) throw this.rest.garbled('it sends the same page again');
    }
  }

  private get<T>(path: string, query: Parameters, schema: z.ZodType<T>, read: ReadOptions): Promise<T> {
    return this.rest.json({ path, query, signal: read.signal, fresh: read.fresh }, schema);
  }
}

/** The reply, or undefined if it has one of the `statuses`. */
async function unless<T>(statuses: readonly number[], reply: Promise<T>): Promise<T | undefined> {
  try {
    return await reply;
  } catch (error) {
    if (error instanceof StatusError && statuses.includes(error.reply.status)) return undefined;
    throw error;
  }
}

export function byName(a: Channel, b: Channel): number {
  return a.name < b.name ? -1 : 1;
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
    const known = texts.get(text);
    if (known === undefined) texts.set(text, text);
    return known ?? text;
  };
  return (wire) => {
    const properties: Record<string, string> = {};
    for (const { name, value } of wire.properties ?? []) properties[name] = shared(value ?? '');
    const tags = wire.tags?.length ? wire.tags.map((tag) => shared(tag.name)) : NO_TAGS;
    return { name: wire.name, owner: wire.owner ? shared(wire.owner) : undefined, properties, tags };
  };
}

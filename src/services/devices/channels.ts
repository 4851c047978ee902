// PV names by pattern, by part of a name, by tag or property, or by plain words.
import type { Cache } from '../../core/cache.js';
import type { ReadOptions } from '../../core/call.js';
import { configured, invalid } from '../../core/errors.js';
import { listed } from '../../core/text.js';
import { matcherOf } from '../../providers/channelfinder/client.js';
import { expandAlternatives, globPattern } from '../../providers/channelfinder/globs.js';
import {
  CHANNELFINDER,
  type ChannelFinder,
  type ChannelList,
  type ChannelQuery,
} from '../../providers/channelfinder/types.js';
import { NOT_IN_CHANNELFINDER } from './catalog.js';
import type { Directories } from './directories.js';
import { distinctNames } from './matching.js';
import { channelCache, isPlain, joined, type SourceNeeds, spellingsOf } from './sources.js';
import type { ChannelSearch, Channels, FoundChannels } from './types.js';

export class ChannelService implements Channels {
  private readonly searches: Cache<ChannelList>;

  constructor(
    private readonly needs: SourceNeeds,
    private readonly directories: Directories,
  ) {
    this.searches = channelCache(needs.settings.CACHE_CHANNELFINDER_TTL_SECONDS);
  }

  async matching(pattern: string, limit: number, call: ReadOptions): ReturnType<Channels['matching']> {
    const globs = expandAlternatives(pattern);
    if (globs.some((glob) => /^[*?:]*$/.test(glob))) {
      throw invalid(
        `"${pattern}" would match every PV. Give part of the name too, as in LINAC:*:CURRENT_RB.`,
      );
    }
    const { channels, truncated } = await this.find({ names: globs, byLevel: true }, limit, call);
    const names = channels.map(({ name }) => name);
    // ChannelFinder ignores case, but to EPICS two names that differ in case are two PVs.
    const exactly = globPattern(globs, { byLevel: true, flags: '' });
    const inSameCase = names.filter((name) => exactly.test(name));
    return { names: inSameCase.length > 0 ? inSameCase : names, truncated };
  }

  async search({ query, tag, property, limit }: ChannelSearch, call: ReadOptions): Promise<FoundChannels> {
    if (!(query ?? tag ?? property)) throw invalid('Give query, tag or property.');
    const filter: ChannelQuery = { tag, property: property ? propertyFilter(property) : undefined };
    const isGlob = query !== undefined && /^\S*(?:[*?]|\{\S*,\S*\})\S*$/.test(query);
    const found =
      query === undefined || isGlob
        ? await this.find({ ...filter, names: query ? expandAlternatives(query) : undefined }, limit, call)
        : await this.findByText(query, filter, limit, call);
    if (found.channels.length > 0) return found;
    await this.checkExists('tags', tag, call);
    await this.checkExists('properties', filter.property?.name, call);
    return isGlob ? { ...found, note: 'A glob must match the whole name. Try a * at both ends.' } : found;
  }

  private get channelFinder(): ChannelFinder {
    return configured(this.needs.channelFinder, CHANNELFINDER);
  }

  private find(query: ChannelQuery, limit: number, read: ReadOptions): Promise<ChannelList> {
    return this.searches.get(JSON.stringify([query, limit]), read, (signal) =>
      this.channelFinder.find(query, limit, { signal, fresh: read.fresh }),
    );
  }

  private async findByText(
    text: string,
    filter: ChannelQuery,
    limit: number,
    read: ReadOptions,
  ): Promise<FoundChannels> {
    if (this.needs.channelFinder && isPlain(text)) {
      // Whole segments come first, so that QF1 is not crowded out by QF10 to QF19.
      const spellings = spellingsOf(text);
      const whole = spellings.flatMap((one) => [one, `${one}:*`, `*:${one}`, `*:${one}:*`]);
      const searches = [whole, spellings.map((one) => `*${one}*`)];
      const lists = await Promise.all(searches.map((names) => this.find({ ...filter, names }, limit, read)));
      if (lists.some(({ channels }) => channels.length > 0)) return cut(joined(lists), limit);
    }
    return this.findByWords(text, filter, limit, read);
  }

  private async findByWords(
    text: string,
    filter: ChannelQuery,
    limit: number,
    read: ReadOptions,
  ): Promise<FoundChannels> {
    const { catalog, gaps, failures } = await this.directories.everything({ read });
    const { items, fitsAllWords } = await catalog.searchPvs(text);
    const channels = items.filter(matcherOf(filter));
    if (failures.has('channelfinder')) throw failures.get('channelfinder');
    // The inventory lists no PVs, so without ChannelFinder an empty result proves nothing.
    if (channels.length === 0) configured(this.needs.channelFinder, CHANNELFINDER);

    const found = cut({ channels, truncated: false }, limit);
    const notes = gaps.map(({ message }) => message);
    if (channels.length > 0 && !fitsAllWords) notes.push('No PV fits every word; these fit the most.');
    if (found.channels.some(({ properties }) => properties === NOT_IN_CHANNELFINDER)) {
      notes.push("Names without properties come from the inventory's device types, and may not exist.");
    }
    const candidates = items.length === 0 ? distinctNames((await catalog.nearest(text)).devices) : [];
    if (candidates.length > 0) notes.push('No PV matches. candidates are the nearest device names.');
    return {
      ...found,
      note: notes.join(' ') || undefined,
      candidates: candidates.length > 0 ? candidates : undefined,
    };
  }

  /** ChannelFinder answers a misspelt tag or property with an empty list. */
  private async checkExists(
    kind: 'tags' | 'properties',
    name: string | undefined,
    read: ReadOptions,
  ): Promise<void> {
    if (!name) return;
    const known = await this.channelFinder.namesOf(kind, read);
    const pattern = globPattern([name]);
    if (!known || known.some((one) => pattern.test(one))) return;
    throw invalid(`"${name}" is not among ChannelFinder's ${kind}: ${listed(known, 40) || 'it has none'}.`);
  }
}

function propertyFilter(text: string): ChannelQuery['property'] {
  const [name = '', ...value] = text.split('=');
  if (!name.trim()) throw invalid('Give property as a name, or as name=value, such as iocName=ps01.');
  return { name: name.trim(), values: [value.join('=').trim() || '*'] };
}

function cut({ channels, truncated }: ChannelList, limit: number): ChannelList {
  return { channels: channels.slice(0, limit), truncated: truncated || channels.length > limit };
}

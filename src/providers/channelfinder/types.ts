import type { Checkable, ReadOptions } from '../../core/call.js';
import type { Backend } from '../../core/errors.js';

export const CHANNELFINDER: Backend = {
  code: 'channelfinder',
  label: 'ChannelFinder',
  setting: 'CHANNELFINDER_BASE_URL',
};

export interface Channel {
  name: string;
  owner?: string;
  properties: Readonly<Record<string, string>>;
  tags: readonly string[];
}

/** Values are globs over the whole text: `*`, `?`, and a backslash to escape. All parts must match. */
export interface ChannelQuery {
  /** Any of these. */
  names?: readonly string[];
  tag?: string;
  /** With any of the values. */
  property?: { name: string; values: readonly string[] };
  /** `*` and `?` in `names` stay within one `:` level, and `**` crosses levels. */
  byLevel?: boolean;
}

export interface ChannelList {
  /** Sorted by name. */
  channels: Channel[];
  /** More channels match than were returned. */
  truncated: boolean;
}

export interface ChannelFinder extends Checkable {
  /** Versions up to 4.7.0 match case-sensitively; later ones ignore case. */
  find(query: ChannelQuery, limit: number, options: ReadOptions): Promise<ChannelList>;
  /** The tags or properties that exist, if it lists them. A query for any other is answered with an empty list. */
  namesOf(kind: 'tags' | 'properties', options: ReadOptions): Promise<string[] | undefined>;
}

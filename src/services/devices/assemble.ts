// Puts devices together from ChannelFinder's channels and the inventory's entries.
import { unique } from '../../core/collections.js';
import { inSlices } from '../../core/slices.js';
import type { Channel } from '../../providers/channelfinder/types.js';
import { textsOf } from '../../providers/inventory/fields.js';
import type { InventoryDevice, Ioc } from '../../providers/inventory/types.js';
import { prefixOf } from './conventions.js';
import type { DeviceTypes } from './device-types.js';
import { type InventoryIndex, namesOf } from './inventory-index.js';
import { classify, guessPvs, type ListedPv } from './roles.js';
import type { Device } from './types.js';

interface Draft {
  channels: Channel[];
  entry?: InventoryDevice;
  /** ChannelFinder's `device` property. */
  label?: string;
  /** For a device that is known only by how its PVs are named. */
  prefix?: string;
}

/** A device with what it was made from. */
export interface KnownDevice extends Device {
  from: Draft;
}

export class Assembler {
  constructor(
    private readonly types: DeviceTypes,
    private readonly inventory: InventoryIndex,
  ) {}

  /** The devices of `entries`, in their order, then any others that `channels` belong to. */
  async devices(channels: readonly Channel[], entries: readonly InventoryDevice[]): Promise<KnownDevice[]> {
    const drafts = new Map<InventoryDevice | string, Draft>(
      entries.map((entry) => [entry, { entry, channels: [] }]),
    );
    const isAlias = aliasTest(channels);
    await inSlices(channels, (channel) => {
      if (!isAlias(channel)) this.draftFor(channel, drafts).channels.push(channel);
    });

    // An entry whose channels went to labelled devices is not an empty device beside them.
    const withChannels = [...drafts.values()].filter((draft) => draft.channels.length > 0);
    const filled = new Set(withChannels.map(({ entry }) => entry));
    const devices: KnownDevice[] = [];
    await inSlices(drafts.values(), (draft) => {
      if (draft.channels.length > 0 || !filled.has(draft.entry)) devices.push(this.device(draft));
    });
    return devices;
  }

  device(draft: Draft): KnownDevice {
    const { channels, entry, label } = draft;
    const properties = mergedProperties(channels);
    const prefix = devicePrefix(draft);
    // Several labelled devices can share an IOC's entry, and then none of them goes by its name.
    const own = label && entry?.isWholeIoc ? undefined : entry;
    const name = label ?? entry?.name ?? shortName(prefix ?? '');
    const identity = {
      name,
      prefix,
      kinds: present([properties.deviceClass, entry?.devgroup, entry?.devtype, entry?.devfunc]),
    };
    const listed =
      channels.length > 0 || entry?.isWholeIoc ? channels.map(listedPv) : guessPvs(identity, this.types);
    const { pvs, pairs, keyPvs, primaryPv } = classify(identity, listed, this.types);
    return {
      name,
      prefix,
      kinds: identity.kinds,
      pvs,
      pairs,
      keyPvs,
      primaryPv,
      aliases: present([own?.name, own?.alias, ...(own?.otherNames ?? [])]).filter((text) => text !== name),
      deviceClass: properties.deviceClass ?? entry?.devgroup,
      description: own?.description ?? properties.description,
      zones: unique([...(entry?.zones ?? []), ...textsOf(properties.zone)]),
      ioc: this.iocOf(properties, entry),
      podName: properties.k8sPod,
      argocdApp: properties.argocdApp,
      gitRepo: properties.gitRepo,
      rack: properties.rack,
      owner: properties.owner ?? channels[0]?.owner,
      networkLocation: properties.networkLocation,
      documentationRefs: present([properties.docRef, own?.asset]),
      tags: unique(channels.filter(({ tags }) => tags.length > 0).flatMap(({ tags }) => tags)),
      properties,
      directories: present([channels[0] && 'channelfinder', entry && 'inventory'] as const),
      from: draft,
    };
  }

  private draftFor(channel: Channel, drafts: Map<InventoryDevice | string, Draft>): Draft {
    const { device, recordType } = channel.properties;
    const label = device || undefined;
    const owner = this.inventory.owning(channel.name, iocNameOf(channel.properties));
    const entry = label ? this.entryCalled(label, owner, channel) : owner;
    if (entry) {
      const draft = drafts.getOrInsertComputed(entry, (): Draft => ({ entry, channels: [] }));
      draft.label ??= label;
      return draft;
    }
    if (label)
      return drafts.getOrInsertComputed(`label ${label}`, () => ({ label, entry: owner, channels: [] }));
    const prefix = prefixOf(channel.name, recordType);
    return drafts.getOrInsertComputed(`prefix ${prefix}`, () => ({ prefix, channels: [] }));
  }

  /** The entry that is the same device as `label`. Names repeat across IOCs, so the name alone is not enough. */
  private entryCalled(
    label: string,
    owner: InventoryDevice | undefined,
    channel: Channel,
  ): InventoryDevice | undefined {
    if (owner && !owner.isWholeIoc) {
      return owner.name === label || namesOf(owner).includes(label.toLowerCase()) ? owner : undefined;
    }
    const iocName = iocNameOf(channel.properties)?.toLowerCase();
    const entries = this.inventory
      .named(label)
      .filter(({ ioc }) => !ioc || !iocName || ioc.name.toLowerCase() === iocName);
    return entries.length === 1 ? entries[0] : undefined;
  }

  private iocOf(properties: Channel['properties'], entry: InventoryDevice | undefined): Ioc | undefined {
    const name = iocNameOf(properties);
    const unlisted = name ? { name, disabled: false, addresses: [] } : undefined;
    const ioc = this.inventory.ioc(name ?? '') ?? entry?.ioc ?? unlisted;
    return ioc && properties.k8sNamespace ? { ...ioc, namespace: properties.k8sNamespace } : ioc;
  }
}

/** An alias is a second channel for the same record. It counts only when the record itself is not among them. */
function aliasTest(channels: readonly Channel[]): (channel: Channel) => boolean {
  const targets = new Set(channels.map(({ properties }) => properties.alias));
  const records = new Set(channels.filter(({ name }) => targets.has(name)).map(({ name }) => name));
  return ({ name, properties }) => records.has(properties.alias ?? '') && !records.has(name);
}

function present<Item>(items: readonly (Item | undefined)[]): Item[] {
  return unique(items.filter((item): item is Item => Boolean(item)));
}

/** For an IOC that has no name, recsync records the TCP port of its connection. */
function iocNameOf({ iocName }: Channel['properties']): string | undefined {
  return iocName && !/^\d+$/.test(iocName) ? iocName : undefined;
}

function isInactive({ properties }: Channel): boolean {
  return properties.pvStatus === 'Inactive';
}

/** The last wins, except that a removed PV, which stays listed, must not name the IOC that it once had. */
function mergedProperties(channels: readonly Channel[]): Channel['properties'] {
  const merged = {};
  const inOrder = [...channels.filter(isInactive), ...channels.filter((channel) => !isInactive(channel))];
  for (const { properties } of inOrder) Object.assign(merged, properties);
  return merged;
}

function listedPv(channel: Channel): ListedPv {
  const { name, properties } = channel;
  const { recordType } = properties;
  return { name, guessed: false, recordType, iocName: iocNameOf(properties), inactive: isInactive(channel) };
}

function devicePrefix({ channels, entry, label, prefix }: Draft): string | undefined {
  const [first] = channels;
  if (prefix || !first) return prefix ?? entry?.prefix;
  const ofEntry = label && entry?.isWholeIoc ? undefined : entry?.prefix;
  if (ofEntry && channels.some(({ name }) => name.startsWith(ofEntry))) return ofEntry;
  return (label && upToSegment(first.name, label)) || prefixOf(first.name, first.properties.recordType);
}

/** `SR:QF12:I` up to QF12 is `SR:QF12`. */
function upToSegment(pvName: string, segment: string): string | undefined {
  const start = `:${pvName}:`.indexOf(`:${segment}:`);
  return start < 0 ? undefined : pvName.slice(0, start + segment.length);
}

/** `LINAC:QF12` is called QF12, while `LINAC:QF:12` and `SR:C01-MG{PS:QH1A}` have no shorter name. */
function shortName(prefix: string): string {
  return /(?:^|:)([a-z][\w-]+)$/i.exec(prefix)?.[1] ?? prefix;
}

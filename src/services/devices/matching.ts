// The steps by which a name finds its device among what the directories said. Case never matters.
import { unique } from '../../core/collections.js';
import type { Channel } from '../../providers/channelfinder/types.js';
import type { KnownDevice } from './assemble.js';
import { isSignal, prefixOf } from './conventions.js';
import type { Answers } from './directories.js';
import { namesOf } from './inventory-index.js';
import { iocNamesFor } from './sources.js';

/** Enough to show that a segment such as LINAC is no device. */
const MAX_ENTRIES_FOR_A_SEGMENT = 50;

export class Matcher {
  private readonly lowerName: string;

  private constructor(
    private readonly name: string,
    readonly answers: Answers,
    readonly devices: readonly KnownDevice[],
  ) {
    this.lowerName = name.toLowerCase();
  }

  static async of(name: string, answers: Answers): Promise<Matcher> {
    const { inventory, channels, assembler } = answers;
    const entries = unique(
      [inventory.named(name), ...iocNamesFor(name).map((ioc) => inventory.onIoc(ioc))].flat(),
    );
    return new Matcher(name, answers, await assembler.devices(channels, entries));
  }

  /** ChannelFinder's `device` property, then the inventory's names and aliases. */
  byName(): KnownDevice[] {
    const labelled = this.devices.filter(({ from }) => from.label?.toLowerCase() === this.lowerName);
    const named = this.devices.filter(
      ({ from, aliases }) =>
        from.label?.toLowerCase().endsWith(`:${this.lowerName}`) ||
        aliases.some((alias) => alias.toLowerCase() === this.lowerName) ||
        (from.entry &&
          !(from.label && from.entry.isWholeIoc) &&
          namesOf(from.entry).includes(this.lowerName)),
    );
    const found = withoutStoppedTwins(labelled.length > 0 ? labelled : named);
    const inSameCase = found.filter(({ name }) => name === this.name);
    const differInCaseOnly = found.every(({ name }) => name.toLowerCase() === this.lowerName);
    return inSameCase.length > 0 && differInCaseOnly ? inSameCase : found;
  }

  /** The channel of that very name, unless it is also the prefix of others, as a motor record is. */
  channel(): Channel | undefined {
    const { channels } = this.answers;
    if (channels.some(({ name }) => name.toLowerCase().startsWith(`${this.lowerName}:`))) return undefined;
    return (
      channels.find(({ name }) => name === this.name) ??
      channels.find(({ name }) => name.toLowerCase() === this.lowerName)
    );
  }

  /** A whole segment of PV names, so that QF1 is not QF12. `separators` is the inside of a character class. */
  bySegment(separators: string): KnownDevice[] {
    const edge = `[${separators}]`;
    const upToSegment = new RegExp(`^(?:.*?${edge})??${RegExp.escape(this.name)}(?=${edge}|$)`, 'i');
    const { channels, inventory, assembler } = this.answers;
    const deviceOfPv = new Map(
      this.devices.flatMap((device) => device.pvs.map(({ name }) => [name, device])),
    );
    const byHead = Map.groupBy(channels, ({ name }) => upToSegment.exec(name)?.[0]);

    const found = [...byHead].flatMap(([head, under]) => {
      if (head === undefined) return [];
      const owners = unique(under.flatMap(({ name }) => deviceOfPv.get(name) ?? []));
      return this.devicesUnder(head, under, owners);
    });
    const taken = new Set(found.map(({ from }) => from.entry));
    const entries = inventory.entries
      .filter((entry) => entry.prefix && upToSegment.test(entry.prefix) && !taken.has(entry))
      .slice(0, MAX_ENTRIES_FOR_A_SEGMENT);
    return withoutStoppedTwins(
      unique([...found, ...entries.map((entry) => assembler.device({ entry, channels: [] }))]),
    );
  }

  /** An IOC's or pod's name. Its housekeeping PVs do not count as a device beside the listed ones. */
  byIoc(): KnownDevice[] {
    const devices = onIoc(this.devices, this.name);
    return devices.some(isListed) ? devices.filter(isListed) : devices;
  }

  /**
   * The devices that a segment stands for: those that own its channels or, where PV names alone have split one
   * device into several, one device of them all.
   * @param head the channels' names up to the segment's end
   */
  private devicesUnder(head: string, channels: Channel[], owners: KnownDevice[]): KnownDevice[] {
    const [owner, another] = owners;
    const isWithinOne = !another && !owner?.from.entry?.isWholeIoc && owner?.prefix?.startsWith(head);
    if (isWithinOne || owners.some(isListed) || !this.headsOneDevice(head, channels)) return owners;
    const isOnlyASignal = isSignal(this.name) && head !== prefixOf(channels[0]?.name ?? '');
    return isOnlyASignal ? [] : [this.answers.assembler.device({ prefix: head, channels })];
  }

  /** `SR:QF12` heads one device even as `SR:QF12:PS:I` and `SR:QF12:COIL:T`, but `SR01` does not as `SR01:QF12:I`. */
  private headsOneDevice(head: string, channels: readonly Channel[]): boolean {
    const below = channels.map(({ name, properties }) =>
      prefixOf(name, properties.recordType).slice(head.length),
    );
    return below.includes('') || (/\d/.test(this.name) && !below.some((part) => /\d/.test(part)));
  }
}

/** True when a directory names it as a device, rather than its PV names suggesting one. */
export function isListed({ from }: KnownDevice): boolean {
  return from.label !== undefined || (from.entry !== undefined && !from.entry.isWholeIoc);
}

/** The devices of the first IOC that has any. Each of `names` is an IOC's, or else its pod's. */
export function onIoc(devices: readonly KnownDevice[], ...names: string[]): KnownDevice[] {
  for (const iocName of unique(names.flatMap((name) => iocNamesFor(name.toLowerCase())))) {
    const fits = (own: string | undefined): boolean =>
      own?.length === iocName.length && own.toLowerCase() === iocName;
    const found = devices.filter(
      ({ ioc, podName, properties }) => fits(ioc?.name) || fits(podName) || fits(properties.iocName),
    );
    if (found.length > 0) return found;
  }
  return [];
}

/** A device that was moved is often still listed under its old, disabled IOC. */
export function withoutStoppedTwins(devices: readonly KnownDevice[]): KnownDevice[] {
  const served = new Set(devices.filter(({ ioc }) => !ioc?.disabled).map(({ prefix }) => prefix));
  return devices.filter(({ ioc, prefix }) => !ioc?.disabled || !prefix || !served.has(prefix));
}

/** For each device, a name that tells it from the others and that resolves to it. */
export function distinctNames(devices: readonly KnownDevice[]): string[] {
  const names = Map.groupBy(devices, ({ name }) => name.toLowerCase());
  const prefixes = Map.groupBy(devices, ({ prefix }) => prefix);
  return devices.map(({ name, prefix, ioc }) => {
    if (names.get(name.toLowerCase())?.length === 1) return name;
    return prefix && prefixes.get(prefix)?.length === 1 ? prefix : [ioc?.name ?? [], name].flat().join('/');
  });
}

// The inventory as a list that can be filtered and paged.
import type { ReadOptions } from '../../core/call.js';
import { unique } from '../../core/collections.js';
import { configured, invalid, messageOf } from '../../core/errors.js';
import { countThatFit } from '../../core/json.js';
import { redactText } from '../../core/redaction.js';
import { counted, listed } from '../../core/text.js';
import { EVERY_ZONE } from '../../providers/inventory/fields.js';
import {
  type Beamline,
  type BeamlineFile,
  INVENTORY,
  type InventoryDevice,
} from '../../providers/inventory/types.js';
import { type DeviceTypes, keyPvsOf } from './device-types.js';
import type { Directories } from './directories.js';
import { distinctNames } from './matching.js';
import type { SourceNeeds } from './sources.js';

/** Without a limit, a page holds as many devices as fit in an ordinary result. */
const PAGE_BYTES = 21_000;
const MAX_NOTES = 8;

interface BeamlineQuery extends BeamlineFile {
  query?: string;
  devgroup?: string;
  devfunc?: string;
  zone?: string;
  workspace?: string;
  limit?: number;
  offset: number;
}

interface BeamlineDevice {
  name: string;
  /** What its PVs call it, when `name` is its alias. */
  inventory_name?: string;
  ioc_name: string | null;
  iocprefix: string | null;
  pv_prefix: string | null;
  devgroup: string | null;
  devtype: string | null;
  devfunc: string | null;
  zones: string[];
  geo: string | number | null;
  asset: string | null;
  opi: string | null;
  template: string | null;
  key_pvs: Record<string, string>;
  description?: string;
  /** Its IOC is stopped on purpose. */
  disabled?: true;
  workspace?: string;
  link?: string;
}

export interface BeamlinePage {
  source: Beamline['source'];
  /** Of all pages. */
  device_count: number;
  next_offset?: number;
  truncated?: string;
  notes?: string[];
  devices: BeamlineDevice[];
}

interface Selection {
  source: Beamline['source'];
  entries: InventoryDevice[];
  notes: string[];
}

export class BeamlineList {
  constructor(
    private readonly needs: SourceNeeds,
    private readonly directories: Directories,
    private readonly types: DeviceTypes,
  ) {}

  async page(query: BeamlineQuery, read: ReadOptions): Promise<BeamlinePage> {
    const { source, entries, notes } = await this.select(query, read);
    const { offset, limit } = query;
    const show = (entry: InventoryDevice): BeamlineDevice => this.shown(entry);
    const remaining = entries.slice(offset);
    const count = limit ?? Math.max(1, countThatFit(remaining, PAGE_BYTES, show));
    const devices = remaining.slice(0, count).map(show);
    const next = offset + devices.length;
    const rest = next < entries.length && {
      next_offset: next,
      truncated: `Devices ${offset + 1} to ${next} of ${entries.length}. Pass offset=${next} for more, or filter.`,
    };
    return {
      source,
      device_count: entries.length,
      ...rest,
      notes: notes.length > 0 ? notes : undefined,
      devices,
    };
  }

  private async select(query: BeamlineQuery, read: ReadOptions): Promise<Selection> {
    const { sources } = this.directories;
    const fromYaml = async (): Promise<Selection> =>
      this.filter(await configured(this.needs.inventory, INVENTORY).read(read, query), query);
    if (query.workspace && !sources.usesHub) {
      throw invalid('workspace needs INVENTORY_BACKEND=knowledge_hub.');
    }
    if (!sources.usesHub || (query.repo ?? query.path ?? query.ref)) return fromYaml();

    const fromHub = await this.filter(await sources.hubBeamline(query.workspace, read), query);
    if (fromHub.entries.length > 0 || !this.needs.inventory) return fromHub;
    try {
      const yaml = await fromYaml();
      const reason = 'Nothing in the Knowledge Hub matched, so the beamline file answered.';
      return { ...yaml, notes: unique([reason, ...fromHub.notes, ...yaml.notes]) };
    } catch (error) {
      read.signal?.throwIfAborted();
      return {
        ...fromHub,
        notes: [...fromHub.notes, `The beamline file could not be read either. ${messageOf(error)}`],
      };
    }
  }

  private async filter(
    beamline: Beamline,
    { query, devgroup, devfunc, zone }: BeamlineQuery,
  ): Promise<Selection> {
    const notes = beamline.notes.slice(0, MAX_NOTES);
    const unshown = beamline.notes.length - notes.length;
    if (unshown > 0) notes.push(`${counted(unshown, 'more note')} on the inventory.`);
    const fitting = query ? await this.fitting(beamline, query, notes) : beamline.devices;
    const matching = fitting.filter(
      (entry) =>
        (!devgroup || entry.devgroup === devgroup) &&
        (!devfunc || entry.devfunc === devfunc) &&
        (!zone || entry.zones.includes(zone) || entry.zones.includes(EVERY_ZONE)),
    );
    const bare = matching.filter(({ isWholeIoc }) => isWholeIoc && !query).map(({ name }) => name);
    if (bare.length > 0) {
      notes.push(`Not counted, ${counted(bare.length, 'IOC')} with no devices listed: ${listed(bare)}.`);
    }
    notes.push(
      ...unknownValue(beamline, 'devgroup', devgroup),
      ...unknownValue(beamline, 'devfunc', devfunc),
      ...unknownValue(beamline, 'zones', zone),
    );
    return {
      source: beamline.source,
      entries: matching.filter((entry) => query || !entry.isWholeIoc),
      notes,
    };
  }

  private async fitting(beamline: Beamline, words: string, notes: string[]): Promise<InventoryDevice[]> {
    const catalog = await this.directories.catalogOf(beamline);
    const { items, fitsAllWords } = await catalog.search(words);
    if (items.length === 0) {
      const nearest = distinctNames((await catalog.nearest(words)).devices);
      if (nearest.length > 0) notes.push(`No device matches. The nearest names are ${listed(nearest)}.`);
    } else if (!fitsAllWords) notes.push('No device fits every word; these fit the most.');
    return items.flatMap(({ from }) => from.entry ?? []);
  }

  private shown(entry: InventoryDevice): BeamlineDevice {
    const { name, alias, prefix, ioc, devgroup, devtype, devfunc } = entry;
    const kinds = [devgroup, devtype, devfunc].flatMap((kind) => kind ?? []);
    const keyPvs = prefix && !entry.isWholeIoc ? keyPvsOf(this.types.of({ name, prefix, kinds })) : [];
    return {
      name: alias ?? name,
      inventory_name: alias && name,
      ioc_name: ioc?.name ?? null,
      iocprefix: entry.iocprefix ?? null,
      pv_prefix: prefix ?? null,
      devgroup: devgroup ?? null,
      devtype: devtype ?? null,
      devfunc: devfunc ?? null,
      zones: entry.zones,
      geo: entry.geo ?? null,
      asset: entry.asset ? redactText(entry.asset) : null,
      opi: entry.opi ?? null,
      template: ioc?.template ?? null,
      key_pvs: Object.fromEntries(keyPvs.map(({ key, suffix }) => [key, prefix + suffix])),
      description: entry.description && redactText(entry.description),
      disabled: ioc?.disabled || undefined,
      workspace: entry.workspace,
      link: entry.link,
    };
  }
}

/** The filters are exact, so a value that no device has is most likely misspelt. */
function unknownValue(beamline: Beamline, field: 'devgroup' | 'devfunc' | 'zones', value?: string): string[] {
  if (!value) return [];
  const known = unique(beamline.devices.flatMap((entry) => entry[field] ?? []));
  if (known.includes(value) || known.length === 0) return [];
  return [`No device has "${value}" as its ${field}. In use: ${listed(known.sort(), 30)}.`];
}

import { addUnder } from '../../core/collections.js';
import { inSlices } from '../../core/slices.js';
import type { Beamline, InventoryDevice, Ioc } from '../../providers/inventory/types.js';

const indexes = new WeakMap<Beamline, Promise<InventoryIndex>>();

/** A beamline's entries by name, IOC and PV prefix. Names are matched in any case. */
export class InventoryIndex {
  static readonly EMPTY = new InventoryIndex([], []);

  private readonly byName = new Map<string, InventoryDevice[]>();
  private readonly byIoc = new Map<string, InventoryDevice[]>();
  private readonly byPrefix = new Map<string, InventoryDevice[]>();

  private constructor(
    readonly entries: readonly InventoryDevice[],
    /** What was left out of `entries`. */
    readonly notes: readonly string[],
  ) {}

  static of(beamline: Beamline): Promise<InventoryIndex> {
    return indexes.getOrInsertComputed(beamline, async () => {
      const index = new InventoryIndex(beamline.devices, beamline.notes);
      await inSlices(beamline.devices, (entry) => {
        addUnder(index.byName, namesOf(entry), entry);
        if (entry.ioc) addUnder(index.byIoc, [entry.ioc.name.toLowerCase()], entry);
        if (entry.prefix) addUnder(index.byPrefix, [entry.prefix], entry);
      });
      return index;
    });
  }

  named(name: string): readonly InventoryDevice[] {
    return this.byName.get(name.toLowerCase()) ?? [];
  }

  onIoc(iocName: string): readonly InventoryDevice[] {
    return this.byIoc.get(iocName.toLowerCase()) ?? [];
  }

  ioc(name: string): Ioc | undefined {
    return this.onIoc(name)[0]?.ioc;
  }

  /** The entry with the longest prefix of the PV's name. */
  owning(pvName: string, iocName?: string): InventoryDevice | undefined {
    if (this.byPrefix.size === 0) return undefined;
    const ioc = iocName ? this.ioc(iocName) : undefined;
    for (let end = pvName.length; end > 0; end--) {
      const endsSegment = end === pvName.length || pvName[end] === ':' || pvName[end] === '.';
      if (!endsSegment) continue;
      // An IOC's prefix can be as short as the beamline's, and then it must not claim other IOCs' PVs.
      const entries = this.byPrefix
        .get(pvName.slice(0, end))
        ?.filter((entry) => !entry.isWholeIoc || !iocName || entry.ioc === ioc);
      const entry = entries?.find((one) => !one.ioc?.disabled && (!ioc || one.ioc === ioc)) ?? entries?.[0];
      if (entry) return entry;
    }
    return undefined;
  }
}

/** In lower case. `ioc/name` tells apart two entries that share both name and prefix. */
export function namesOf({ name, alias, otherNames, prefix, ioc, isWholeIoc }: InventoryDevice): string[] {
  const names = [name, alias, ...otherNames, isWholeIoc ? undefined : prefix, ioc && `${ioc.name}/${name}`];
  return names.filter((text) => text !== undefined).map((text) => text.toLowerCase());
}

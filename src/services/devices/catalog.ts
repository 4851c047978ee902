// Every device of the facility, with the indexes for forgiving lookup. Each index is built on first use.
import { unique } from '../../core/collections.js';
import { inSlices } from '../../core/slices.js';
import { lazily } from '../../core/waiting.js';
import type { Channel } from '../../providers/channelfinder/types.js';
import type { KnownDevice } from './assemble.js';
import { NameIndex } from './name-index.js';
import { parseQuestion, type Ranking, rank, WordIndex } from './word-index.js';

/** A name this close is likelier a typo than a description. */
const TYPO_EDITS = 1;
const MAX_NEAREST = 8;

/** The properties of a PV that is only expected from its device's type. */
export const NOT_IN_CHANNELFINDER: Channel['properties'] = {};

interface PvTable {
  channels: Channel[];
  /** For each channel, its position among the devices and among the distinct signals. */
  deviceOf: number[];
  signalOf: number[];
  signals: WordIndex;
}

export class Catalog {
  readonly devices: readonly KnownDevice[];
  private readonly names = lazily(() => NameIndex.of(this.devices));
  private readonly words = lazily(() => WordIndex.of(this.devices.map(describe)));
  private readonly pvs = lazily(() => tabulatePvs(this.devices));

  constructor(devices: readonly KnownDevice[]) {
    const namesakes = Map.groupBy(devices, ({ name }) => name);
    // Devices that were named after their PVs, and got the same name, go by their whole prefixes.
    this.devices = devices.map((device) =>
      device.from.prefix && namesakes.get(device.name)?.length !== 1
        ? { ...device, name: device.from.prefix }
        : device,
    );
  }

  async spelled(text: string): Promise<KnownDevice[]> {
    return (await this.names()).fitting(text);
  }

  /** What `text` may have meant, likeliest first. `meansDevice` when it is a slip, or only leaves words out. */
  async nearest(text: string): Promise<{ devices: KnownDevice[]; meansDevice: boolean }> {
    const near = (await this.names()).near(text);
    const typos = near.filter(({ edits }) => edits <= TYPO_EDITS).map(({ device }) => device);
    const { items, fitsAllWords } = await this.described(text);
    const byWords = items.slice(0, MAX_NEAREST);
    const likeliest = fitsAllWords && /\s/.test(text) ? [...byWords, ...typos] : [...typos, ...byWords];
    const devices = unique([...likeliest, ...near.slice(0, 2 * MAX_NEAREST).map(({ device }) => device)]);
    return { devices: devices.slice(0, MAX_NEAREST), meansDevice: typos.length > 0 || fitsAllWords };
  }

  /** By spelling, else by plain words. */
  async search(text: string): Promise<Ranking<KnownDevice>> {
    const [spelled, described] = await Promise.all([this.spelled(text), this.described(text)]);
    if (spelled.length === 0) return described;
    return {
      items: unique([...spelled, ...(described.fitsAllWords ? described.items : [])]),
      fitsAllWords: true,
    };
  }

  /** Each word may fit the PV's device or its own signal: "linac quad current". */
  async searchPvs(text: string): Promise<Ranking<Channel>> {
    const spelled = await this.spelled(text);
    if (spelled.length > 0) return { items: spelled.flatMap(channelsOf), fitsAllWords: true };
    const [words, { channels, deviceOf, signalOf, signals }] = await Promise.all([this.words(), this.pvs()]);
    const question = parseQuestion(text, (number) => words.has(number) || signals.has(number));
    return rank(channels, question, (phrase) => {
      const [ofDevices, ofSignals] = [words.weights(phrase), signals.weights(phrase)];
      return new Float32Array(channels.length).map((_zero, position) =>
        Math.max(ofDevices[deviceOf[position] ?? 0] ?? 0, ofSignals[signalOf[position] ?? 0] ?? 0),
      );
    });
  }

  private async described(text: string): Promise<Ranking<KnownDevice>> {
    const words = await this.words();
    const question = parseQuestion(text, (number) => words.has(number));
    return rank(this.devices, question, (phrase) => words.weights(phrase));
  }
}

/** One fact a line, so that a number stays with its own word. */
function describe(device: KnownDevice): string {
  const { name, prefix, aliases, kinds, zones, description, primaryPv, from } = device;
  const recordDesc = from.channels.find((channel) => channel.name === primaryPv)?.properties.recordDesc;
  return [name, prefix, ...aliases, ...kinds, ...zones, description ?? recordDesc].join('\n');
}

/** In the order of its `pvs`. A device that only the inventory knows has its type's PVs. */
function channelsOf({ from, pvs }: KnownDevice): Channel[] {
  return from.channels.length > 0
    ? from.channels
    : pvs.map(({ name }) => ({ name, properties: NOT_IN_CHANNELFINDER, tags: [] }));
}

async function tabulatePvs(devices: readonly KnownDevice[]): Promise<PvTable> {
  const table: Omit<PvTable, 'signals'> = { channels: [], deviceOf: [], signalOf: [] };
  const signals = new Map<string, number>();
  await inSlices(devices, (device, position) => {
    const { name, prefix = '', pvs } = device;
    for (const [index, channel] of channelsOf(device).entries()) {
      const signal = channel.name.startsWith(prefix) ? channel.name.slice(prefix.length) : channel.name;
      const role = pvs[index]?.role;
      // Without the device's name, most descriptions repeat.
      const text = [signal, role, channel.properties.recordDesc?.replace(name, '')].join('\n');
      table.channels.push(channel);
      table.deviceOf.push(position);
      table.signalOf.push(signals.getOrInsertComputed(text, () => signals.size));
    }
  });
  return { ...table, signals: await WordIndex.of([...signals.keys()]) };
}

// Asks both directories at once. One that fails or hangs becomes a gap, and never costs the other its answer.
import type { ReadOptions } from '../../core/call.js';
import { collectGarbageSooner } from '../../core/engine.js';
import { BackendError, failureOf, messageOf } from '../../core/errors.js';
import { TIMED_OUT, within } from '../../core/waiting.js';
import { CHANNELFINDER, type Channel, type ChannelList } from '../../providers/channelfinder/types.js';
import { type Beamline, INVENTORY } from '../../providers/inventory/types.js';
import { Assembler } from './assemble.js';
import { Catalog } from './catalog.js';
import type { DeviceTypes } from './device-types.js';
import { InventoryIndex } from './inventory-index.js';
import type { Sources } from './sources.js';
import type { DirectoryGap, DirectoryName } from './types.js';

/** How long a diagnosis waits for a directory. */
export const BRIEF_WAIT_MS = 1000;
/** For one that timed out and has not answered since. */
const SECOND_WAIT_MS = 150;
const BACKENDS = { channelfinder: CHANNELFINDER, inventory: INVENTORY };
const MANY_CHANNELS = 20_000;
const MANY_DEVICES = 2000;
const NO_CHANNELS: readonly Channel[] = [];

/** What the directories said. */
export interface Answers {
  channels: readonly Channel[];
  inventory: InventoryIndex;
  assembler: Assembler;
  gaps: DirectoryGap[];
  /** The errors of those that gave nothing. */
  failures: Map<DirectoryName, unknown>;
}

export interface Everything extends Answers {
  catalog: Catalog;
}

export interface Asking {
  read: ReadOptions;
  /** Without it, each directory gets its full timeout. */
  waitMs?: number;
  /** What they said earlier in the same call. One that failed then is not asked again. */
  earlier?: Answers;
}

export class Directories {
  private readonly catalogs = new WeakMap<readonly Channel[], WeakMap<InventoryIndex, Promise<Catalog>>>();

  constructor(
    readonly sources: Sources,
    private readonly types: DeviceTypes,
  ) {}

  async ask(asking: Asking, findChannels: (read: ReadOptions) => Promise<ChannelList>): Promise<Answers> {
    const failures = new Map(asking.earlier?.failures);
    const [list, beamline] = await Promise.all([
      this.askOne('channelfinder', asking, failures, findChannels),
      this.askOne('inventory', asking, failures, (read) => this.sources.beamline(read)),
    ]);
    const gaps = [...failures].map(([directory, error]) => ({
      directory,
      failure: failureOf(error),
      message: messageOf(error),
    }));
    if (list?.truncated) {
      const message = `Only the first ${list.channels.length} matching channels of ChannelFinder were read.`;
      gaps.push({ directory: 'channelfinder', failure: 'error', message });
    }
    if (beamline && !beamline.complete) {
      gaps.push({ directory: 'inventory', failure: 'error', message: beamline.notes.join(' ') });
    }
    const inventory = beamline ? await InventoryIndex.of(beamline) : InventoryIndex.EMPTY;
    const assembler = new Assembler(this.types, inventory);
    return { channels: list?.channels ?? NO_CHANNELS, inventory, assembler, gaps, failures };
  }

  /** Everything that the directories hold. It is put together again only when one of them has changed. */
  async everything(asking: Asking): Promise<Everything> {
    const answers = await this.ask(asking, (read) => this.sources.allChannels(read));
    return { ...answers, catalog: await this.catalog(answers.channels, answers.inventory) };
  }

  async catalogOf(beamline: Beamline): Promise<Catalog> {
    return this.catalog(NO_CHANNELS, await InventoryIndex.of(beamline));
  }

  /** True when there is no directory, or each timed out the last time that it was asked. */
  get areAllSilent(): boolean {
    return this.sources.directories.every((directory) => this.sources.silent.has(directory));
  }

  /** True when a directory that was given up on has answered after all. */
  hasLateAnswer(gaps: readonly DirectoryGap[]): boolean {
    return gaps.some(
      ({ directory, failure }) => failure === 'timeout' && !this.sources.silent.has(directory),
    );
  }

  private catalog(channels: readonly Channel[], inventory: InventoryIndex): Promise<Catalog> {
    const byInventory = this.catalogs.getOrInsertComputed(channels, () => new WeakMap());
    return byInventory.getOrInsertComputed(inventory, async () => {
      if (channels.length > MANY_CHANNELS || inventory.entries.length > MANY_DEVICES) collectGarbageSooner();
      const devices = await new Assembler(this.types, inventory).devices(channels, inventory.entries);
      return new Catalog(devices);
    });
  }

  private async askOne<Answer>(
    directory: DirectoryName,
    { read, waitMs: firstWaitMs, earlier }: Asking,
    failures: Answers['failures'],
    load: (read: ReadOptions) => Promise<Answer>,
  ): Promise<Answer | undefined> {
    if (!this.sources.directories.includes(directory) || failures.has(directory)) return undefined;
    const waitMs = firstWaitMs && this.sources.silent.has(directory) ? SECOND_WAIT_MS : firstWaitMs;
    try {
      const work = load(read);
      const answer = await (waitMs ? within(waitMs, work) : work);
      if (answer !== TIMED_OUT) return answer;
      const backend = BACKENDS[directory];
      throw new BackendError(backend, 'timeout', `${backend.label} did not answer within ${waitMs} ms.`);
    } catch (error) {
      read.signal?.throwIfAborted();
      // One that has just answered is not hung: it only has much to send.
      if (failureOf(error) === 'timeout' && !earlier) this.sources.silent.add(directory);
      failures.set(directory, error);
      return undefined;
    }
  }
}

export function throwAnyFailure({ failures }: Answers): void {
  for (const error of failures.values()) throw error;
}

export function noDirectory(): BackendError {
  const message = `No directory of devices is configured. Set ${CHANNELFINDER.setting} or ARGUS_INVENTORY_PATH.`;
  return new BackendError(CHANNELFINDER, 'unconfigured', message);
}

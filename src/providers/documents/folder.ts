// Lists the manuals in a tree of folders, and hears when the tree changes.
import { type FSWatcher, readdirSync, statSync, watch } from 'node:fs';
import { join, posix } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { messageOf, systemCodeOf } from '../../core/errors.js';
import { type Format, formatOf } from './formats.js';

const MAX_ENTRIES = 200_000;
const MAX_WATCHED_FOLDERS = 1000;
/** Searches are answered after this many entries. The calls between are synchronous, which is much cheaper. */
const ENTRIES_AT_ONCE = 100;

export interface Manual {
  format: Format;
  size: number;
  /** Differs whenever the content or the permissions may. */
  version: string;
}

interface FolderContents {
  /** By path below the root. */
  manuals: Map<string, Manual>;
  /** The reason for each path that could not be looked at. */
  unreadable: Map<string, string>;
}

interface Walk extends FolderContents {
  /** The identities of the folders seen, because a link may lead in a circle. */
  folders: Set<string>;
  entryCount: number;
}

export function reasonOf(error: unknown): string {
  return systemCodeOf(error) ?? messageOf(error);
}

export class ManualFolder {
  private readonly watchers = new Map<string, FSWatcher>();

  constructor(
    readonly root: string,
    private readonly onChange: () => void,
  ) {}

  async scan(): Promise<FolderContents> {
    const walk: Walk = { manuals: new Map(), unreadable: new Map(), folders: new Set(), entryCount: 0 };
    await this.enter('', walk);
    if (walk.entryCount > MAX_ENTRIES) throw new Error(`it holds more than ${MAX_ENTRIES} files`);
    for (const [identity, watcher] of this.watchers) {
      if (walk.folders.has(identity)) continue;
      watcher.close();
      this.watchers.delete(identity);
    }
    return walk;
  }

  private async enter(folder: string, walk: Walk): Promise<void> {
    const location = join(this.root, folder);
    const { dev, ino, birthtimeMs } = statSync(location, { bigint: true });
    const identity = `${dev}:${ino}:${birthtimeMs}`;
    if (walk.folders.has(identity)) return;
    walk.folders.add(identity);
    this.listen(identity, location);
    for (const entry of readdirSync(location, { withFileTypes: true })) {
      if (++walk.entryCount > MAX_ENTRIES) return;
      if (walk.entryCount % ENTRIES_AT_ONCE === 0) await nextTurn();
      if (entry.name.startsWith('.') || (entry.isFile() && !formatOf(entry.name))) continue;
      const path = posix.join(folder, entry.name);
      await this.visit(path, walk).catch((error: unknown) => walk.unreadable.set(path, reasonOf(error)));
    }
  }

  private async visit(path: string, walk: Walk): Promise<void> {
    const stats = statSync(join(this.root, path));
    if (stats.isDirectory()) return this.enter(path, walk);
    const { size, mtimeMs, ctimeMs } = stats;
    const format = stats.isFile() && formatOf(path);
    if (format) walk.manuals.set(path, { format, size, version: `${size}:${mtimeMs}:${ctimeMs}` });
  }

  private listen(identity: string, location: string): void {
    if (this.watchers.has(identity) || this.watchers.size >= MAX_WATCHED_FOLDERS) return;
    try {
      this.watchers.set(identity, watch(location, this.onChange).on('error', this.onChange));
    } catch {
      // The system may be out of watches. The periodic scan still finds every change.
    }
  }
}

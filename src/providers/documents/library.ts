// Keeps the index of a folder of manuals up to date, and searches it.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { systemCodeOf } from '../../core/errors.js';
import { MEGABYTE } from '../../core/files.js';
import { counted, listed, shorten } from '../../core/text.js';
import { SECOND } from '../../core/time.js';
import { TIMED_OUT, within } from '../../core/waiting.js';
import { type Manual, ManualFolder, reasonOf } from './folder.js';
import { PassageIndex } from './passage-index.js';
import type { LocalFindings } from './types.js';

/** How long a search waits for changed files before it answers from the others. */
const UPDATE_WAIT_MS = 2 * SECOND;
/** Network drives report no changes, so the folder is also scanned: this often at most, and 1% of the time. */
const MIN_SCAN_INTERVAL_MS = 2 * SECOND;
const IDLE_PER_SCAN = 100;

export class Library {
  private readonly folder: ManualFolder;
  private readonly index = new PassageIndex();
  private readonly files = new Map<string, { version: string; problem?: string }>();
  /** Each path that is not in the index, with the reason. */
  private skipped: string[] = [];
  private isIndexed = false;
  private hasChanged = true;
  /** The latest update. Each begins when the one before it has ended. */
  private updates: Promise<void> = Promise.resolve();
  /** The latest update that a known change called for. Searches wait for it, and not for periodic ones. */
  private needed: Promise<void> = this.updates;
  private nextScan: NodeJS.Timeout | undefined;

  constructor(root: string) {
    this.folder = new ManualFolder(root, () => {
      this.hasChanged = true;
    });
  }

  async search(query: string, limit: number): Promise<LocalFindings> {
    // A file may have been saved just now. Word of it comes within one whole turn of the event loop.
    await nextTurn();
    await nextTurn();
    if (this.hasChanged) {
      this.hasChanged = false;
      this.needed = this.queueUpdate();
    }
    const waited = await (this.isIndexed ? within(UPDATE_WAIT_MS, this.needed) : this.needed);
    const fileCount = this.files.size;
    const notes: string[] = [];
    if (waited === TIMED_OUT) notes.push('Changed files are still being indexed. Ask again to include them.');
    if (fileCount === 0) notes.push('DOCS_PATH holds no Markdown, text, reStructuredText, HTML or PDF file.');
    if (this.skipped.length > 0) {
      notes.push(`Skipped ${counted(this.skipped.length, 'unreadable file')}: ${listed(this.skipped, 5)}.`);
    }
    return { passages: this.index.search(query, limit), notes, fileCount };
  }

  private queueUpdate(): Promise<void> {
    const update = this.updates.then(() => this.update());
    this.updates = update.catch(() => {
      this.hasChanged = true;
    });
    return update;
  }

  private async update(): Promise<void> {
    clearTimeout(this.nextScan);
    const startedAt = performance.now();
    const { manuals, unreadable } = await this.folder.scan();
    const pause = Math.max(MIN_SCAN_INTERVAL_MS, IDLE_PER_SCAN * (performance.now() - startedAt));

    for (const path of this.files.keys()) {
      if (manuals.has(path)) continue;
      await this.index.replace(path, []);
      this.files.delete(path);
    }
    for (const [path, manual] of manuals) {
      if (this.files.get(path)?.version !== manual.version) await this.read(path, manual);
      const problem = this.files.get(path)?.problem;
      if (problem) unreadable.set(path, problem);
    }
    this.skipped = [...unreadable].map(([path, reason]) => `${path} (${shorten(reason, 80)})`);
    this.isIndexed = true;
    this.nextScan = setTimeout(() => this.queueUpdate(), pause);
  }

  private async read(path: string, { format, size, version }: Manual): Promise<void> {
    try {
      if (size > format.maxBytes) throw new Error(`it is larger than ${format.maxBytes / MEGABYTE} MB`);
      await this.index.replace(path, await format.read(await readFile(join(this.folder.root, path))));
      this.files.set(path, { version });
    } catch (error) {
      await this.index.replace(path, []);
      // A fault of the disk or network may pass while the file stays the same, so that is tried again.
      this.files.set(path, { version: systemCodeOf(error) ? '' : version, problem: reasonOf(error) });
    }
  }
}

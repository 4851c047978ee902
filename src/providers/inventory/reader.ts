// Finds the inventory on disk or in git, and parses each version of it once.
import type { Stats } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { Cache } from '../../core/cache.js';
import type { ReadOptions } from '../../core/call.js';
import { BackendError, configured, messageOf } from '../../core/errors.js';
import { MEGABYTE, readTextFile } from '../../core/files.js';
import { counted } from '../../core/text.js';
import { untilAborted } from '../../core/waiting.js';
import { textFromWorker } from '../../core/workers.js';
import { BEAMLINE_FILE, GIT, type Git } from '../git/types.js';
import { beamlineOf } from './epik8s.js';
import { parseFields } from './fields.js';
import { filesOfFolder, readServicesFolder } from './services-folder.js';
import { type Beamline, type BeamlineFile, INVENTORY, type Inventory } from './types.js';

const MAX_BYTES = 8 * MEGABYTE;
/** A file up to this size is parsed in a few milliseconds, so it needs no worker. */
const MAX_INLINE_BYTES = 64 * 1024;
const KEPT_SOURCES = 8;
/** A folder takes hundreds of system calls to look over, so that is not done for every question. */
const FOLDER_RECHECK_MS = 500;

export class YamlInventory implements Inventory {
  /** A failure is kept too: it stands until the file changes. */
  private readonly parsed = new LRUCache<string, { version: string; beamline: Promise<Beamline> }>({
    max: KEPT_SOURCES,
  });
  private readonly folder = new Cache<Beamline>({ ttlMs: FOLDER_RECHECK_MS, maxSize: 1 });

  constructor(
    private readonly path: string | undefined,
    private readonly git: Git | undefined,
  ) {}

  async read(options: ReadOptions, file: BeamlineFile = {}): Promise<Beamline> {
    const localPath = (file.repo ?? file.path ?? file.ref) ? undefined : this.path;
    const reading = localPath ? this.fromDisk(localPath, options) : this.fromGit(file, options);
    return untilAborted(reading, options.signal);
  }

  async check(options: ReadOptions): Promise<string> {
    const { iocs, devices, notes } = await this.read(options);
    return [`${counted(iocs.length, 'IOC')}, ${counted(devices.length, 'device')}.`, ...notes].join(' ');
  }

  private async fromGit(
    { repo, path = BEAMLINE_FILE, ref }: BeamlineFile,
    read: ReadOptions,
  ): Promise<Beamline> {
    const file = await configured(this.git, GIT).file({ repo, path, ref }, read);
    const source = `${file.path} in ${file.repo}`;
    return this.parseOnce(`${source} at ${file.ref}`, file.sha, () => parse(file.content, source)).catch(
      unusable,
    );
  }

  private async fromDisk(path: string, read: ReadOptions): Promise<Beamline> {
    try {
      const stats = await stat(path);
      if (stats.isDirectory()) return await this.folder.get(path, read, () => this.fromFolder(path));
      return await this.parseOnce(path, versionOf(stats), async () =>
        parse(await readTextFile(path, MAX_BYTES), path),
      );
    } catch (error) {
      return unusable(error);
    }
  }

  private async fromFolder(path: string): Promise<Beamline> {
    const { folder, files } = await filesOfFolder(path);
    const versions = await Promise.all(
      files.map(async (file) => file + versionOf(await stat(join(folder, file)))),
    );
    return this.parseOnce(path, versions.join(), () => readServicesFolder(folder, files));
  }

  private parseOnce(source: string, version: string, load: () => Promise<Beamline>): Promise<Beamline> {
    const known = this.parsed.get(source);
    if (known?.version === version) return known.beamline;
    const beamline = load();
    this.parsed.set(source, { version, beamline });
    return beamline;
  }
}

/** The change time also moves when permissions are repaired, or a file is put back with its old date. */
function versionOf({ ino, size, ctimeMs }: Stats): string {
  return `:${ino}:${size}:${ctimeMs}`;
}

async function parse(text: string, source: string): Promise<Beamline> {
  const file =
    text.length <= MAX_INLINE_BYTES
      ? await parseFields(text, source)
      : JSON.parse(await textFromWorker('inventory', { text, source }));
  return beamlineOf(file, source);
}

function unusable(error: unknown): never {
  const message = `${INVENTORY.label} cannot be used. ${messageOf(error)} (Check ${INVENTORY.setting}.)`;
  throw new BackendError(INVENTORY, 'error', message);
}

// `audit.jsonl`: one JSON record per line, appended by every process that shares the state folder.
import { createReadStream, existsSync } from 'node:fs';
import { type FileHandle, mkdir, open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { stateDirectory } from '../../core/environment.js';
import { toJson } from '../../core/json.js';
import { hideSecrets } from '../../core/redaction.js';
import type { Settings } from '../../core/settings.js';
import { type TimeWindow, toIso } from '../../core/time.js';

const FORMAT_VERSION = 1;
const NEWLINE = 0x0a;
const RECORD_TIME = /^\{"version":\d+,"time":"([^"]+)"/;
const OTHER_REPLICAS =
  "Only this replica's audit log was read. Writes made through other replicas are in their own logs.";

interface AuditEntry {
  /** Shared by all the records of one write. */
  id: string;
  /** `intent` comes before anything is written, and `outcome` after. Long work adds its own. */
  event: string;
  tool: string;
  caller: string;
  [detail: string]: unknown;
}

export interface AuditRecord extends AuditEntry {
  version: number;
  time: string;
}

export class AuditLog {
  /** What `read` cannot see, for whoever reports on it. */
  readonly gap: string | undefined;
  private readonly path: string;

  constructor(
    settings: Settings,
    private readonly secrets: readonly string[],
  ) {
    this.path = join(stateDirectory(settings), 'audit.jsonl');
    this.gap = settings.ARGUS_REDIS_URL ? OTHER_REPLICAS : undefined;
  }

  /** Resolves once the record is on disk. The file is opened each time, so that it can be rotated. */
  async append(entry: AuditEntry): Promise<void> {
    const line = hideSecrets(
      toJson({ version: FORMAT_VERSION, time: toIso(Date.now()), ...entry }),
      this.secrets,
    );
    const file = await this.openForAppend();
    try {
      const bytes = Buffer.from(`${(await endsMidLine(file)) ? '\n' : ''}${line}\n`);
      // One system call, so that the lines of several processes cannot interleave.
      const { bytesWritten } = await file.write(bytes);
      if (bytesWritten < bytes.length) throw new Error('the disk is full');
      await file.datasync();
    } finally {
      await file.close();
    }
  }

  async check(): Promise<string> {
    await (await this.openForAppend()).close();
    return `${this.path} is writable`;
  }

  /** The records made in `window`, oldest first. */
  async *read(window: TimeWindow): AsyncGenerator<AuditRecord> {
    if (!existsSync(this.path)) return;
    const input = createReadStream(this.path);
    try {
      for await (const line of createInterface({ input })) {
        const time = Date.parse(RECORD_TIME.exec(line)?.[1] ?? '');
        const record = time >= window.start && time <= window.end ? wholeRecord(line) : undefined;
        if (record) yield record;
      }
    } finally {
      input.destroy();
    }
  }

  private async openForAppend(): Promise<FileHandle> {
    if (!existsSync(dirname(this.path))) await mkdir(dirname(this.path), { recursive: true, mode: 0o700 });
    return open(this.path, 'a+', 0o600);
  }
}

/** A full disk or a power cut can tear the last line, which must not swallow the next record. */
async function endsMidLine(file: FileHandle): Promise<boolean> {
  const { size } = await file.stat();
  if (size === 0) return false;
  const { buffer } = await file.read(Buffer.alloc(1), 0, 1, size - 1);
  return buffer[0] !== NEWLINE;
}

function wholeRecord(line: string): AuditRecord | undefined {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

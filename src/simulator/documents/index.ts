// A folder of manuals.
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { SimulatedBackend } from '../backend.js';

export interface DocumentsSpec {
  /** Contents by relative path, such as `magnets/qf12.md`. */
  files: Record<string, string | Uint8Array>;
}

export async function startDocuments(spec: DocumentsSpec): Promise<SimulatedBackend & { folder: string }> {
  const folder = await mkdtemp(join(tmpdir(), 'argus-manuals-'));
  for (const [name, content] of Object.entries(spec.files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), content);
  }
  return { folder, env: { DOCS_PATH: folder }, close: () => rm(folder, { recursive: true, force: true }) };
}

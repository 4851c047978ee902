// A folder of manuals.
import type { SimulatedBackend } from '../backend.js';
import { temporaryFolder } from '../temporary-folder.js';

interface DocumentsSpec {
  /** Contents by relative path, such as `magnets/qf12.md`. */
  files: Record<string, string | Uint8Array>;
}

export async function startDocuments(spec: DocumentsSpec): Promise<SimulatedBackend & { folder: string }> {
  const folder = await temporaryFolder('argus-manuals-');
  for (const [name, content] of Object.entries(spec.files)) {
    await folder.write(name, content);
  }
  return { folder: folder.path, env: { DOCS_PATH: folder.path }, close: folder.remove };
}

// `server.json`: how the command line and the typed client find the server that runs on this machine.
import { mkdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';

const serverFileSchema = z.object({
  version: z.literal(1),
  /** The Streamable HTTP endpoint. */
  url: z.url(),
  sse_url: z.url(),
  pid: z.int().positive(),
  /** Only when the server made a key for this launch. */
  key: z.string().optional(),
});

type ServerFile = z.output<typeof serverFileSchema>;

export function serverFilePath(stateFolder: string): string {
  return join(stateFolder, 'server.json');
}

export async function writeServerFile(stateFolder: string, content: ServerFile): Promise<void> {
  const { default: writeAtomically } = await import('write-file-atomic');
  await mkdir(stateFolder, { recursive: true, mode: 0o700 });
  await writeAtomically(serverFilePath(stateFolder), `${JSON.stringify(content, null, 2)}\n`, {
    mode: 0o600,
  });
}

export async function readServerFile(stateFolder: string): Promise<ServerFile | undefined> {
  try {
    return serverFileSchema.parse(JSON.parse(await readFile(serverFilePath(stateFolder), 'utf8')));
  } catch {
    return undefined;
  }
}

/** Leaves the file alone if a later server has replaced it. */
export async function removeServerFile(stateFolder: string): Promise<void> {
  if ((await readServerFile(stateFolder))?.pid === process.pid)
    await rm(serverFilePath(stateFolder), { force: true });
}

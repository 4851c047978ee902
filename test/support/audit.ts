import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export function auditRecords({ stateFolder }) {
  const path = join(stateFolder, 'audit.jsonl');
  if (!existsSync(path)) return [];
  return readFileSync(path, 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

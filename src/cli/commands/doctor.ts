import type { Status } from '../../client/types.js';
import { ArgusError } from '../../core/errors.js';
import { type ClientFlags, withClient } from '../connection.js';
import { EXIT } from '../exit.js';
import { printAnswer, printJson } from '../output.js';

type Summary = Pick<Status, 'ok' | 'checks' | 'writes'>;
type Check = Status['checks'][number];

const MARKS: Record<Check['status'], string> = { ok: 'ok  ', failed: 'FAIL', unconfigured: '-   ' };

export async function doctor(flags: ClientFlags): Promise<void> {
  try {
    await withClient(flags, async (client) => {
      const status = await client.status();
      show(
        { ...status, checks: [{ name: 'Settings', status: 'ok', detail: 'all valid' }, ...status.checks] },
        flags,
      );
    });
  } catch (error) {
    // No server starts on bad settings, and they are exactly what this command is asked about.
    if (!(error instanceof ArgusError) || error.code !== 'invalid_settings') throw error;
    const checks = error.message
      .split('\n')
      .map((detail): Check => ({ name: 'Settings', status: 'failed', detail }));
    show({ ok: false, checks, writes: { possible: false, detail: 'the server does not start' } }, flags);
  }
}

function show(status: Summary, { json }: ClientFlags): void {
  if (!status.ok) process.exitCode = EXIT.failed;
  if (json) printJson(status);
  else printChecks(status);
}

function printChecks(status: Summary): void {
  const width = Math.max(...status.checks.map(({ name }) => name.length));
  for (const check of status.checks) {
    const detail = check.status === 'unconfigured' ? `unconfigured. ${check.detail}` : check.detail;
    printAnswer(`${MARKS[check.status]} ${check.name.padEnd(width)}  ${detail}`);
  }
  printAnswer(
    `\nWrites are ${status.writes.possible ? 'possible' : 'not possible'}: ${status.writes.detail}.`,
  );
}

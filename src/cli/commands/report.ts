import { invalid } from '../../core/errors.js';
import { type ClientFlags, progressFor, withClient } from '../connection.js';
import { EXIT } from '../exit.js';
import { printAnswer, printJson, printProgress } from '../output.js';

interface ReportFlags extends ClientFlags {
  start?: string;
  end?: string;
  post?: boolean;
  logbook?: string;
}

export function report(flags: ReportFlags): Promise<void> {
  const { start, end, post, logbook, json } = flags;
  if (Boolean(post) !== Boolean(logbook))
    throw invalid('To post the report, give both --post and --logbook <name>.');
  return withClient(flags, async (client) => {
    const shift = await client.call('shift_report', { start, end });
    const { title, text } = shift;
    if (!json) printAnswer(`${title}\n\n${text}`);
    const entry = logbook
      ? await client.call('create_logbook_entry', { title, text, logbooks: [logbook] })
      : undefined;
    if (entry) progressFor(flags)(`Posted to ${logbook} as entry ${entry.id}.`);
    if (entry && !entry.verified) {
      printProgress(`Entry ${entry.id} could not be verified. Check it in the logbook.`);
      process.exitCode = EXIT.failed;
    }
    if (json) printJson({ ...shift, entry });
  });
}

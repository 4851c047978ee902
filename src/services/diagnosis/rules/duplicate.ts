import { toIso } from '../../../core/time.js';
import type { PvDescription } from '../../../providers/epics/types.js';
import type { Evidence } from '../evidence.js';
import { mentioning, notesOf, quoted } from '../log-digest.js';
import { spokenValue } from '../signals.js';
import type { Conclusion } from './rule.js';

export function duplicatePv({ device, duplicates, log }: Evidence): Conclusion | undefined {
  const [copies = []] = duplicates ?? [];
  const complaints = mentioning(notesOf(log, 'duplicate'), device.name);
  if (copies.length === 0 && complaints.length === 0) return undefined;
  return {
    cause: 'duplicate_pv',
    severity: 'warning',
    confidence: copies.length > 0 ? 'high' : 'low',
    scope: 'pv',
    message: `More than one server answers for ${copies[0]?.name ?? device.name}, so clients may see different values.`,
    evidence: [...copies.map(spokenCopy), ...quoted(complaints)],
    next_step:
      'Find the IOC that should not be running (find_leftover_iocs) and stop it. Write nothing until then.',
    // Each of these may be the wrong server's story.
    explains: ['not_following', 'frozen_reading', 'archiver_not_recording', 'write_blocked'],
  };
}

function spokenCopy({ protocol, server, value, units, timestamp }: PvDescription): string {
  const when = timestamp === null ? 'never processed' : `stamped ${toIso(timestamp)}`;
  return `${protocol}://${server} gives ${spokenValue(value, units)}, ${when}`;
}

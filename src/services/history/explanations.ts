// What the archive's silences mean, in words for an operator.
import { counted } from '../../core/text.js';
import { toIso } from '../../core/time.js';
import type { Gap, PvEvents, Trend } from './types.js';

export type EmptyReason =
  'not_archived' | 'pending' | 'never_processed' | 'no_samples' | 'unchanged' | Gap['reason'];

const GAP_CAUSES: Record<Gap['reason'], string> = {
  disconnected: 'the archiver had lost the PV',
  archiver_restart: 'the archiver was stopped or the PV paused',
  paused: 'archiving of the PV is paused',
  appliance_down: 'the appliance that archives the PV is down',
};

/** "the archiver had lost the PV from … to …" */
export function describeGap({ reason, start, startKnown, end }: Gap): string {
  const from = startKnown ? toIso(start) : `some time after ${toIso(start)}`;
  return `${GAP_CAUSES[reason]} ${end === null ? `since ${from}` : `from ${from} to ${toIso(end)}`}`;
}

/** Why there is no sample in the window. */
export function explainEmpty(events: PvEvents): { reason: EmptyReason; note: string } {
  const { pv, archiving, before, gaps } = events;
  const [gap] = gaps;
  if (gap) return { reason: gap.reason, note: `No samples of ${pv}: ${describeGap(gap)}.` };
  if (before) {
    const doubt = archiving.state === 'known' ? ' The archiver did not say whether it is paused.' : '';
    const note = `${pv} was unchanged since ${toIso(before.time)}, as far as the archive shows.${doubt}`;
    return { reason: 'unchanged', note };
  }
  if (events.neverProcessed) {
    return { reason: 'never_processed', note: `The record ${pv} was never processed, so it had no value.` };
  }
  switch (archiving.state) {
    case 'not_archived':
      return {
        reason: 'not_archived',
        note: `${pv} is not archived. Check the name and its letter case (get_device lists a device's PVs); archive_pvs starts archiving.`,
      };
    case 'pending':
      return { reason: 'pending', note: `Archiving of ${pv} has not begun yet (${archiving.detail}).` };
    case 'paused':
    case 'disconnected':
    case 'appliance_down':
      return { reason: archiving.state, note: `No samples of ${pv}: ${GAP_CAUSES[archiving.state]}.` };
    default:
      return { reason: 'no_samples', note: `The archive has no sample of ${pv} in or before this window.` };
  }
}

/** What a reader of the samples or their statistics could otherwise miss. */
export function caveatsOf({ gaps, gapCount, invalidCount, nonFiniteCount, kind }: Trend): string[] {
  const latestGap = gaps.at(-1);
  const caveats: string[] = [];
  if (latestGap) {
    const which = gapCount === 1 ? '1 gap' : `${gapCount} gaps, the latest of them`;
    caveats.push(`Values are unknown in ${which}: ${describeGap(latestGap)}.`);
  }
  if (invalidCount > 0)
    caveats.push(`Includes ${counted(invalidCount, 'INVALID sample')}, not to be trusted.`);
  if (nonFiniteCount > 0) {
    caveats.push(`Statistics leave out ${counted(nonFiniteCount, 'NaN or infinite sample')}.`);
  }
  if (kind === 'structure') caveats.push('It is a pvAccess structure, whose values are not decoded.');
  return caveats;
}

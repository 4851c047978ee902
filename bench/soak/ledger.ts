// Compares three accounts of every write: what its caller was told, the audit log, and what the backend did.
import { auditRecords } from '../../test/support/audit.js';
import type { Night } from './night.js';

/** Notes each disagreement as a miss, and returns how many writes the backends carried out. */
export function checkWrites({ server, facility, iocs, writes, misses, counts }: Night): number {
  const titles = facility.olog.entries.filter(({ owner }) => owner === 'argus').map(({ title }) => title);
  const carriedOut = [...iocs.flatMap((ioc) => ioc.processedValues()), ...titles];
  const records = auditRecords(server);
  const byId = (event: string) =>
    new Map(records.filter((it) => it.event === event).map((it) => [it.id, it]));
  const [outcomes, jobEnds] = [byId('outcome'), byId('job_ended')];
  counts.jobs = jobEnds.size;
  const intents = records.filter(({ event }) => event === 'intent');
  const [timesDone, timesAudited] = [tally(carriedOut), tally(intents.map(markOf))];
  const miss = (mark: string, what: string) => misses.push(['writes', `${mark} ${what}`]);

  for (const [mark, times] of timesDone) {
    if (times > 1) miss(mark, `was carried out ${times} times`);
    if (!writes.has(mark)) miss(mark, 'was carried out, and nobody asked for it');
    if (writes.get(mark) === 'not done') miss(mark, 'was carried out, and its caller was told otherwise');
    if (timesAudited.get(mark) !== 1) miss(mark, `is in the audit log ${timesAudited.get(mark) ?? 0} times`);
  }
  for (const [mark, told] of writes) {
    if (told === 'done' && !timesDone.has(mark)) miss(mark, 'was reported as done, and is lost');
  }
  for (const intent of intents) {
    const outcome = outcomes.get(intent.id);
    const end = outcome?.result?.job_id ? jobEnds.get(intent.id) : outcome;
    const isDone = end?.state ? end.state === 'completed' : end?.result;
    if (!end) miss(markOf(intent), 'has no outcome in the audit log');
    else if (isDone && !timesDone.has(markOf(intent)))
      miss(markOf(intent), 'was audited as done, and is lost');
  }
  return carriedOut.length;
}

/** From the audit record of a PV write, a logbook entry, a procedure or a restore. */
function markOf({ intent }): string {
  return String(
    intent.value ?? intent.title ?? intent.steps?.at(-1).value ?? Object.values(intent.values)[0],
  );
}

function tally(marks: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const mark of marks) counts.set(mark, (counts.get(mark) ?? 0) + 1);
  return counts;
}

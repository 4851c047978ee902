// Writes. Each is sent at most once, and only on a circuit that is answering at that moment.
import { TIMED_OUT, within } from '../../core/waiting.js';
import { PATIENCE_MS, readBatch } from './batch.js';
import type { Channel } from './channel.js';
import type { Circuit } from './circuit.js';
import type { Put } from './link.js';
import type { PutOutcome, PvScalar } from './types.js';
import { recordOf } from './values.js';

/**
 * A record's value, or a field that is written in order to start something. Only those get a put-with-completion
 * over pvAccess, where one that the field rejects leaves the record locked for good (QSRV 1, in EPICS 7.0.9).
 */
const PROCESSED_FIELD = /^[^.]*(\.(VAL\$?|PROC|[A-U]|DVAL|RLV|TW[FR]|HOM[FR]))?$/;

export class Puts {
  /**
   * The records with a put-with-completion under way. A second one on the same channel would stall the
   * IOC's whole circuit, and one on another field (a motor's STOP) would be held until the first ends.
   */
  private readonly busyRecords = new Set<string>();

  async send(channel: Channel, value: PvScalar | PvScalar[], waitMs: number): Promise<PutOutcome> {
    if (!channel.liveLink) await readBatch([channel], 'value', { fresh: true });
    const link = channel.liveLink;
    if (!link) return { state: 'refused', message: 'The PV is not connected.' };

    const record = recordOf(channel.name);
    const isSafe = link.circuit.protocol === 'ca' || PROCESSED_FIELD.test(channel.name);
    const withCompletion = waitMs > 0 && isSafe && !this.busyRecords.has(record);
    const put: Put = { value, withCompletion, isAbandoned: false, sentAt: undefined, finish: () => {} };
    if (withCompletion) this.busyRecords.add(record);
    channel.pendingPuts++;
    const answered = new Promise<PutOutcome>((resolve) => {
      put.finish = resolve;
      link.circuit.write(link, put);
    }).finally(() => {
      if (withCompletion) this.busyRecords.delete(record);
      channel.pendingPuts--;
    });

    const outcome = await within(withCompletion ? waitMs : Math.max(waitMs, PATIENCE_MS), answered);
    if (outcome !== TIMED_OUT) return outcome;
    put.isAbandoned = true;
    return unfinished(put, link.circuit);
  }
}

/** An echo follows each put, so a server that has spoken since then has received it. */
function unfinished({ sentAt, withCompletion }: Put, circuit: Circuit): PutOutcome {
  if (sentAt !== undefined && circuit.heardAt > sentAt)
    return { state: withCompletion ? 'in_progress' : 'sent' };
  circuit.stall(performance.now());
  if (sentAt === undefined) return { state: 'refused', message: `${circuit.address} does not answer.` };
  return { state: 'unknown', message: `${circuit.address} has not answered since the value was sent.` };
}

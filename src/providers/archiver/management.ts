// The archiver's management side: which PVs it archives, and requests for more.
import pLimit from 'p-limit';
import * as z from 'zod';
import type { ReadOptions } from '../../core/call.js';
import { unique } from '../../core/collections.js';
import { BackendError, messageOf } from '../../core/errors.js';
import type { WritePermit } from '../../core/permit.js';
import { shorten } from '../../core/text.js';
import { NoReplyError, type RestClient, StatusError } from '../http/rest-client.js';
import { archivedName, isUsableName, nameBatches, UNUSABLE_NAME } from './names.js';
import type { ArchiveAnswer, ArchivingStatus } from './types.js';

const CONCURRENT_BATCHES = 4;
const MAX_ANSWER_LENGTH = 200;

const STATES = new Map<string, ArchivingStatus['state']>([
  ['Being archived', 'archiving'],
  ['Paused', 'paused'],
  ['Initial sampling', 'pending'],
  ['Appliance assigned', 'pending'],
  ['Appliance Down', 'appliance_down'],
  ['Not being archived', 'not_archived'],
]);

const OUTCOMES = new Map<string, ArchiveAnswer['outcome']>([
  ['Archive request submitted', 'submitted'],
  ['Already submitted', 'already_submitted'],
]);

const statusRows = z.array(
  z.object({ pvName: z.string(), status: z.string(), connectionState: z.unknown().optional() }).nullable(),
);
type StatusRow = z.infer<typeof statusRows>[number];

export class Management {
  constructor(private readonly client: RestClient) {}

  async status(pvs: readonly string[], options: ReadOptions): Promise<ArchivingStatus[]> {
    const names = unique(pvs.filter(isUsableName).map(archivedName));
    const replies = await pLimit(CONCURRENT_BATCHES).map(nameBatches(names), (batch) =>
      this.client.json(
        { ...options, path: '/mgmt/bpl/getPVStatus', query: { pv: batch.join() } },
        statusRows,
      ),
    );
    const rows = byName(replies.flat());
    return pvs.map((pv) => statusOf(pv, rows.get(archivedName(pv))));
  }

  async requestArchiving(pvs: readonly string[], permit: WritePermit): Promise<ArchiveAnswer[]> {
    const answers = new Map<string, Omit<ArchiveAnswer, 'pv'>>();
    let failure: string | undefined;
    for (const batch of nameBatches(unique(pvs.filter(isUsableName)))) {
      try {
        // The prefix stays, because it tells the archiver which protocol to use.
        const request = { path: '/mgmt/bpl/archivePV', query: { pv: batch.join() }, permit };
        const rows = byName(await this.client.json(request, statusRows));
        for (const pv of batch) answers.set(pv, answerOf(rows.get(archivedName(pv))));
      } catch (error) {
        if (answers.size === 0 && !mayHaveActed(error)) throw error;
        failure = messageOf(error);
        const outcome = mayHaveActed(error) ? 'unknown' : 'not_sent';
        for (const pv of batch) answers.set(pv, { outcome, answer: failure });
        break;
      }
    }
    return pvs.map((pv) => {
      if (!isUsableName(pv)) return { pv, outcome: 'not_sent', answer: UNUSABLE_NAME };
      return {
        pv,
        ...(answers.get(pv) ?? { outcome: 'not_sent', answer: `Not sent after this: ${failure}` }),
      };
    });
  }
}

function byName(rows: StatusRow[]): Map<string, StatusRow> {
  return new Map(rows.map((row) => [archivedName(row?.pvName ?? ''), row]));
}

function statusOf(pv: string, row: StatusRow | undefined): ArchivingStatus {
  if (!row) return { pv, state: 'unknown', detail: isUsableName(pv) ? 'No status was given' : UNUSABLE_NAME };
  const state = STATES.get(row.status) ?? 'unknown';
  if (state === 'archiving' && String(row.connectionState) === 'false') {
    return { pv, state: 'disconnected', detail: `${row.status}, but not connected` };
  }
  return { pv, state, detail: shorten(row.status, MAX_ANSWER_LENGTH) };
}

function answerOf(row: StatusRow | undefined): Omit<ArchiveAnswer, 'pv'> {
  if (!row) return { outcome: 'unknown', answer: 'The reply did not mention this PV' };
  return { outcome: OUTCOMES.get(row.status) ?? 'refused', answer: shorten(row.status, MAX_ANSWER_LENGTH) };
}

/** The archiver works through the list name by name, so even its error may follow some that it accepted. */
function mayHaveActed(error: unknown): boolean {
  if (error instanceof NoReplyError) return error.mayHaveArrived;
  return error instanceof StatusError ? error.reply.status >= 500 : error instanceof BackendError;
}

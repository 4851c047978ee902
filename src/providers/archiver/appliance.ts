// The archiver over HTTP. It reads raw samples only: its own binning fills outages with invented values,
// and its JSON is not valid once a value is NaN.
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import pLimit from 'p-limit';
import * as z from 'zod';
import type { ReadOptions } from '../../core/call.js';
import { ArgusError, BackendError, failureOf, invalid, messageOf } from '../../core/errors.js';
import type { WritePermit } from '../../core/permit.js';
import { DAY, SECOND, type TimeWindow } from '../../core/time.js';
import type { TextCodec } from '../epics/text.js';
import type { RestClient } from '../http/rest-client.js';
import { Management } from './management.js';
import { archivedName, isUsableName, UNUSABLE_NAME } from './names.js';
import { RawDecoder } from './raw-format.js';
import {
  ARCHIVER,
  type ArchiveAnswer,
  type ArchivedMetadata,
  type Archiver,
  type ArchivingStatus,
  retrievalTells,
  type SampleConsumer,
} from './types.js';

const TIMEOUT_MS = 10 * SECOND;
/** For more than a week, which comes from slow storage. */
const LONG_WINDOW_TIMEOUT_MS = 40 * SECOND;
/** Under a millisecond of decoding, after which other calls get their turn. */
const BYTES_PER_TURN = 16 * 1024;
const CONCURRENT_QUESTIONS = 16;
const NOT_FOUND = 404;
const PROBE_NAME = 'ARGUS:DOCTOR';

const yesOrNo = z.object({
  status: z
    .unknown()
    .transform(String)
    .pipe(z.enum(['true', 'false'])),
});

export class Appliance implements Archiver {
  private readonly management: Management;

  constructor(
    private readonly retrieval: RestClient,
    managementClient: RestClient,
    private readonly text: TextCodec,
  ) {
    this.management = new Management(managementClient);
  }

  async samples(
    pv: string,
    { start, end }: TimeWindow,
    consume: SampleConsumer,
    options: ReadOptions,
  ): Promise<ArchivedMetadata | undefined> {
    if (!isUsableName(pv)) throw invalid(`"${pv}" cannot be looked up. ${UNUSABLE_NAME}`);
    const request = {
      ...options,
      path: '/retrieval/data/getData.raw',
      query: { pv: archivedName(pv), ...range(start, Math.max(end, start + 1)), fetchLatestMetadata: true },
      expect: [NOT_FOUND],
      timeoutMs: end - start > 7 * DAY ? LONG_WINDOW_TIMEOUT_MS : TIMEOUT_MS,
    };
    let received = 0;
    try {
      return await this.retrieval.stream(request, async ({ status }, pieces) => {
        if (status === NOT_FOUND) {
          // Reading the error page to its end keeps the connection open for the next request.
          for await (const _piece of pieces);
          return undefined;
        }
        const decoder = new RawDecoder(consume, this.text);
        for await (const piece of inTurns(pieces)) {
          received += piece.length;
          if (!this.decoded(() => decoder.push(piece))) return decoder.metadata;
        }
        this.decoded(() => decoder.end());
        return decoder.metadata;
      });
    } catch (error) {
      const wasStillSending = failureOf(error) === 'timeout' && received > BYTES_PER_TURN;
      if (!wasStillSending) throw error;
      const seconds = request.timeoutMs / SECOND;
      const message = `The archiver was still sending ${pv} after ${seconds} s. Ask for a shorter window.`;
      throw new BackendError(ARCHIVER, 'timeout', message);
    }
  }

  managementStatus(pvs: readonly string[], options: ReadOptions): Promise<ArchivingStatus[]> {
    return this.management.status(pvs, options);
  }

  async status(pvs: readonly string[], options: ReadOptions): Promise<ArchivingStatus[]> {
    try {
      return await this.management.status(pvs, options);
    } catch (error) {
      options.signal?.throwIfAborted();
      const limit = pLimit(CONCURRENT_QUESTIONS);
      try {
        return await limit.map(pvs, (pv) => this.retrievalStatus(pv, options));
      } catch {
        limit.clearQueue();
        throw error;
      }
    }
  }

  requestArchiving(pvs: readonly string[], permit: WritePermit): Promise<ArchiveAnswer[]> {
    return this.management.requestArchiving(pvs, permit);
  }

  viewerUrl(pvs: readonly string[], { start, end }: TimeWindow): string {
    const query = { pv: pvs.map(archivedName), ...range(start, end) };
    return this.retrieval.urlOf('/retrieval/ui/viewer/archViewer.html', query);
  }

  async check(options: ReadOptions): Promise<string> {
    await this.retrievalStatus(PROBE_NAME, options);
    return this.management.status([PROBE_NAME], options).then(
      () => 'Retrieval and management answer.',
      (error) => `Retrieval answers. Without management, a paused PV looks unchanged: ${messageOf(error)}`,
    );
  }

  private async retrievalStatus(pv: string, options: ReadOptions): Promise<ArchivingStatus> {
    if (!isUsableName(pv)) return { pv, state: 'unknown', detail: UNUSABLE_NAME };
    const request = { ...options, path: '/retrieval/bpl/areWeArchivingPV', query: { pv: archivedName(pv) } };
    const { status } = await this.retrieval.json(request, yesOrNo);
    return retrievalTells(pv, status === 'true');
  }

  private decoded<T>(decode: () => T): T {
    try {
      return decode();
    } catch (error) {
      throw error instanceof ArgusError ? error : this.retrieval.garbled(messageOf(error));
    }
  }
}

/** Old versions need the milliseconds, even when they are zero. */
function range(start: number, end: number): { from: string; to: string } {
  return { from: new Date(start).toISOString(), to: new Date(end).toISOString() };
}

async function* inTurns(pieces: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  let sinceTurn = 0;
  for await (const piece of pieces) {
    for (let offset = 0; offset < piece.length; offset += BYTES_PER_TURN) {
      if (sinceTurn >= BYTES_PER_TURN) {
        await yieldToOthers();
        sinceTurn = 0;
      }
      const part = piece.subarray(offset, offset + BYTES_PER_TURN);
      sinceTurn += part.length;
      yield part;
    }
  }
}

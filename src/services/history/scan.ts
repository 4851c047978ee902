// Reads one PV's window from the archiver, with the samples on either side that give it meaning.
import type { ReadOptions } from '../../core/call.js';
import { DAY, HOUR, MINUTE, type TimeWindow } from '../../core/time.js';
import type {
  ArchivedMetadata,
  ArchivedSample,
  Archiver,
  SampleConsumer,
} from '../../providers/archiver/types.js';

/** A record that was never processed is stamped with the EPICS epoch, give or take a time zone. */
const NEVER_PROCESSED_BEFORE = Date.UTC(1990, 0, 2);
/** Widening steps, so that a fast PV is found before much of it is asked for. */
const LOOK_BACK_SPANS = [DAY, 32 * DAY, Infinity];
const LOOK_AHEAD_SPANS = [HOUR, Infinity];
/** Silence shorter than this share of the window cannot hide a gap that anyone would see. */
const NEGLIGIBLE_SILENCE = 1 / 1000;

export interface ScanOptions extends ReadOptions {
  /** Looks further back if there is no earlier sample and the window has no more than this. */
  fewSamples?: number;
}

export interface Scan {
  /** Undefined if the archiver does not know the PV. */
  metadata: ArchivedMetadata | undefined;
  /** The first sample after the window: only it tells of a gap that the window ends in. */
  following?: ArchivedSample;
  /** The archive has nothing after the samples that were handed over. */
  reachedPresent: boolean;
  sawNeverProcessed: boolean;
}

/** Hands `consume` the latest sample before the window, and then those inside it. */
export async function scanWindow(
  archiver: Archiver,
  pv: string,
  window: TimeWindow,
  consume: SampleConsumer,
  { fewSamples = 0, ...options }: ScanOptions,
): Promise<Scan> {
  const now = Date.now();
  const scan: Scan = { metadata: undefined, reachedPresent: false, sawNeverProcessed: false };
  const read: Read = async (range, take) => {
    const takeProcessed = (sample: ArchivedSample): boolean => {
      if (sample.time >= NEVER_PROCESSED_BEFORE) return take(sample);
      scan.sawNeverProcessed = true;
      return true;
    };
    const metadata = await archiver.samples(pv, range, takeProcessed, options);
    if (metadata) scan.metadata = merged(scan.metadata, metadata);
  };

  // The first few wait, in case the sample before them has yet to be fetched.
  let held: ArchivedSample[] | undefined = [];
  let lastTime = -Infinity;
  let isWanted = true;
  const release = (samples: ArchivedSample[]): void => {
    held = undefined;
    isWanted = samples.every(consume);
  };
  const endsNow = now - window.end < MINUTE;
  await read({ start: window.start, end: endsNow ? Math.max(now, window.end) : window.end }, (sample) => {
    if (sample.time > window.end) {
      scan.following = sample;
      return false;
    }
    lastTime = sample.time;
    if (!held) isWanted = consume(sample);
    else if (held.push(sample) > fewSamples || sample.time <= window.start) release(held);
    return isWanted;
  });
  if (!scan.metadata) return scan;

  if (held) release([...(scan.sawNeverProcessed ? [] : await latestBefore(read, window.start)), ...held]);
  if (scan.following || !isWanted) return scan;
  const endsInSilence = window.end - lastTime > (window.end - window.start) * NEGLIGIBLE_SILENCE;
  if (!endsNow && endsInSilence) scan.following = await firstAfter(read, window.end, now);
  scan.reachedPresent = (endsNow || endsInSilence) && !scan.following;
  return scan;
}

type Read = (range: TimeWindow, take: SampleConsumer) => Promise<void>;

/** Some versions leave this sample out of a reply. Gives it as a list of one, or none. */
async function latestBefore(read: Read, time: number): Promise<ArchivedSample[]> {
  let latest: ArchivedSample | undefined;
  for (const span of LOOK_BACK_SPANS) {
    await read(
      { start: Math.min(time, Math.max(NEVER_PROCESSED_BEFORE, time - span)), end: time },
      (sample) => {
        if (sample.time < time) latest = sample;
        return sample.time < time;
      },
    );
    if (latest) return [latest];
  }
  return [];
}

async function firstAfter(read: Read, time: number, now: number): Promise<ArchivedSample | undefined> {
  let first: ArchivedSample | undefined;
  for (const span of LOOK_AHEAD_SPANS) {
    await read({ start: time, end: Math.min(now, time + span) }, (sample) => {
      if (sample.time > time) first = sample;
      return !first;
    });
    if (first || time + span >= now) break;
  }
  return first;
}

/** A reply with no sample, or one that was left early, may lack what another one said. */
function merged(earlier: ArchivedMetadata | undefined, later: ArchivedMetadata): ArchivedMetadata {
  return {
    units: earlier?.units ?? later.units,
    labels: earlier?.labels.length ? earlier.labels : later.labels,
    lostAt: later.lostAt ?? earlier?.lostAt,
  };
}

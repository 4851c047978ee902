// Turns a stream of samples into what happened: steps, alarm changes and gaps.
import { BackendError } from '../../core/errors.js';
import type { TimeWindow } from '../../core/time.js';
import {
  ARCHIVER,
  type ArchivedSample,
  type ArchivingStatus,
  retrievalTells,
  type ValueKind,
} from '../../providers/archiver/types.js';
import { Ends } from './ends.js';
import { gapBefore, openGap, overlaps } from './gaps.js';
import { type Labels, labelled, labelOf, severityName, toSample } from './samples.js';
import type { Scan } from './scan.js';
import { isSame, StepFinder } from './steps.js';
import type { AlarmChange, Gap, PvEvents } from './types.js';

const MAX_GAPS = 1000;
const MAX_ALARM_CHANGES = 50;

export class EventRecorder {
  private sampleCount = 0;
  private before: ArchivedSample | undefined;
  private last: ArchivedSample | undefined;
  private lastChangeAt: number | undefined;
  private readonly steps = new StepFinder();
  private readonly gaps = new Ends<Gap>(MAX_GAPS);
  private readonly alarmChanges = new Ends<AlarmChange>(MAX_ALARM_CHANGES);

  constructor(
    readonly pv: string,
    private readonly window: TimeWindow,
  ) {}

  get kind(): ValueKind | undefined {
    return this.last?.kind;
  }

  add(sample: ArchivedSample): void {
    const { last } = this;
    const isInWindow = sample.time >= this.window.start;
    this.addGap(gapBefore(sample, last?.time));
    this.steps.add(sample, isInWindow);
    this.last = sample;
    if (!isInWindow) {
      this.before = sample;
      return;
    }
    this.sampleCount++;
    if (last && !isSame(last.value, sample.value)) this.lastChangeAt = sample.time;
    if (isAlarmChange(sample, last)) {
      this.alarmChanges.add({ ...toSample(sample), previousSeverity: severityName(last?.severity ?? 0) });
    }
  }

  /** @param status what the management side said, if it answered */
  finish(scan: Scan, status: ArchivingStatus | undefined, labels: Labels): PvEvents {
    const { pv, kind, before, last } = this;
    const archiving = reconciled(pv, scan, status);
    if (scan.following) this.addGap(gapBefore(scan.following, last?.time));
    if (scan.reachedPresent) this.addGap(openGap(archiving, scan.metadata?.lostAt, last?.time));
    const stepLabels = kind === 'enum' ? labels : [];
    const steps = this.steps
      .steps()
      .map((step) => ({ ...step, from: labelOf(step.from, stepLabels), to: labelOf(step.to, stepLabels) }));
    return {
      pv,
      units: scan.metadata?.units,
      kind,
      archiving,
      sampleCount: this.sampleCount,
      before: before && labelled(toSample(before), labels),
      last: last && labelled(toSample(last), labels),
      lastChangeAt: this.lastChangeAt,
      neverProcessed: scan.sawNeverProcessed && !last,
      gaps: this.gaps.items(),
      gapCount: this.gaps.count,
      steps,
      stepCount: this.steps.count,
      alarmChanges: this.alarmChanges.items().map((change) => labelled(change, labels)),
      alarmChangeCount: this.alarmChanges.count,
    };
  }

  private addGap(gap: Gap | undefined): void {
    if (gap && overlaps(gap, this.window)) this.gaps.add(gap);
  }
}

/** With nothing before it, a sample in alarm may have been so for long, and is no change. */
function isAlarmChange(sample: ArchivedSample, previous: ArchivedSample | undefined): boolean {
  if (!previous) return false;
  return (
    sample.severity !== previous.severity || (sample.severity !== 0 && sample.status !== previous.status)
  );
}

function reconciled(pv: string, { metadata }: Scan, status: ArchivingStatus | undefined): ArchivingStatus {
  if (!metadata && status?.state === 'archiving') {
    throw new BackendError(
      ARCHIVER,
      'query_error',
      `The archiver is archiving ${pv}, but its data was not found (HTTP 404). Check that ARCHIVER_BASE_URL is the retrieval side (port 17668 in a split install).`,
    );
  }
  if (status && status.state !== 'unknown') return status;
  if (metadata?.lostAt) return { pv, state: 'disconnected', detail: 'Not connected' };
  return retrievalTells(pv, metadata !== undefined);
}

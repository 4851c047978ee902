// Finds the changes of value that matter in a stream of any length.
import { SECOND } from '../../core/time.js';
import type { ArchivedSample } from '../../providers/archiver/types.js';
import { severityName } from './samples.js';
import type { Step } from './types.js';

const MAX_STEPS = 50;
/** Candidates pile up to this many before the smaller ones are dropped, so that sorting is rare. */
const MAX_UNSORTED = 2 * MAX_STEPS;
const MAX_RAMP_PAUSE_MS = 5 * SECOND;
/** A jump much larger than the one before it starts a step of its own, so that noise cannot move its time. */
const MAX_RAMP_ACCELERATION = 4;
/** Gaussian noise stays below this multiple of its usual change, even over a million samples. */
const BEYOND_NOISE = 25;
/** So few changes show no usual size, and are compared with the largest instead. */
const VERY_FEW = 5;
/** The size of a change between states, texts, or a number and NaN: it always matters. */
const UNMEASURABLE = Number.MAX_VALUE;

interface Candidate extends Omit<Step, 'standsOut'> {
  size: number;
}

export class StepFinder {
  count = 0;
  private previous: number | string | undefined;
  private previousChange = 0;
  private acrossGap = false;
  private open: Candidate | undefined;
  private kept: Candidate[] = [];
  private smallestKept = 0;
  private measured = 0;
  private sumOfLogs = 0;

  /** The sample before the window sets the value to compare with, and is no step itself. */
  add({ time, value, kind, severity, reconnection }: ArchivedSample, isInWindow: boolean): void {
    if (reconnection) this.acrossGap = true;
    if (typeof value === 'object' || severityName(severity) === 'INVALID') return;
    const { previous, acrossGap, open } = this;
    this.previous = value;
    this.acrossGap = false;
    if (!isInWindow || previous === undefined || isSame(previous, value)) return;

    const change = kind === 'number' ? Number(value) - Number(previous) : Number.NaN;
    const acceleration = change / this.previousChange;
    const isSteady = acceleration > 0 && acceleration <= MAX_RAMP_ACCELERATION;
    const size = Number.isFinite(change) ? Math.abs(change) : UNMEASURABLE;
    this.previousChange = change;
    if (open && isSteady && !acrossGap && time - open.until <= MAX_RAMP_PAUSE_MS) {
      open.until = time;
      open.to = value;
      open.size += size;
    } else {
      this.close();
      this.open = { time, until: time, from: previous, to: value, acrossGap, size };
    }
  }

  steps(): Step[] {
    this.close();
    this.keepLargest();
    const largest = this.kept[0]?.size ?? 0;
    // A geometric mean, which the steps themselves hardly move.
    const usual = this.measured > 0 ? Math.exp(this.sumOfLogs / this.measured) : 0;
    const threshold = this.count <= VERY_FEW ? largest / BEYOND_NOISE : usual * BEYOND_NOISE;
    return this.kept
      .map(({ time, until, from, to, acrossGap, size }) => {
        return { time, until, from, to, acrossGap, standsOut: size >= threshold };
      })
      .sort((a, b) => a.time - b.time);
  }

  private close(): void {
    const { open } = this;
    if (!open) return;
    this.open = undefined;
    this.count++;
    if (open.size < UNMEASURABLE) {
      this.measured++;
      this.sumOfLogs += Math.log(open.size);
    }
    if (open.size < this.smallestKept) return;
    this.kept.push(open);
    if (this.kept.length >= MAX_UNSORTED) this.keepLargest();
  }

  private keepLargest(): void {
    this.kept = this.kept.sort((a, b) => b.size - a.size || b.time - a.time).slice(0, MAX_STEPS);
    this.smallestKept = this.kept[MAX_STEPS - 1]?.size ?? 0;
  }
}

/** NaN is the same as NaN, and 0 as -0. */
export function isSame(a: unknown, b: unknown): boolean {
  if (!Array.isArray(a) || !Array.isArray(b)) return a === b || Object.is(a, b);
  return a.length === b.length && a.every((element, index) => isSame(element, b[index]));
}

// What the steps that read and write PVs do when their turn comes. Every write is checked again then.
import type { Call } from '../../../core/call.js';
import { ArgusError, invalid } from '../../../core/errors.js';
import { SECOND } from '../../../core/time.js';
import { describeCondition, holds } from '../../history/conditions.js';
import { failureError } from '../../pvs/failures.js';
import { spoken } from '../../supplies.js';
import { isFaulty } from '../../writes/outcomes.js';
import type { CheckedWrite, PvWriteRequest } from '../../writes/pv-checks.js';
import type { PvWrites } from '../../writes/pv-writes.js';
import { isSameValue, shown } from '../../writes/values.js';
import type { Job } from '../jobs/job.js';
import { type Live, type LiveValues, plainName } from '../live.js';
import { pointBetween } from '../ramps.js';
import { conditionOf, type PvCondition, type Step } from './format.js';

const MAX_RAMP_POINTS = 100_000;

export type Ramp = Extract<Step, { do: 'ramp' }>;

export interface StepOutcome {
  outcome: string;
  /** Present when the step was accepted, but its effect was not seen. */
  unconfirmed?: true;
}

export function stepFailed(message: string): ArgusError {
  return new ArgusError('step_failed', message);
}

export function conditionText(fields: PvCondition): string {
  return `${fields.pv} ${describeCondition(conditionOf(fields))}`;
}

/** Undefined if the condition holds. */
export function whyUnmet(fields: PvCondition, live: LiveValues): string | undefined {
  if (holds(conditionOf(fields), live(fields.pv))) return undefined;
  return `Needed: ${conditionText(fields)}. It is ${spoken(live(fields.pv))}. ${fields.message ?? ''}`.trim();
}

/** The values that a ramp writes. The last is its target, even if it is there already. */
export function rampPoints(from: number, { pv, to, step }: Ramp): number[] {
  const distance = Math.abs(to - from);
  // The margin keeps 0.3 / 0.1 from becoming four steps.
  const count = Math.max(1, Math.ceil(distance / step - 1e-9));
  if (!(count <= MAX_RAMP_POINTS)) {
    throw invalid(
      `The ramp of ${pv} from ${from} to ${to} has more than ${MAX_RAMP_POINTS} points. Use a larger step.`,
    );
  }
  const between = Array.from({ length: count - 1 }, (_, index) =>
    pointBetween(from, to, ((index + 1) * step) / distance),
  );
  return [...between, to];
}

export function rampStart(pv: string, live: LiveValues): number {
  const now = live(pv);
  if (now.state !== 'ok') throw failureError(now);
  if (typeof now.value === 'number' && Number.isFinite(now.value) && !isFaulty(now)) return now.value;
  throw invalid(`${pv} is ${spoken(now)}, and a ramp must start from a valid number. Set it first.`);
}

export class PvSteps {
  constructor(
    private readonly needs: { live: Live; pvWrites: PvWrites },
    /** All that the procedure names. */
    private readonly namedPvs: readonly string[],
    private readonly job: Job,
    private readonly call: Call,
  ) {}

  async set(request: PvWriteRequest): Promise<StepOutcome> {
    return this.write(await this.check(request));
  }

  async ramp(ramp: Ramp): Promise<StepOutcome> {
    const { pv, interval_s } = ramp;
    let reached = rampStart(pv, await this.needs.live.read([pv], this.job));
    const points = rampPoints(reached, ramp);
    let last: StepOutcome = { outcome: '' };
    let due = 0;
    for (const [index, value] of points.entries()) {
      await this.job.pause(due - performance.now());
      due = performance.now() + interval_s * SECOND;
      if (ramp.while) await this.waitFor(ramp.while, 0);
      const write = await this.check({ name: pv, value, from: reached });
      const { previous } = write;
      if (!isSameValue(previous.value, reached, previous.elementType)) {
        throw stepFailed(
          `Something else changed ${pv} during the ramp: it is ${spoken(previous)}, not ${reached}.`,
        );
      }
      last = await this.write(write);
      reached = value;
      await this.job.report(`wrote ${shown(value, previous.units)}, point ${index + 1} of ${points.length}`);
    }
    return last;
  }

  async waitFor(condition: PvCondition, timeoutSeconds: number): Promise<StepOutcome> {
    const isMet = (values: LiveValues): boolean => !whyUnmet(condition, values);
    const last = await this.needs.live.until([condition.pv], isMet, timeoutSeconds, this.job);
    const reason = whyUnmet(condition, last);
    if (reason) {
      throw stepFailed(timeoutSeconds > 0 ? `Gave up after ${timeoutSeconds} s. ${reason}` : reason);
    }
    return { outcome: `${condition.pv} is ${spoken(last(condition.pv))}.` };
  }

  private check(request: PvWriteRequest): Promise<CheckedWrite> {
    return this.needs.pvWrites.checkOne(request, { ...this.call, signal: this.job.signal });
  }

  private async write(write: CheckedWrite): Promise<StepOutcome> {
    const { pvWrites } = this.needs;
    const knownPvs = this.namedPvs.map(plainName);
    const hazard = await pvWrites.switchHazard(write, { signal: this.job.signal, knownPvs });
    if (hazard) throw stepFailed(`The supply was not switched, because ${hazard}.`);
    await this.job.throwIfStopped();
    const { state, message } = await pvWrites.writeOne(write, this.job.permit);
    if (state === 'in_progress') return { outcome: message, unconfirmed: true };
    if (state === 'written' || state === 'reset') return { outcome: message };
    throw stepFailed(message);
  }
}

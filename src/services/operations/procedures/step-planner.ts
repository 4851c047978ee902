// Checks each step ahead of time, so that a procedure whose last step would be refused never takes its first.
import type { Call } from '../../../core/call.js';
import { parseDecimal } from '../../../core/numbers.js';
import { listed, shorten } from '../../../core/text.js';
import { SECOND } from '../../../core/time.js';
import type { Rate } from '../../../providers/store/types.js';
import type { Restarts } from '../../cluster/restart.js';
import { checkCondition } from '../../history/conditions.js';
import type { Logbook } from '../../logbook/types.js';
import { failureError } from '../../pvs/failures.js';
import type { WritePlan } from '../../writes/plan.js';
import { parsePvAddress } from '../../writes/pv-address.js';
import type { CheckedWrite, PvWriteRequest } from '../../writes/pv-checks.js';
import type { PvWrites } from '../../writes/pv-writes.js';
import { shown } from '../../writes/values.js';
import type { Job } from '../jobs/job.js';
import type { Live, LiveValues } from '../live.js';
import type { SnapshotWriter } from '../snapshots/saving.js';
import { conditionOf, type PvCondition, type Step } from './format.js';
import {
  conditionText,
  PvSteps,
  type Ramp,
  rampPoints,
  rampStart,
  type StepOutcome,
  stepFailed,
} from './pv-steps.js';

const TITLE_LENGTH = 80;

export interface PlannedStep {
  text: string;
  run(job: Job): Promise<StepOutcome>;
}

export interface StepNeeds {
  live: Live;
  pvWrites: PvWrites;
  writer: SnapshotWriter;
  logbook: Logbook;
  restarts: Restarts;
}

export class StepPlanner {
  readonly targets: string[] = [];
  readonly rates: Rate[] = [];
  /** By PV, for the audit log. */
  readonly previous = new Map<string, unknown>();
  /** Of the writes that are not to PVs, for the confirmation. */
  readonly intents: unknown[] = [];
  /** Where the steps so far will have left each PV. */
  private readonly expected = new Map<string, number>();
  private isAfterRestart = false;
  private isAborting = false;

  constructor(
    private readonly needs: StepNeeds,
    private readonly live: LiveValues,
    private readonly namedPvs: readonly string[],
    private readonly call: Call,
  ) {}

  async plan(steps: readonly Step[]): Promise<PlannedStep[]> {
    const planned: PlannedStep[] = [];
    for (const step of steps) planned.push(await this.planOne(step));
    return planned;
  }

  /** Nobody knows where the PVs will stand by then, so how far a `set` moves is checked only when it runs. */
  planAbort(steps: readonly Step[]): Promise<PlannedStep[]> {
    this.isAborting = true;
    return this.plan(steps);
  }

  checkCondition(fields: PvCondition): void {
    const pv = this.live(fields.pv);
    if (pv.state === 'ok') checkCondition(conditionOf(fields), pv);
    else if (!this.isAfterRestart) throw failureError(pv);
  }

  private async planOne(step: Step): Promise<PlannedStep> {
    const { writer, restarts } = this.needs;
    switch (step.do) {
      case 'set':
        return this.planSet(step.pv, step.value);
      case 'ramp':
        return this.planRamp(step);
      case 'check':
        this.checkCondition(step);
        return {
          text: `Check that ${conditionText(step)}`,
          run: (job) => this.pvSteps(job).waitFor(step, 0),
        };
      case 'wait_until':
        this.checkCondition(step);
        return {
          text: `Wait up to ${step.timeout_s} s until ${conditionText(step)}`,
          run: (job) => this.pvSteps(job).waitFor(step, step.timeout_s),
        };
      case 'pause':
        return {
          text: `Pause for ${step.seconds} s`,
          run: (job) => job.pause(step.seconds * SECOND).then(() => ({ outcome: 'Done.' })),
        };
      case 'snapshot':
        return this.embed(
          (call) => writer.planSnapshot({ configuration: step.configuration, comment: step.comment }, call),
          ({ snapshot, not_connected }) =>
            `Saved as ${snapshot.unique_id}. Not connected: ${listed(not_connected) || 'none'}.`,
        );
      case 'restart_ioc':
        this.isAfterRestart = true;
        return this.embed(
          (call) => restarts.plan({ name: step.pod, namespace: step.namespace }, step.timeout_s, call),
          ({ message }) => message,
        );
      case 'log':
        return this.planLog(step);
    }
  }

  private async planSet(name: string, value: unknown): Promise<PlannedStep> {
    const number = Array.isArray(value) ? undefined : parseDecimal(String(value));
    const from = this.isAborting ? number : this.expected.get(name);
    const [write] = await this.checkWrites(name, [{ name, value, from }]);
    if (number !== undefined) this.expected.set(name, number);
    return {
      text: `Set ${name} to ${shown(write?.value ?? value, this.unitsOf(name))}`,
      run: (job) => this.pvSteps(job).set({ name, value }),
    };
  }

  private async planRamp(ramp: Ramp): Promise<PlannedStep> {
    const { pv: name, to, step, interval_s } = ramp;
    if (ramp.while) this.checkCondition(ramp.while);
    const isStartKnown = !this.isAborting && (this.expected.has(name) || !this.isAfterRestart);
    const from = isStartKnown ? (this.expected.get(name) ?? rampStart(name, this.live)) : undefined;
    const points = from === undefined ? [to] : rampPoints(from, ramp);
    // Its first step is its largest, and all its other points lie between these two.
    await this.checkWrites(name, [
      { name, value: points[0], from: from ?? to - step },
      { name, value: to, from: to },
    ]);
    this.expected.set(name, to);
    const amount = (value: number): string => shown(value, this.unitsOf(name));
    const start = from === undefined ? '' : ` from ${amount(from)}`;
    const guard = ramp.while ? `, while ${conditionText(ramp.while)}` : '';
    return {
      text: `Ramp ${name}${start} to ${amount(to)}, by ${amount(step)} every ${interval_s} s${guard}`,
      run: (job) => this.pvSteps(job).ramp(ramp),
    };
  }

  private async planLog({ text, title, logbooks }: Extract<Step, { do: 'log' }>): Promise<PlannedStep> {
    if (!logbooks) {
      return {
        text: `Note: ${text}`,
        run: (job) => job.permit.record('note', { text }).then(() => ({ outcome: 'Noted.' })),
      };
    }
    const draft = { title: title ?? shorten(text.replace(/\s+/g, ' '), TITLE_LENGTH), text, logbooks };
    return this.embed(
      (call) => this.needs.logbook.planCreate(draft, call),
      ({ id }) => `Logbook entry ${id}.`,
    );
  }

  /** Another tool's write as a step. It is planned again when its turn comes, so that its checks are current. */
  private async embed<Result extends { verified: boolean }>(
    planOf: (call: Call) => Promise<WritePlan<Result>>,
    outcomeOf: (result: Result) => string,
  ): Promise<PlannedStep> {
    const { preview, intent, targets = [] } = await planOf(this.call);
    this.intents.push(intent);
    this.targets.push(...targets);
    const run = async (job: Job): Promise<StepOutcome> => {
      // Its progress belongs to the job, since the call may have been answered long ago.
      const plan = await planOf({ ...this.call, progress: () => {} });
      await job.throwIfStopped();
      const result = await plan.apply(job.permit);
      if (!result.verified) throw stepFailed(`It could not be verified. ${outcomeOf(result)}`);
      return { outcome: outcomeOf(result) };
    };
    return { text: preview, run };
  }

  private async checkWrites(name: string, requests: PvWriteRequest[]): Promise<CheckedWrite[]> {
    // A PV may be dead until its IOC has been restarted. It is checked when its turn comes.
    if (this.isAfterRestart && this.live(name).state !== 'ok') {
      this.targets.push(parsePvAddress(name).record);
      return [];
    }
    const writes = await this.needs.pvWrites.check(requests, this.call);
    for (const { targets, rates, previous } of writes) {
      this.targets.push(...targets);
      this.rates.push(...rates);
      this.previous.set(name, previous.value);
    }
    return writes;
  }

  private unitsOf(name: string): string | undefined {
    const pv = this.live(name);
    return pv.state === 'ok' ? pv.units : undefined;
  }

  private pvSteps(job: Job): PvSteps {
    return new PvSteps(this.needs, this.namedPvs, job, this.call);
  }
}

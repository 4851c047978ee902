// From a procedure's name and parameters to a job that runs its steps and, if they stop short, its abort steps.
import type { Call } from '../../../core/call.js';
import { unique } from '../../../core/collections.js';
import { ArgusError, invalid } from '../../../core/errors.js';
import { counted, listed, shorten } from '../../../core/text.js';
import type { Devices } from '../../devices/types.js';
import { hashOf, type WritePlan } from '../../writes/plan.js';
import { type FollowUp, followUp } from '../follow-up.js';
import { attempt, type Job } from '../jobs/job.js';
import type { JobAnswer, JobEnd, JobRunner } from '../jobs/runner.js';
import { onceEach } from '../write-batch.js';
import type { ProcedureBody } from './format.js';
import type { Procedure, ProcedureLibrary } from './library.js';
import { type Argument, checkedValue, deviceArgument } from './parameters.js';
import { conditionText, type StepOutcome, whyUnmet } from './pv-steps.js';
import { type PlannedStep, type StepNeeds, StepPlanner } from './step-planner.js';

export interface ProcedureRequest {
  name: string;
  params?: Record<string, unknown>;
  wait_s: number;
}

interface FinishedStep extends StepOutcome {
  step: string;
}

export interface ProcedureResult extends FollowUp {
  /** What happened, in a sentence or two. */
  result: string;
  complete: boolean;
  verified: boolean;
  sha256: string;
  /** Only those that finished. */
  steps: FinishedStep[];
  abort_steps?: FinishedStep[];
}

interface Needs extends StepNeeds {
  library: ProcedureLibrary;
  devices: Devices;
  jobs: JobRunner;
}

interface Planned {
  title: string;
  sha256: string;
  steps: PlannedStep[];
  abortSteps: PlannedStep[];
}

export async function planProcedure(
  request: ProcedureRequest,
  needs: Needs,
  call: Call,
): Promise<WritePlan<JobAnswer<ProcedureResult>>> {
  const procedure = await needs.library.get(request.name);
  const args = await argumentsOf(procedure, request.params ?? {}, needs.devices, call);
  const body = procedure.resolve(args);
  const named = pvsIn(body);
  const live = await needs.live.read(named, call);
  const planner = new StepPlanner(needs, live, named, call);
  for (const precondition of body.preconditions) {
    const reason = whyUnmet(precondition, live);
    if (!reason) continue;
    // A condition that could never hold is the file's fault, and not the machine's.
    if (live(precondition.pv).state === 'ok') planner.checkCondition(precondition);
    throw new ArgusError(
      'precondition_failed',
      `${procedure.name} cannot start. ${reason} Nothing was written.`,
    );
  }
  const steps = await planner.plan(body.steps);
  const abortSteps = await planner.planAbort(body.on_abort);

  const intent = {
    procedure: procedure.name,
    file: procedure.fileHash,
    ...body,
    otherWrites: planner.intents,
  };
  const settings = [...args].map(([name, { value }]) => `${name}=${value}`);
  const title = `Procedure ${procedure.name}${settings.length > 0 ? ` (${settings.join(', ')})` : ''}`;
  const planned = { title, sha256: hashOf(intent), steps, abortSteps };
  const spec = {
    title,
    targets: unique(planner.targets),
    stepCount: steps.length,
    run: (job: Job) => run(planned, job),
  };
  return {
    ...needs.jobs.planStart(spec, call, request.wait_s),
    preview: previewOf(planned, body),
    previewDetails: { sha256: planned.sha256 },
    intent,
    previous: Object.fromEntries(planner.previous),
    rates: onceEach(planner.rates),
  };
}

async function argumentsOf(
  { name: procedure, parameters }: Procedure,
  given: Record<string, unknown>,
  devices: Devices,
  call: Call,
): Promise<Map<string, Argument>> {
  const unknown = Object.keys(given).find((name) => !Object.hasOwn(parameters, name));
  if (unknown !== undefined) {
    const valid = listed(Object.keys(parameters), Infinity) || 'no parameters';
    throw invalid(`Unknown parameter "${shorten(unknown, 80)}". ${procedure} takes: ${valid}.`);
  }
  const args = new Map<string, Argument>();
  for (const [name, parameter] of Object.entries(parameters)) {
    const value = checkedValue(name, parameter, given[name] ?? parameter.default);
    const device = parameter.type === 'device' && (await devices.resolveExactly(String(value), call));
    args.set(name, device ? deviceArgument(device) : { value });
  }
  return args;
}

function pvsIn({ preconditions, steps, on_abort }: ProcedureBody): string[] {
  const all = [...steps, ...on_abort];
  const guards = all.flatMap((step) => (step.do === 'ramp' && step.while) || []);
  return [...preconditions, ...all, ...guards].flatMap((part) => ('pv' in part ? part.pv : []));
}

function previewOf({ title, sha256, steps, abortSteps }: Planned, { preconditions }: ProcedureBody): string {
  const numbered = (list: PlannedStep[]): string[] => list.map(({ text }, index) => `${index + 1}. ${text}`);
  return [
    `Run: ${title}`,
    ...(preconditions.length > 0 ? [`Checked: ${preconditions.map(conditionText).join('; ')}`] : []),
    ...numbered(steps),
    abortSteps.length > 0 ? 'If it fails or is cancelled:' : 'It has no abort steps.',
    ...numbered(abortSteps),
    `SHA-256 ${sha256}`,
  ].join('\n');
}

async function run(
  { title, sha256, steps, abortSteps }: Planned,
  job: Job,
): Promise<JobEnd<ProcedureResult>> {
  const main = await runInTurn(steps, 'Step', job);
  let abort: Run | undefined;
  let summary = `${title} completed its ${counted(steps.length, 'step')}.`;
  if (main.failure !== undefined) {
    job.unwind();
    abort = await runInTurn(abortSteps, 'Abort step', job);
    const aborted = abort.failure
      ? `The abort steps did not finish. ${abort.failure}`
      : `${counted(abortSteps.length, 'abort step')} ran.`;
    summary = `${title} did not complete. ${main.failure} ${aborted}`;
  }
  const complete = main.failure === undefined;
  const result = {
    result: summary,
    complete,
    verified: complete && !main.finished.some(({ unconfirmed }) => unconfirmed),
    sha256,
    steps: main.finished,
    abort_steps: abort?.finished,
    ...followUp(title, summary),
  };
  return { result, failure: main.failure };
}

interface Run {
  finished: FinishedStep[];
  failure?: string;
}

/** Stops at the first failure, in abort steps too: a later one may be safe only after an earlier one. */
async function runInTurn(steps: PlannedStep[], noun: string, job: Job): Promise<Run> {
  const finished: FinishedStep[] = [];
  for (const [index, { text, run: carryOut }] of steps.entries()) {
    const name = `${noun} ${index + 1} of ${steps.length} (${shorten(text, 200)})`;
    const failure = await attempt(async () =>
      finished.push({ step: text, ...(await job.step(name, () => carryOut(job))) }),
    );
    if (failure === undefined) continue;
    const { progress } = job.record;
    return { finished, failure: `${name} stopped${progress ? ` after it ${progress}` : ''}: ${failure}` };
  }
  return { finished };
}

// Follows live PVs for a bounded time, or until a condition holds.
import type { Call } from '../../core/call.js';
import { unique } from '../../core/collections.js';
import { configured, invalid } from '../../core/errors.js';
import { toJson } from '../../core/json.js';
import { counted, listed, shorten } from '../../core/text.js';
import { SECOND, toIso } from '../../core/time.js';
import { untilAborted, within } from '../../core/waiting.js';
import { EPICS, type Epics, type PvResult } from '../../providers/epics/types.js';
import { type Condition, checkCondition, describeCondition, holds } from './conditions.js';
import { type PvChange, WatchedPv, type WatchedPvSummary } from './watched-pv.js';

const MAX_CHANGES = 120;
const PROGRESS_INTERVAL_MS = SECOND;
const DESCRIBE_DEADLINE_MS = SECOND;

export interface WatchQuestion {
  pv_names: string[];
  duration_s: number;
  until?: Condition['comparison'];
  target?: string;
  tolerance?: number;
  until_pv?: string;
}

export interface WatchReport {
  summary: string;
  /** Present when there was a condition. */
  condition_met?: boolean;
  start: string;
  elapsed_s: number;
  pvs: WatchedPvSummary[];
  truncated?: string;
  /** Oldest first, timed as they arrived. */
  changes: PvChange[];
}

interface Watch {
  watched: WatchedPv[];
  /** Those that must all meet the condition. */
  subjects: WatchedPv[];
  condition: Condition | undefined;
  start: number;
  durationMs: number;
}

export async function watchPvs(
  provider: Epics | undefined,
  question: WatchQuestion,
  call: Call,
): Promise<WatchReport> {
  const condition = conditionOf(question);
  const epics = configured(provider, EPICS);
  const names = unique(question.pv_names);
  const watched = names.map((name) => new WatchedPv(name, MAX_CHANGES / names.length));
  const subjects = watched.filter(({ name }) => name === (question.until_pv ?? name));
  const watch = { watched, subjects, condition, start: Date.now(), durationMs: question.duration_s * SECOND };
  return reportOf(watch, await follow(epics, watch, call));
}

/** Resolves to whether the condition was met, with every subscription ended. */
async function follow(epics: Epics, watch: Watch, call: Call): Promise<boolean> {
  const { watched, subjects, condition, durationMs } = watch;
  let isMet = false;
  const { promise: met, resolve: end } = Promise.withResolvers<void>();
  const listenerFor = (pv: WatchedPv) => (result: PvResult) => {
    if (isMet) return;
    pv.update(result);
    isMet = condition !== undefined && subjects.every(({ latest }) => latest && holds(condition, latest));
    if (isMet) end();
  };
  // Monitors carry no units or states. A condition on a state that does not exist would wait in vain.
  const describe = async (pv: WatchedPv): Promise<void> => {
    const deadlineMs = Math.min(durationMs, DESCRIBE_DEADLINE_MS);
    const [description] = await epics.describe([pv.name], { signal: call.signal, deadlineMs });
    if (description?.state !== 'ok') return;
    pv.units = description.units;
    if (condition && subjects.includes(pv)) checkCondition(condition, description);
  };

  const stops: (() => void)[] = [];
  const ticker = setInterval(() => call.progress(progressOf(watch)), PROGRESS_INTERVAL_MS);
  try {
    for (const pv of watched) stops.push(epics.monitor(pv.name, listenerFor(pv)));
    for (const pv of watched) if (!subjects.includes(pv)) describe(pv).catch(() => {});
    await Promise.all([...subjects.map(describe), within(durationMs, untilAborted(met, call.signal))]);
  } finally {
    end();
    clearInterval(ticker);
    for (const stop of stops) stop();
  }
  return isMet;
}

function reportOf({ watched, subjects, condition, start }: Watch, isMet: boolean): WatchReport {
  const elapsed = (Date.now() - start) / SECOND;
  const changes = watched.flatMap((pv) => pv.changes.items()).sort((a, b) => a.order - b.order);
  const changeCount = watched.reduce((sum, pv) => sum + pv.changes.count, 0);
  const subjectNames = listed(subjects.map(({ name }) => name));
  const verdict = isMet ? 'held after' : 'was not met in';
  const outcome = condition
    ? `The condition "${subjectNames} ${describeCondition(condition)}" ${verdict} ${elapsed} s.`
    : `Watched for ${elapsed} s.`;
  return {
    summary: [outcome, `${counted(changeCount, 'change')}.`, ...troublesOf(watched)].join(' '),
    ...(condition && { condition_met: isMet }),
    start: toIso(start),
    elapsed_s: elapsed,
    pvs: watched.map((pv) => pv.summary()),
    ...(changeCount > changes.length && {
      truncated: `changes has each PV's earliest and latest, ${changes.length} of ${changeCount}. Watch fewer PVs, or use get_history.`,
    }),
    changes: changes.map(({ change }) => change),
  };
}

function conditionOf({ pv_names, until, target, tolerance, until_pv }: WatchQuestion): Condition | undefined {
  if (target === undefined) {
    if ((until ?? tolerance ?? until_pv) === undefined) return undefined;
    throw invalid('A condition needs a target: the number, state or text to wait for.');
  }
  if (until_pv !== undefined && !pv_names.includes(until_pv)) {
    throw invalid(`until_pv "${until_pv}" must be one of pv_names.`);
  }
  const condition = { comparison: until ?? 'equals', target, tolerance };
  checkCondition(condition);
  return condition;
}

function progressOf({ watched, start, durationMs }: Watch): string {
  const values = watched.map((pv) => {
    const { connected, last } = pv.summary();
    return `${pv.name} ${connected ? shorten(toJson(last), 40) : 'not answering'}`;
  });
  return `${Math.round((Date.now() - start) / SECOND)} of ${durationMs / SECOND} s: ${listed(values, 3)}`;
}

function troublesOf(watched: WatchedPv[]): string[] {
  const summaries = watched.map((pv) => pv.summary());
  const troubles = {
    'Not answering': summaries.filter((pv) => !pv.connected),
    'Disconnected for a while': summaries.filter((pv) => pv.connected && pv.disconnects > 0),
    INVALID: summaries.filter((pv) => pv.connected && pv.severity === 'INVALID'),
  };
  return Object.entries(troubles)
    .filter(([, pvs]) => pvs.length > 0)
    .map(([trouble, pvs]) => `${trouble}: ${listed(pvs.map((pv) => pv.pv_name))}.`);
}

// What the clients ask, each with its deadline and with what makes its answer right.
import { SETPOINTS, type SoakIoc, timeOfClock } from './iocs.js';
import type { Client, Dice, Night, Told } from './night.js';

/** For a busy machine, on top of each deadline. */
export const SLACK_MS = 1500;
/** A call that outlasts its deadline by this much is given up as hung. */
const HUNG_MS = 10_000;
/** The clock is scanned ten times a second. The rest is for a busy machine, and less than any outage. */
const MAX_AGE_MS = 1000;

const PV_MS = 1000;
const DIAGNOSIS_MS = 3000;
const DIRECTORY_MS = 1000;
const BACKEND_MS = 10_000;
/** Reading the record and its limits, completion, and the readback. */
const PV_WRITE_MS = 2 * PV_MS + 2000 + PV_MS;
const DRAWING_MS = 20_000;
const PAUSE_MS = 300;

/** The pause leaves time for its IOC to fail, and for others to meet its hold on the PV. */
export const PROCEDURE = `
version: 1
description: Waits, and then writes one value.
parameters:
  supply: { type: choice, choices: [PS1, PS2, PS3] }
  value: { type: integer, min: 0, max: 1000000000 }
steps:
  - { do: pause, seconds: ${PAUSE_MS / 1000} }
  - { do: set, pv: 'SR:\${supply}:TRIM1_SP', value: '\${value}' }
on_abort:
  - { do: log, text: It was stopped. }
`;

export interface Action {
  tool: string;
  args: Record<string, unknown>;
  deadlineMs: number;
  /** For a write: the value or title that no other write has. */
  mark?: string;
  /** The readings of the IOC's clock that an answer gives as live. */
  clock?: { ioc: SoakIoc; readingsIn(result): unknown[] };
}

type Choice = [weight: number, make: (ioc: SoakIoc, dice: Dice, night: Night) => Action];

let lastMark = 1_000_000;

const ask = (tool: string, args: Action['args'], deadlineMs = BACKEND_MS): Action => ({
  tool,
  args,
  deadlineMs,
});

/** For each backend, a question that cannot be answered without it. */
export const QUESTIONS = {
  channelFinder: ask('search_pvs', { query: 'SR:QF12:*' }),
  alarmLogger: ask('get_alarm_history', { device_name: 'QF12' }, DIRECTORY_MS + BACKEND_MS),
  archiver: ask('get_history', { pv_name: 'SR:QF12:CURRENT_RB' }),
  kubernetes: ask('list_iocs', {}),
  argoCd: ask('find_leftover_iocs', {}),
  prometheus: ask('inspect_node', { node: 'k8s-1' }),
  olog: ask('search_logbook', { query: 'QF12' }),
  // Given a pod, it would fall back on Kubernetes.
  loki: ask('search_pod_logs', { namespace: 'ring' }),
  elasticsearch: ask('get_logs', { query: 'QF12' }),
  hub: ask('search_documentation', { query: 'water flow' }, 2 * BACKEND_MS),
  git: ask('get_config_history', {}),
  saveRestore: ask('get_snapshot', { node_id: '/Ring/Magnets/Reference' }),
};

export function readClock(ioc: SoakIoc): Action {
  return {
    ...ask('get_pv', { pv_name: ioc.clockPv }, PV_MS),
    clock: { ioc, readingsIn: ({ value }) => [value] },
  };
}

function writeValue(ioc: SoakIoc, dice: Dice): Action {
  const mark = String(++lastMark);
  const pv_name = `${ioc.prefix}:${dice.pick(SETPOINTS)}`;
  return dice.chance(0.7)
    ? { ...ask('set_pv', { pv_name, value: Number(mark) }, PV_WRITE_MS), mark }
    : { ...ask('set_pv_value', { pv_name, pv_value: mark }, PV_WRITE_MS), mark };
}

function runProcedure(ioc: SoakIoc): Action {
  const mark = String(++lastMark);
  const args = { name: 'slow_write', params: { supply: ioc.device, value: Number(mark) } };
  // It reads and checks when it is planned, and checks again at its step.
  return { ...ask('execute_procedure', args, 3 * PV_MS + PAUSE_MS + PV_WRITE_MS), mark };
}

function restoreValue(ioc: SoakIoc, dice: Dice, { facility }: Night): Action {
  const mark = String(++lastMark);
  const { tree } = facility.saveRestore;
  const values = { [`${ioc.prefix}:${dice.pick(SETPOINTS)}`]: Number(mark) };
  tree.addConfiguration({ path: `/Night/${mark}`, snapshots: [{ name: 'only', values }] });
  const snapshot = tree.at(`/Night/${mark}/only`).fields.uniqueId;
  return { ...ask('restore_saverestore_snapshot', { snapshot }, BACKEND_MS + PV_MS + PV_WRITE_MS), mark };
}

function writeEntry(): Action {
  const mark = String(++lastMark);
  const entry = { title: mark, text: 'Night shift.', logbooks: ['operations'] };
  // It checks the logbook's name, writes, and looks for the entry.
  return { ...ask('create_logbook_entry', entry, 3 * BACKEND_MS), mark };
}

function diagnose(tool: string, ioc: SoakIoc): Action {
  const readingsIn = ({ live_pvs, verdict }) => [
    live_pvs?.data?.find(({ name }) => name === ioc.clockPv)?.value,
    verdict?.health === 'healthy' ? 'healthy' : undefined,
  ];
  return { ...ask(tool, { device_name: ioc.device }, DIAGNOSIS_MS), clock: { ioc, readingsIn } };
}

export const CHOICES: Choice[] = [
  [20, readClock],
  [5, (ioc) => ({ ...readClock(ioc), tool: 'get_pv_value' })],
  [
    10,
    (ioc) => ({
      // The wait for a silent PV begins at the last reply from any other.
      ...ask('get_pv', { pv_names: [ioc.clockPv, 'SR:QF12:CURRENT_RB', 'SR:NO:SUCH_PV'] }, 2 * PV_MS),
      clock: { ioc, readingsIn: ({ values }) => [values?.[ioc.clockPv]] },
    }),
  ],
  [
    3,
    (ioc) => ({
      ...ask('watch_pv', { pv_names: [ioc.clockPv], duration_s: 0.5 }, PV_MS + 500),
      clock: { ioc, readingsIn: ({ pvs }) => [pvs?.[0].first] },
    }),
  ],
  [8, (ioc) => diagnose('diagnose_device', ioc)],
  [4, (ioc) => diagnose('device_status', ioc)],
  [1, () => ask('machine_summary', {}, DIAGNOSIS_MS)],
  [1, () => ask('what_changed', { device_name: 'QF12', start: '-1h' }, 6000)],
  [20, writeValue],
  [2, writeEntry],
  [2, runProcedure],
  [2, restoreValue],
  [1, () => ask('job_status', {}, PV_MS)],
  [1, () => ask('plot_pv_history', { pvs: ['SR:QF12:CURRENT_RB'] }, BACKEND_MS + DRAWING_MS)],
  [1, () => ask('search_pod_logs', { namespace: 'ring', pod: 'quads-arc1-0' })],
  ...Object.values(QUESTIONS).map((question): Choice => [1, () => question]),
];

/** Makes the call, with its confirmation if one is asked for, and notes what is wrong with the answer. */
export async function perform(night: Night, client: Client, action: Action, dice?: Dice) {
  const { mark } = action;
  if (mark) night.writes.set(mark, 'unknown');
  let result = await callOnce(night, client, action);
  const { confirmation_id } = result;
  // Now and then the operator says no.
  if (confirmation_id && !dice?.chance(0.1)) {
    result = await callOnce(night, client, { ...action, args: { ...action.args, confirmation_id } });
  }
  if (mark) night.writes.set(mark, toldBy(result));
  return result;
}

/** `result` is a procedure's account, and `failed` a restore's. */
function toldBy({ status, state = 'completed', message = '', result = message, failed, pvs_written }): Told {
  const restored = failed?.[0]?.outcome;
  if (restored === 'unknown' || /outcome unknown/i.test(result)) return 'unknown';
  if (failed) return pvs_written > 0 || restored === 'differs' ? 'done' : 'not done';
  // A write that was overwritten by the time it is read back, or cannot be read back, may come as an error.
  const wasAccepted = / accepted .* (but reads back|and then could not be read back)/.test(result);
  return wasAccepted || (status === 'success' && state === 'completed') ? 'done' : 'not done';
}

async function callOnce(night: Night, client: Client, action: Action) {
  const { tool, args, deadlineMs } = action;
  const startedAt = Date.now();
  const result = await client.call(tool, args, { timeout: deadlineMs + HUNG_MS });
  const overrunMs = Date.now() - startedAt - deadlineMs;
  night.counts.calls++;
  if (result.status === 'error') night.counts.errors++;
  night.worstOverrunMs = Math.max(night.worstOverrunMs, overrunMs);
  if (overrunMs > SLACK_MS) {
    night.misses.push(['deadlines', `${tool} took ${overrunMs} ms more than its ${deadlineMs}`]);
  }
  if (result.code === 'internal_error') night.misses.push(['no crash', `${tool}: ${result.message}`]);
  if (action.clock) checkLiveness(night, action, result, startedAt);
  return result;
}

function checkLiveness(night: Night, { tool, clock }: Action, result, startedAt: number): void {
  const { ioc, readingsIn } = clock;
  const now = Date.now();
  const readings = readingsIn(result).filter((reading) => reading !== undefined && reading !== null);
  if (ioc.wasDownThroughout(startedAt, now)) {
    night.counts.readsInOutages++;
    if (readings.length > 0)
      night.misses.push(['live values', `${tool} gave ${readings} while ${ioc.device} was down`]);
  }
  // A thawed IOC may itself answer with the old time, before its next scan.
  if (typeof readings[0] !== 'number' || ioc.cameBackBetween(startedAt - MAX_AGE_MS, now)) return;
  night.counts.liveValues++;
  const ageMs = Math.round(startedAt - timeOfClock(readings[0]));
  if (ageMs > MAX_AGE_MS)
    night.misses.push(['live values', `${tool} gave a value of ${ioc.device} ${ageMs} ms old`]);
}

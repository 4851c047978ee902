// The checks that every PV write passes before anything is sent.
import type { Call, ReadOptions } from '../../core/call.js';
import type { Epics, Limits, PvDescription, PvValue } from '../../providers/epics/types.js';
import type { Rate } from '../../providers/store/types.js';
import { describeFailure, failureError } from '../pvs/failures.js';
import type { WritePolicy } from './policy.js';
import { isStopCommand, parsePvAddress } from './pv-address.js';
import { type RecordFacts, RecordReader } from './record-facts.js';
import { Rejection, writeRejected } from './rejection.js';
import { asList, shown, type TypedValue, toTypedValue } from './values.js';

const MAX_REPORTED_REJECTIONS = 10;

export interface PvWriteRequest {
  name: string;
  /** As a caller sends it: a number, text, an enum's label or index, an array. */
  value: unknown;
  /** Where the PV will stand by then, for a step that is checked ahead of time. */
  from?: number;
}

export interface CheckedWrite extends TypedValue {
  name: string;
  /** The real name behind any prefix, field or alias. Jobs hold PVs by it. */
  record: string;
  isValueField: boolean;
  /** A motor's stop field, whose put must not wait behind the move that it is to end. */
  interrupts: boolean;
  previous: PvDescription;
  /** How far the value moves; undefined for text and enums. */
  step?: number;
  /** For `WritePlan.targets` and `rates`. Both are empty for a stop command. */
  targets: string[];
  rates: Rate[];
}

/** Checks all the requests, and refuses them all if one fails. */
export async function checkWrites(
  requests: readonly PvWriteRequest[],
  { epics, policy }: { epics: Epics; policy: WritePolicy },
  call: Call,
): Promise<CheckedWrite[]> {
  const options = { signal: call.signal, fresh: true };
  const pvs = await describeAll(epics, requests, options);
  const records = new RecordReader(epics, options);
  const facts = await records.facts(pvs);

  const reasons: string[] = [];
  const checked = pvs.flatMap((pv, index) => {
    try {
      const [request, known] = [requests[index], facts[index]];
      return request && known ? [checkOne(request, pv, known, { epics, policy, call })] : [];
    } catch (error) {
      if (!(error instanceof Rejection)) throw error;
      reasons.push(`Refused ${pv.name}: ${error.message}`);
      return [];
    }
  });

  reasons.push(...(await beyondDriveLimits(checked, records)));
  if (reasons.length > 0) throw writeRejected(summarised(reasons));
  return checked;
}

async function describeAll(
  epics: Epics,
  requests: readonly PvWriteRequest[],
  options: ReadOptions,
): Promise<PvDescription[]> {
  const names = requests.map(({ name }) => name);
  const filtered = names.find((name) => parsePvAddress(name).hasFilter);
  if (filtered) {
    throw writeRejected(`Refused ${filtered}: a write takes no channel filter. Name the PV alone.`);
  }
  const results = await epics.describe(names, options);
  const failures = results.filter((result) => result.state !== 'ok');
  const [first] = failures;
  if (!first) return results.filter((result) => result.state === 'ok');
  if (requests.length === 1 && first.state !== 'denied') throw failureError(first);
  throw writeRejected(summarised(failures.map(describeFailure)));
}

function checkOne(
  request: PvWriteRequest,
  pv: PvDescription,
  { record, shape, blocked }: RecordFacts,
  { epics, policy, call }: { epics: Epics; policy: WritePolicy; call: Call },
): CheckedWrite {
  if (pv.writable === false) {
    throw new Rejection("no write access: the IOC's access security lets this host and user only read it.");
  }
  if (blocked) throw new Rejection(blocked);
  const address = parsePvAddress(request.name);
  const typed = toTypedValue(request.value, shape, (text) => epics.encodeText(text));
  const numbers = numbersOf(typed.wire);
  const step = largestStep(numbersOf(request.from ?? pv.index ?? pv.value), numbers);
  const rates = policy({ record, alias: address.record, field: address.field, numbers, step }, call.caller);
  const isStop = isStopCommand(address, typed.value);
  return {
    ...typed,
    name: request.name,
    record,
    isValueField: address.field === 'VAL',
    interrupts: isStop && address.field !== 'VAL',
    previous: pv,
    step: typeof typed.value === 'string' || Number.isNaN(step) ? undefined : step,
    targets: isStop ? [] : [record],
    rates: isStop ? [] : rates,
  };
}

/** The limit fields are read only for the values that lie outside the control limits. */
async function beyondDriveLimits(writes: CheckedWrite[], records: RecordReader): Promise<string[]> {
  const suspects = writes.filter((write) => firstOutside(write, write.previous.controlLimits) !== undefined);
  const limits = await records.driveLimits(suspects.map(({ previous }) => previous));
  return suspects.flatMap((write, index) => {
    const outside = firstOutside(write, limits[index]);
    if (outside === undefined) return [];
    const { units } = write.previous;
    const range = limits[index]?.map((limit) => shown(limit, units)).join(' to ');
    return `Refused ${write.name}: ${shown(outside, units)} is outside its drive limits, ${range}.`;
  });
}

function numbersOf(value: PvValue): number[] {
  return asList(value).map(Number);
}

function largestStep(from: readonly number[], to: readonly number[]): number {
  return to.reduce((largest, number, index) => Math.max(largest, Math.abs(number - (from[index] ?? 0))), 0);
}

/** Limits count only when the upper is above the lower: 0 and 0 mean that there are none. */
function firstOutside({ value, previous }: CheckedWrite, limits: Limits | undefined): PvValue | undefined {
  if (!limits || !(limits[1] > limits[0]) || previous.elementType === 'enum') return undefined;
  const [low, high] = limits;
  return asList(value).find(
    (element) => typeof element !== 'string' && (Number(element) < low || Number(element) > high),
  );
}

function summarised(reasons: readonly string[]): string {
  const more = reasons.length - MAX_REPORTED_REJECTIONS;
  return reasons.slice(0, MAX_REPORTED_REJECTIONS).join(' ') + (more > 0 ? ` And ${more} more.` : '');
}

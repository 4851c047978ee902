// Readings as `get_pv` shows them.
import { countThatFit } from '../../core/json.js';
import { toIso } from '../../core/time.js';
import type {
  Limits,
  PvDescription,
  PvReading,
  PvResult,
  PvValue,
  Severity,
} from '../../providers/epics/types.js';
import { parsePvAddress } from '../writes/pv-address.js';

const ELEMENTS_IN_A_BATCH = 16;
/** What is left for one array of a result's usual 24 KB. */
const ARRAY_BYTES = 22_000;

export interface OneReading {
  value: PvValue;
  index?: number;
  text?: string;
  units?: string;
  timestamp: string | null;
  severity: Severity;
  status_field: string;
  note?: string;
  array_length?: number;
  truncated?: string;
}

export interface PvMetadata {
  choices?: string[];
  control_limits?: Limits;
  alarm_limits?: Limits;
  warning_limits?: Limits;
  writable?: boolean;
  server: string;
}

export interface ManyReadings {
  count: number;
  alarms?: Record<string, Severity>;
  not_answering?: string[];
  unreadable?: Record<string, string>;
  never_processed?: string[];
  values: Record<string, PvValue>;
}

/** The 0 of a record that nothing has ever set is no reading. */
function isPlaceholder({ name, value, index, timestamp, severity }: PvReading): boolean {
  if (timestamp !== null || severity !== 'INVALID') return false;
  return String(index ?? value) === '0' && parsePvAddress(name).field === 'VAL';
}

export function showOne(
  reading: PvReading,
  { maxElements, asText }: { maxElements?: number; asText?: boolean },
): OneReading {
  const { text, units, timestamp, severity, status } = reading;
  const hasValue = !isPlaceholder(reading);
  const value = asText ? (text ?? reading.value) : reading.value;
  const shown: OneReading = {
    value: hasValue ? value : null,
    index: hasValue ? reading.index : undefined,
    text,
    units,
    timestamp: timestamp === null ? null : toIso(timestamp),
    severity,
    status_field: status,
    note: timestamp === null ? 'The record was never processed since its IOC started.' : undefined,
  };
  if (!Array.isArray(value)) return shown;
  const kept = maxElements ?? countThatFit(value, ARRAY_BYTES - (text?.length ?? 0));
  if (kept >= value.length) return { ...shown, array_length: value.length };
  const truncated = `The first ${kept} of ${value.length} elements. Set max_elements for more.`;
  return { ...shown, value: value.slice(0, kept), array_length: value.length, truncated };
}

export function showMetadata(pv: PvDescription): PvMetadata {
  const real = (limits: Limits | undefined): Limits | undefined =>
    limits && limits[0] !== limits[1] && !limits.every(Number.isNaN) ? limits : undefined;
  return {
    choices: pv.choices,
    control_limits: real(pv.controlLimits),
    alarm_limits: real(pv.alarmLimits),
    warning_limits: real(pv.warningLimits),
    writable: pv.writable,
    server: `${pv.protocol}://${pv.server}`,
  };
}

export function showMany(results: readonly PvResult[]): ManyReadings {
  // Without a prototype, a PV may even be called `__proto__`.
  const shown: ManyReadings = { count: results.length, ...EMPTY_LISTS, values: Object.create(null) };
  for (const result of results) {
    const { name } = result;
    if (result.state === 'silent' || result.state === 'unresponsive') {
      shown.not_answering ??= [];
      shown.not_answering.push(name);
    } else if (result.state !== 'ok') {
      shown.unreadable ??= {};
      shown.unreadable[name] =
        result.state === 'denied' ? 'no read access' : (result.message ?? 'read failed');
    } else {
      addReading(shown, result);
    }
  }
  return shown;
}

/** Fixes the order of the keys: what is wrong comes before the values. */
const EMPTY_LISTS = {
  alarms: undefined,
  not_answering: undefined,
  unreadable: undefined,
  never_processed: undefined,
};

function addReading(shown: ManyReadings, reading: PvReading): void {
  const { name, value, text, severity } = reading;
  if (severity !== 'NO_ALARM') {
    shown.alarms ??= {};
    shown.alarms[name] = severity;
  }
  if (isPlaceholder(reading)) {
    shown.never_processed ??= [];
    shown.never_processed.push(name);
    shown.values[name] = null;
  } else if (Array.isArray(value) && value.length > ELEMENTS_IN_A_BATCH) {
    const summary = { array_length: value.length, first: value.slice(0, ELEMENTS_IN_A_BATCH) };
    shown.values[name] = text ? { ...summary, text } : summary;
  } else {
    shown.values[name] = value;
  }
}

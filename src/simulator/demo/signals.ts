// The kinds of PV that devices are made of, each with a past that agrees with its present.
import { DAY, SECOND, type TimeWindow } from '../../core/time.js';
import type { SimulatedSample } from '../archiver/types.js';
import type { RecordSpec } from '../iocs/spec.js';
import type { Signal } from './model.js';

const LONG_AGO_MS = 20 * DAY;
const SAMPLE_PERIOD_MS = 10 * SECOND;
const RELATIVE_NOISE = 0.0005;

const USUAL_FIELDS: Record<string, RecordSpec['fields']> = {
  bi: { SIMM: 'NO' },
  mbbi: { SIMM: 'NO' },
  ao: { OMSL: 'supervisory' },
  bo: { OMSL: 'supervisory' },
  mbbo: { OMSL: 'supervisory' },
};

type Alarm = Pick<SimulatedSample, 'severity' | 'status'>;

/** A PV whose archive is made from the levels that it has had. */
export interface Tracked extends Signal {
  record: RecordSpec;
  /** Oldest first. */
  levels: SimulatedSample[];
}

/** Repeatable, and between -1 and 1. */
function noiseAt(time: number): number {
  return (Math.sin((time / SAMPLE_PERIOD_MS) * 12.9898) * 43_758.5453) % 1;
}

/** Scanned every second, and archived with its noise. */
export function measurement(pv: string, value: number, record: Partial<RecordSpec> = {}): Tracked {
  const levels: SimulatedSample[] = [{ time: 0, value }];
  const samples = (time: number): Omit<SimulatedSample, 'time'> => {
    const { value: level = value, severity, status } = levels.findLast((one) => one.time <= time) ?? {};
    // An INVALID record keeps its last good value.
    const noise = severity === 'INVALID' ? 0 : RELATIVE_NOISE * noiseAt(time);
    return { value: Number((Number(level) * (1 + noise)).toPrecision(6)), severity, status };
  };
  return {
    pv,
    recordType: 'ai',
    levels,
    record: {
      value,
      timestamp: 'advancing',
      ...record,
      fields: { SCAN: '1 second', SIMM: 'NO', ...record.fields },
    },
    archive: { samples, periodMs: SAMPLE_PERIOD_MS, units: record.units },
  };
}

/** Processed and archived only when it changes. */
export function onChange(pv: string, recordType: string, record: RecordSpec): Tracked {
  const time = Date.now() - LONG_AGO_MS;
  const levels = [{ time, value: record.value }];
  return {
    pv,
    recordType,
    levels,
    record: { timestamp: time, ...record, fields: { ...USUAL_FIELDS[recordType], ...record.fields } },
    archive: { samples: levels, labels: record.choices, units: record.units },
  };
}

/** Gives the PV a new value and alarm from `time` on, live and in the archive. */
export function change(signal: Tracked, time: number, value: number | string, alarm: Alarm = {}): void {
  const { severity = 'NO_ALARM', status = 'NO_ALARM' } = alarm;
  signal.levels.push({ time, value, severity, status });
  const timestamp = signal.record.timestamp === 'advancing' ? 'advancing' : time;
  Object.assign(signal.record, { value, severity, status, timestamp });
}

/** Makes a measurement's past rise smoothly, from `from` to its present value. */
export function creepUp({ archive, record }: Tracked, { start, end }: TimeWindow, from: number): void {
  const level = archive?.samples;
  if (!archive || typeof level !== 'function') return;
  const firstShare = from / Number(record.value);
  archive.samples = (time) => {
    const sample = level(time);
    const progress = Math.min(1, Math.max(0, (time - start) / (end - start)));
    const share = firstShare + (1 - firstShare) * progress;
    return typeof sample === 'object' && 'value' in sample
      ? { ...sample, value: Number(sample.value) * share }
      : sample;
  };
}

// From the archiver's samples to ours, which are small enough to keep and to show.
import { shorten } from '../../core/text.js';
import type { ArchivedSample, ArchivedValue } from '../../providers/archiver/types.js';
import { ALARM_STATUSES, SEVERITIES, type Severity } from '../../providers/epics/types.js';
import { RunningStatistics } from './statistics.js';
import type { HistoryValue, Sample, WaveformOutline } from './types.js';

const MAX_LISTED_ELEMENTS = 16;
const OUTLINED_ELEMENTS = 4;
const MAX_TEXT_LENGTH = 500;

export type Labels = readonly (string | undefined)[];

/** An enum is still its index here: labels may become known only after the last sample. */
export function toSample(sample: ArchivedSample, value = briefValue(sample.value)): Sample {
  return {
    time: sample.time,
    value,
    ...(sample.kind === 'enum' && { index: Number(value) }),
    severity: severityName(sample.severity),
    status: ALARM_STATUSES[sample.status] ?? String(sample.status),
  };
}

/** Archives imported from the older Channel Archiver mark outages with severities beyond INVALID. */
export function severityName(code: number): Severity {
  return SEVERITIES[code] ?? 'INVALID';
}

export function briefValue(value: ArchivedValue): HistoryValue {
  if (typeof value === 'string') return shorten(value, MAX_TEXT_LENGTH);
  if (!Array.isArray(value) || value.length <= MAX_LISTED_ELEMENTS) return value;
  const outline: WaveformOutline = { array_length: value.length, first: value.slice(0, OUTLINED_ELEMENTS) };
  const statistics = new RunningStatistics().addAll(value).result();
  return statistics ? { ...outline, min: statistics.min, max: statistics.max } : outline;
}

export function labelOf<Value>(value: Value, labels: Labels): Value | string {
  // The length is tested first because looking up a fraction in an array is very slow.
  return labels.length > 0 && typeof value === 'number' ? (labels[value] ?? value) : value;
}

export function labelled<Item extends Pick<Sample, 'value' | 'index'>>(item: Item, labels: Labels): Item {
  return item.index === undefined ? item : { ...item, value: labelOf(item.index, labels) };
}

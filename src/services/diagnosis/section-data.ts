// The data of the report's sections, in the contract's shapes and cut to a given size.
import { chunked, unique } from '../../core/collections.js';
import { rounded } from '../../core/numbers.js';
import { shorten } from '../../core/text.js';
import { toIso } from '../../core/time.js';
import { type PvValue, SEVERITIES } from '../../providers/epics/types.js';
import type { Point, Trend } from '../history/types.js';
import type { LogLine } from '../logs/types.js';
import { describeFailure } from '../pvs/failures.js';
import type { Absence, Evidence, Reading, Signals } from './evidence.js';
import type { Sections } from './investigation.js';
import { spokenNote } from './log-digest.js';
import { isNeverProcessed, isWritten } from './signals.js';
import type { HistorySummary, LivePv } from './types.js';

const SHOWN_ELEMENTS = 8;
const MAX_TEXT_LENGTH = 200;
/** Shown besides the lines that matter, to tell where the log ends. */
const TAIL_LINES = 2;

/** Whatever is amiss comes first when some must be left out. */
export function livePvsOf({ readings, absences }: Signals, most: number): LivePv[] {
  const isAmiss = (pv: Reading): boolean =>
    pv.severity !== 'NO_ALARM' && !(isWritten(pv) && isNeverProcessed(pv));
  const expected =
    readings.length > 0 ? absences.filter(({ guessed }, index) => !guessed || index === 0) : absences;
  const [primary, ...others] = readings;
  const ordered = [
    primary ?? [],
    others.filter(isAmiss),
    expected,
    others.filter((pv) => !isAmiss(pv)),
  ].flat();
  return ordered.slice(0, most).map((pv) => (pv.state === 'ok' ? shownReading(pv) : shownAbsence(pv)));
}

function shownReading(reading: Reading): LivePv {
  const { name, value, text, index, timestamp, severity, status, units } = reading;
  const isBlank = isNeverProcessed(reading) && timestamp === null && !(index ?? value);
  return {
    name,
    value: isBlank ? null : brief(text ?? value),
    index: isBlank ? undefined : index,
    timestamp: timestamp === null ? null : toIso(timestamp),
    severity,
    status,
    units: units || null,
    note: timestamp === null ? 'never processed' : undefined,
  };
}

function brief(value: PvValue): PvValue {
  if (typeof value === 'string') return shorten(value, MAX_TEXT_LENGTH);
  if (value === null || typeof value !== 'object') return value;
  if (!Array.isArray(value)) return { fields: Object.keys(value).slice(0, SHOWN_ELEMENTS) };
  const first = value.slice(0, SHOWN_ELEMENTS).map(brief);
  return value.length > SHOWN_ELEMENTS ? { array_length: value.length, first } : first;
}

function shownAbsence(absence: Absence): LivePv {
  const isUnreadable = absence.state === 'denied' || absence.state === 'failed';
  const status = isUnreadable ? 'unreadable' : 'disconnected';
  const note = isUnreadable ? describeFailure(absence) : undefined;
  return { name: absence.name, value: null, timestamp: null, severity: null, status, units: null, note };
}

export function historyOf(trend: Trend, most: number): HistorySummary {
  const { pv, units, points, binned, archiving, last } = trend;
  const bins = chunked(points, Math.max(1, Math.ceil(points.length / most)));
  const emptiness = last
    ? `No sample in the last hour. The last one is from ${toIso(last.time)}.`
    : `No sample. The archiver says: ${archiving.detail}`;
  return {
    pv_name: pv,
    units: units ?? null,
    binned: binned || bins.length < points.length,
    samples: bins.flatMap(merged),
    note: points.length === 0 ? emptiness : undefined,
  };
}

function merged(points: readonly Point[]): HistorySummary['samples'] {
  const [first] = points;
  if (!first) return [];
  const sum = (terms: readonly number[]): number => terms.reduce((total, term) => total + term, 0);
  const count = sum(points.map((point) => point.count));
  const isMean =
    count > 1 && points.every(({ value, index }) => typeof value === 'number' && index === undefined);
  const mean = (): number => rounded(sum(points.map((point) => Number(point.value) * point.count)) / count);
  const extremes = [...points.map(({ min }) => min), ...points.map(({ max }) => max)].filter(
    (one) => one !== null,
  );
  return [
    {
      timestamp: toIso(first.time),
      value: isMean ? mean() : (points.at(-1)?.value ?? null),
      severity:
        SEVERITIES.findLast((severity) => points.some((point) => point.severity === severity)) ??
        first.severity,
      min: extremes.length > 0 ? Math.min(...extremes) : null,
      max: extremes.length > 0 ? Math.max(...extremes) : null,
      count,
    },
  ];
}

/** All lines or, given a limit, those that matter with their repeats folded. */
export function logOf(
  { lines, digest, fromLoki }: NonNullable<Sections['pod_logs']['data']>,
  { previousLog, initLog }: Evidence,
  most: number | undefined,
): string | LogLine[] {
  if (most === undefined) return fromLoki ?? lines.map(({ text }) => text).join('\n');
  // A container that has not started yet has no log of its own.
  const digests = lines.length > 0 ? [digest] : [previousLog, initLog];
  const notes = digests.flatMap((one) => one?.notes ?? []);
  const isNoted = (text: string): boolean => notes.some((note) => note.text === text.trim());
  const lastLines = notes.some(({ count }) => count > 1) ? [] : lines.slice(-TAIL_LINES);
  const tail = lastLines.slice(lastLines.findLastIndex(({ text }) => isNoted(text)) + 1);
  const shown = [
    ...notes.map((note) => ({ time: note.time, text: spokenNote(note) })),
    ...tail.map(({ time, text }) => ({ time, text: shorten(text, MAX_TEXT_LENGTH) })),
  ].slice(-most);
  const [source] = fromLoki ?? [];
  if (!fromLoki) return unique(shown.map(({ text }) => text)).join('\n');
  return source
    ? shown
        .map(({ time, text }) => ({ ...source, timestamp: time ? toIso(time) : null, line: text }))
        .reverse()
    : [];
}

// What one PV did during a watch, in bounded memory however fast it changes.
import { toJson } from '../../core/json.js';
import { shorten } from '../../core/text.js';
import { toIso } from '../../core/time.js';
import type { PvReading, PvResult, PvValue, Severity } from '../../providers/epics/types.js';
import { Ends } from './ends.js';
import { briefValue } from './samples.js';
import { RunningStatistics } from './statistics.js';
import { isSame } from './steps.js';

const MAX_STRUCTURE_LENGTH = 200;

export interface PvChange {
  time: string;
  pv_name: string;
  event?: 'disconnected' | 'reconnected';
  value?: PvValue;
  /** Present when the PV is in alarm, or has just left it. */
  severity?: Severity;
}

export interface WatchedPvSummary {
  pv_name: string;
  /** At the end of the watch. If not, `last` is no live value. */
  connected: boolean;
  problem?: string;
  first?: PvValue;
  last?: PvValue;
  units?: string;
  severity?: Severity;
  /** Of the finite numbers that were not INVALID. */
  min?: number;
  max?: number;
  change_count: number;
  disconnects: number;
}

export class WatchedPv {
  latest: PvResult | undefined;
  units: string | undefined;
  readonly changes: Ends<{ order: number; change: PvChange }>;
  private first: PvValue | undefined;
  private lastReading: PvReading | undefined;
  private disconnects = 0;
  private readonly statistics = new RunningStatistics();

  constructor(
    readonly name: string,
    mostChanges: number,
  ) {
    this.changes = new Ends(mostChanges);
  }

  update(result: PvResult): void {
    const wasConnected = this.latest?.state === 'ok';
    this.latest = result;
    if (result.state === 'ok') this.addReading(result, wasConnected);
    else if (wasConnected) {
      this.disconnects++;
      this.addChange({ event: 'disconnected' });
    }
  }

  summary(): WatchedPvSummary {
    const { latest, lastReading } = this;
    const connected = latest?.state === 'ok';
    const statistics = this.statistics.result();
    return {
      pv_name: this.name,
      connected,
      ...(!connected && { problem: latest?.message ?? latest?.state ?? 'silent' }),
      first: this.first,
      last: lastReading && shownValue(lastReading),
      units: this.units,
      severity: connected ? latest.severity : undefined,
      min: statistics?.min,
      max: statistics?.max,
      change_count: this.changes.count,
      disconnects: this.disconnects,
    };
  }

  private addReading(reading: PvReading, wasConnected: boolean): void {
    const { value, severity, index } = reading;
    const previous = this.lastReading;
    this.lastReading = reading;
    if (typeof value === 'number' && index === undefined && severity !== 'INVALID')
      this.statistics.add(value);
    if (!previous) {
      this.first = shownValue(reading);
    } else if (!wasConnected || severity !== previous.severity || !isSame(value, previous.value)) {
      this.addChange({
        ...(!wasConnected && { event: 'reconnected' }),
        value: shownValue(reading),
        ...((severity !== 'NO_ALARM' || previous.severity !== 'NO_ALARM') && { severity }),
      });
    }
  }

  private addChange(what: Omit<PvChange, 'time' | 'pv_name'>): void {
    const change = { time: toIso(Date.now()), pv_name: this.name, ...what };
    this.changes.add({ order: performance.now(), change });
  }
}

function shownValue({ value, text, timestamp, severity }: PvReading): PvValue {
  if (timestamp === null && severity === 'INVALID') return 'never processed';
  if (text !== undefined) return briefValue(text);
  if (typeof value !== 'object') return value;
  const isPlainArray = Array.isArray(value) && typeof value[0] !== 'object';
  return isPlainArray ? briefValue(value as number[]) : shorten(toJson(value), MAX_STRUCTURE_LENGTH);
}

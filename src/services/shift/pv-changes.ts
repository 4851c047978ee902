// Steps, alarms and disconnects. The archive dates them best; the alarm logger and live timestamps add the rest.
import { unique } from '../../core/collections.js';
import { configured } from '../../core/errors.js';
import { listed } from '../../core/text.js';
import { SECOND, type TimeWindow, toIso } from '../../core/time.js';
import { ALARM_LOGGER, type AlarmChange } from '../../providers/alarm-logger/types.js';
import { archiveEvents, readingEvents } from '../diagnosis/events.js';
import { CLOCK_TOLERANCE_MS, isNeverProcessed, spokenValue } from '../diagnosis/signals.js';
import type { EventsOfMany, PvEvents } from '../history/types.js';
import type { Inquiry } from './inquiry.js';
import { type LiveLook, lookLive, type WatchedPv } from './live.js';
import type { Scope } from './scope.js';
import type { Change, ClockOffsets, Needs } from './types.js';

/** Each archive is a request of its own. */
const MAX_ARCHIVES = 200;
const MAX_LOGGED_ALARMS = 4000;
/** The share of the remaining time that the archives get, so that a partial answer still arrives. */
const ARCHIVE_SHARE = 0.9;
const ARCHIVES = 'archived steps and alarms';
const SETPOINT_ROLES = new Set(['setpoint', 'state_setpoint', 'motor']);

export async function pvChanges(
  needs: Needs,
  scope: Scope,
  inquiry: Inquiry,
): Promise<{ changes: Change[]; offsets: ClockOffsets }> {
  const lookThenRead = async (): Promise<[LiveLook, Map<string, PvEvents>]> => {
    const look = await lookLive(needs, scope.devices, inquiry);
    return [look, await readArchives(needs, look, inquiry)];
  };
  const [[{ pvs, offsets }, archives], logged] = await Promise.all([
    lookThenRead(),
    readAlarmLogger(needs, scope, inquiry),
  ]);
  const watched = new Map(pvs.map((pv) => [pv.name, pv]));
  const loggedByPv = Map.groupBy(logged, ({ pv }) => pv);
  const changes = unique([...watched.keys(), ...loggedByPv.keys()]).flatMap((name) => {
    const [pv, archive] = [watched.get(name), archives.get(name)];
    const archived = pv && archive ? fromArchive(pv, archive) : [];
    const alarms = withOwnOnsets(loggedByPv.get(name) ?? []).flatMap((alarm) =>
      fromLogger(alarm, pv?.ioc ?? name, inquiry.window),
    );
    const recorded = [...archived, ...alarms.filter((alarm) => !archived.some(isSameAs(alarm)))];
    return pv ? [...recorded, ...fromTimestamp(pv, archive, recorded)] : recorded;
  });
  const undated = changes
    .filter(({ source, vague }) => source === 'epics' && vague)
    .map(({ subject }) => subject);
  if (undated.length > 0)
    inquiry.missed('alarm onsets', `In alarm now, since an unknown time: ${listed(undated, 5)}.`);
  return { changes, offsets };
}

function isSameAs(a: Change): (b: Change) => boolean {
  // The logger dates only an alarm by the PV's own timestamp. All else is dated when it was published.
  const tolerance = a.kind === 'alarm' ? SECOND : CLOCK_TOLERANCE_MS;
  return (b) => a.kind === b.kind && Math.abs(a.time - b.time) <= tolerance;
}

/** Lower for a PV whose archive is likelier to tell something. */
function urgency({ reading, isSilent, isPrimary, role }: WatchedPv, start: number): number {
  if (reading && reading.severity !== 'NO_ALARM' && !isNeverProcessed(reading)) return 0;
  if (isSilent) return isPrimary ? 2 : 5;
  if (reading && (reading.timestamp ?? 0) < start) return 6;
  if (role !== 'readback' && role !== 'other') return 1;
  return isPrimary ? 3 : 4;
}

async function readArchives(needs: Needs, look: LiveLook, inquiry: Inquiry): Promise<Map<string, PvEvents>> {
  const { start, end } = inquiry.window;
  const names = look.pvs
    .filter(({ role }) => role !== 'heartbeat')
    .sort((a, b) => urgency(a, start) - urgency(b, start))
    .map(({ name }) => name);
  // A fast clock has filed its latest samples in the future.
  const window = { start, end: end + Math.ceil(Math.max(0, ...look.offsets.values())) };
  const options = { ...inquiry.read, deadlineMs: inquiry.remainingMs * ARCHIVE_SHARE };
  const answer = await inquiry.ask(ARCHIVES, 'the archiver', () =>
    needs.history.events(names.slice(0, MAX_ARCHIVES), window, options),
  );
  if (!answer) return new Map();
  if (names.length > MAX_ARCHIVES) {
    inquiry.missed(
      ARCHIVES,
      `Only the likeliest ${MAX_ARCHIVES} of ${names.length} PVs were read. Ask about less.`,
    );
  }
  noteWhatIsMissing(answer, inquiry);
  return new Map(answer.read.map((archive) => [archive.pv, archive]));
}

function noteWhatIsMissing({ read, unread }: EventsOfMany, inquiry: Inquiry): void {
  const shortfalls: [reason: string, affected: { pv: string }[]][] = [
    [`${unread[0]?.message} Not read:`, unread],
    ['Nothing is archived of', read.filter(({ last }) => !last)],
    ['The archive has gaps for', read.filter((archive) => hasBlindSpot(archive, inquiry.window.start))],
    ['Only some of the many changes are shown for', read.filter(isCutShort)],
  ];
  for (const [reason, affected] of shortfalls) {
    const pvs = affected.map(({ pv }) => pv);
    if (pvs.length > 0) inquiry.missed(ARCHIVES, `${reason} ${listed(pvs, 3)}.`);
  }
}

/** A gap that is not an event of the window. */
function hasBlindSpot({ gaps }: PvEvents, start: number): boolean {
  return gaps.some((gap) => gap.reason !== 'disconnected' || gap.start < start);
}

function isCutShort(archive: PvEvents): boolean {
  const { kind, steps, stepCount, alarmChanges, alarmChangeCount, gaps, gapCount } = archive;
  const lostStates = kind === 'enum' && stepCount > steps.length;
  return lostStates || alarmChangeCount > alarmChanges.length || gapCount > gaps.length;
}

function fromArchive({ role, ioc }: WatchedPv, archive: PvEvents): Change[] {
  // The archiver's own pauses and restarts did not happen to the machine.
  const gaps = archive.gaps.filter(({ reason }) => reason === 'disconnected');
  return archiveEvents({ ...archive, gaps }, role).map((event) => {
    const { kind, time } = event;
    if (kind === 'reconnect') return event;
    if (kind === 'disconnect') {
      const isBound = gaps.some(({ start, startKnown }) => start === time && !startKnown);
      return isBound
        ? { ...event, ioc, vague: 'is dated by the last sample, and may have come later' }
        : event;
    }
    const isAfterGap = archive.steps.some((step) => step.time === time && step.acrossGap);
    return {
      ...event,
      ioc,
      vague: isAfterGap ? 'was seen after a gap, and may have come earlier' : undefined,
    };
  });
}

async function readAlarmLogger(needs: Needs, scope: Scope, inquiry: Inquiry): Promise<AlarmChange[]> {
  const search = { ...scope.pvFilter, window: inquiry.window, enough: MAX_LOGGED_ALARMS };
  const answer = await inquiry.ask('logged alarms', 'the alarm logger', () =>
    configured(needs.alarmLogger, ALARM_LOGGER).changes(search, inquiry.read),
  );
  if (answer?.readBackTo) {
    inquiry.missed(
      'logged alarms',
      `There are too many. Those before ${toIso(answer.readBackTo)} were not read.`,
    );
  }
  return answer?.changes ?? [];
}

/** While an alarm stays latched, each further trip repeats the first one's onset. Newest first. */
function withOwnOnsets(alarms: AlarmChange[]): AlarmChange[] {
  return alarms.map((alarm, index) =>
    alarm.raisedAt === alarms[index + 1]?.raisedAt ? { ...alarm, raisedAt: alarm.time } : alarm,
  );
}

function fromLogger(alarm: AlarmChange, ioc: string, window: TimeWindow): Change[] {
  const { pv, time, raisedAt = time, change, severity, message = 'no status', value } = alarm;
  const about = { source: 'alarm_logger', subject: pv, time } as const;
  if (change === 'disabled') return [{ ...about, kind: 'state', message: `The alarm of ${pv} was disabled` }];
  if (change === 'cleared' || change === 'latched') {
    const latched = change === 'latched' ? ', which stays latched' : '';
    return [{ ...about, kind: 'alarm_cleared', message: `${pv} left its alarm${latched}` }];
  }
  if (change === 'acknowledged') return [];
  if (/disconnect/i.test(message)) {
    return [{ ...about, kind: 'disconnect', message: `The alarm server lost ${pv}` }];
  }
  const state = `${severity}/${message}${value ? ` at ${value}` : ''}`;
  if (raisedAt < window.start) {
    return [{ ...about, kind: 'alarm', message: `${pv} was reported as ${state}, since ${toIso(raisedAt)}` }];
  }
  // The PV's own timestamp is the onset. The alarm server may publish it after a configured delay.
  return [{ ...about, time: raisedAt, ioc, kind: 'alarm', message: `${pv} became ${state}` }];
}

/** What a live timestamp adds to what is recorded. */
function fromTimestamp(pv: WatchedPv, archive: PvEvents | undefined, recorded: Change[]): Change[] {
  const { reading, role, ioc } = pv;
  if (!reading?.timestamp) return [];
  const { name, timestamp, value, severity } = reading;
  const isRecorded = (kind: Change['kind']): boolean => recorded.some((change) => change.kind === kind);
  const isRunning = Date.now() - timestamp < CLOCK_TOLERANCE_MS;
  const vague = isRunning ? 'is dated by a record that may be scanned, and may have come earlier' : undefined;
  const changes: Change[] = [];
  if (!isRecorded('alarm') && archive?.last?.severity !== severity) {
    changes.push(...readingEvents(reading).map((event) => ({ ...event, ioc, vague })));
  }
  if (SETPOINT_ROLES.has(role) && !isRecorded('setpoint') && archive?.last?.value !== value) {
    const message = `${name} was last written or processed, and holds ${spokenValue(value)}`;
    changes.push({ time: timestamp, source: 'epics', kind: 'setpoint', subject: name, message, ioc });
  }
  return changes;
}

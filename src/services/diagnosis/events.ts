// What each backend's evidence says happened, as timeline events. Pure, and in no particular order.
import { shorten } from '../../core/text.js';
import { spokenDuration, toIso } from '../../core/time.js';
import type { Application } from '../../providers/argocd/types.js';
import type { PvReading } from '../../providers/epics/types.js';
import type { ClusterEvent, ClusterNode, Container, Pod } from '../../providers/kubernetes/types.js';
import type { PvRole } from '../devices/types.js';
import type { AlarmChange, Gap, PvEvents, Step } from '../history/types.js';
import type { LogbookEntry } from '../logbook/types.js';
import type { EventKind, TimelineEvent } from './findings.js';
import { spokenReading, spokenValue } from './signals.js';

const MAX_MESSAGE_LENGTH = 160;

const STEP_KINDS: Partial<Record<PvRole, EventKind>> = {
  setpoint: 'setpoint',
  state_setpoint: 'setpoint',
  command: 'setpoint',
  motor: 'setpoint',
  state_readback: 'state',
  interlock: 'state',
};

const GAP_CAUSES: Record<Gap['reason'], string> = {
  disconnected: 'The archiver lost',
  archiver_restart: 'The archiver restarted and has no record of',
  paused: 'Archiving was paused for',
  appliance_down: 'The archiver went down and has no record of',
};

/** An event as results show it. */
export type PresentedEvent = Omit<TimelineEvent, 'time'> & { time: string };

type Happening = [time: number | undefined, kind: EventKind, message: string];

export function presentEvent({ time, ...rest }: TimelineEvent): PresentedEvent {
  return { time: toIso(time), ...rest };
}

function eventsOf(source: TimelineEvent['source'], subject: string, all: Happening[]): TimelineEvent[] {
  return all.flatMap(([time, kind, message]) =>
    time === undefined ? [] : { time, source, kind, subject, message: shorten(message, MAX_MESSAGE_LENGTH) },
  );
}

/** Steps, alarms and gaps. Of a measurement's steps only those that stand out from its noise. */
export function archiveEvents(archive: PvEvents, role: PvRole): TimelineEvent[] {
  const { pv, units, steps, alarmChanges, gaps } = archive;
  const kind = STEP_KINDS[role] ?? 'reading';
  const step = ({ time, from, to, acrossGap }: Step): Happening => {
    const change = `from ${spokenValue(from)} to ${spokenValue(to, units)}`;
    return [time, kind, `${pv} went ${change}${acrossGap ? ' while it was not recorded' : ''}`];
  };
  const alarm = ({ time, severity, status }: AlarmChange): Happening =>
    severity === 'NO_ALARM'
      ? [time, 'alarm_cleared', `${pv} left its alarm`]
      : [time, 'alarm', `${pv} became ${severity}/${status}`];
  const gap = ({ start, end, reason, startKnown }: Gap): Happening[] => [
    [start, 'disconnect', `${GAP_CAUSES[reason]} ${pv}${startKnown ? '' : ' at some time after this'}`],
    [end ?? undefined, 'reconnect', `${pv} was recorded again after ${spokenDuration((end ?? 0) - start)}`],
  ];
  return eventsOf('archiver', pv, [
    ...steps.filter(({ standsOut }) => standsOut || kind !== 'reading').map(step),
    ...alarmChanges.filter((change) => change.severity !== change.previousSeverity).map(alarm),
    ...gaps.flatMap(gap),
  ]);
}

/** A live alarm, dated by its timestamp. That is the onset only for a record that is processed on change. */
export function readingEvents(reading: PvReading): TimelineEvent[] {
  if (reading.severity === 'NO_ALARM') return [];
  const message = `${spokenReading(reading)}, at its last update`;
  return eventsOf('epics', reading.name, [[reading.timestamp ?? undefined, 'alarm', message]]);
}

export function podEvents(pod: Pod, clusterEvents: readonly ClusterEvent[] = []): TimelineEvent[] {
  const ofContainer = (container: Container): Happening[] => {
    const { state, startedAt, restartCount, lastTermination } = container;
    const end = state === 'terminated' ? container : lastTermination;
    const restart = restartCount > 0 ? ` (restart ${restartCount})` : '';
    return [
      [end?.finishedAt, 'restart', `Pod ${pod.name} ended: ${end?.reason ?? 'Error'}, exit ${end?.exitCode}`],
      [state === 'running' ? startedAt : undefined, 'restart', `Pod ${pod.name} started${restart}`],
    ];
  };
  const warnings = clusterEvents.filter(({ type }) => type === 'Warning');
  return eventsOf('kubernetes', pod.name, [
    ...pod.containers.flatMap(ofContainer),
    ...warnings.map(
      ({ firstSeen, lastSeen, reason, message }): Happening => [
        firstSeen ?? lastSeen,
        'pod',
        `Pod ${pod.name}: ${reason}: ${message}`,
      ],
    ),
  ]);
}

export function nodeEvents({ name, problems }: ClusterNode): TimelineEvent[] {
  const spoken = (type: string): string => (type === 'Ready' ? 'stopped being ready' : `reported ${type}`);
  return eventsOf(
    'kubernetes',
    name,
    problems.map(({ since, type }) => [since, 'node', `Node ${name} ${spoken(type)}`]),
  );
}

export function applicationEvents(application: Application): TimelineEvent[] {
  const { name, history, operation, lastSyncAt, revision } = application;
  const syncs = history.length > 0 ? history : [{ deployedAt: lastSyncAt, revision, initiatedBy: undefined }];
  const happenings = syncs.map(({ deployedAt, revision, initiatedBy }): Happening => {
    const details = [revision && `to ${revision.slice(0, 12)}`, initiatedBy && `(${initiatedBy})`];
    return [deployedAt, 'sync', [`Application ${name} was synced`, ...details].filter(Boolean).join(' ')];
  });
  if (operation && hasFailedSync(application)) {
    const { finishedAt, startedAt, message = operation.phase } = operation;
    happenings.push([finishedAt ?? startedAt, 'sync', `A sync of ${name} failed: ${message}`]);
  }
  return eventsOf('argocd', name, happenings);
}

export function hasFailedSync({ operation }: Application): boolean {
  return operation?.phase === 'Failed' || operation?.phase === 'Error';
}

export function entryEvents({ id, createdAt, title }: LogbookEntry): TimelineEvent[] {
  return eventsOf('logbook', id, [[createdAt ?? undefined, 'logbook', `Logbook entry ${id}: ${title}`]]);
}

// A device's past alarms: what the alarm system recorded, and what people tagged as one.
import type { ReadOptions } from '../../core/call.js';
import { configured, failureOf, messageOf } from '../../core/errors.js';
import { futureWarning, type TimeWindow, toIso } from '../../core/time.js';
import { ALARM_LOGGER, type AlarmChange, type AlarmLogger } from '../../providers/alarm-logger/types.js';
import type { Devices } from '../devices/types.js';
import { lookUpDevice } from '../logbook/device-names.js';
import { presentMatches } from '../logbook/entries.js';
import type { Logbook } from '../logbook/types.js';
import { pvFilterOf } from './pv-filter.js';
import type { AlarmHistory, AlarmRecord } from './types.js';

const MAX_TAGGED_ENTRIES = 20;

interface Needs {
  alarmLogger: AlarmLogger | undefined;
  logbook: Logbook;
  devices: Devices;
}

export async function alarmHistory(
  needs: Needs,
  { name, window, limit }: { name: string; window: TimeWindow; limit: number },
  read: ReadOptions,
): Promise<AlarmHistory> {
  const { device, names } = await lookUpDevice(needs.devices, name, read);
  const filter = pvFilterOf(device?.name ?? name, device ? [device] : []);
  const fromLogger = async (): ReturnType<AlarmLogger['changes']> =>
    configured(needs.alarmLogger, ALARM_LOGGER).changes({ ...filter, window, enough: limit }, read);
  const [logged, tagged] = await Promise.allSettled([
    fromLogger(),
    needs.logbook.search({ names, tag: 'alarm', ...window, limit: MAX_TAGGED_ENTRIES }, read),
  ]);
  const failures = [tagged, logged].flatMap((outcome) =>
    outcome.status === 'rejected' ? [outcome.reason] : [],
  );
  if (failures.length === 2)
    throw failures.find((error) => failureOf(error) !== 'unconfigured') ?? failures[0];

  const alarms = logged.status === 'fulfilled' ? logged.value : undefined;
  const entries = tagged.status === 'fulfilled' ? presentMatches(tagged.value) : undefined;
  const unread = alarms?.changes[limit]?.time ?? alarms?.readBackTo;
  const cuts = [unread && `Alarms up to ${toIso(unread)} are left out: set end to that.`, entries?.truncated];
  const isUnknown = !device && needs.devices.directories.length > 0;
  const notes = [
    futureWarning(window.start),
    isUnknown &&
      `No directory gave one device for "${name}", so it was matched as written. Check it with get_device.`,
    alarms && 'An alarm raised before start and unchanged since is not listed; device_status shows it.',
    ...(entries?.notes ?? []),
  ].filter((note) => typeof note === 'string');
  return {
    device: device?.name ?? name,
    start: toIso(window.start),
    end: toIso(window.end),
    alarms: alarms?.changes.slice(0, limit).map(present) ?? null,
    entries: entries?.entries ?? null,
    not_checked: failures.map(messageOf),
    truncated: cuts.filter(Boolean).join(' ') || undefined,
    notes: notes.length > 0 ? notes : undefined,
  };
}

function present({ time, raisedAt, currentSeverity, ...alarm }: AlarmChange): AlarmRecord {
  const since = raisedAt === undefined || raisedAt === time ? undefined : toIso(raisedAt);
  return { time: toIso(time), ...alarm, current_severity: currentSeverity, since };
}

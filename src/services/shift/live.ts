// One look at a scope's PVs. Their timestamps tell which archives are worth reading, and whose clock is off.
import { counted, listed } from '../../core/text.js';
import { SECOND } from '../../core/time.js';
import type { PvReading } from '../../providers/epics/types.js';
import type { Device, DevicePv } from '../devices/types.js';
import { CLOCK_TOLERANCE_MS, isOverdue } from '../diagnosis/signals.js';
import type { Inquiry } from './inquiry.js';
import type { ClockOffsets, Needs } from './types.js';

const MAX_LIVE_PVS = 20_000;
/** With more PVs than this, those of no known role are left out. */
const MAX_PVS_OF_ANY_ROLE = 200;
const ARRAY_RECORDS = new Set(['waveform', 'aai', 'aao']);
/** A server that has no fields stays silent when asked for one. */
const FIELD_PATIENCE_MS = 200;

export interface WatchedPv extends DevicePv {
  /** Whose clock stamps it. A device stands in for an IOC that is not known. */
  ioc: string;
  isPrimary: boolean;
  reading?: PvReading;
  isSilent?: boolean;
}

export interface LiveLook {
  pvs: WatchedPv[];
  offsets: ClockOffsets;
}

interface Stamped extends WatchedPv {
  reading: PvReading & { timestamp: number };
}

export async function lookLive(
  needs: Needs,
  devices: readonly Device[],
  inquiry: Inquiry,
): Promise<LiveLook> {
  const chosen = choosePvs(devices, inquiry);
  const look =
    chosen.length > 0 && (await inquiry.ask('live PVs', 'EPICS', () => readLive(needs, chosen, inquiry)));
  return look || { pvs: chosen, offsets: new Map() };
}

function choosePvs(devices: readonly Device[], inquiry: Inquiry): WatchedPv[] {
  const all = devices.flatMap(({ name, ioc, pvs, primaryPv }) =>
    pvs.map((pv) => ({ ...pv, ioc: ioc?.name ?? name, isPrimary: pv.name === primaryPv })),
  );
  const scalars = [...new Map(all.map((pv) => [pv.name, pv])).values()].filter(
    ({ recordType = '' }) => !ARRAY_RECORDS.has(recordType),
  );
  const isSmall = scalars.length <= MAX_PVS_OF_ANY_ROLE;
  const chosen = scalars
    .filter((pv) => isSmall || pv.isPrimary || pv.role !== 'other')
    .slice(0, MAX_LIVE_PVS);
  if (chosen.length < scalars.length) {
    const leftOut = counted(scalars.length - chosen.length, 'PV');
    inquiry.missed('PVs', `${leftOut} of ${scalars.length} were left out. Ask about one device or IOC.`);
  }
  return chosen;
}

async function readLive(needs: Needs, chosen: WatchedPv[], inquiry: Inquiry): Promise<LiveLook> {
  const names = chosen.map(({ name }) => name);
  const results = await needs.pvs.many(names, { ...inquiry.read, deadlineMs: inquiry.remainingMs / 3 });
  const pvs = chosen.map((pv, index): WatchedPv => {
    const result = results[index];
    return result?.state === 'ok' ? { ...pv, reading: result } : { ...pv, isSilent: true };
  });
  const silent = pvs.filter(({ isSilent, guessed }) => isSilent && !guessed).map(({ name }) => name);
  if (silent.length > 0) inquiry.missed('live PVs', `No value now from ${listed(silent, 3)}.`);
  return { pvs, offsets: await clockOffsets(needs, pvs, inquiry) };
}

/** A timestamp in the future shows a fast clock. An old one shows a slow clock only if its record is being scanned. */
async function clockOffsets(needs: Needs, pvs: WatchedPv[], inquiry: Inquiry): Promise<ClockOffsets> {
  const seenAt = Date.now();
  const stamped = pvs.filter((pv): pv is Stamped => Boolean(pv.reading?.timestamp));
  const newest = [...Map.groupBy(stamped, ({ ioc }) => ioc).values()].map((ofIoc) =>
    ofIoc.reduce((a, b) => (b.reading.timestamp > a.reading.timestamp ? b : a)),
  );
  const offsetOf = ({ reading }: Stamped): number => reading.timestamp - seenAt;
  const ahead = newest.filter((pv) => offsetOf(pv) > SECOND);
  const old = newest.filter((pv) => offsetOf(pv) < -CLOCK_TOLERANCE_MS);

  const names = old.flatMap(({ name }) => [name, `${name}.SCAN`]);
  const again = await needs.pvs.many(names, { ...inquiry.read, deadlineMs: FIELD_PATIENCE_MS });
  const behind = old.filter(({ reading, role }, index) => {
    const [later, scan] = again
      .slice(2 * index, 2 * index + 2)
      .map((result) => (result.state === 'ok' ? result : undefined));
    const stamp = later?.timestamp ?? 0;
    const runsLate = stamp > reading.timestamp && stamp < seenAt - CLOCK_TOLERANCE_MS;
    return runsLate || isOverdue({ ...reading, role, seenAt, fields: { SCAN: scan?.value ?? null } });
  });
  return new Map([...ahead, ...behind].map((pv) => [pv.ioc, offsetOf(pv)]));
}

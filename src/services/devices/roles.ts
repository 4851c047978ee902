// Gives a device's PVs their roles and pairs: by its type where that tells, else by their names.
import { LRUCache } from 'lru-cache';
import { unique } from '../../core/collections.js';
import { prefixOf, readSignal, type Signal } from './conventions.js';
import { type DeviceType, type DeviceTypes, type Identity, type KeyPv, keyPvsOf } from './device-types.js';
import type { Device, DevicePv, PvPair, PvRole } from './types.js';

const PRIMARY_ENDINGS = [
  ':CURRENT_RB',
  ':ArrayRate_RBV',
  ':STATE_RB',
  ':STATUS',
  ':Acquire_RBV',
  ':PRESSURE_RB',
  ':VALUE_RB',
];
const PAIRS = [
  { kind: 'value', written: 'setpoint', read: 'readback' },
  { kind: 'state', written: 'state_setpoint', read: 'state_readback' },
] as const;

/** A facility has many PVs and few kinds of signal. */
const signals = new LRUCache<string, Signal, { text: string; recordType: string | undefined }>({
  max: 5000,
  memoMethod: (_key, _stale, { context }): Signal => readSignal(context.text, context.recordType),
});

export type ListedPv = Omit<DevicePv, 'role'>;

interface Reading extends Signal {
  pv: ListedPv;
  keyPv?: KeyPv;
}

type Classified = Pick<Device, 'pvs' | 'pairs' | 'keyPvs' | 'primaryPv'>;

function isMotorKind({ kinds }: Identity): boolean {
  return kinds.some((kind) => /^mot(?:or)?$/i.test(kind));
}

/** The PVs that a device should have by its type, for when no directory lists any. */
export function guessPvs(device: Identity, types: DeviceTypes): ListedPv[] {
  if (!device.prefix) return [];
  const suffixes = keyPvsOf(types.of(device)).map(({ suffix }) => suffix);
  if (suffixes.length === 0 && isMotorKind(device)) suffixes.push('');
  return suffixes.map((suffix) => ({ name: device.prefix + suffix, guessed: true }));
}

export function classify(device: Identity, listed: readonly ListedPv[], types: DeviceTypes): Classified {
  const ownTypes = types.of(device);
  const ownKeyPvs = ownTypes.flatMap(({ pvs }) => pvs);
  const endings = ownTypes.flatMap((type) => type.endings);
  const names = new Set(listed.map(({ name }) => name));
  // Another type's suffix still tells a role, when the device has exactly that PV.
  const keyed = keyPvsAmong(names, device.prefix, unique([...ownKeyPvs, ...types.keyPvs]));
  const motors = motorsAmong(listed, device);
  const readings = listed.map((pv): Reading => {
    const keyPv = keyed.get(pv.name);
    const knownRole = keyPv?.role ?? (motors.has(pv.name) ? 'motor' : undefined);
    const { role, subject, isMarked, isMeasured } = signalOf(pv, device.prefix, endings);
    return {
      pv,
      keyPv,
      subject,
      isMeasured,
      role: knownRole ?? role,
      isMarked: isMarked || Boolean(knownRole),
    };
  });
  const bySubject = siblingsBy(readings, ({ subject }) => subject);
  for (const siblings of bySubject) settleUnmarked(siblings);
  const byKey = siblingsBy(readings, ({ keyPv }) => keyPv?.key.replace(/_?(setpoint|readback)$/, ''));
  const pairs = pairsAmong([...byKey, ...bySubject], ownKeyPvs);

  // Written out, because objects made by spreading take several times the memory.
  const pvs = readings.map(({ pv: { name, guessed, recordType, iocName, inactive }, role }) => ({
    name,
    role,
    guessed,
    recordType,
    iocName,
    inactive,
  }));
  const keyPvs = Object.fromEntries([...keyed].map(([name, { key }]) => [key, name]));
  return { pvs, pairs, keyPvs, primaryPv: primaryOf(pvs, pairs) };
}

/** By PV name. Each key and each PV goes to the first of `candidates` that fits. */
function keyPvsAmong(
  names: ReadonlySet<string>,
  prefix: string | undefined,
  candidates: readonly KeyPv[],
): Map<string, KeyPv> {
  const keyed = new Map<string, KeyPv>();
  const keys = new Set<string>();
  for (const keyPv of candidates) {
    const name = prefix + keyPv.suffix;
    if (!names.has(name) || keyed.has(name) || keys.has(keyPv.key)) continue;
    keyed.set(name, keyPv);
    keys.add(keyPv.key);
  }
  return keyed;
}

/** A motor record shows by its `.RBV` field, or is the very prefix of a device that is a motor. */
function motorsAmong(listed: readonly ListedPv[], device: Identity): Set<string | undefined> {
  const records = listed
    .filter(({ name }) => name.endsWith('.RBV'))
    .map(({ name }) => name.slice(0, -'.RBV'.length));
  return new Set(isMotorKind(device) ? [...records, device.prefix] : records);
}

function signalOf(
  { name, recordType }: ListedPv,
  prefix: string | undefined,
  endings: DeviceType['endings'],
): Signal {
  const convention = endings.find(([ending]) => name.endsWith(ending));
  if (convention) {
    const [ending, role] = convention;
    return { role, subject: name.slice(0, -ending.length), isMarked: true, isMeasured: false };
  }
  const base = prefix && name.startsWith(prefix) ? prefix : prefixOf(name, recordType);
  const text = name.slice(base.length);
  const signal = signals.memo(`${recordType} ${text}`, { context: { text, recordType } });
  // PVs under different prefixes never make a pair.
  return base === prefix ? signal : { ...signal, subject: `${base} ${signal.subject}` };
}

/** The groups of two or more that have the same key. */
function siblingsBy(readings: Reading[], keyOf: (reading: Reading) => string | undefined): Reading[][] {
  const groups = Map.groupBy(readings, keyOf);
  groups.delete(undefined);
  return [...groups.values()].filter(({ length }) => length > 1);
}

/** A bare name is the opposite of its marked sibling: `Gain` beside `Gain_RBV` is set, `I` beside `ISet` is read. */
function settleUnmarked(siblings: Reading[]): void {
  const isThere = (role: PvRole): boolean => siblings.some((other) => other.isMarked && other.role === role);
  for (const reading of siblings) {
    if (reading.isMarked || !['other', 'readback', 'state_readback'].includes(reading.role)) continue;
    for (const { written, read } of PAIRS) {
      if (isThere(written)) reading.role = read;
      else if (isThere(read) && !/:STAT(?:US|E)?$/i.test(reading.pv.name)) reading.role = written;
    }
  }
}

/** A setpoint is paired in the first group that has a readback for it. */
function pairsAmong(groups: readonly Reading[][], ownKeyPvs: readonly KeyPv[]): PvPair[] {
  const pairs = new Map<Reading, PvPair>();
  for (const siblings of groups) {
    for (const { kind, written, read } of PAIRS) {
      const setpoint = siblings.find(({ role }) => role === written);
      if (!setpoint || pairs.has(setpoint)) continue;
      const readbacks = siblings.filter(({ role }) => role === read);
      const readback = readbacks.find(({ isMeasured }) => isMeasured) ?? readbacks[0];
      if (!readback) continue;
      // Another type's tolerance is for other hardware.
      const ofOwnType = ownKeyPvs.filter((pv) => pv === readback.keyPv || pv === setpoint.keyPv);
      const tolerance = ofOwnType.find((pv) => pv.tolerance !== undefined)?.tolerance;
      pairs.set(setpoint, { kind, setpoint: setpoint.pv.name, readback: readback.pv.name, tolerance });
    }
  }
  return [...pairs.values()];
}

function primaryOf(pvs: readonly DevicePv[], pairs: readonly PvPair[]): string | undefined {
  for (const ending of PRIMARY_ENDINGS) {
    const pv = pvs.find(({ name }) => name.endsWith(ending));
    if (pv) return pv.name;
  }
  const withRole = (wanted: PvRole): string | undefined => pvs.find(({ role }) => role === wanted)?.name;
  return (
    pairs.find(({ kind }) => kind === 'value')?.readback ??
    pvs.find(({ name }) => /_RBV?$/.test(name))?.name ??
    withRole('motor') ??
    withRole('readback') ??
    pvs[0]?.name
  );
}

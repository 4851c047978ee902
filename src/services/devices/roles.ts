// Gives a device's PVs their roles and pairs: by its type where that tells, else by their names.
import { LRUCache } from 'lru-cache';
import { groupBy } from '../../core/collections.js';
import { getOrCreate } from '../../core/maps.js';
import { prefixOf, readSignal, type Signal } from './conventions.js';
import { type DeviceType, type DeviceTypes, type KeyPv, keyPvsOf } from './device-types.js';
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
const signals = new LRUCache<string, Signal>({ max: 5000 });

export type ListedPv = Omit<DevicePv, 'role'>;

interface Typing {
  prefix: string | undefined;
  /** The types that the device is known to be. */
  own: readonly DeviceType[];
  /** Any type's suffix still tells a role, when the device has exactly that PV. */
  all: readonly DeviceType[];
}

interface Reading extends Signal {
  pv: ListedPv;
  keyPv?: KeyPv;
}

type Classified = Pick<Device, 'pvs' | 'pairs' | 'keyPvs' | 'primaryPv'>;
type Identity = Pick<Device, 'kinds' | 'name' | 'prefix'>;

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
  const typing: Typing = { prefix: device.prefix, own: types.of(device), all: types.all };
  const names = new Set(listed.map(({ name }) => name));
  const keyed = keyPvsAmong(names, typing);
  const readings = listed.map((pv): Reading => {
    const keyPv = keyed.get(pv.name);
    const isMotor = names.has(`${pv.name}.RBV`) || (pv.name === device.prefix && isMotorKind(device));
    const signal = signalOf(pv, typing);
    const role = keyPv?.role ?? (isMotor ? 'motor' : undefined);
    const { subject, isMeasured } = signal;
    return {
      pv,
      keyPv,
      subject,
      isMeasured,
      role: role ?? signal.role,
      isMarked: Boolean(role) || signal.isMarked,
    };
  });
  const subjects = [...groupBy(readings, ({ subject }) => subject).values()].filter(
    ({ length }) => length > 1,
  );
  for (const siblings of subjects) settleUnmarked(siblings);

  const ofTypes = groupBy(readings, ({ keyPv }) => keyPv?.key.replace(/_?(setpoint|readback)$/, ''));
  ofTypes.delete(undefined);
  const typedPairs = [...ofTypes.values()].flatMap((siblings) => pairsAmong(siblings, typing));
  const otherPairs = subjects
    .flatMap((siblings) => pairsAmong(siblings, typing))
    .filter((pair) => !typedPairs.some(({ setpoint }) => setpoint === pair.setpoint));

  // Written out, because objects made by spreading take several times the memory.
  const pvs = readings.map(({ pv: { name, guessed, recordType, iocName, inactive }, role }) => ({
    name,
    role,
    guessed,
    recordType,
    iocName,
    inactive,
  }));
  const pairs = [...typedPairs, ...otherPairs];
  const keyPvs = Object.fromEntries([...keyed].map(([name, { key }]) => [key, name]));
  return { pvs, pairs, keyPvs, primaryPv: primaryOf(pvs, pairs) };
}

function keyPvsAmong(names: ReadonlySet<string>, { prefix, own, all }: Typing): Map<string, KeyPv> {
  const keyed = new Map<string, KeyPv>();
  const keys = new Set<string>();
  for (const keyPv of [...own, ...all].flatMap(({ pvs }) => pvs)) {
    const name = prefix + keyPv.suffix;
    if (!names.has(name) || keyed.has(name) || keys.has(keyPv.key)) continue;
    keyed.set(name, keyPv);
    keys.add(keyPv.key);
  }
  return keyed;
}

function signalOf({ name, recordType }: ListedPv, { prefix, own }: Typing): Signal {
  const base = prefix && name.startsWith(prefix) ? prefix : prefixOf(name, recordType);
  const text = name.slice(base.length);
  const [ending, role] = own.flatMap(({ endings }) => endings).find(([end]) => name.endsWith(end)) ?? [];
  if (ending && role)
    return { role, subject: name.slice(0, -ending.length), isMarked: true, isMeasured: false };

  const signal = getOrCreate<string, Signal>(signals, `${recordType} ${text}`, () =>
    readSignal(text, recordType),
  );
  // PVs under different prefixes never make a pair.
  return base === prefix ? signal : { ...signal, subject: `${base} ${signal.subject}` };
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

function pairsAmong(siblings: readonly Reading[], { own }: Typing): PvPair[] {
  return PAIRS.flatMap(({ kind, written, read }) => {
    const setpoint = siblings.find(({ role }) => role === written);
    const readbacks = siblings.filter(({ role }) => role === read);
    const readback = readbacks.find(({ isMeasured }) => isMeasured) ?? readbacks[0];
    if (!setpoint || !readback) return [];
    // Another type's tolerance is for other hardware.
    const ofOwnType = own
      .flatMap(({ pvs }) => pvs)
      .filter((pv) => pv === readback.keyPv || pv === setpoint.keyPv);
    const tolerance = ofOwnType.find((pv) => pv.tolerance !== undefined)?.tolerance;
    return { kind, setpoint: setpoint.pv.name, readback: readback.pv.name, tolerance };
  });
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

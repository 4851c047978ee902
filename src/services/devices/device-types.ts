// Device types say which PVs a kind of device has. The site file adds to the ones built in.
import * as z from 'zod';
import { unique } from '../../core/collections.js';
import { globPattern } from '../../providers/channelfinder/globs.js';
import { type Device, PV_ROLES, type PvRole } from './types.js';

const role = z.enum(PV_ROLES);
const suffix = z.string().trim().min(1);
const keyPv = z.preprocess(
  (value) => (typeof value === 'string' ? { suffix: value } : value),
  z.strictObject({ suffix, role: role.optional(), tolerance: z.number().min(0).optional() }),
);
const deviceType = z.strictObject({
  match: z.preprocess((value) => [value ?? []].flat(), z.array(z.string().min(1))).default([]),
  pvs: z.record(z.string(), keyPv).default({}),
  endings: z.record(suffix, role).default({}),
});

/** The `device_types` section of the site file. */
export const deviceTypesSchema = z
  .preprocess((value) => value ?? {}, z.record(z.string(), deviceType))
  .default({});

export type SiteDeviceTypes = z.output<typeof deviceTypesSchema>;

/** What tells a device's types. */
export type Identity = Pick<Device, 'kinds' | 'name' | 'prefix'>;

export interface KeyPv {
  /** Such as `current_setpoint`. */
  key: string;
  /** With its separator. */
  suffix: string;
  role?: PvRole;
  tolerance?: number;
}

export interface DeviceType {
  /** In lower case. */
  name: string;
  /** For device names and prefixes. */
  match?: RegExp;
  pvs: KeyPv[];
  /** A site's own naming convention. */
  endings: [ending: string, role: PvRole][];
}

const STATE = { state_setpoint: 'STATE_SP', state_readback: 'STATE_RB' };

/** By epik8s `devgroup`. */
const BUILT_IN: Record<string, Record<string, string>> = {
  mag: { current_setpoint: 'CURRENT_SP', current_readback: 'CURRENT_RB', ...STATE },
  vac: { pressure_readback: 'PRES_RB' },
  cool: { temp_setpoint: 'TEMP_SP', temp_readback: 'TEMP_RB', ...STATE },
};

/** Worth asking any device for, when no directory lists its PVs. */
const COMMON_SUFFIXES = `
  .RBV :STATUS :STATE :MODE :ILK :INTLK :INTERLOCK :FAULT :TRIP :ILK_RB :INTERLOCK_RB :FAULT_RB :HEARTBEAT
  :CURRENT :CURRENT:SP :CURRENT:RB :CURRENT:SET :CURRENT:READ :VOLTAGE_SP :VOLTAGE_RB :VALUE_SP :VALUE_RB
  :I :ISet :SETI :I:SP :I:RB :I_SP :I_RB :I-SP :I-RB :SP :RB :SET :READ :PRESSURE :PRESSURE_RB
  :Current :Current_RBV :Current-SP :Current-RB :Current-Mon :PwrState-Sel :PwrState-Sts :Intlk-Mon
  :VAL :RBV :HLS :LLS :LVIO :DMOV :SPMG :MSTA
  :Acquire :Acquire_RBV :ArrayRate_RBV :ArrayCounter_RBV :DetectorState_RBV`;

export class DeviceTypes {
  /** The site's first, so that they win. */
  private readonly all: readonly DeviceType[];
  /** Of all types. */
  readonly keyPvs: readonly KeyPv[];

  constructor(site: SiteDeviceTypes) {
    const ofSite = Object.entries(site).map(([name, { match, pvs, endings }]) => ({
      name: name.toLowerCase(),
      match: match.length > 0 ? globPattern(match) : undefined,
      pvs: Object.entries(pvs).map(([key, pv]) => keyPvOf({ key, ...pv })),
      endings: Object.entries(endings),
    }));
    const builtIn = Object.entries(BUILT_IN).map(([name, pvs]) => ({
      name,
      pvs: Object.entries(pvs).map(([key, ending]) => keyPvOf({ key, suffix: ending })),
      endings: [],
    }));
    this.all = [...ofSite, ...builtIn];
    this.keyPvs = this.all.flatMap(({ pvs }) => pvs);
  }

  of(device: Identity): DeviceType[] {
    const kinds = device.kinds.map((kind) => kind.toLowerCase());
    const names = [device.name, device.prefix ?? device.name];
    return this.all.filter(
      ({ name, match }) => kinds.includes(name) || names.some((text) => match?.test(text)),
    );
  }

  /** Every PV name that a device at `prefix` might have, its own included. */
  guesses(prefix: string): string[] {
    const ofTypes = this.keyPvs.map((pv) => pv.suffix);
    return unique(['', ...ofTypes, ...COMMON_SUFFIXES.trim().split(/\s+/)]).map((end) => prefix + end);
  }
}

/** Of several PVs with one key, the first type's. */
export function keyPvsOf(types: readonly DeviceType[]): KeyPv[] {
  const pvs = types.flatMap((type) => type.pvs);
  return pvs.filter((pv) => pvs.find(({ key }) => key === pv.key) === pv);
}

/** A key that ends in the name of a role has that role: `state_readback`, `water_interlock`. */
function keyPvOf(pv: KeyPv): KeyPv {
  const named = PV_ROLES.filter((candidate) => `_${pv.key}`.endsWith(`_${candidate}`));
  return { ...pv, suffix: pv.suffix.replace(/^(?=[a-z\d])/i, ':'), role: pv.role ?? named.at(-1) };
}

// What the rest of ARGUS knows of devices. The objects are shared between calls: never change one.
import type { ReadOptions } from '../../core/call.js';
import type { Failure } from '../../core/errors.js';
import type { ChannelList } from '../../providers/channelfinder/types.js';
import type { HardwareAddress, Ioc } from '../../providers/inventory/types.js';

export type { HardwareAddress, Ioc };

export const PV_ROLES = [
  'setpoint',
  'readback',
  'state_readback',
  'state_setpoint',
  'interlock',
  'command',
  'motor',
  'heartbeat',
  'other',
] as const;

/** `motor` is a motor record itself, whose fields (`.RBV`, `.HLS`, `.MSTA`) can be read. */
export type PvRole = (typeof PV_ROLES)[number];

export interface DevicePv {
  name: string;
  role: PvRole;
  /** No directory lists it and it was never seen to answer, so its silence proves little. */
  guessed: boolean;
  /** These three come from ChannelFinder, where the site records them. */
  recordType?: string;
  iocName?: string;
  /** Its `pvStatus`. That is bookkeeping, and a removed PV stays listed: a live answer wins. */
  inactive?: boolean;
}

/** A setpoint and the PV that should follow it. */
export interface PvPair {
  kind: 'value' | 'state';
  setpoint: string;
  readback: string;
  /** The largest normal difference, in the PV's units. Only a site's device type gives one. */
  tolerance?: number;
}

export interface Device {
  name: string;
  aliases: readonly string[];
  /** What its PV names start with, without the final separator. */
  prefix?: string;
  /** ChannelFinder's `deviceClass`, else the inventory's `devgroup` (`mag`, `vac`, `mot`, `cam`). */
  deviceClass?: string;
  /** Its class, `devgroup`, `devtype` and `devfunc`, as far as they are known. */
  kinds: readonly string[];
  description?: string;
  pvs: readonly DevicePv[];
  /** The one that best shows what the device is doing. */
  primaryPv?: string;
  pairs: readonly PvPair[];
  /** By the keys of its device type, such as `current_setpoint`. */
  keyPvs: Readonly<Record<string, string>>;
  /** `ALL` stands for every zone. Empty when no directory tells. */
  zones: readonly string[];
  /** ChannelFinder's `k8sNamespace` is already in its `namespace`. */
  ioc?: Ioc;
  /** These two only where ChannelFinder names them. */
  podName?: string;
  argocdApp?: string;
  gitRepo?: string;
  rack?: string;
  owner?: string;
  networkLocation?: string;
  documentationRefs: readonly string[];
  tags: readonly string[];
  /** Of all its channels, merged. */
  properties: Readonly<Record<string, string>>;
  /** Who knows it. Empty when it was only probed for. */
  directories: readonly DirectoryName[];
}

export type DirectoryName = 'channelfinder' | 'inventory';

/** A configured directory that could not be read, or not wholly. What it holds may be missing. */
export interface DirectoryGap {
  directory: DirectoryName;
  failure: Failure;
  message: string;
}

export interface ResolvedDevice extends Device {
  /**
   * - `pv`: the name was taken as one of its PVs, which is then `primaryPv` (and `guessed`, if unknown).
   * - `spelling`: after forgiving spaces, punctuation or number words.
   * - `probe`: no directory knows it, but PVs answered.
   * - `nothing`: not even that.
   */
  matchedBy: 'name' | 'ioc' | 'pv' | 'spelling' | 'probe' | 'nothing';
  gaps: readonly DirectoryGap[];
  /** When nothing matched: the nearest names that are known. */
  candidates?: readonly string[];
}

export interface DeviceList {
  devices: readonly Device[];
  gaps: readonly DirectoryGap[];
}

/** All that are given must match, in any case. */
export interface DeviceSelection {
  /** A zone, or else a whole segment of the PV prefix, or the beamline's name. */
  zone?: string;
  /** `*` and `?` over device names and PV names. */
  glob?: string;
  /** An IOC's name, or its pod's. */
  ioc?: string;
}

export interface Devices {
  /** The configured ones. */
  readonly directories: readonly DirectoryName[];
  /**
   * Throws `device_not_found` with `candidates` when several fit, or when every directory answered and none
   * knows the name. A hung directory costs 1 s, and 150 ms the next time; a probe costs up to 1 s.
   */
  resolve(name: string, call: ReadOptions): Promise<ResolvedDevice>;
  /** For writes: a directory's own name or alias, in any case. A failing directory is an error. */
  resolveExactly(name: string, call: ReadOptions): Promise<Device>;
  /**
   * Every device, or the selected ones, from a cache. Throws when no directory is configured or answers. A
   * directory that takes longer than `waitMs` (default: its full timeout) is a gap, and still fills the cache.
   */
  all(call: ReadOptions, selection?: DeviceSelection, waitMs?: number): Promise<DeviceList>;
  /** True when `all` is slow because ChannelFinder has much to send, and not because it is silent. */
  isLarge(): boolean;
  /** The devices of one IOC, without reading the whole directory. Waits as `resolve` does; never throws. */
  onIoc(iocName: string, call: ReadOptions): Promise<DeviceList>;
  /** The inventory's IOCs, stopped ones too. Undefined without an inventory; throws when it fails. */
  iocs(call: ReadOptions): Promise<{ iocs: readonly Ioc[]; complete: boolean } | undefined>;
}

export interface ChannelSearch {
  /** A glob, part of a name, or plain words. */
  query?: string;
  tag?: string;
  /** `name` or `name=value`. */
  property?: string;
  limit: number;
}

export interface FoundChannels extends ChannelList {
  note?: string;
  /** When nothing matched: the devices that a misspelt name may have meant. */
  candidates?: string[];
}

export interface Channels {
  search(search: ChannelSearch, call: ReadOptions): Promise<FoundChannels>;
  /** PV names for a pattern (`*` within one `:` level, `**`, `?`, `{a,b}`), sorted. Wildcards alone are refused. */
  matching(
    pattern: string,
    limit: number,
    call: ReadOptions,
  ): Promise<{ names: string[]; truncated: boolean }>;
}

// The one way to a probe: a name is resolved once, and the address that passes the guard is the one probed.
import { isIP } from 'node:net';
import type { ReadOptions } from '../../core/call.js';
import type { Vantage } from '../../providers/network/types.js';
import type { HardwareAddress } from '../devices/types.js';
import { refusalOf } from './probe-networks.js';
import { isHost, type ProbeTarget } from './probe-targets.js';
import type { Sighting } from './reachability.js';

export type Sightings = Map<ProbeTarget, Sighting>;

export class GuardedProbes {
  private readonly hardware: Set<string>;

  constructor(
    hardware: readonly HardwareAddress[],
    private readonly networks: readonly string[],
    private readonly pings: number,
    private readonly read: ReadOptions,
  ) {
    this.hardware = new Set(hardware.map(({ host }) => host.toLowerCase()));
  }

  /** Each target's address as `vantage` sees it, with an `error` if it is not to be probed. */
  async locate(vantage: Vantage, targets: readonly ProbeTarget[]): Promise<Sightings> {
    const located = targets.map(
      async (target) => [target, await this.addressOf(vantage, target.host)] as const,
    );
    return new Map(await Promise.all(located));
  }

  /** @param isSpared whether a target's port is to be left alone */
  async probe(
    vantage: Vantage,
    located: Sightings,
    isSpared?: (target: ProbeTarget) => boolean,
  ): Promise<Sightings> {
    const allowed = [...located].flatMap(([target, { ip, error }]) => (ip && !error ? { target, ip } : []));
    const probes = allowed.map(({ target, ip }) => ({
      ip,
      port: isSpared?.(target) ? undefined : target.port,
      isCamera: target.kind === 'camera',
    }));
    const results = await vantage.probe(probes, this.pings, this.read);
    const resultOf = new Map(allowed.map(({ target }, index) => [target, results[index]]));
    return new Map(
      [...located].map(([target, sighting]) => [target, { ...sighting, ...resultOf.get(target) }]),
    );
  }

  private async addressOf(vantage: Vantage, host: string): Promise<Sighting> {
    if (!isHost(host)) return { host, ip: null, error: 'it is not a host name' };
    const ip = isIP(host) ? host : await vantage.resolve(host, this.read);
    if (!ip) return { host, ip: null, error: 'the name does not resolve' };
    const isHardware = this.hardware.has(host.toLowerCase()) || this.hardware.has(ip);
    return { host, ip, error: refusalOf(ip, isHardware, this.networks) };
  }
}

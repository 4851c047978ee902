// What `check_connectivity` is asked to probe: an IOC's hardware, and hosts that the caller names.
import { isIP } from 'node:net';
import { invalid } from '../../core/errors.js';
import type { HardwareAddress } from '../devices/types.js';

const HOST_NAME = /^[a-z0-9_][a-z0-9_.-]{0,252}$/i;
const HOST_AND_PORT = /^(?:\[(.+)\]|([^:]+))(?::(\d{1,5}))?$/;
const MAX_PORT = 65_535;

export interface ProbeTarget {
  host: string;
  port?: number;
  /** The device and inventory key that give it, or `argument`. */
  source: string;
  kind?: HardwareAddress['kind'];
}

export function isHost(text: string): boolean {
  return isIP(text) !== 0 || HOST_NAME.test(text);
}

export function targetNamed(text: string, usualPort: number | undefined): ProbeTarget {
  const [, bracketed, plain, digits] = HOST_AND_PORT.exec(text) ?? [];
  const host = bracketed ?? plain ?? text;
  const port = digits === undefined ? usualPort : Number(digits);
  if (isHost(host) && port !== 0 && (port ?? 0) <= MAX_PORT) return { host, port, source: 'argument' };
  throw invalid(`hosts: "${text}" is not a host name or address, with or without :port.`);
}

export function targetAt(
  { host, port, device, source, kind }: HardwareAddress,
  usualPort: number | undefined,
): ProbeTarget {
  return { host, port: port ?? usualPort, source: device ? `${device} (${source})` : source, kind };
}

/** Devices on one bus share an address, which is probed once. */
export function distinct(targets: readonly ProbeTarget[]): ProbeTarget[] {
  const firsts = new Map<string, ProbeTarget>();
  for (const target of targets) {
    const key = labelOf(target).toLowerCase();
    if (!firsts.has(key)) firsts.set(key, target);
  }
  return [...firsts.values()];
}

export function labelOf({ host, port }: Pick<ProbeTarget, 'host' | 'port'>): string {
  return port === undefined ? host : `${host}:${port}`;
}

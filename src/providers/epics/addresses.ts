// Where searches go: address lists, broadcast addresses, and host names that may move.
import { lookup } from 'node:dns/promises';
import { isIPv4 } from 'node:net';
import type { NetworkInterfaceInfo } from 'node:os';
import { ArgusError } from '../../core/errors.js';

const RESOLVE_AGAIN_MS = 1000;

export interface Endpoint {
  host: string;
  port: number;
}

export function addressOf({ host, port }: Endpoint): string {
  return `${host}:${port}`;
}

/** Reads `host` and `host:port` entries, separated by spaces, commas or semicolons. */
export function parseAddressList(setting: string, list: string | undefined, defaultPort: number): Endpoint[] {
  return (list?.match(/[^\s,;"']+/g) ?? []).map((entry) => {
    const [, host, digits] = /^([\w.-]+)(?::(\d+))?$/.exec(entry) ?? [];
    const port = digits === undefined ? defaultPort : Number(digits);
    if (host && port >= 1 && port <= 65_535) return { host, port };
    throw new ArgusError(
      'invalid_settings',
      `${setting}: "${entry}" is not a host name or IPv4 address, with an optional :port from 1 to 65535.`,
    );
  });
}

/** The broadcast address of each IPv4 network, or loopback on a machine that has none. */
export function broadcastHosts(interfaces: NodeJS.Dict<NetworkInterfaceInfo[]>): string[] {
  const hosts = Object.values(interfaces)
    .flatMap((addresses) => addresses ?? [])
    .filter(
      ({ family, internal, netmask }) => family === 'IPv4' && !internal && netmask !== '255.255.255.255',
    )
    .map(({ address, netmask }) => {
      const mask = netmask.split('.');
      const octets = address.split('.').map((octet, index) => Number(octet) | (255 ^ Number(mask[index])));
      return octets.join('.');
    });
  return hosts.length > 0 ? [...new Set(hosts)] : ['127.0.0.1'];
}

export type Resolve = (host: string) => Promise<string[]>;

async function resolveWithSystem(host: string): Promise<string[]> {
  return (await lookup(host, { family: 4, all: true })).map(({ address }) => address);
}

interface Entry extends Endpoint {
  addresses: string[];
  /** Infinity for an IP address, and while a look-up runs. */
  resolveAt: number;
}

/** An address list whose names are looked up again and again, because a pod returns with a new address. */
export class AddressBook {
  /** The addresses known now. A name that does not resolve yet has none. */
  endpoints: Endpoint[] = [];
  private readonly entries: Entry[];

  constructor(
    listed: readonly Endpoint[],
    private readonly resolve: Resolve = resolveWithSystem,
  ) {
    this.entries = listed.map((endpoint) =>
      isIPv4(endpoint.host)
        ? { ...endpoint, addresses: [endpoint.host], resolveAt: Infinity }
        : { ...endpoint, addresses: [], resolveAt: 0 },
    );
    this.collect();
  }

  get unresolved(): string[] {
    return this.entries.filter(({ addresses }) => addresses.length === 0).map(({ host }) => host);
  }

  /** Looks up the names that were not looked up within the last second. Never rejects. */
  async refresh(): Promise<void> {
    const now = performance.now();
    const due = this.entries.filter(({ resolveAt }) => resolveAt <= now);
    await Promise.all(due.map((entry) => this.lookUp(entry)));
  }

  private async lookUp(entry: Entry): Promise<void> {
    entry.resolveAt = Infinity;
    // When DNS is down, the last known address is still the best guess.
    entry.addresses = await this.resolve(entry.host).catch(() => entry.addresses);
    entry.resolveAt = performance.now() + RESOLVE_AGAIN_MS;
    this.collect();
  }

  private collect(): void {
    const all = this.entries.flatMap(({ addresses, port }) => addresses.map((host) => ({ host, port })));
    this.endpoints = [...new Map(all.map((endpoint) => [addressOf(endpoint), endpoint])).values()];
  }
}

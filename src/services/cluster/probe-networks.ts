// Which addresses may be probed. A model chooses the hosts, so without this it could scan any network.
import { BlockList, isIP, isIPv6 } from 'node:net';
import * as z from 'zod';

/** Link-local addresses, where cloud metadata services listen, and those that reach many hosts or none. */
const NEVER_PROBED = [
  '169.254.0.0/16',
  'fe80::/10',
  // The IPv4 link-local range inside IPv6 (compatible, NAT64, 6to4), and the IPv6 metadata service of EC2.
  '::169.254.0.0/112',
  '64:ff9b::169.254.0.0/112',
  '2002:a9fe::/32',
  'fd00:ec2::/32',
  '0.0.0.0/8',
  '::/128',
  '224.0.0.0/3',
  'ff00::/8',
];

function isNetwork(text: string): boolean {
  return [z.cidrv4(), z.cidrv6(), z.ipv4(), z.ipv6()].some((form) => form.safeParse(text).success);
}

/** The `probe_networks` section of the site file. */
export const probeNetworksSchema = z
  .array(z.string().trim().refine(isNetwork, 'must be a network such as 192.168.10.0/24, or one address'))
  .nullish()
  .transform((networks) => networks ?? []);

/**
 * Why a resolved address may not be probed, or undefined if it may.
 * @param isHardware whether the inventory gives it, or the name that it was resolved from
 */
export function refusalOf(ip: string, isHardware: boolean, networks: readonly string[]): string | undefined {
  if (!isIP(ip) || ip.includes('%')) return `${ip} is not a plain address`;
  if (isWithin(ip, NEVER_PROBED)) {
    return `${ip} is a link-local, multicast or unspecified address, which is never probed`;
  }
  if (isHardware || isWithin(ip, networks)) return undefined;
  return `${ip} is neither in the inventory nor in a network that the site file allows (probe_networks)`;
}

function isWithin(ip: string, networks: readonly string[]): boolean {
  const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIPv6(address) ? 'ipv6' : 'ipv4');
  const list = new BlockList();
  for (const network of networks) {
    const [address = '', prefix] = network.split('/');
    if (prefix === undefined) list.addAddress(address, familyOf(address));
    else list.addSubnet(address, Number(prefix), familyOf(address));
  }
  return list.check(ip, familyOf(ip));
}

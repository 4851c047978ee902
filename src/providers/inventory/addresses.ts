import { isIPv4 } from 'node:net';
import { entriesOf, type Fields, textOf } from './fields.js';
import type { HardwareAddress } from './types.js';

const ADDRESS_KEY = /(?:^|_)(?:host|hostname|server|ip|address|addr)$/i;
/** It needs a letter or four numbers, because `address: 5` is a place on a serial bus. */
const HOST_AND_PORT = /^((?=[\w.-]*[a-z])(?!0x)\w[\w.-]*|\d+(?:\.\d+){3})(?::(\d{1,5}))?$/i;

/** The addresses among the keys and `iocparam` values of an IOC, a device or an ibek entity. */
export function addressesIn(fields: Fields, device?: string): HardwareAddress[] {
  const parameters = entriesOf(fields.iocparam).map(
    ({ name, value }) => [textOf(name) ?? '', value] as const,
  );
  const usualPort = textOf(fields.port ?? parameters.find(([key]) => key === 'port')?.[1]);

  function addressOf(key: string, value: unknown, source: string): HardwareAddress | undefined {
    const isCamera = key.toLowerCase() === 'id';
    const isNamed = ADDRESS_KEY.test(key);
    const isParameter = source !== key;
    if (!isNamed && !isCamera && !isParameter) return undefined;
    const [, host, ownPort] = HOST_AND_PORT.exec(textOf(value) ?? '') ?? [];
    // An `id` may also be a serial number, and a parameter a file name.
    if (!host || !(isNamed || isIPv4(host) || (isCamera && host.includes('.')))) return undefined;
    if (isCamera) return { host, device, source, kind: 'camera' };
    if (source === 'host' && !device) return { host, source, kind: 'ioc_host' };
    const port = Number(ownPort ?? usualPort);
    return {
      host,
      port: Number.isInteger(port) && port > 0 && port < 65_536 ? port : undefined,
      device,
      source,
    };
  }

  return [
    ...Object.entries(fields).map(([key, value]) => addressOf(key, value, key)),
    ...parameters.map(([key, value]) => addressOf(key, value, `iocparam.${key}`)),
  ].filter((address) => address !== undefined);
}

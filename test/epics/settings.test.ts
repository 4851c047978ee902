import { describe, expect, test } from 'vitest';
import { broadcastHosts, parseAddressList } from '../../src/providers/epics/addresses.js';
import { epicsFor, oneIoc, openEpics, simulatedIocs } from './support.js';

test('address lists are read as people write them', () => {
  expect(parseAddressList('LIST', '"10.0.0.1  gw.example:5066,\tioc-1.ns.svc"', 5064)).toEqual([
    { host: '10.0.0.1', port: 5064 },
    { host: 'gw.example', port: 5066 },
    { host: 'ioc-1.ns.svc', port: 5064 },
  ]);
});

test.each([
  [{ EPICS_CA_ADDR_LIST: '127.0.0.1:99999' }, /EPICS_CA_ADDR_LIST: "127.0.0.1:99999"/],
  [{ EPICS_PVA_NAME_SERVERS: 'http://localhost' }, /EPICS_PVA_NAME_SERVERS/],
  [{ EPICS_CA_ADDR_LIST: '127.0.0.1', ARGUS_PV_ENCODING: 'klingon' }, /ARGUS_PV_ENCODING/],
])('%j is refused by name', (env, message) => {
  expect(() => openEpics(env)).toThrow(message);
});

test('a protocol is configured by its list, its name servers or its auto list', () => {
  // Creating the provider contacts nothing.
  const protocols = (env) => openEpics(env)?.protocols;
  expect(protocols({ EPICS_CA_AUTO_ADDR_LIST: 'NO' })).toBeUndefined();
  expect(protocols({ EPICS_CA_AUTO_ADDR_LIST: 'YES' })).toEqual(['ca']);
  expect(protocols({ EPICS_PVA_NAME_SERVERS: '127.0.0.1' })).toEqual(['pva']);
  expect(protocols({ EPICS_CA_NAME_SERVERS: '127.0.0.1', EPICS_PVA_ADDR_LIST: '127.0.0.1' })).toEqual([
    'ca',
    'pva',
  ]);
});

test('broadcasts go to each IPv4 network, but not to loopback or a single address', () => {
  const nic = (address, netmask, more = {}) => ({
    address,
    netmask,
    family: 'IPv4',
    internal: false,
    ...more,
  });
  const lo = [nic('127.0.0.1', '255.0.0.0', { internal: true })];
  const eth0 = [nic('192.0.2.7', '255.255.255.192'), nic('fe80::1', 'ffff::', { family: 'IPv6' })];
  expect(broadcastHosts({ lo, eth0, tun0: [nic('198.51.100.1', '255.255.255.255')] })).toEqual([
    '192.0.2.63',
  ]);
  expect(broadcastHosts({ lo })).toEqual(['127.0.0.1']);
});

describe('the check', () => {
  test('says where searches go, and who answered', async () => {
    const { epics, ioc } = await oneIoc({});
    expect(await epics.check({})).toBe(
      `Channel Access searches ${ioc.address}; does not broadcast; 1 server answered.`,
    );
  });

  test('fails on a name without an address, and on a name server that is down', async () => {
    const iocs = await simulatedIocs(
      { name: 'up', records: {} },
      { name: 'down', records: {}, state: 'stopped' },
    );
    const env = {
      EPICS_CA_ADDR_LIST: `${iocs.ioc('up').address} gone.test`,
      EPICS_CA_NAME_SERVERS: iocs.ioc('down').address,
    };
    await expect(epicsFor(env, { resolveHost: async () => [] }).check({})).rejects.toMatchObject({
      code: 'epics_connection_error',
      message: expect.stringMatching(/for gone\.test.*from the name server 127/),
    });
  });
});

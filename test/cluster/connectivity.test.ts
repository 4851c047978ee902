import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { pingOutcome } from '../../src/providers/network/protocols.js';
import { GuardedProbes } from '../../src/services/cluster/guarded-probes.js';
import { probeNetworksSchema, refusalOf } from '../../src/services/cluster/probe-networks.js';
import { targetNamed } from '../../src/services/cluster/probe-targets.js';
import { reachabilityOf } from '../../src/services/cluster/reachability.js';
import { scratchFolder } from '../support/argus.js';
import { hardware, open } from './support.js';

describe('the address guard, as a pure function', () => {
  const EVERYTHING = ['0.0.0.0/0', '::/0'];

  test('no link-local address passes in any spelling, whatever the inventory and the site allow', async () => {
    const byte = fc.integer({ min: 0, max: 255 });
    await fc.assert(
      fc.property(
        byte,
        byte,
        fc.constantFrom('', '::', '::ffff:', '64:ff9b::'),
        (third, fourth, wrapping) => {
          expect(refusalOf(`${wrapping}169.254.${third}.${fourth}`, true, EVERYTHING)).toContain(
            'link-local',
          );
        },
      ),
    );
  });

  test.each([
    '::ffff:a9fe:101',
    'fe80::1',
    'FEBF::1',
    'fe80::1%eth0',
    '0.0.0.0',
    '::',
    '224.0.0.1',
    '255.255.255.255',
    'name',
  ])('%s never passes', (ip) => {
    expect(refusalOf(ip, true, EVERYTHING)).toBeDefined();
  });

  test.each([
    ['192.0.2.7', true, [], true],
    ['192.0.2.7', false, [], false],
    ['127.0.0.1', false, [], false],
    ['192.0.2.7', false, ['192.0.2.0/29'], true],
    ['192.0.2.8', false, ['192.0.2.0/29'], false],
    ['2001:db8::1', false, ['192.0.2.0/24', '2001:db8::1'], true],
  ])('%s, in the inventory: %s, with the networks %o, passes: %s', (ip, isHardware, networks, passes) => {
    expect(refusalOf(ip, isHardware, networks) === undefined).toBe(passes);
  });

  test('it judges the address that a name resolves to, and hands on only what passes', async () => {
    const addresses = {
      'ps.invalid': '192.0.2.1',
      'moved.invalid': '169.254.1.1',
      'other.invalid': '192.0.2.2',
    };
    const handedOn = [];
    const onPaper = {
      resolve: async (host) => addresses[host],
      probe: async (probes) => handedOn.push(...probes) && [],
    };
    const guarded = new GuardedProbes([{ host: 'ps.invalid' }, { host: 'moved.invalid' }], [], 1, {});
    await guarded.probe(
      onPaper,
      await guarded.locate(
        onPaper,
        Object.keys(addresses).map((host) => ({ host })),
      ),
    );
    expect(handedOn).toMatchObject([{ ip: '192.0.2.1' }]);
  });

  test.each(['192.0.2.0/33', 'lab', '192.0.2/24'])('the site file may not hold the network %s', (network) => {
    expect(probeNetworksSchema.safeParse([network]).success).toBe(false);
  });

  test.each(['a;b', '$(b)', '-f', 'a b', 'http://a', 'a:99999', 'a:0'])('"%s" is not a host', (text) => {
    expect(() => targetNamed(text, undefined)).toThrow('not a host name');
  });
});

test.each([
  [{ tcp: 'open' }, { tcp: 'no_reply' }, 'reachable_from_ioc_only'],
  [{ tcp: 'no_reply' }, { tcp: 'open' }, 'unreachable_from_ioc'],
  [{ tcp: 'no_reply' }, { tcp: 'no_reply' }, 'unreachable'],
  [{ tcp: 'no_reply' }, { gvcp: 'controlled' }, 'unreachable_from_ioc'],
  [undefined, { tcp: 'no_reply' }, 'unreachable_from_argus'],
  [undefined, { tcp: 'no_reply', ping: 'ok' }, 'host_up_port_closed'],
  [undefined, { ping: 'unavailable' }, 'not_tested'],
  [undefined, { ip: null }, 'dns_failure'],
  [{ tcp: 'open' }, { ip: null }, 'reachable_from_ioc_only'],
])('%o from the IOC and %o from ARGUS is %s', (fromIoc, fromArgus, verdict) => {
  expect(reachabilityOf(fromIoc, fromArgus)).toBe(verdict);
});

test.each([
  ['PING h (h) 56(84) bytes of data.\n64 bytes from h: icmp_seq=1 ttl=64 time=0.1 ms', 'ok'],
  ['PING h (h) 56(84) bytes of data.\n', 'no_reply'],
  ['PING h (h): 56 data bytes\nping: permission denied (are you root?)', 'unavailable'],
  ["timeout: failed to run command 'ping': No such file or directory", 'unavailable'],
])('the output of ping %j is %s', (output, outcome) => {
  expect(pingOutcome(output, false)).toBe(outcome);
});

test('a ping that is stopped before it prints anything had no reply', () => {
  expect(pingOutcome('', true)).toBe('no_reply');
});

test("an IOC's addresses are probed once each, and a role without exec is stated", async () => {
  const [alive, dead] = [await hardware(), await hardware()];
  dead.switchOff();
  const devices = [alive, alive, dead].map(({ port }, index) => ({
    name: `QF${index}`,
    ip: '127.0.0.1',
    port,
  }));
  const { argus } = await open({
    inventory: { iocs: [{ name: 'Mag', iocprefix: 'SR', devices }] },
    kubernetes: { iocs: [{ name: 'Mag' }], forbidden: ['pods/exec'] },
  });
  const result = await argus.call('check_connectivity', { ioc: 'mag', count: 1 });
  expect(result.targets).toMatchObject([
    { port: alive.port, verdict: 'reachable', from_argus: { ip: '127.0.0.1', tcp: 'open' } },
    { port: dead.port, verdict: 'host_up_port_closed' },
  ]);
  expect(result.findings[0]).toMatchObject({ severity: 'critical', message: expect.stringContaining('QF2') });
  expect(result).toMatchObject({
    ioc_pod: { pod: 'mag-0' },
    vantages: { argus: 'ok', ioc: expect.stringContaining('forbidden') },
  });
  await expect.poll(() => alive.connections).toBe(1);
  const byHost = await argus.call('check_connectivity', { hosts: ['127.0.0.1'], count: 1 });
  expect(byHost.targets.map(({ port }) => port)).toEqual([alive.port, dead.port]);
});

test('a name in a network of the site file is probed, with no cluster or inventory', async () => {
  const { port } = await hardware();
  const site = join(scratchFolder({ 'site.yaml': 'probe_networks: [127.0.0.1/32]' }), 'site.yaml');
  const { argus } = await open({}, { ARGUS_SITE_FILE: site });
  const { targets } = await argus.call('check_connectivity', { hosts: [`localhost:${port}`], count: 1 });
  expect(targets).toMatchObject([
    { target: 'localhost', verdict: 'reachable', from_argus: { ip: '127.0.0.1' } },
  ]);
});

import { expect, test } from 'vitest';
import { largeMachine } from '../../src/simulator/demo/beamline.js';
import { FAULTS } from '../../src/simulator/demo/faults.js';
import { startRing, timed } from './support.js';

test('groups the devices of a lost node under one fault', async () => {
  const { argus } = await startRing(FAULTS.node_down);
  expect(await argus.call('machine_summary')).toMatchObject({
    verdict: { health: 'degraded' },
    faults: [
      {
        cause: 'node_down',
        message: '4 devices down: node k8s-1 is not ready.',
        iocs: ['quads-arc1', 'vacuum-arc1'],
      },
    ],
    devices_by_health: { down: 4, healthy: 5 },
    ioc_count: 6,
    healthy_iocs: 4,
    unhealthy_iocs: 2,
    recent_alarm_count: 0,
  });
});

test.for([
  'network_path',
  'hardware_unreachable_at_boot',
  'interlock',
  'motor_blocked',
  'frozen_reading',
  'ioc_stopped',
])('the summary has one fault for %s', async (cause) => {
  const { argus } = await startRing(FAULTS[cause]);
  expect((await argus.call('machine_summary')).faults.map((fault) => fault.cause)).toEqual([cause]);
});

test('a second fault of one device has its own group', async () => {
  const { argus } = await startRing((ring) => {
    FAULTS.limit_alarm(ring);
    FAULTS.not_following(ring);
  });
  const { faults } = await argus.call('machine_summary');
  expect(faults.map(({ cause }) => cause).sort()).toEqual(['limit_alarm', 'not_following']);
});

test('with only Kubernetes, the pods are still judged', async () => {
  const { argus } = await startRing(FAULTS.ioc_crash_loop, ({ kubernetes }) => ({ kubernetes }));
  const summary = await argus.call('machine_summary');
  expect(summary).toMatchObject({
    ioc_count: 6,
    unhealthy_iocs: 1,
    device_count: 0,
    recent_alarm_count: null,
  });
  expect(summary.faults).toMatchObject([{ cause: 'ioc_crash_loop', iocs: ['quads-arc1'] }]);
});

test('without Kubernetes, IOCs are counted by whether they answer', async () => {
  const { argus } = await startRing(FAULTS.ioc_crash_loop, ({ iocs, channelFinder }) => ({
    iocs,
    channelFinder,
  }));
  const summary = await argus.call('machine_summary');
  expect(summary).toMatchObject({
    ioc_count: 6,
    healthy_iocs: 5,
    faults: [{ cause: 'ioc_not_answering', device_count: 3 }],
  });
});

test('with nothing configured, nothing reads as healthy or as zero', async () => {
  const { argus } = await startRing(undefined, () => ({}));
  expect(await argus.call('machine_summary')).toMatchObject({
    verdict: { health: 'unknown' },
    ioc_count: null,
  });
});

test('a large ChannelFinder that is slow to send is waited for', async () => {
  const { argus, facility } = await startRing(
    undefined,
    ({ channelFinder, iocs }) => ({ channelFinder, iocs }),
    largeMachine(2, 400),
  );
  facility.channelFinder.service.latencyMs = 1500;
  expect((await argus.call('machine_summary')).devices_by_health).toMatchObject({ healthy: 800, down: 0 });
});

test('a hung ChannelFinder leaves the devices of the inventory', async () => {
  const { argus, facility } = await startRing(FAULTS.interlock);
  facility.channelFinder.service.fault = 'hang';
  const { result, milliseconds } = await timed(() => argus.call('machine_summary'));
  expect(milliseconds).toBeLessThan(8000);
  expect(result).toMatchObject({
    device_count: 9,
    not_checked: expect.arrayContaining([expect.stringMatching(/^channelfinder/)]),
  });
  expect(result.faults[0].cause).toBe('interlock');
});

test.for([
  ['ARC1', 6],
  ['SR:Q*', 3],
  ['quads-arc1', 3],
  ['SR', 9],
  ['nowhere', 0],
])('beamline_status of %s has %i devices', async ([beamline, count]) => {
  const { argus } = await startRing(FAULTS.interlock);
  const { device_count, devices, verdict } = await argus.call('beamline_status', { beamline });
  expect([device_count, devices.length]).toEqual([count, count]);
  if (count === 0) expect(verdict.health).toBe('unknown');
  else
    expect(devices[0]).toEqual({
      device: 'QF12',
      health: 'down',
      cause: 'interlock',
      live_pvs: 'ok',
      pod: 'ok',
      degraded_providers: [],
    });
});

test('checks all of many devices in a few requests, and pages them', async () => {
  const tripLast = ({ iocs }) => {
    iocs.at(-1).devices.at(-1).signals.state.record.value = 'FAULT';
  };
  const { argus, facility } = await startRing(tripLast, undefined, largeMachine(4, 100));
  const first = await argus.call('beamline_status', { beamline: 'SR:*' });
  expect(first).toMatchObject({
    device_count: 400,
    faults: [{ devices: ['Q400'] }],
    truncated: expect.stringMatching(/offset/),
  });
  const requests = Object.values(facility).reduce(
    (sum, backend) => sum + (backend.service?.requestCount ?? 0),
    0,
  );
  expect(requests).toBeLessThan(15);

  const second = await argus.call('beamline_status', { beamline: 'SR:*', offset: first.devices.length });
  expect(new Set([...first.devices, ...second.devices].map(({ device }) => device)).size).toBe(400);
});

test.for([
  ['channelFinder', /A directory could not be read/],
  ['kubernetes', /no pod was checked/],
])('with %s failing, a machine without faults is not called healthy', async ([backend, summary]) => {
  const { argus, facility } = await startRing();
  facility[backend].service.fault = 'refuse';
  expect((await argus.call('machine_summary')).verdict).toEqual({
    health: 'unknown',
    summary: expect.stringMatching(summary),
  });
});

import { expect, test, vi } from 'vitest';
import { barePod, open } from './support.js';

const target = { pod_name: 'mag-0', namespace: 'beamline' };
const kubernetes = { iocs: [{ name: 'Mag' }] };
const inventory = {
  iocs: [{ name: 'Mag', iocprefix: 'SR', devgroup: 'mag', devices: [{ name: 'QF1' }, { name: 'QF2' }] }],
};
const records = {
  'SR:QF1:CURRENT_SP': 10,
  'SR:QF1:CURRENT_RB': 10,
  'SR:QF2:CURRENT_SP': 5,
  'SR:QF2:CURRENT_RB': 5,
};
const withPvs = { kubernetes, inventory, iocs: [{ name: 'mag', records }] };
const CONFIRMED = { ARGUS_CONFIRM_WRITES: 'always' };

const deletions = (facility) =>
  facility.kubernetes.service.requests.filter(({ method }) => method === 'DELETE');
const objectOf = (facility, kind) => facility.kubernetes.state.objects.find((object) => object.kind === kind);

test('the preview names the devices, and the confirmed call deletes that very pod', async () => {
  const { argus, facility } = await open(withPvs, CONFIRMED);
  const { uid } = objectOf(facility, 'Pod').metadata;
  const preview = await argus.call('restart_ioc', target);
  expect(preview.action).toContain('2 devices will drop until it is back: QF1, QF2');
  expect(deletions(facility)).toEqual([]);

  const result = await argus.call('restart_ioc', { ...target, confirmation_id: preview.confirmation_id });
  expect(result).toMatchObject({
    restarted: true,
    ...target,
    verified: true,
    new_pod: { ready: true },
    pvs: { answering: 4 },
  });
  expect(deletions(facility).map(({ body }) => JSON.parse(body).preconditions)).toEqual([{ uid }]);
});

test('a confirmation is void once the pod has been replaced', async () => {
  const { argus, facility } = await open({ kubernetes }, CONFIRMED);
  const { confirmation_id } = await argus.call('restart_ioc', target);
  objectOf(facility, 'Pod').metadata.uid = 'another';
  expect((await argus.call('restart_ioc', { ...target, confirmation_id })).code).toBe('confirmation_invalid');
  expect(deletions(facility)).toEqual([]);
});

test('it waits for the PVs with progress, and names a setpoint that was lost', async () => {
  const { argus, facility } = await open(withPvs);
  const ioc = facility.iocs.ioc('mag');
  const { state } = facility.kubernetes;
  state.replacement = { ready: false };
  const progress = [];
  const restart = argus.call('restart_ioc', target, { onprogress: ({ message }) => progress.push(message) });
  await vi.waitUntil(() => progress.length > 0, 10_000);
  await ioc.stop();
  objectOf(facility, 'Pod').status = barePod('', {}).status;
  await vi.waitUntil(() => progress.at(-1).includes('PVs not answering yet'), 15_000);
  ioc.set('SR:QF1:CURRENT_SP', 0);
  await ioc.start();
  expect(await restart).toMatchObject({
    verified: true,
    setpoints_changed: [{ pv: 'SR:QF1:CURRENT_SP', before: 10, after: 0 }],
  });
});

test('a directory that fails does not read as one that lists no PVs', async () => {
  const { argus, facility } = await open({
    ...withPvs,
    inventory: undefined,
    channelFinder: { channels: [] },
  });
  facility.channelFinder.service.fault = 'error';
  expect((await argus.call('restart_ioc', target)).message).toContain('could not be read');
});

test('a ready pod whose PVs stay silent is not verified', async () => {
  const { argus } = await open({ ...withPvs, iocs: [{ name: 'mag', records, state: 'stopped' }] });
  const result = await argus.call('restart_ioc', { ...target, timeout_s: 0 });
  expect(result).toMatchObject({ restarted: true, verified: false, devices_not_back: ['QF1', 'QF2'] });
});

test.each([
  [false, 0, 'no new one'],
  [{ waiting: 'CrashLoopBackOff', restarts: 1 }, 45, 'Another restart will not help'],
])('with the replacement %o it is not verified', async (replacement, timeout_s, words) => {
  const { argus, facility } = await open({ kubernetes });
  facility.kubernetes.state.replacement = replacement;
  expect(await argus.call('restart_ioc', { ...target, timeout_s })).toMatchObject({
    verified: false,
    message: expect.stringContaining(words),
  });
});

test('a deletion without an answer is an unknown outcome, and is not repeated', async () => {
  const { argus, facility } = await open({ kubernetes });
  const { service } = facility.kubernetes;
  Object.defineProperty(service, 'fault', {
    get: () => (service.requests.at(-1).method === 'DELETE' ? 'truncate' : undefined),
  });
  expect(await argus.call('restart_ioc', target)).toMatchObject({
    code: 'kubernetes_unavailable',
    outcome: 'unknown',
  });
  expect(deletions(facility)).toHaveLength(1);
});

const iocLabels = { app: 'ioc', device: 'bare' };
const ownedBy = (kind, name) => ({ ownerReferences: [{ kind, name, controller: true }] });

test.each([
  ['is not an IOC', barePod('p', { app: 'archiver' }, ownedBy('StatefulSet', 'mag'))],
  ['it has no owner', barePod('p', iocLabels)],
  ['belongs to a Job', barePod('p', iocLabels, ownedBy('Job', 'once'))],
  ['has been deleted', barePod('p', iocLabels, ownedBy('StatefulSet', 'gone'))],
  ['scaled to zero', barePod('p', iocLabels, ownedBy('StatefulSet', 'stopped'))],
  ['already terminating', barePod('p', iocLabels, { deletionTimestamp: '2026-01-01T00:00:00Z' })],
])('a pod is refused with "%s"', async (words, pod) => {
  const iocs = [
    ...kubernetes.iocs,
    { name: 'stopped', convention: 'epics-containers', stopped: true },
  ] as const;
  const { argus, facility } = await open({ kubernetes: { iocs, objects: [pod] } });
  expect(await argus.call('restart_ioc', { ...target, pod_name: 'p' })).toMatchObject({
    code: 'validation_error',
    message: expect.stringContaining(words),
  });
  expect(deletions(facility)).toEqual([]);
});

test("an IOC's name is not taken for its pod's, but the error gives that", async () => {
  const { argus } = await open({ kubernetes });
  expect(await argus.call('restart_ioc', { ...target, pod_name: 'Mag' })).toMatchObject({
    code: 'kubernetes_resource_not_found',
    message: expect.stringContaining('mag-0'),
  });
});

import { expect, onTestFinished, test } from 'vitest';
import { serveHttp } from '../../src/simulator/http-service.js';
import { open } from './support.js';

const config = 'iocprefix: SR\ndevices: [{name: QF1, ip: ps1.invalid, port: 4001}]';
const kubernetes = {
  iocs: [
    { name: 'Mag', config },
    { name: 'old-mag', application: false, config },
    { name: 'by-hand', application: false, tracked: false },
    { name: 'wanted', application: false },
    { name: 'bl01', convention: 'epics-containers' },
  ],
} as const;
const inventory = { namespace: 'beamline', iocs: [{ name: 'Mag' }, { name: 'wanted' }] };

const statesOf = ({ leftovers }) =>
  Object.fromEntries(leftovers.map(({ name, state, removable }) => [name, `${state} ${removable}`]));
const writesTo = (facility) => facility.kubernetes.service.requests.filter(({ method }) => method !== 'GET');

test('orphans and unmanaged workloads are told from managed ones, with what they compete for', async () => {
  const { argus } = await open({ kubernetes, inventory });
  const result = await argus.call('find_leftover_iocs');
  expect(statesOf(result)).toEqual({
    'old-mag': 'orphan true',
    'by-hand': 'unmanaged true',
    wanted: 'orphan false',
  });
  expect(result.managed_iocs).toBe(2);
  expect(result.leftovers[0]).toMatchObject({
    argocd_app: 'beamline-old-mag-ioc',
    in_beamline_config: false,
    devices: ['QF1'],
    conflicts: [{ ioc: 'mag', device: 'QF1' }],
  });
  expect(result.findings[0].severity).toBe('critical');
});

test('a prefix is the same with and without its final colon', async () => {
  const iocs = [
    { name: 'mag', config: 'iocprefix: SR\ndevices: [{name: QF1}]' },
    { name: 'old-mag', application: false, config: 'iocprefix: "SR:"\ndevices: [{name: QF1}]' },
  ];
  const { argus } = await open({ kubernetes: { iocs } });
  const { leftovers } = await argus.call('find_leftover_iocs');
  expect(leftovers[0].conflicts).toEqual([{ ioc: 'mag', device: 'QF1', shared: 'SR:QF1' }]);
});

test('without an inventory, only a vanished application makes a workload removable', async () => {
  const { argus } = await open({ kubernetes });
  expect(statesOf(await argus.call('find_leftover_iocs'))).toMatchObject({
    'old-mag': 'orphan true',
    'by-hand': 'suspected false',
  });
});

const noApplications = { iocs: kubernetes.iocs.map((ioc) => ({ ...ioc, application: false as const })) };

test.each([
  [
    'applications are forbidden',
    { kubernetes: { ...kubernetes, forbidden: ['applications'] }, inventory },
    {},
  ],
  [
    'the Application resource is unknown',
    { kubernetes: { ...kubernetes, hasApplications: false }, inventory },
    {},
  ],
  ['there is no application at all', { kubernetes: noApplications }, {}],
  ['the inventory cannot be read', { kubernetes }, { ARGUS_INVENTORY_PATH: 'no-such-values.yaml' }],
  ["Argo CD's token sees nothing", { kubernetes, argoCd: {}, inventory }, {}],
  [
    "Argo CD's token is refused",
    { kubernetes, argoCd: kubernetes, inventory },
    { ARGOCD_AUTH_TOKEN: 'expired' },
  ],
  [
    'only the REST API says so',
    { kubernetes: { ...kubernetes, hasApplications: false }, argoCd: kubernetes },
    {},
  ],
])('nothing is removable when %s', async (_name, spec, env) => {
  const { argus, facility } = await open(spec, env);
  const result = await argus.call('find_leftover_iocs');
  expect(new Set(Object.values(statesOf(result)))).toEqual(new Set(['suspected false']));
  expect((await argus.call('remove_leftover_ioc', { name: 'old-mag' })).code).toBe('leftover_error');
  expect(writesTo(facility)).toEqual([]);
});

test("a 404 from Argo CD's API proves an application gone, which its 403 does not", async () => {
  const items = [{ metadata: { name: 'beamline-mag-ioc' } }];
  const argoCd = await serveHttp(({ path }) => {
    if (path === '/api/v1/applications') return { body: { items } };
    return { status: path.endsWith('old-mag-ioc') ? 404 : 403 };
  });
  onTestFinished(argoCd.close);
  const { argus } = await open(
    { kubernetes: { ...kubernetes, hasApplications: false } },
    { ARGOCD_SERVER_URL: argoCd.url },
  );
  expect(statesOf(await argus.call('find_leftover_iocs'))).toMatchObject({
    'old-mag': 'orphan true',
    wanted: 'suspected false',
  });
});

test('a namespace without IOCs does not read as a tidy one', async () => {
  const { argus } = await open({ kubernetes });
  const { findings } = await argus.call('find_leftover_iocs', { namespace: 'beamlin' });
  expect(findings[0].message).toContain('Check the namespace');
});

test('removal is confirmed for every client, and scales to zero by default', async () => {
  const { argus, facility } = await open({ kubernetes, inventory });
  const preview = await argus.call('remove_leftover_ioc', { name: 'old-mag' });
  expect(preview.action).toContain('from 1 replica to zero');
  expect(writesTo(facility)).toEqual([]);
  expect(
    await argus.call('remove_leftover_ioc', { name: 'old-mag', confirmation_id: preview.confirmation_id }),
  ).toMatchObject({
    verified: true,
    previous_replicas: 1,
    undo: 'kubectl -n beamline scale statefulset/old-mag --replicas=1',
  });
  expect(writesTo(facility)).toMatchObject([{ method: 'PATCH' }]);
});

test('it is checked again after the confirmation', async () => {
  const { argus, facility } = await open({ kubernetes, inventory });
  const { confirmation_id } = await argus.call('remove_leftover_ioc', { name: 'old-mag' });
  const metadata = { name: 'beamline-old-mag-ioc', namespace: 'argocd' };
  facility.kubernetes.state.objects.push({
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata,
  });
  expect((await argus.call('remove_leftover_ioc', { name: 'old-mag', confirmation_id })).code).toBe(
    'leftover_error',
  );
  expect(writesTo(facility)).toEqual([]);
});

test.each(['mag', 'wanted', 'nothing'])('%s is not removed', async (name) => {
  const { argus } = await open({ kubernetes, inventory });
  expect((await argus.call('remove_leftover_ioc', { name, action: 'delete' })).code).toBe('leftover_error');
});

import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { dump, load, loadAll } from 'js-yaml';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startArgus } from '../support/argus.js';
import { podNamed, startRealKubernetes } from './support/kubernetes.js';
import { installed } from './support/programs.js';

const render = (release, ...values) =>
  execFileSync(
    installed('servers', 'bin', 'helm'),
    [
      'template',
      release,
      'deploy/helm',
      '--namespace',
      'beamline',
      ...values.flatMap((value) => ['--set', value]),
    ],
    { encoding: 'utf8', stdio: 'pipe' },
  );

let cluster;
beforeAll(async () => {
  cluster = await startRealKubernetes();
  await cluster.deploy({
    iocs: [
      { name: 'quads', pod: { log: ['iocRun: All initialization complete'] } },
      { name: 'old', application: false },
    ],
  });
});
afterAll(() => cluster.close());

/** Installs the chart, and starts ARGUS with the token of the chart's own service account. */
async function underChart(release, ...values) {
  const kubectl = installed('kubernetes', 'bin', 'kubectl');
  const asAdmin = (args, input) =>
    execFileSync(kubectl, ['--kubeconfig', cluster.env.KUBECONFIG, ...args], { input, encoding: 'utf8' });
  asAdmin(['apply', '--validate=strict', '-f', '-'], render(release, ...values));
  const config = load(readFileSync(cluster.env.KUBECONFIG, 'utf8'));
  config.users[0].user = { token: asAdmin(['create', 'token', `${release}-argus`, '-n', 'beamline']).trim() };
  const KUBECONFIG = `${cluster.env.KUBECONFIG}.${release}`;
  writeFileSync(KUBECONFIG, dump(config));
  const argus = await startArgus({ KUBECONFIG, K8S_NAMESPACE_DEFAULT: 'beamline' });
  onTestFinished(argus.close);
  return argus;
}

test('several replicas need Redis', () => {
  expect(() => render('two', 'replicaCount=2')).toThrow(/redis\.url/);
  const objects = loadAll(render('two', 'replicaCount=2', 'redis.url=redis://valkey:6379'));
  expect(objects.find(({ kind }) => kind === 'Secret').stringData).toEqual({
    ARGUS_REDIS_URL: 'redis://valkey:6379',
  });
  expect(objects.find(({ kind }) => kind === 'Service').spec.sessionAffinity).toBe('ClientIP');
});

test('the default role reads everything that the tools need, and changes nothing', async () => {
  const argus = await underChart(
    'reader',
    'ingress.enabled=true',
    'ingress.host=argus.example',
    'site.version=1',
  );
  const report = await argus.call('diagnose_device', { device_name: 'quads' });
  expect([report.pod.data?.name, report.pod_logs.status, report.argocd.status]).toEqual([
    'quads-0',
    'ok',
    'ok',
  ]);
  expect((await argus.call('list_iocs')).iocs.map(({ name }) => name)).toContain('quads-0');
  expect(await argus.call('inspect_pod', { ioc: 'quads' })).toMatchObject({
    node: { name: 'node-1' },
    sources: { events: 'ok' },
  });
  expect(await argus.call('inspect_node', { node: 'node-1' })).toMatchObject({
    node: { ready: true },
    pods: { total: 2 },
  });
  expect((await argus.call('find_leftover_iocs')).leftovers).toMatchObject([
    { name: 'old', removable: true },
  ]);

  const { uid } = (await cluster.get(podNamed('quads-0'))).metadata;
  expect((await argus.call('restart_ioc', { pod_name: 'quads-0', namespace: 'beamline' })).message).toMatch(
    /forbidden/i,
  );
  expect((await argus.confirmed('remove_leftover_ioc', { name: 'old' })).message).toMatch(/forbidden/i);
  const { metadata } = await cluster.get(podNamed('quads-0'));
  expect([metadata.uid, metadata.deletionTimestamp]).toEqual([uid, undefined]);
});

test('the switches grant restarts and removals', async () => {
  const argus = await underChart(
    'writer',
    'rbac.restart=true',
    'rbac.removeLeftovers=true',
    'rbac.exec=true',
  );
  expect(await argus.confirmed('remove_leftover_ioc', { name: 'old' })).toMatchObject({
    previous_replicas: 1,
  });

  const pod = podNamed('quads-0');
  const { metadata, status } = await cluster.get(pod);
  const restart = argus.call('restart_ioc', { pod_name: 'quads-0', namespace: 'beamline' });
  // What a kubelet would do: end the old pod, and run the new one.
  await expect
    .poll(async () => (await cluster.get(pod)).metadata.deletionTimestamp, { timeout: 20_000 })
    .toBeDefined();
  await cluster.remove(pod);
  await expect
    .poll(async () => (await cluster.get(pod)).metadata.uid, { timeout: 20_000 })
    .not.toBe(metadata.uid);
  await cluster.patchStatus(pod, status);
  expect(await restart).toMatchObject({ restarted: true });
});

import { describe, expect, test } from 'vitest';
import { barePod, open } from './support.js';

const cluster = {
  iocs: [
    { name: 'Mag-PS01', beamline: 'BTF' },
    { name: 'mag-ps011', beamline: 'BTF', tracked: false },
    { name: 'bl01-mo-01', convention: 'epics-containers' },
    { name: 'bl01-ea-02', convention: 'epics-containers', stopped: true },
  ],
} as const;

describe('pods', () => {
  test('the configured selector comes before the conventions, and a named pod between them', async () => {
    const objects = [barePod('by-site', { role: 'ioc', unit: 'ioc-mag-ps01' }), barePod('by-hint', {})];
    const env = { K8S_IOC_LABEL_SELECTOR_TEMPLATE: 'role in (ioc, soft), unit=ioc-{ioc_name}' };
    const { iocs } = await open({ kubernetes: { ...cluster, objects } }, env);
    expect((await iocs.pod({ name: 'Mag-PS01', pod: 'by-hint' }, {})).name).toBe('by-site');
    expect((await iocs.pod({ name: 'bl01-mo-01', pod: 'by-hint' }, {})).name).toBe('by-hint');
    expect((await iocs.pod({ name: 'bl01-mo-01', pod: 'long-gone' }, {})).name).toBe('bl01-mo-01-0');
  });

  test('once found, pod, workload and application cost one request each, and are live', async () => {
    const { iocs, facility } = await open({ kubernetes: cluster });
    const ioc = { name: 'Mag-PS01' };
    const readAll = () => Promise.all([iocs.pod(ioc, {}), iocs.workload(ioc, {}), iocs.application(ioc, {})]);
    await readAll();
    const { service, state } = facility.kubernetes;
    state.objects.find(({ metadata }) => metadata.name === 'mag-ps01-0').status.conditions[0].status =
      'False';
    state.objects.find(({ metadata }) => metadata.name === 'btf-mag-ps01-ioc').status.health.status =
      'Progressing';
    const before = service.requestCount;
    expect(await readAll()).toMatchObject([
      { ready: false },
      { replicas: 1 },
      { healthStatus: 'Progressing' },
    ]);
    expect(service.requestCount - before).toBe(3);
  });

  test('a successor under another name wins over the remembered, terminating pod', async () => {
    const labels = { app: 'ioc', device: 'cam' };
    const old = barePod('cam-abc', labels);
    const { iocs, facility } = await open({ kubernetes: { objects: [old] } });
    expect((await iocs.pod({ name: 'cam' }, {})).name).toBe('cam-abc');
    old.metadata.deletionTimestamp = new Date().toISOString();
    facility.kubernetes.state.objects.push(barePod('cam-def', labels));
    expect((await iocs.pod({ name: 'cam' }, {})).name).toBe('cam-def');
  });

  test.each(['refuse', 'garbage', 'error', 'truncate'])(
    'an API that gives "%s" never reads as no pod',
    async (fault) => {
      const { iocs, facility } = await open({ kubernetes: cluster });
      expect(await iocs.pod({ name: 'bl01-ea-02' }, {})).toBeUndefined();
      facility.kubernetes.service.fault = fault;
      await expect(iocs.pod({ name: 'bl01-ea-02' }, {})).rejects.toMatchObject({
        code: expect.stringMatching(/^kubernetes_(error|unavailable)$/),
      });
    },
  );

  test('with no namespace set, an IOC is sought in all, and a shared name is not guessed', async () => {
    const twins = ['btf', 'sparc'].map((namespace) => ({ name: 'vac', namespace }));
    const { iocs } = await open({
      kubernetes: { namespace: 'default', iocs: [...twins, { name: 'mag', namespace: 'btf' }] },
    });
    expect((await iocs.pod({ name: 'mag' }, {})).namespace).toBe('btf');
    expect((await iocs.pod({ name: 'vac', beamline: 'SPARC' }, {})).namespace).toBe('sparc');
    await expect(iocs.pod({ name: 'vac' }, {})).rejects.toThrow(/btf, sparc.*K8S_NAMESPACE_DEFAULT/);
  });

  test('a failed search of all namespaces is not remembered as an empty cluster', async () => {
    const { iocs, facility } = await open({
      kubernetes: { namespace: 'default', iocs: [{ name: 'mag', namespace: 'btf' }] },
    });
    facility.kubernetes.service.fault = 'garbage';
    await expect(iocs.pod({ name: 'mag' }, {})).rejects.toThrow('cannot be read');
    facility.kubernetes.service.fault = undefined;
    expect((await iocs.pod({ name: 'mag' }, {}))?.namespace).toBe('btf');
  });

  test('list_iocs names stopped IOCs, and a directory that could not confirm a pod', async () => {
    const { argus, facility } = await open(
      {
        kubernetes: {
          iocs: [{ name: 'mag', convention: 'epics-containers', stopped: true }],
          objects: [barePod('vac-0', { app: 'vac' })],
        },
        channelFinder: { channels: [] },
        inventory: { iocs: [{ name: 'mag' }] },
      },
      { K8S_IOC_LABEL_SELECTOR_TEMPLATE: 'app={ioc_name}' },
    );
    facility.channelFinder.service.fault = 'error';
    expect((await argus.call('list_iocs')).note).toMatch(/may be missing. ChannelFinder.*mag \(stopped\)/);
  });

  test('bulk reads follow pages, and do not grow with the IOCs', async () => {
    const many = Array.from({ length: 600 }, (_, index) => ({ name: `Ioc-${index}` }));
    const { iocs, facility } = await open({ kubernetes: { iocs: many } });
    const [pods, applications] = await Promise.all([
      iocs.allPods([undefined], {}),
      iocs.allApplications([undefined], {}),
    ]);
    expect(many.map((ioc) => pods.of(ioc).name)).toEqual(many.map((_, index) => `ioc-${index}-0`));
    expect(applications.of(many[599]).name).toBe('beamline-ioc-599-ioc');
    expect(facility.kubernetes.service.requestCount).toBeLessThan(10);
  });
});

describe.each([
  ['Kubernetes', { kubernetes: cluster }],
  ['REST', { kubernetes: { ...cluster, hasApplications: false }, argoCd: cluster }],
  ['REST alone', { argoCd: cluster }],
])('applications through %s', (_name, spec) => {
  test('are found under both conventions, without their Helm values', async () => {
    const { iocs } = await open(spec);
    const found = await Promise.all(cluster.iocs.map(({ name }) => iocs.application({ name }, {})));
    expect(found.map(({ name }) => name)).toEqual([
      'btf-mag-ps01-ioc',
      'btf-mag-ps011-ioc',
      'bl01-mo-01',
      'bl01-ea-02',
    ]);
    expect(JSON.stringify(found)).not.toContain('kept-in-helm-values');
    expect(await iocs.application({ name: 'mag-ps0' }, {})).toBeUndefined();
  });
});

describe('applications', () => {
  test('a 403 from Argo CD is "not found or not permitted", and so is an empty list', async () => {
    const { iocs, facility } = await open({ argoCd: cluster });
    await expect(iocs.application({ name: 'x', app: 'gone' }, {})).rejects.toThrow(
      'not found or not permitted',
    );
    facility.argoCd.state.applications = [];
    await expect(iocs.application({ name: 'x' }, {})).rejects.toThrow('not found or not permitted');
  });

  test('a copied tracking annotation is not trusted', async () => {
    const { iocs, facility } = await open({ kubernetes: cluster });
    const [original, copy] = facility.kubernetes.state.objects.filter(({ kind }) => kind === 'StatefulSet');
    copy.metadata.annotations = original.metadata.annotations;
    expect((await iocs.application({ name: 'mag-ps011' }, {})).name).toBe('btf-mag-ps011-ioc');
  });

  test("another beamline's application for an IOC of the same name is not taken", async () => {
    const iocList = [
      { name: 'vac', namespace: 'sparc' },
      { name: 'vac', tracked: false, application: false },
    ] as const;
    const { iocs } = await open({ kubernetes: { iocs: iocList } });
    expect(await iocs.application({ name: 'vac' }, {})).toBeUndefined();
  });

  test('a Kubernetes that hangs does not keep back the answer of Argo CD', async () => {
    const { iocs, facility } = await open({ kubernetes: cluster, argoCd: cluster });
    facility.kubernetes.service.fault = 'hang';
    const read = { signal: AbortSignal.timeout(8000) };
    expect((await iocs.application({ name: 'Mag-PS01' }, read)).name).toBe('btf-mag-ps01-ioc');
    expect(read.signal.aborted).toBe(false);
  });

  test.each([
    [{ forbidden: ['applications'] }, 'argocd_auth_error'],
    [{ hasApplications: false }, 'argocd_unconfigured'],
  ])('a cluster with %o gives %s, not "none"', async (lack, code) => {
    const { iocs } = await open({ kubernetes: { ...cluster, ...lack } });
    await expect(iocs.application({ name: 'Mag-PS01' }, {})).rejects.toMatchObject({ code });
    await expect(iocs.allApplications([], {})).rejects.toMatchObject({ code });
  });

  test('reading an application never asks for a refresh', async () => {
    const { iocs, facility } = await open({ argoCd: { iocs: [{ name: 'mag' }] } });
    await iocs.application({ name: 'mag' }, {});
    await iocs.application({ name: 'mag' }, {});
    const queries = facility.argoCd.service.requests.map(({ query }) => String(query));
    expect(queries).toEqual(['', 'appNamespace=argocd']);
  });
});

describe('list_iocs', () => {
  test('shows IOCs only, the unready first, and notes those without a pod', async () => {
    const iocList = [...cluster.iocs, { name: 'zz', pod: { waiting: 'ImagePullBackOff' } }];
    const objects = [barePod('archiver-0', { 'app.kubernetes.io/instance': 'archiver' })];
    const env = { K8S_IOC_LABEL_SELECTOR_TEMPLATE: 'app.kubernetes.io/instance={ioc_name}' };
    const { argus } = await open({ kubernetes: { iocs: iocList, objects } }, env);
    const result = await argus.call('list_iocs');
    expect(result.iocs.map(({ ioc }) => ioc)).toEqual(['zz', 'bl01-mo-01', 'mag-ps01', 'mag-ps011']);
    expect(result.iocs[0]).toMatchObject({
      name: 'zz-0',
      phase: 'Pending',
      ready: false,
      reason: 'ImagePullBackOff',
    });
    expect(result.note).toContain('bl01-ea-02 (stopped)');
  });

  test.each([
    [
      'tier in (controls, rf),site/ioc in ({ioc_name}),!canary',
      { tier: 'rf', 'site/ioc': 'llrf' },
      { tier: 'web', 'site/ioc': 'wiki' },
    ],
    ['unit=ioc-{ioc_name}', { unit: 'ioc-llrf' }, { unit: 'wiki' }],
    ['app={ioc_name}', { app: 'llrf' }, { app: 'wiki' }],
  ])('the selector %s tells an IOC from other pods, also for a restart', async (template, ofIoc, ofOther) => {
    const owned = { ownerReferences: [{ kind: 'StatefulSet', name: 'mag', controller: true }] };
    const objects = [barePod('a', ofIoc, owned), barePod('b', ofOther, owned)];
    const { argus } = await open(
      {
        kubernetes: { iocs: [{ name: 'mag' }], objects },
        inventory: { iocs: [{ name: 'LLRF', iocprefix: 'RF' }] },
      },
      { K8S_IOC_LABEL_SELECTOR_TEMPLATE: template, ARGUS_CONFIRM_WRITES: 'always' },
    );
    expect((await argus.call('list_iocs')).iocs.map(({ ioc }) => ioc)).toEqual(['llrf', 'mag']);
    const restart = (pod_name) => argus.call('restart_ioc', { pod_name, namespace: 'beamline' });
    expect((await restart('a')).action).toContain('Restart IOC llrf');
    expect((await restart('b')).message).toContain('is not an IOC');
  });

  test('pages, and loses no IOC with long names', async () => {
    const many = Array.from({ length: 230 }, (_, index) => ({
      name: `experimental-hall-magnet-power-supply-${index}`,
      node: 'worker-01.control.facility.invalid',
    }));
    const { argus } = await open({ kubernetes: { iocs: many } });
    const names = new Set();
    for (let offset = 0; offset !== undefined;) {
      const page = await argus.call('list_iocs', { offset });
      for (const { name } of page.iocs) names.add(name);
      offset = page.next_offset;
    }
    expect(names.size).toBe(230);
  });

  test('without Kubernetes it is listed and says what to set, and the specialist tools are not listed', async () => {
    const { argus } = await open({});
    const listed = (await argus.client.listTools()).tools.map(({ name }) => name);
    expect(listed).toEqual(expect.arrayContaining(['list_iocs', 'restart_ioc']));
    expect(listed).not.toContain('inspect_pod');
    for (const [tool, args] of [
      ['list_iocs', {}],
      ['inspect_node', { node: 'n' }],
      ['find_leftover_iocs', {}],
      ['check_connectivity', { ioc: 'mag' }],
    ]) {
      expect(await argus.call(tool, args)).toMatchObject({ code: 'kubernetes_unconfigured' });
    }
  });
});

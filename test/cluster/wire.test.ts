import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createSecureServer } from 'node:http2';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { generate } from 'selfsigned';
import { describe, expect, onTestFinished, test } from 'vitest';
import { applicationSchema } from '../../src/providers/argocd/wire.js';
import { eventSchema, nodeSchema, podSchema } from '../../src/providers/kubernetes/wire.js';
import { logLines } from '../../src/providers/log-lines.js';
import { serveHttp } from '../../src/simulator/http-service.js';
import { kubeconfig } from '../../src/simulator/kubernetes/index.js';
import { scratchFolder } from '../support/argus.js';
import { open } from './support.js';

const metadata = { name: 'x' };

describe('Kubernetes objects', () => {
  test('a pod on a lost node is not ready, though its containers say so', () => {
    const status = {
      phase: 'Running',
      conditions: [{ type: 'Ready', status: 'False' }],
      containerStatuses: [{ name: 'c', ready: true }],
    };
    expect(podSchema.parse({ metadata, status }).ready).toBe(false);
  });

  test('absent and null fields, and a broken network annotation, are tolerated', () => {
    const annotations = { 'k8s.v1.cni.cncf.io/network-status': '{oops' };
    const pod = podSchema.parse({ metadata: { ...metadata, labels: null, annotations }, status: null });
    expect(pod).toMatchObject({ phase: 'Unknown', ready: false, containers: [], networks: [] });
  });

  test("the scheduler's events have their time and count elsewhere", () => {
    const series = { count: 9, lastObservedTime: '2026-01-01T02:00:00.000000Z' };
    const event = eventSchema.parse({
      lastTimestamp: null,
      eventTime: '2026-01-01T01:00:00.000000Z',
      series,
    });
    expect(event).toMatchObject({
      count: 9,
      lastSeen: Date.UTC(2026, 0, 1, 2),
      firstSeen: Date.UTC(2026, 0, 1, 1),
    });
  });

  test("a node's condition that is good when True is no problem", () => {
    const conditions = ['Ready', 'EtcdIsVoter', 'DiskPressure'].map((type) => ({ type, status: 'True' }));
    expect(nodeSchema.parse({ metadata, status: { conditions } }).problems).toMatchObject([
      { type: 'DiskPressure' },
    ]);
  });
});

describe('logs', () => {
  test('a secret over several lines goes, and the other lines keep their times', () => {
    const texts = [
      'password: |',
      '  first-half',
      '  second-half',
      '- name: DB_PASSWORD',
      '  value: hunter2',
      '\u001b[1mready\u001b[0m',
    ];
    const lines = logLines(
      texts.map((text, second) => `2026-01-01T00:00:0${second}.000000001Z ${text}\r\n`).join(''),
    );
    expect(JSON.stringify(lines)).not.toMatch(/half|hunter2/);
    expect(lines.at(-1)).toEqual({ time: Date.UTC(2026, 0, 1, 0, 0, 5), text: 'ready' });
  });

  test('plain lines come through as they are', async () => {
    await fc.assert(
      fc.property(fc.array(fc.stringMatching(/^[A-F][A-F0-9 ]{0,20}$/)), (texts) => {
        expect(logLines(texts.join('\n'))).toEqual(texts.map((text) => ({ time: undefined, text })));
      }),
    );
  });
});

describe('Argo CD applications', () => {
  test('the deployed revision is that of the last sync, not the one compared against', () => {
    const status = { sync: { status: 'OutOfSync', revision: 'new' }, history: [{ revision: 'old' }] };
    expect(applicationSchema.parse({ metadata, status })).toMatchObject({
      revision: 'old',
      comparedRevision: 'new',
    });
  });

  test('of several sources, a sync names the one that changed', () => {
    const sources = [
      { repoURL: 'https://charts.invalid', chart: 'ioc' },
      { repoURL: 'https://s3cret@git.invalid/values.git' },
    ];
    const history = [
      ['1.0', 'aaa'],
      ['1.0', 'bbb'],
      ['1.1', 'bbb'],
    ].map((revisions, id) => ({ id, revisions, sources }));
    expect(
      applicationSchema.parse({ metadata, spec: { sources }, status: { history } }).history,
    ).toMatchObject([
      { revision: 'aaa' },
      { revision: 'bbb', repoUrl: 'https://git.invalid/values.git' },
      { revision: '1.1' },
    ]);
  });
});

describe('credentials', () => {
  async function apiFor(user: object, files = {}) {
    const api = await serveHttp(({ headers }) =>
      headers.authorization === 'Bearer good' ? { body: { items: [] } } : { status: 401 },
    );
    onTestFinished(api.close);
    const folder = scratchFolder({ config: kubeconfig({ server: api.url }, user), ...files });
    const { argus } = await open({}, { KUBECONFIG: join(folder, 'config') });
    return { argus, folder };
  }

  test('a token file is read again once its token is refused', async () => {
    const { argus, folder } = await apiFor({ tokenFile: 'token' }, { token: 'expired\n' });
    expect(await argus.call('list_iocs')).toMatchObject({
      code: 'kubernetes_error',
      message: expect.stringContaining('401'),
    });
    writeFileSync(join(folder, 'token'), 'good\n');
    await expect.poll(async () => (await argus.call('list_iocs')).status).toBe('success');
  });

  test('a client certificate is presented, and the server is checked against its authority', async () => {
    const { cert, private: key } = await generate([{ name: 'commonName', value: 'localhost' }], {
      keyType: 'ec',
      algorithm: 'sha256',
    });
    const versions = new Set();
    const tls = { cert, key, ca: cert, requestCert: true };
    const api = createSecureServer({ ...tls, allowHTTP1: true }, ({ httpVersion }, reply) => {
      versions.add(httpVersion);
      reply.end('{"items":[]}');
    });
    await once(api.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void api.close());
    const server = { server: `https://127.0.0.1:${api.address().port}`, 'tls-server-name': 'localhost' };
    const user = { 'client-certificate-data': btoa(cert), 'client-key': 'key.pem' };
    const listAs = async (cluster) => {
      const folder = scratchFolder({ config: kubeconfig(cluster, user), 'key.pem': key });
      return (await open({}, { KUBECONFIG: join(folder, 'config') })).argus.call('list_iocs');
    };
    expect((await listAs({ ...server, 'certificate-authority-data': btoa(cert) })).status).toBe('success');
    expect((await listAs(server)).message).toContain('CERT');
    expect([...versions]).toEqual(['1.1']);
  });

  test('an exec plugin gives the token', async () => {
    const args = ['-p', 'JSON.stringify({ status: { token: "good" } })'];
    const { argus } = await apiFor({ exec: { command: process.execPath, args } });
    expect((await argus.call('list_iocs')).status).toBe('success');
  });

  test.each(['', 'clusters: [', 'current-context: other', 'clusters: [{name: a}]'])(
    'the kubeconfig "%s" gives a clear error',
    async (config) => {
      const { argus } = await open({}, { KUBECONFIG: join(scratchFolder({ config }), 'config') });
      expect(await argus.call('list_iocs')).toMatchObject({
        code: 'kubernetes_error',
        message: expect.stringContaining('KUBECONFIG'),
      });
    },
  );
});

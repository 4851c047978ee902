import { existsSync, readFileSync, statSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { parseSettings } from '../../src/core/environment.js';
import { Gate } from '../../src/server/http/gate.js';
import { foreignHeader } from '../../src/server/http/hosts.js';
import { serveHttp } from '../../src/simulator/http-service.js';
import { startFacility } from '../../src/simulator/index.js';
import { scratchFolder } from '../support/argus.js';
import { auditRecords } from '../support/audit.js';
import { spawnHttpArgus } from '../support/http-argus.js';

function statusOf(url, headers = {}, { method = 'GET', body = undefined } = {}) {
  return new Promise((resolve, reject) => {
    request(url, { method, headers }, (response) => {
      resolve(response.statusCode);
      response.destroy();
    })
      .on('error', reject)
      .end(body);
  });
}

const post = (url, body, headers = {}) =>
  statusOf(
    url,
    { 'content-type': 'application/json', accept: 'application/json, text/event-stream', ...headers },
    { method: 'POST', body },
  );

describe('on loopback with no credential', () => {
  let server;
  beforeAll(async () => {
    server = await spawnHttpArgus();
  });
  afterAll(() => server.stop());

  test.each(['sse', 'http'])('serves several clients at once over %s', async (kind) => {
    const clients = await Promise.all([server.connect(kind), server.connect(kind)]);
    for (const client of clients) {
      expect((await client.call('get_pv', { pv_name: 'X' })).code).toBe('epics_unconfigured');
      await client.close();
    }
  });

  test.each(['/sse', '/mcp', '/metrics', '/messages/'])(
    '%s refuses a foreign Host or Origin',
    async (path) => {
      expect(await statusOf(server.origin + path, { host: 'other.example' })).toBe(403);
      expect(await statusOf(server.origin + path, { origin: 'http://other.example' })).toBe(403);
    },
  );

  test('/healthz is always open', async () => {
    expect(await statusOf(`${server.origin}/healthz`, { host: 'other.example' })).toBe(200);
  });

  test('an unknown connection gets 404, so that its client starts again', async () => {
    const ping = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' });
    expect(await post(server.url, ping, { 'mcp-session-id': 'gone' })).toBe(404);
    expect(await post(`${server.origin}/messages/?sessionId=gone`, ping)).toBe(404);
  });

  test('refuses a body that is too large or not JSON', async () => {
    expect(await post(server.url, ' '.repeat(5e6))).toBe(413);
    expect(await post(server.url, ' '.repeat(5e6), { 'transfer-encoding': 'chunked' })).toBe(413);
    expect(await post(server.url, '{')).toBe(400);
  });

  test("logs LibreChat's ids and counts the call", async () => {
    const headers = {
      'x-librechat-user-id': 'u1',
      'x-librechat-conversation-id': 'c1',
      'x-librechat-message-id': '{{ID}}',
    };
    const client = await server.connect('sse', { headers });
    await client.call('get_pv_value', { pv_name: 'X' });
    await client.close();
    await expect.poll(server.output).toContain('"c1"');
    const line = JSON.parse(
      server
        .output()
        .split('\n')
        .find((text) => text.includes('"c1"')),
    );
    expect(line).toMatchObject({ tool: 'get_pv_value', user_id: 'u1', conversation_id: 'c1' });
    expect(line).not.toHaveProperty('message_id');
    const metrics = await (await fetch(`${server.origin}/metrics`)).text();
    expect(metrics).toContain('argus_tool_calls_total{tool="get_pv_value",outcome="epics_unconfigured"} 1');
  });

  test('server.json is for its owner alone', () => {
    expect(statSync(join(server.stateFolder, 'server.json')).mode & 0o777).toBe(0o600);
    expect(JSON.parse(readFileSync(join(server.stateFolder, 'server.json'), 'utf8'))).not.toHaveProperty(
      'key',
    );
  });
});

describe('with keys and an OIDC issuer', () => {
  let server, issuer, facility, signingKey;
  const token = (claims = {}, key = signingKey) =>
    new SignJWT({ iss: issuer.url, aud: 'argus', sub: 'operator-1', exp: Date.now() / 1000 + 60, ...claims })
      .setProtectedHeader({ alg: 'RS256' })
      .sign(key);
  const withBearer = (bearer) => statusOf(`${server.origin}/metrics`, { authorization: `Bearer ${bearer}` });

  beforeAll(async () => {
    const pair = await generateKeyPair('RS256');
    signingKey = pair.privateKey;
    const keys = [await exportJWK(pair.publicKey)];
    issuer = await serveHttp(({ path }) => ({
      body: path === '/keys' ? { keys } : { issuer: issuer.url, jwks_uri: `${issuer.url}/keys` },
    }));
    facility = await startFacility({ iocs: [{ name: 'rf', records: { 'RF:SP': 0 } }] });
    const site = scratchFolder({
      'site.yaml': 'write_policy: {rules: [{match: "RF:*", roles: [rf-expert]}]}',
    });
    server = await spawnHttpArgus({
      ...facility.env,
      ARGUS_SITE_FILE: join(site, 'site.yaml'),
      ARGUS_API_KEYS: 'plain-key-123, console:named-key-456:rf-expert',
      ARGUS_OIDC_ISSUER: issuer.url,
      ARGUS_OIDC_AUDIENCE: 'argus',
    });
  });
  afterAll(() => Promise.all([server.stop(), issuer.close(), facility.close()]));

  test('admits a key or a valid token, and nothing else', async () => {
    expect(await statusOf(`${server.origin}/sse`)).toBe(401);
    expect(await post(`${server.origin}/messages/?sessionId=x`, '{}')).toBe(401);
    expect(await withBearer('plain-key-123')).toBe(200);
    expect(await withBearer(await token())).toBe(200);
    const unsigned = `${btoa('{"alg":"none"}').replaceAll('=', '')}.${(await token()).split('.')[1]}.x`;
    const refused = [
      'plain-key-12',
      'console',
      unsigned,
      await token({ exp: Date.now() / 1000 - 60 }),
      await token({ aud: 'another-application' }),
      await token({ iss: 'http://other.example' }),
      await token({}, (await generateKeyPair('RS256')).privateKey),
    ];
    for (const bearer of refused) expect(await withBearer(bearer)).toBe(401);
  });

  test('roles come only from a verified token or a named key', async () => {
    const write = async (headers) => {
      const client = await server.connect('http', { headers });
      return client.call('set_pv', { pv_name: 'RF:SP', value: 1 }).finally(client.close);
    };
    const roles = { realm_access: { roles: ['rf-expert'] } };
    const plain = { authorization: 'Bearer plain-key-123' };
    const selfMade = await token(roles, (await generateKeyPair('RS256')).privateKey);
    expect((await write({ ...plain, 'x-argus-user-token': selfMade })).message).toContain('rf-expert');
    expect(facility.iocs.get('RF:SP')).toBe(0);
    expect((await write({ authorization: 'Bearer named-key-456' })).verified).toBe(true);
    const signedIn = {
      ...plain,
      'x-argus-user-token': await token(roles),
      'x-librechat-user-id': 'someone-else',
    };
    expect((await write(signedIn)).verified).toBe(true);
    expect(auditRecords(server).at(-1).caller).toBe('oidc:operator-1');
  });
});

describe('off loopback', () => {
  const gateFor = (env) => new Gate(parseSettings({ ARGUS_SSE_HOST: '0.0.0.0', ...env }), undefined);

  test('a key is made for the launch', async () => {
    const gate = gateFor({});
    await expect(gate.admit({ host: 'argus:8000' })).rejects.toMatchObject({ status: 401 });
    const credential = await gate.admit({ host: 'argus:8000', authorization: `Bearer ${gate.launchKey}` });
    expect(credential).toMatchObject({ keyName: 'launch', roles: [] });
    expect(gateFor({}).launchKey).not.toBe(gate.launchKey);
  });

  test('ARGUS_AUTH=none opts out', async () => {
    await expect(gateFor({ ARGUS_AUTH: 'none' }).admit({ host: 'argus:8000' })).resolves.toMatchObject({
      roles: [],
    });
  });

  test('an issuer without an audience stops the start', () => {
    expect(() => gateFor({ ARGUS_OIDC_ISSUER: 'http://127.0.0.1:1' })).toThrow('ARGUS_OIDC_AUDIENCE');
  });

  test.each([
    [{ host: 'argus:8000' }, [], undefined],
    [{ host: 'rebound.example', origin: 'http://rebound.example' }, [], 'Origin'],
    [{ host: 'argus:8000', origin: 'null' }, [], 'Origin'],
    [{ host: 'ARGUS:8000', origin: 'https://argus' }, ['argus'], undefined],
    [{ host: 'argus:9000' }, ['argus:8000'], 'Host'],
    [{ host: 'other.example@localhost' }, ['argus'], 'Host'],
    [{ host: '127.0.0.1.other.example' }, ['argus'], 'Host'],
    [{ host: 'localhost:8000', origin: 'http://localhost:3000' }, [], 'Origin'],
  ])('%o with allowed hosts %o: foreign is %s', (headers, allowed, foreign) => {
    expect(foreignHeader(headers, { onLoopback: false, allowed })).toBe(foreign);
  });
});

test.each(['sse', 'http'])('shutdown lets a write in flight finish and answer, over %s', async (kind) => {
  const onPut = () => new Promise((resolve) => setTimeout(resolve, 600));
  const facility = await startFacility({ iocs: [{ name: 'slow', records: { MOVE: { value: 0, onPut } } }] });
  onTestFinished(facility.close);
  const server = await spawnHttpArgus(facility.env);
  const client = await server.connect(kind);
  const write = client.call('set_pv', { pv_name: 'MOVE', value: 5 });
  await expect.poll(() => facility.iocs.get('MOVE'), { timeout: 5000 }).toBe(5);
  await server.stop('SIGTERM');
  expect(await write).toMatchObject({ verified: true, readback: 5 });
  expect(auditRecords(server).map(({ event }) => event)).toEqual(['intent', 'outcome']);
  expect(server.child.exitCode).toBe(0);
  expect(existsSync(join(server.stateFolder, 'server.json'))).toBe(false);
  await client.close();
});

const WATCH = { pv_names: ['STEADY'], duration_s: 50 };

async function serverWithOnePv() {
  const facility = await startFacility({ iocs: [{ name: 'ioc', records: { STEADY: { value: 1 } } }] });
  onTestFinished(facility.close);
  const server = await spawnHttpArgus(facility.env);
  onTestFinished(() => server.stop());
  return server;
}

test.each(['sse', 'http'])('shutdown tells the client of a long read, over %s', async (kind) => {
  const server = await serverWithOnePv();
  const client = await server.connect(kind);
  onTestFinished(client.close);
  const watch = client.call('watch_pv', WATCH, { onprogress: () => server.child.kill('SIGTERM') });
  await expect(watch).rejects.toThrow('The server stopped before this call was finished.');
});

test('a cancelled call at /mcp does not keep its stream open', async () => {
  const server = await serverWithOnePv();
  const client = await server.connect('http');
  onTestFinished(client.close);
  const send = (message) =>
    fetch(`${server.origin}/mcp`, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
        'mcp-session-id': client.client.transport.sessionId,
      },
      body: JSON.stringify({ jsonrpc: '2.0', ...message }),
    });
  const stream = await send({
    id: 'w',
    method: 'tools/call',
    params: { name: 'watch_pv', arguments: WATCH },
  });
  await send({ method: 'notifications/cancelled', params: { requestId: 'w' } });
  expect(await stream.text()).toContain('"id":"w"');
});

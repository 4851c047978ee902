import { expect, onTestFinished, test } from 'vitest';
import { parseSettings } from '../../src/core/environment.js';
import { HttpConnections } from '../../src/providers/http/connections.js';
import { createKnowledgeHub } from '../../src/providers/knowledge-hub/index.js';
import { matcherOf } from '../../src/services/logbook/matching.js';
import { FAULTS, serveHttp } from '../../src/simulator/http-service.js';
import { READ_ONLY_TOKEN, startKnowledgeHub } from '../../src/simulator/knowledge-hub/index.js';
import { hubCalls, serve, toolNames } from './support.js';

const DAY = Date.parse('2026-01-31T00:00:00Z');
const HOUR = 3_600_000;
const devices = (count) =>
  Array.from({ length: count }, (_, n) => ({ name: `QF${n}`, attributes: { ioc: 'mag' } }));
const workspaces = [
  { id: 'linac', manuals: [{ title: 'Supplies', heading: 'Trips', text: 'QF12 needs water. token=abc123' }] },
  { id: 'ring', manuals: [{ title: 'Water plant', text: 'Pumps.' }] },
];
const serveHub = (spec = {}, env = {}) =>
  serve({ hub: { workspaces, ...spec } }, { DOCUMENTATION_BACKEND: 'knowledge_hub', ...env });
const search = (argus) => argus.call('search_documentation', { query: 'QF12 water' });
const entryQuery = (query) => ({ limit: 5, accepts: matcherOf(query), ...query });

function providerFor(env) {
  const http = new HttpConnections({});
  onTestFinished(() => http.close());
  return createKnowledgeHub({ settings: parseSettings(env), http });
}

async function startProvider(spec, env = {}) {
  const hub = await startKnowledgeHub(spec);
  onTestFinished(hub.close);
  return { hub, provider: providerFor({ ...hub.env, ...env }) };
}

test('the hub gets one handshake, and the headers that it demands', async () => {
  const { argus, hub } = await serveHub({}, { KNOWLEDGE_HUB_WORKSPACES: 'ring,gone' });
  await argus.call('list_knowledge_hub_workspaces');
  expect(await argus.call('list_knowledge_hub_workspaces')).toMatchObject({
    workspaces: [{ id: 'linac', name: 'LINAC', shared: false }, { id: 'ring' }],
    restricted_to: ['ring', 'gone'],
    notes: [expect.stringContaining('gone')],
  });
  const messages = hub.service.requests.map(({ body }) => JSON.parse(body.toString()));
  expect(messages.map(({ method }) => method)).toEqual([
    'initialize',
    'notifications/initialized',
    'tools/call',
    'tools/call',
  ]);
  expect(messages[0].params).toMatchObject({
    protocolVersion: '2025-06-18',
    clientInfo: { name: 'argus-mcp-server' },
  });
  for (const { headers } of hub.service.requests) {
    expect(headers).toMatchObject({ 'x-workspace-id': 'ring', 'mcp-protocol-version': '2025-06-18' });
  }
});

test('the workspace tool is listed only with a hub', async () => {
  const { argus } = await serve({});
  expect(await toolNames(argus)).not.toContain('list_knowledge_hub_workspaces');
  expect((await argus.call('list_knowledge_hub_workspaces')).code).toBe('knowledge_hub_unconfigured');
  expect(await toolNames((await serveHub()).argus)).toContain('list_knowledge_hub_workspaces');
});

test('passages of all workspaces are merged by score, with a fallback where there are no embeddings', async () => {
  const { argus, hub } = await serveHub();
  expect((await search(argus)).results).toEqual([
    {
      source_path: expect.stringMatching(/^\[Supplies\]\(.*\) \(Trips\)$/),
      excerpt: 'QF12 needs water. token=[redacted]',
      score: 1,
    },
    expect.objectContaining({ score: 0.5 }),
  ]);
  hub.state.withoutEmbeddings = true;
  expect((await argus.call('search_documentation', { query: 'water' })).results).toMatchObject([
    { excerpt: 'Water plant', score: 1 },
    { score: 0.5 },
  ]);
});

test('a failing workspace is named, and all failing is an error', async () => {
  const { argus, hub } = await serveHub();
  hub.state.workspaces[1].failure = 'Index is rebuilding';
  expect(await search(argus)).toMatchObject({
    results: [{ score: 1 }],
    notes: [expect.stringMatching(/"ring".*rebuilding/)],
  });
  hub.state.workspaces[0].failure = 'Database is down';
  expect(await search(argus)).toMatchObject({
    code: 'documentation_unavailable',
    message: expect.stringMatching(/"linac".*"ring"/),
  });
});

test.each([
  [{ KNOWLEDGE_HUB_TOKEN: READ_ONLY_TOKEN }, 'knowledge_hub_auth_error', /403.*scopes "read" and "write"/],
  [{ KNOWLEDGE_HUB_TOKEN: 'revoked-token' }, 'knowledge_hub_auth_error', /401.*scopes/],
  [{ KNOWLEDGE_HUB_WORKSPACES: '' }, 'knowledge_hub_unavailable', /400.*KNOWLEDGE_HUB_WORKSPACES/],
  [{ KNOWLEDGE_HUB_AS_CALLER: 'true' }, 'knowledge_hub_auth_error', /X-Argus-User-Token/],
])('%j is refused with the fix', async (env, code, message) => {
  const { argus } = await serveHub({}, env);
  expect(await argus.call('list_knowledge_hub_workspaces')).toMatchObject({
    code,
    message: expect.stringMatching(message),
  });
});

const ENDINGS = {
  refuse: 'unavailable',
  error: 'unavailable',
  truncate: 'unavailable',
  garbage: 'query_error',
};

test.each(FAULTS)('the fault %s shows as that in every role, and is survived', async (fault) => {
  const ending = ENDINGS[fault] ?? 'timeout';
  const { hub, provider } = await startProvider({ workspaces }, { KNOWLEDGE_HUB_TIMEOUT_SECONDS: '1.5' });
  await provider.workspaces({});
  hub.service.fault = fault;
  const asked = [
    provider.controlDevices(undefined, {}),
    provider.passages('water', 5, {}),
    provider.logbookEntries(entryQuery({}), {}),
  ];
  expect((await Promise.allSettled(asked)).map(({ reason }) => reason?.code)).toEqual([
    `knowledge_hub_${ending}`,
    'documentation_unavailable',
    ending === 'timeout' ? 'logbook_timeout' : 'logbook_query_error',
  ]);
  hub.service.fault = undefined;
  expect((await provider.passages('water', 5, {})).passages).toHaveLength(2);
});

test('a cancelled call returns at once and sends the hub nothing more', async () => {
  const { hub, provider } = await startProvider({ workspaces });
  await provider.workspaces({});
  hub.service.fault = 'hang';
  await expect(provider.passages('water', 5, { signal: AbortSignal.timeout(100) })).rejects.toMatchObject({
    name: 'TimeoutError',
  });
  hub.service.fault = undefined;
  await provider.workspaces({ fresh: true });
  expect(hub.service.requests.map(({ body }) => body.toString()).join()).not.toContain('cancelled');
});

test('a hub that keeps sessions and answers by SSE is joined again when it forgets one', async () => {
  let session = 0;
  const service = await serveHttp(({ body, headers }) => {
    const { id, method } = JSON.parse(body.toString());
    if (method === 'initialize') session++;
    else if (headers['mcp-session-id'] !== `${session}`) return { status: 404 };
    if (id === undefined) return { status: 202 };
    const handshake = {
      protocolVersion: '2025-06-18',
      capabilities: { tools: {} },
      serverInfo: { name: 'hub', version: '1' },
    };
    const result =
      method === 'initialize'
        ? handshake
        : { content: [{ type: 'text', text: '{"workspaces":[{"id":"a"}]}' }] };
    return {
      headers: { 'content-type': 'text/event-stream', 'mcp-session-id': `${session}` },
      body: `data: ${JSON.stringify({ jsonrpc: '2.0', id, result })}\n\n`,
    };
  });
  onTestFinished(service.close);
  const provider = providerFor({ KNOWLEDGE_HUB_URL: `${service.url}/mcp`, KNOWLEDGE_HUB_TOKEN: 'token' });
  await provider.workspaces({});
  session++;
  expect(await provider.workspaces({ fresh: true })).toEqual([{ id: 'a', name: 'a', shared: false }]);
  expect(session).toBe(3);
});

test('devices are paged, merged and cached, and only a failed workspace is asked again', async () => {
  const spec = {
    workspaces: [
      { id: 'linac', devices: devices(1050) },
      { id: 'empty' },
      { id: 'ring', devices: devices(2), failure: 'Down' },
    ],
  };
  const { hub, provider } = await startProvider(spec);
  const partial = await provider.controlDevices(undefined, {});
  expect(new Set(partial.devices.map(({ name }) => name)).size).toBe(1050);
  expect(partial).toMatchObject({
    complete: false,
    notes: [expect.stringContaining('"ring"'), expect.stringContaining('"empty"')],
  });
  spec.workspaces[2].failure = undefined;
  const whole = await provider.controlDevices(undefined, {});
  expect([whole.complete, whole.devices.length]).toEqual([true, 1052]);
  expect(await provider.controlDevices(undefined, {})).toBe(whole);
  expect(hubCalls(hub, 'search_objects')).toHaveLength(11 + 1 + 2);
  expect((await provider.controlDevices('ring', {})).devices).toHaveLength(2);
  await expect(provider.controlDevices('other', {})).rejects.toMatchObject({
    code: 'knowledge_hub_query_error',
  });
});

test('an older hub gives attributes one by one, and its single page is said to be short', async () => {
  const { hub, provider } = await startProvider({
    old: true,
    workspaces: [{ id: 'linac', devices: devices(350) }],
  });
  const found = await provider.controlDevices(undefined, {});
  expect(found).toMatchObject({ complete: false, notes: [expect.stringContaining('100 of its 350')] });
  expect(found.devices[99]).toMatchObject({ name: 'QF99', attributes: { ioc: 'mag' }, workspace: 'linac' });
  expect(hubCalls(hub, 'search_objects')).toHaveLength(2);
});

test('logbook entries are parsed, filtered and sorted', async () => {
  const entries = [
    {
      id: 9,
      title: 'Trip',
      text: 'QF12 tripped.\n\nReset.',
      time: DAY,
      author: 'operator',
      logbooks: ['Ops', 'Magnets'],
      tags: ['Alarm'],
    },
    { id: 10, title: 'QF12 fine', text: '**Bold** start', time: DAY + HOUR },
    { id: 11, title: 'Undated', text: 'QF12 again' },
  ];
  const { provider } = await startProvider({ workspaces: [{ id: 'linac', entries }] });
  const ids = async (query) =>
    (await provider.logbookEntries(entryQuery(query), {})).entries.map(({ id }) => id.slice(11));
  expect(await ids({ text: 'QF12' })).toEqual(['10', '9', '11']);
  expect(await ids({ start: DAY, end: DAY + HOUR / 2 })).toEqual(['9']);
  expect(await ids({ accepts: ({ text }) => text === 'QF12 again' })).toEqual(['11']);
  expect(await provider.logbookEntries(entryQuery({ tag: 'alarm' }), {})).toEqual({
    entries: [
      {
        id: 'OLOG-LINAC-9',
        title: 'Trip',
        text: 'QF12 tripped.\n\nReset.',
        createdAt: DAY,
        author: 'operator',
        logbooks: ['Ops', 'Magnets'],
        tags: ['Alarm'],
        url: expect.stringContaining('[Trip]('),
      },
    ],
    more: false,
    notes: [],
  });
});

test('a secret in a title is also hidden in the link that repeats it', async () => {
  const record = { title: 'QF12 password=letmein today', text: 'QF12 needs water.' };
  const { argus } = await serveHub(
    { workspaces: [{ id: 'linac', manuals: [record], entries: [{ id: 1, ...record }] }] },
    { LOGBOOK_BACKEND: 'knowledge_hub' },
  );
  const [{ url }] = (await argus.call('search_logbook', { query: 'QF12' })).entries;
  const [{ source_path }] = (await search(argus)).results;
  for (const link of [url, source_path]) expect(link).toContain('[QF12 password=[redacted] today](http');
});

test('a logbook search that did not reach back far enough says so', async () => {
  const entries = Array.from({ length: 50 }, (_, id) => ({
    id,
    title: 'QF12',
    text: '',
    time: DAY + id * HOUR,
  }));
  const { hub, provider } = await startProvider({ workspaces: [{ id: 'linac', entries }] });
  const between = (from, to) =>
    provider.logbookEntries(entryQuery({ start: DAY + from * HOUR, end: DAY + to * HOUR }), {});
  expect(await between(0, 3)).toEqual({
    entries: [],
    more: true,
    notes: [expect.stringContaining('20 of 50')],
  });
  expect(await between(48, 60)).toMatchObject({
    entries: [{ id: 'OLOG-LINAC-49' }, {}],
    more: false,
    notes: [],
  });
  expect(hubCalls(hub, 'get_document')).toHaveLength(20);
});

test('a workspace of 10,000 devices is read whole', async () => {
  const { provider } = await startProvider({ workspaces: [{ id: 'ring', devices: devices(10_000) }] });
  const { devices: all, complete } = await provider.controlDevices(undefined, {});
  expect([all.length, complete]).toEqual([10_000, true]);
});

test('a forbidden workspace leaves writes by name possible, and a failing one does not', async () => {
  const closed = { id: 'ring', failure: 'Workspace ring is forbidden' };
  const { argus, hub } = await serveHub(
    { workspaces: [{ id: 'linac', devices: devices(2) }, closed] },
    { INVENTORY_BACKEND: 'knowledge_hub', KNOWLEDGE_HUB_WORKSPACES: 'linac,ring,unlisted' },
  );
  const forWrite = () => argus.runtime.services.devices.resolveExactly('QF1', {});
  expect((await forWrite()).name).toBe('QF1');
  hub.state.workspaces[1].failure = 'The database is down';
  await expect(forWrite()).rejects.toThrow('"ring"');
});

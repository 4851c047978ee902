// Every tool on the built command, with every secret configured, while the backends echo what they are sent.
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import { SETTING_SCHEMAS } from '../../src/core/settings.js';
import { serveHttp } from '../../src/simulator/http-service.js';
import { TOOLS } from '../../src/tools/index.js';
import { spawnHttpArgus } from '../support/http-argus.js';
import { startWholeFacility, THROUGH_HUB, USER_TOKEN } from '../support/whole-facility.js';

const API_KEY = 'key7of7the7console';
const TIMEOUT_MS = 120_000;

/** The one backend to which each secret setting may be sent. */
const OWNERS = {
  CHANNELFINDER_PASSWORD: 'channelFinder',
  ARGOCD_AUTH_TOKEN: 'argoCd',
  ELASTIC_API_KEY: 'elasticsearch',
  LOGBOOK_PASSWORD: 'olog',
  SAVERESTORE_PASSWORD: 'saveRestore',
  RAGFLOW_API_KEY: 'ragflow',
  KNOWLEDGE_HUB_TOKEN: 'hub',
  GITHUB_TOKEN: 'github',
  GITLAB_TOKEN: 'git',
};
const PASSWORDS_IN_ADDRESSES = {
  ARCHIVER_BASE_URL: 'archiver',
  ALARM_LOGGER_BASE_URL: 'alarmLogger',
  LOKI_BASE_URL: 'loki',
  PROMETHEUS_BASE_URL: 'prometheus',
};

let facility, stranger, env, secrets;

beforeAll(async () => {
  facility = await startWholeFacility();
  stranger = await serveHttp(() => ({ status: 404 }));
  env = {
    ...facility.env,
    ARGUS_LOG_LEVEL: 'debug',
    ARGUS_API_KEYS: `console:${API_KEY}`,
    CHANNELFINDER_USERNAME: 'argus',
    CHANNELFINDER_PASSWORD: 'quoted "<channels>" \\ pass',
    ELASTIC_API_KEY: 'c2VhcmNoOmxvZ3M+Pz8/Cg==',
    GIT_DEFAULT_REPOS: facility.env.GIT_DEFAULT_REPOS.replaceAll('://', '://deploy:cloning7only@'),
    HTTPS_PROXY: stranger.url.replace('://', '://argus:proxy7only@'),
    // So that every round reaches the backends.
    ...Object.fromEntries(settingsNamed(/^CACHE_/).map((name) => [name, '0'])),
  };
  const [{ user }] = JSON.parse(readFileSync(env.KUBECONFIG, 'utf8')).users;
  secrets = [
    ...Object.entries(OWNERS).map(([name, owner]) => secret(name, env[name], [owner])),
    secret('the token in KUBECONFIG', user.token, ['kubernetes']),
    secret("the user's token", USER_TOKEN, ['olog', 'saveRestore', 'hub']),
    secret('ARGUS_API_KEYS', API_KEY, []),
    secret('GIT_DEFAULT_REPOS', 'cloning7only', []),
    secret('HTTPS_PROXY', 'proxy7only', []),
  ];
  for (const [name, owner] of Object.entries(PASSWORDS_IN_ADDRESSES)) {
    const password = `open@${owner}/7`;
    env[name] = env[name].replace('://', `://argus:${encodeURIComponent(password)}@`);
    secrets.push(secret(name, password, [owner]));
  }
});

afterEach(() => {
  for (const service of Object.values(facility.services)) service.standIn = undefined;
});

afterAll(() => Promise.all([facility.close(), stranger.close()]));

function settingsNamed(pattern: RegExp) {
  return Object.keys(SETTING_SCHEMAS).filter((name) => pattern.test(name));
}

function secret(name: string, value: string, owners: string[]) {
  const inJson = (text) => JSON.stringify(text).slice(1, -1);
  const basic = btoa(`argus:${value}`).replace(/=+$/, '');
  const spellings = [value, inJson(value), inJson(inJson(value)), encodeURIComponent(value), basic];
  return { name, owners, findIn: (text) => spellings.map((it) => text.indexOf(it)).find((at) => at >= 0) };
}

/** The credential as a careless service would name it: bare, and decoded. */
function complaintAbout({ headers }) {
  const credential = (headers.authorization ?? headers['private-token'] ?? '').split(' ').at(-1);
  const decoded = headers.authorization?.startsWith('Basic') ? atob(credential) : '';
  return `Cannot accept ${credential} ${decoded}`;
}

const inEnvelopes = (message) => ({
  jsonrpc: '2.0',
  id: 1,
  status: 'error',
  code: 109,
  message,
  detail: message,
  error: { code: -32000, message, reason: message, root_cause: [{ reason: message }] },
});

const isWrite = ({ method, path }) => method !== 'GET' || path.endsWith('/archivePV');

const BEHAVIOURS = {
  well: () => undefined,
  'a write fails': (request) =>
    isWrite(request) ? { status: 400, body: complaintAbout(request) } : undefined,
  'headers as JSON': ({ headers }) => ({ status: 500, body: headers }),
  'bare credential': (request) => ({ status: 401, body: complaintAbout(request) }),
  'error object': (request) => ({ status: 400, body: inEnvelopes(complaintAbout(request)) }),
  'error with 200': (request) => ({ body: inEnvelopes(complaintAbout(request)) }),
  redirect: ({ path }) => ({ status: 307, headers: { location: stranger.url + path } }),
};

test('every secret setting is among those tried', () => {
  expect(secrets.map(({ name }) => name)).toEqual(
    expect.arrayContaining(settingsNamed(/PASSWORD|TOKEN|SECRET|_KEY/)),
  );
});

test(
  'no secret is shown, logged, stored or sent to another backend',
  async () => {
    const shown = [];
    const sent = [];
    const setups = [
      [{ DOCUMENTATION_BACKEND: 'ragflow' }, {}],
      [{ ...THROUGH_HUB, KNOWLEDGE_HUB_AS_CALLER: 'true' }, { 'x-argus-user-token': USER_TOKEN }],
    ];
    const underEveryBehaviour = async (argus, note) => {
      for (const [behaviour, answer] of Object.entries(BEHAVIOURS)) {
        for (const [backend, service] of Object.entries(facility.services)) {
          service.standIn = (request) => {
            sent.push([backend, wholeText(request)]);
            return answer(request);
          };
        }
        await useEverything(argus, (where, text) => note(`${where} (${behaviour})`, text));
      }
    };
    for (const [settings, headers] of setups) {
      const server = await spawnHttpArgus({ ...env, ...settings });
      shown.push(...(await allShownBy(server, API_KEY, underEveryBehaviour, headers)));
    }
    sent.push(...stranger.requests.map((request) => ['a stranger', wholeText(request)]));

    expect.soft(leaksOf(secrets, shown)).toEqual([]);
    for (const { name, owners, findIn } of secrets) {
      const receivers = sent.filter(([, text]) => findIn(text) !== undefined).map(([backend]) => backend);
      expect.soft(new Set(receivers), name).toEqual(new Set(owners));
    }
    // The echoes did come back, by each of the ways that were searched.
    const echoed = placesOf('Cannot accept', shown);
    for (const way of ['get_history', 'status', 'audit.jsonl']) expect(echoed.join()).toContain(way);
    expect(shown.map(([where]) => where).join()).toContain('progress');
  },
  TIMEOUT_MS,
);

test("Redis's password is not shown, logged or stored, though Redis echoes it", async () => {
  const password = 'open@redis/7 "x"';
  let received = '';
  const redis = createServer((socket) => {
    socket.on('error', () => {});
    socket.on('data', (commands) => {
      received += commands;
      socket.write(`-ERR Cannot accept ${password}\r\n`.repeat(String(commands).match(/^\*/gm).length));
    });
  });
  await once(redis.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => redis.close());
  const ARGUS_REDIS_URL = `redis://argus:${encodeURIComponent(password)}@127.0.0.1:${redis.address().port}`;
  const server = await spawnHttpArgus({ ...env, ARGUS_REDIS_URL });

  const shown = await allShownBy(server, API_KEY, useEverything);
  expect(leaksOf([secret('ARGUS_REDIS_URL', password, [])], shown)).toEqual([]);
  expect(received).toContain(password);
  expect(placesOf('Redis cannot be used (ERR Cannot accept', shown)).toEqual(
    expect.arrayContaining(['set_pv', 'status']),
  );
});

test('the key made for one launch is in server.json and nowhere else', async () => {
  // This spelling listens on loopback, yet the gate takes it for any other address and makes a key.
  const server = await spawnHttpArgus({ ...env, ARGUS_API_KEYS: '' }, { args: ['--host', '127.1'] });
  const { key } = JSON.parse(readFileSync(join(server.stateFolder, 'server.json'), 'utf8'));
  const launchKey = secret('the launch key', key, []);
  const sent = [];
  for (const service of Object.values(facility.services)) {
    service.standIn = (request) => void sent.push(['a backend', wholeText(request)]);
  }

  const shown = await allShownBy(server, key, async (argus, note) => {
    await useEverything(argus, note);
    expect(leaksOf([launchKey], sent)).toEqual([]);
    const pasted = { title: 'Pasted by mistake', text: `Mistake ${key}`, logbooks: ['operations'] };
    note('an echo', JSON.stringify(await argus.call('create_logbook_entry', pasted)));
  });
  expect(leaksOf([launchKey], shown)).toEqual([]);
  expect(placesOf('Mistake ', shown)).toEqual(['an echo', 'audit.jsonl']);
});

/** The answers that `use` notes, and the log and files that the server leaves once it has stopped. */
async function allShownBy(server, key, use, headers = {}) {
  const shown = [];
  try {
    const argus = await server.connect('http', { headers: { authorization: `Bearer ${key}`, ...headers } });
    await use(argus, (where, text) => shown.push([where, text]));
    await argus.close();
  } finally {
    await server.stop('SIGTERM');
  }
  return [...shown, ['the log', server.output()], ...filesIn(server.stateFolder)];
}

function leaksOf(searched, shown) {
  const leaks = searched.flatMap(({ name, findIn }) =>
    shown.flatMap(([where, text]) => {
      const at = findIn(text);
      return at === undefined ? [] : `${name} in ${where}: ${text.slice(Math.max(0, at - 60), at + 30)}`;
    }),
  );
  return leaks.slice(0, 20);
}

function placesOf(phrase, shown) {
  return shown.filter(([, text]) => text.includes(phrase)).map(([where]) => where);
}

async function useEverything(argus, note) {
  const use = async (tool, args) => {
    const onprogress = ({ message }) => note(`progress of ${tool}`, message);
    const { content } = await argus.raw(tool, args, { onprogress });
    note(tool, content.map((block) => block.text ?? block.resource?.text).join());
    const { confirmation_id } = JSON.parse(content[0].text);
    if (confirmation_id) await use(tool, { ...args, confirmation_id });
  };
  const callsOf = (kind) =>
    TOOLS.filter((tool) => tool.kind === kind).flatMap(({ name }) =>
      facility.usualCalls(name).map((args) => [name, args]),
    );
  // Writes go first, because the shift's tools then read their audit records.
  for (const [tool, args] of callsOf('write')) await use(tool, args);
  await Promise.all(callsOf('read').map(([tool, args]) => use(tool, args)));
  note('status', (await argus.client.readResource({ uri: 'argus://status' })).contents[0].text);
}

function wholeText({ path, query, headers, body }) {
  return [path, query, ...Object.values(headers), body].join('\n');
}

function filesIn(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => [name, readFileSync(join(parentPath, name), 'utf8')]);
}

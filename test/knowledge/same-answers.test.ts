// One beamline, served from a YAML file, Olog and a folder of manuals, and again from the Knowledge Hub.
import { describe, expect, test } from 'vitest';
import { hubCalls, serve, signedIn } from './support.js';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
// The hub keeps times only to the minute.
const NOW = Math.floor(Date.now() / MINUTE) * MINUTE;

const IOCS = [
  {
    name: 'magnets',
    iocprefix: 'SR:MAG',
    devgroup: 'mag',
    devtype: 'supply',
    zones: ['ring'],
    names: ['QUA1', 'QUA12', 'DIP1'],
  },
  { name: 'pumps', iocprefix: 'LI:VAC', devgroup: 'vac', devtype: 'ipc', zones: ['linac'], names: ['SIP1'] },
];
const ENTRIES = [
  {
    title: 'Water trip',
    text: 'SR:MAG:QUA12:STATE_RB fell.',
    time: NOW - 3 * HOUR,
    tags: ['alarm'],
    logbooks: ['operations'],
  },
  { title: 'QUA1 cycled', text: 'No trouble.', time: NOW - 2 * HOUR, tags: [], logbooks: ['operations'] },
  {
    title: 'QUA12 repaired',
    text: 'Water filter changed. password=letmein',
    time: NOW - HOUR,
    tags: [],
    logbooks: ['magnets'],
  },
  { title: 'QUA12 installed', text: 'Aligned.', time: NOW - 900 * HOUR, tags: [], logbooks: ['magnets'] },
].map((entry) => ({ ...entry, author: 'operator' }));
const MANUAL = { title: 'Supplies', heading: 'Cooling', text: 'QUA12 trips below 5 l/min of water.' };

const WORKSPACE = {
  id: 'ring',
  devices: IOCS.flatMap(({ name: ioc, iocprefix, devgroup: system, devtype, zones, names }) =>
    names.map((name) => ({
      name,
      attributes: { ioc, system, devtype, zones, pv_prefix: `${iocprefix}:${name}` },
    })),
  ),
  entries: ENTRIES.toSorted((a, b) => a.time - b.time).map((entry, index) => ({ ...entry, id: index + 1 })),
  manuals: [MANUAL],
};
const ON_HUB = {
  INVENTORY_BACKEND: 'knowledge_hub',
  DOCUMENTATION_BACKEND: 'knowledge_hub',
  LOGBOOK_BACKEND: 'knowledge_hub',
};
const WITHOUT_HUB = {
  inventory: {
    iocs: IOCS.map(({ names, ...ioc }) => ({ ...ioc, devices: names.map((name) => ({ name })) })),
  },
  olog: { entries: ENTRIES.map(({ time, ...entry }) => ({ ...entry, createdAt: time })) },
  documents: { files: { 'supplies.md': `# ${MANUAL.heading}\n\n${MANUAL.text}` } },
};
const WITH_HUB = { hub: { workspaces: [WORKSPACE] } };

/** What says where an answer came from. Their values differ by nature. */
const PROVENANCE = new Set(['source', 'source_path', 'score', 'id', 'url']);
/** The keys that only one side adds. */
const EXTRAS = new Set(['workspace', 'link', 'notes', 'note']);

function facts(answer) {
  const comparable = (key, value) => (PROVENANCE.has(key) ? 'differs' : value);
  return JSON.parse(JSON.stringify(answer), (key, value) =>
    EXTRAS.has(key) ? undefined : comparable(key, value),
  );
}

const names = ({ devices }) => devices.map(({ name }) => name).sort();
const titles = ({ entries }) => entries.map(({ title }) => title);

test.each([
  ['list_beamline_devices', {}, names, ['DIP1', 'QUA1', 'QUA12', 'SIP1']],
  ['list_beamline_devices', { devgroup: 'mag', devfunc: 'QUA' }, names, ['QUA1', 'QUA12']],
  [
    'list_beamline_devices',
    { zone: 'linac' },
    ({ devices }) => devices[0].key_pvs,
    { pressure_readback: 'LI:VAC:SIP1:PRES_RB' },
  ],
  ['list_beamline_devices', { query: 'ring quads' }, names, ['QUA1', 'QUA12']],
  ['get_device', { device_name: 'qua 12' }, ({ device }) => device.primary_pv, 'SR:MAG:QUA12:CURRENT_RB'],
  ['get_device', { device_name: 'QUA13' }, ({ code }) => code, 'device_not_found'],
  ['search_logbook', { device: 'QUA12' }, titles, ['QUA12 repaired', 'Water trip', 'QUA12 installed']],
  ['search_logbook', { device: 'QUA1' }, titles, ['QUA1 cycled']],
  ['search_logbook', { query: 'water', logbook: 'magnets' }, titles, ['QUA12 repaired']],
  ['search_logbook', { tag: 'alarm' }, titles, ['Water trip']],
  ['search_logbook', { start: '-150m' }, titles, ['QUA12 repaired', 'QUA1 cycled']],
  ['get_alarm_history', { device_name: 'QUA12', end: new Date(NOW).toISOString() }, titles, ['Water trip']],
  [
    'search_documentation',
    { query: 'water', device: 'QUA12' },
    ({ results }) => results[0].excerpt,
    MANUAL.text,
  ],
])('%s %j gives the same shapes and facts on both', async (tool, args, part, expected) => {
  const sites = [await serve(WITHOUT_HUB), await serve(WITH_HUB, ON_HUB)];
  const [plain, fromHub] = await Promise.all(sites.map(({ argus }) => argus.call(tool, args)));
  expect(part(plain)).toEqual(expected);
  expect(facts(fromHub)).toEqual(facts(plain));
});

test('diagnosis takes the device, the logbook and the manuals from whichever is chosen', async () => {
  const sites = [await serve(WITHOUT_HUB), await serve(WITH_HUB, ON_HUB)];
  const [plain, fromHub] = await Promise.all(
    sites.map(async ({ argus }) => {
      const { device, logbook, documentation } = await argus.call('diagnose_device', {
        device_name: 'QUA12',
        timeout_s: 20,
      });
      return facts({ device, entries: logbook.data, results: documentation.data });
    }),
  );
  expect(titles(plain)).toEqual(['QUA12 repaired', 'Water trip']);
  expect(plain.results).toMatchObject([{ excerpt: MANUAL.text }]);
  expect(fromHub).toEqual(plain);
});

/** For each setting: a question that it decides, and the hub tool that then answers. */
const QUESTIONS = {
  INVENTORY_BACKEND: ['list_beamline_devices', {}, 'search_objects'],
  DOCUMENTATION_BACKEND: ['search_documentation', { query: 'water' }, 'search_knowledge'],
  LOGBOOK_BACKEND: ['search_logbook', { query: 'water' }, 'search_documents'],
};

test.each(Object.keys(QUESTIONS))('%s switches to the hub on its own', async (chosen) => {
  const { argus, hub } = await serve({ ...WITHOUT_HUB, ...WITH_HUB }, { [chosen]: 'knowledge_hub' });
  for (const [setting, [tool, args, hubTool]] of Object.entries(QUESTIONS)) {
    expect((await argus.call(tool, args)).status).toBe('success');
    expect(hubCalls(hub, hubTool).length > 0).toBe(setting === chosen);
  }
});

test('a hub that is down is an error, though the file, Olog and the folder are at hand', async () => {
  const { argus, hub } = await serve({ ...WITHOUT_HUB, ...WITH_HUB }, ON_HUB);
  hub.service.fault = 'refuse';
  const answers = await Promise.all(Object.values(QUESTIONS).map(([tool, args]) => argus.call(tool, args)));
  expect(answers.map(({ code }) => code)).toEqual([
    'knowledge_hub_unavailable',
    'documentation_unavailable',
    'logbook_query_error',
  ]);
});

test('a repeated inventory question makes no hub request', async () => {
  const { argus, hub } = await serve(WITH_HUB, ON_HUB);
  await argus.call('list_beamline_devices');
  const { requestCount } = hub.service;
  expect((await argus.call('list_beamline_devices', { devgroup: 'vac' })).device_count).toBe(1);
  expect((await argus.call('get_device', { device_name: 'DIP1' })).device.ioc_name).toBe('magnets');
  expect(hub.service.requestCount).toBe(requestCount);
});

describe('asked as the caller', () => {
  const hub = {
    workspaces: [
      WORKSPACE,
      { id: 'laser', devices: [{ name: 'MIR1', attributes: { pv_prefix: 'LA:MIR1' } }] },
    ],
    userTokens: { 'ring-user-token': ['ring'], 'laser-user-token': ['laser'] },
  };
  const questions = [
    ['list_beamline_devices', {}],
    ['list_beamline_devices', { workspace: 'ring' }],
    ['list_beamline_devices', { query: 'quads' }],
    ['get_device', { device_name: 'QUA12' }],
    ['search_pvs', { query: 'ring quads current' }],
    ['search_logbook', { query: 'water' }],
    ['search_documentation', { query: 'water' }],
    ['diagnose_device', { device_name: 'QUA12', timeout_s: 20 }],
  ];
  const RING_DATA = /SR:MAG|Water trip|l\/min/;

  test.each(questions)('what %s %j showed one caller never reaches another', async (tool, args) => {
    const site = await serve({ hub }, { ...ON_HUB, KNOWLEDGE_HUB_AS_CALLER: 'true' });
    const callers = [
      await signedIn(site.argus, 'ring-user-token'),
      await signedIn(site.argus, 'laser-user-token'),
      site.argus,
    ];
    // First at the same time, when reads could be shared, and then from warm caches.
    for (const _round of ['cold', 'warm']) {
      const answers = await Promise.all(callers.map((caller) => caller.call(tool, args)));
      expect(answers.map((answer) => RING_DATA.test(JSON.stringify(answer)))).toEqual([true, false, false]);
    }
    const tokens = new Set(site.hub.service.requests.map(({ headers }) => headers.authorization));
    expect([...tokens].sort()).toEqual(['Bearer laser-user-token', 'Bearer ring-user-token']);
  });

  test('a workspace that is not the caller’s is named, and hides no missing device', async () => {
    const { argus } = await serve(
      { hub },
      { ...ON_HUB, KNOWLEDGE_HUB_AS_CALLER: 'true', KNOWLEDGE_HUB_TOKEN: '' },
    );
    const caller = await signedIn(argus, 'laser-user-token');
    expect(await caller.call('list_beamline_devices')).toMatchObject({
      device_count: 1,
      notes: [expect.stringContaining('"ring"')],
    });
    expect((await caller.call('get_device', { device_name: 'QUA12' })).code).toBe('device_not_found');
  });
});

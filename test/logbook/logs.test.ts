import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { controlRoom, minutesAgo } from './support.js';

describe('search_pod_logs', () => {
  const logged = (pod: string, minutes: number, line: string) => ({
    at: minutesAgo(minutes),
    namespace: 'beamline',
    pod: `${pod}-0`,
    container: pod,
    line,
  });
  const lines = [
    logged('mag', 90, 'old'),
    logged('mag', 30, '\u001b[31mNo reply\u001b[0m\r'),
    logged('vac', 20, 'TOKEN=abcdef123456'),
    logged('mag', 10, 'recovered'),
  ];
  const pod = {
    restarts: 1,
    startedAt: minutesAgo(5),
    lastTermination: { reason: 'Error', exitCode: 1, finishedAt: minutesAgo(6) },
    previousLog: [{ time: minutesAgo(7), text: 'Failed to load' }],
    log: ['booting', 'running'],
  };
  const kubernetes = { iocs: [{ name: 'mag', pod }] };
  const texts = (result) => result.logs.map(({ line }) => line);

  test('a secret that Loki holds one line below its name is hidden, whatever another pod printed between', async () => {
    const boot = [
      logged('mag', 4, '- name: DB_PASSWORD'),
      logged('vac', 3, 'first\nsecond'),
      logged('mag', 2, '  value: hunter2hunter2'),
    ];
    const { argus } = await controlRoom({ loki: { lines: boot } });
    expect(texts(await argus.call('search_pod_logs'))).toEqual([
      '  value: [redacted]',
      'first\nsecond',
      '- name: DB_PASSWORD',
    ]);
  });

  test("without a default namespace, a pod's own log is still found", async () => {
    const { argus } = await controlRoom({ kubernetes }, { K8S_NAMESPACE_DEFAULT: '' });
    expect(texts(await argus.call('search_pod_logs', { pod: 'mag-0' }))).toContain('running');
  });

  test('gives clean lines from Loki, newest first, and says when there are more', async () => {
    const { argus } = await controlRoom({ loki: { lines } });
    expect(texts(await argus.call('search_pod_logs'))).toEqual(['recovered', 'TOKEN=[redacted]', 'No reply']);
    const result = await argus.call('search_pod_logs', { pod: 'mag-0', since_minutes: 120, limit: 2 });
    expect(result.logs[0]).toMatchObject({ namespace: 'beamline', pod: 'mag-0', container: 'mag' });
    expect(result.truncated).toMatch(/newest 2/);
  });

  test('LogQL syntax in an argument stays text', async () => {
    const { argus, loki } = await controlRoom({ loki: { lines } });
    const syntax = fc.string({ unit: fc.constantFrom(...'"`\\{}|~=.*,µ'), minLength: 1 });
    await fc.assert(
      fc.property(syntax, async (text) => {
        loki.lines[0] = { ...logged('mag', 1, `<${text}>`), container: text };
        expect(texts(await argus.call('search_pod_logs', { query: text, container: text }))).toEqual([
          `<${text}>`,
        ]);
      }),
    );
  });

  test("without Loki it reads the pod's own log, with the run before a restart", async () => {
    const { argus } = await controlRoom({ kubernetes });
    const result = await argus.call('search_pod_logs', { pod: 'mag-0' });
    expect(texts(result)).toEqual(['running', 'booting', 'Failed to load']);
    expect(texts(await argus.call('search_pod_logs', { pod: 'mag', query: 'load' }))).toEqual([
      'Failed to load',
    ]);
    expect((await argus.call('search_pod_logs', { pod: 'gone-0' })).code).toBe(
      'kubernetes_resource_not_found',
    );
    expect((await argus.call('search_pod_logs', { pod: 'mag-0', container: 'x' })).message).toMatch(
      /has: mag/,
    );
    expect((await argus.call('search_pod_logs')).code).toBe('loki_unconfigured');
  });

  test('a failing Loki is named, whether or not the pod can stand in', async () => {
    const { argus, loki } = await controlRoom({ kubernetes, loki: { lines } });
    loki.service.fault = 'error';
    const result = await argus.call('search_pod_logs', { pod: 'mag-0' });
    expect(result).toMatchObject({
      source: 'kubernetes',
      note: expect.stringContaining('Loki answered HTTP 503'),
    });
    expect((await argus.call('search_pod_logs', { pod: 'gone-0' })).code).toBe('loki_unavailable');
  });
});

describe('get_logs', () => {
  const documents = [
    { '@timestamp': '2026-01-05T09:00:00.000Z', message: 'QF12 timeout', level: 'ERROR', source: 'mag' },
    {
      '@timestamp': '2026-01-05T11:00:00+01:00',
      message: 'QF12 login password=hunter2',
      log: { level: 'warn' },
      kubernetes: { pod: { name: 'mag-0' } },
      env: { DB_PASSWORD: 'swordfish' },
      variables: [{ name: 'API_TOKEN', value: 'swordfish' }],
    },
  ];
  const start = () =>
    controlRoom(
      { elasticsearch: { indices: { 'argus-logs': documents } } },
      { ELASTIC_API_KEY: 'key-123456' },
    );

  test('maps the usual field names, and hides secrets in the raw document too', async () => {
    const { argus, elasticsearch } = await start();
    const result = await argus.call('get_logs', { query: 'QF12' });
    expect(result.logs).toMatchObject([
      { timestamp: '2026-01-05T10:00:00Z', source: 'mag-0', level: 'warn' },
      { timestamp: '2026-01-05T09:00:00Z', source: 'mag', level: 'ERROR', raw: documents[0] },
    ]);
    expect(JSON.stringify(result)).not.toMatch(/hunter2|swordfish/);
    expect(elasticsearch.service.requests[0].headers.authorization).toBe('ApiKey key-123456');
  });

  test('an incomplete or impossible search does not read as an empty one', async () => {
    const { argus, elasticsearch } = await start();
    expect((await argus.call('get_logs', { query: '"open' })).message).toMatch(/Failed to parse query/);
    expect((await argus.call('get_logs', { query: 'x', index: 'a/b' })).message).toMatch(/no index "a\/b"/);
    elasticsearch.failedShards = 2;
    expect((await argus.call('get_logs', { query: 'x' })).note).toMatch(/2 shards failed/);
  });
});

describe('get_alarm_history', () => {
  test('a mistyped device does not read as a quiet one', async () => {
    const inventory = { iocs: [{ name: 'mag', iocprefix: 'SR', devices: [{ name: 'QF12' }] }] };
    const { argus } = await controlRoom({ inventory, alarmLogger: { alarms: [] } });
    const notesOn = async (device_name) =>
      (await argus.call('get_alarm_history', { device_name })).notes.join();
    expect(await notesOn('QF21')).toContain('get_device');
    expect(await notesOn('QF12')).not.toContain('get_device');
  });

  const pv = 'SR:QF1:CURRENT_RB';
  const alarms = [
    { pv, at: minutesAgo(60), message: 'LOLO_ALARM', value: '0.0' },
    { pv, at: minutesAgo(50), currentSeverity: 'OK' },
    { pv, at: minutesAgo(41), command: 'acknowledge' },
    { pv, at: minutesAgo(40), severity: 'MAJOR_ACK' },
    { pv, at: minutesAgo(30), severity: 'OK' },
    { pv, at: minutesAgo(25), enabled: true },
    { pv, at: minutesAgo(20), enabled: false },
    { pv: 'SR:QF12:CURRENT_RB', at: minutesAgo(10) },
    { pv: 'SR:PUMP:PRESSURE', area: 'QF1', at: minutesAgo(10) },
  ];
  const entries = [
    { title: 'QF1 tripped', text: '-', tags: ['alarm'] },
    { title: 'QF1 cleaned', text: '-' },
    { title: 'QF12 tripped', text: '-', tags: ['alarm'] },
  ];
  const chatter = (count: number) =>
    Array.from({ length: count }, (_, index) => ({ pv: 'SR:QF12:FLOW', at: minutesAgo(5) - index }));

  test.each(['4.7.1', '5.0.2'])(
    "tells the kinds of row apart and keeps to the device's own, on %s",
    async (version) => {
      const { argus } = await controlRoom({ alarmLogger: { alarms, version }, olog: { entries } });
      const result = await argus.call('get_alarm_history', { device_name: 'qf1' });
      expect(result.alarms.map(({ change }) => change).join()).toBe(
        'disabled,cleared,acknowledged,latched,alarm',
      );
      expect(result.alarms.at(-1)).toMatchObject({
        pv,
        severity: 'MAJOR',
        message: 'LOLO_ALARM',
        value: '0.0',
      });
      expect(result.entries).toMatchObject([{ title: 'QF1 tripped' }]);
      expect(result.not_checked).toEqual([]);
    },
  );

  test('pages past a chattering neighbour, or says that it could not', async () => {
    const noisy = [...alarms, ...chatter(1500)];
    const recent = await controlRoom({ alarmLogger: { alarms: noisy } });
    expect((await recent.argus.call('get_alarm_history', { device_name: 'QF1' })).alarms).toHaveLength(5);
    const old = await controlRoom({ alarmLogger: { alarms: noisy, version: '4.7.1' } });
    expect((await old.argus.call('get_alarm_history', { device_name: 'QF1' })).truncated).toMatch(/left out/);
  });

  test('rows that the logger cannot decode do not mean no alarms', async () => {
    const { argus, alarmLogger } = await controlRoom({ alarmLogger: { alarms }, olog: { entries } });
    alarmLogger.service.standIn = () => ({ body: [null, null] });
    const result = await argus.call('get_alarm_history', { device_name: 'QF1' });
    expect(result).toMatchObject({
      alarms: null,
      not_checked: [expect.stringContaining('none of its rows')],
    });
  });

  test('a logger that lost its database does not mean no alarms', async () => {
    const { argus, alarmLogger, olog } = await controlRoom({ alarmLogger: { alarms }, olog: { entries } });
    alarmLogger.elasticUp = false;
    const result = await argus.call('get_alarm_history', { device_name: 'QF1' });
    expect(result).toMatchObject({ alarms: null, not_checked: [expect.stringContaining('Elasticsearch')] });
    olog.service.fault = 'error';
    expect((await argus.call('get_alarm_history', { device_name: 'QF1' })).code).toBe('logbook_unavailable');
  });
});

test.each([
  ['get_logs', { query: 'x' }, 'elasticsearch_unconfigured'],
  ['search_pod_logs', { pod: 'mag-0' }, 'loki_unconfigured'],
  ['get_alarm_history', { device_name: 'QF1' }, 'logbook_unconfigured'],
])('%s says what to configure', async (tool, args, code) => {
  const { argus } = await controlRoom({});
  expect((await argus.call(tool, args)).code).toBe(code);
});

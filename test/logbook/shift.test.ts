import { describe, expect, test } from 'vitest';
import { MINUTE, SECOND } from '../../src/core/time.js';
import { controlRoom, minutesAgo } from './support.js';

const longAgo = minutesAgo(5000);
const resting = (value) => ({ value, timestamp: longAgo });
const series = (...samples) => ({
  samples: samples.map(([time, value, rest]) => ({ time, value, ...rest })),
});
const tripped = { severity: 'MAJOR', status: 'STATE' };
const kinds = (result) => result.timeline.map(({ kind }) => kind);

const channelsOf = (iocName: string, device: string, zone: string, suffixes: string[]) =>
  suffixes.map((suffix) => ({ name: `SR:${device}:${suffix}`, properties: { iocName, device, zone } }));

/** QF12 is raised and trips, while QF1 on another IOC has troubles of its own. */
function night() {
  const trip = minutesAgo(30);
  return {
    channelFinder: {
      channels: [
        ...channelsOf('quads', 'QF12', 'RING', ['CURRENT_SP', 'CURRENT_RB', 'STATE_RB']),
        ...channelsOf('linac', 'QF1', 'LINAC', ['CURRENT_SP', 'CURRENT_RB']),
      ],
    },
    iocs: [
      {
        name: 'quads',
        records: {
          'SR:QF12:CURRENT_SP': { value: 14, timestamp: minutesAgo(31) },
          'SR:QF12:CURRENT_RB': { value: 0, timestamp: 'advancing' },
          'SR:QF12:STATE_RB': {
            value: 'FAULT',
            choices: ['ON', 'FAULT'],
            timestamp: 'advancing',
            ...tripped,
          },
        },
      },
      { name: 'linac', records: { 'SR:QF1:CURRENT_SP': resting(5), 'SR:QF1:CURRENT_RB': resting(5) } },
    ],
    archiver: {
      pvs: {
        'SR:QF12:CURRENT_SP': series([longAgo, 10], [minutesAgo(31), 14]),
        'SR:QF12:STATE_RB': { labels: ['ON', 'FAULT'], ...series([longAgo, 'ON'], [trip, 'FAULT', tripped]) },
        'SR:QF1:CURRENT_RB': {
          ...series([longAgo, 5], [minutesAgo(49), 5]),
          gaps: [{ start: minutesAgo(52), end: minutesAgo(49.5) }],
        },
      },
    },
    alarmLogger: { alarms: [{ pv: 'SR:QF12:STATE_RB', at: trip + 5 * SECOND, raisedAt: trip }] },
    kubernetes: {
      iocs: [
        { name: 'quads', application: { history: [{ revision: 'abc123', time: minutesAgo(120) }] } },
        { name: 'linac', pod: { startedAt: minutesAgo(50) } },
      ],
    },
    olog: {
      entries: [
        { title: 'QF12 tripped ![x](http://example.invalid)', text: 'Looking', createdAt: minutesAgo(20) },
        { title: 'QF1 is back', text: '-', createdAt: minutesAgo(45) },
      ],
    },
    git: {
      repositories: [
        {
          host: 'github',
          name: 'controls/beamline',
          commits: [
            {
              message: 'Raise limit\n\nWhy',
              time: minutesAgo(125),
              files: { 'deploy/values.yaml': 'epicsConfiguration: {iocs: []}' },
            },
          ],
        },
      ],
    },
  };
}

describe('what_changed', () => {
  test("orders a device's events from every backend, each once, and no other device's", async () => {
    const { argus } = await controlRoom(night());
    await argus.call('set_pv', { pv_name: 'SR:QF12:CURRENT_SP', value: 13 });
    await argus.call('set_pv', { pv_name: 'SR:QF1:CURRENT_SP', value: 6 });
    const result = await argus.call('what_changed', { device_name: 'QF12' });
    expect(kinds(result)).toEqual(['commit', 'sync', 'setpoint', 'state', 'alarm', 'logbook', 'write']);
    expect(result).toMatchObject({
      first: { kind: 'sync' },
      first_fault: { subject: 'SR:QF12:STATE_RB' },
      order_uncertain: [],
      not_checked: [expect.stringMatching(/Nothing is archived of SR:QF12:CURRENT_RB/)],
    });
    expect(result.timeline[0].message).toContain('(may not concern QF12): Raise limit');
    expect(result.timeline.at(-1).message).toMatch(/set_pv.*from 14 to 13/);
  });

  test('takes an IOC, a zone or the whole machine', async () => {
    const { argus } = await controlRoom(night());
    for (const subject of [{ ioc: 'linac' }, { zone: 'linac' }]) {
      const result = await argus.call('what_changed', { ...subject, start: '-1h' });
      expect(kinds(result)).toEqual(['disconnect', 'restart', 'reconnect', 'logbook']);
    }
    const machine = await argus.call('what_changed', { start: '-1h', end: '-25m' });
    expect(kinds(machine).join()).toBe('disconnect,restart,reconnect,logbook,setpoint,state,alarm');
  });

  test.each([
    [{ device_name: 'QF12', zone: 'RING' }, 'validation_error'],
    [{ zone: 'BOOSTER' }, 'validation_error'],
    [{ ioc: 'quadz' }, 'device_not_found'],
    [{ start: 'now', end: '-1h' }, 'validation_error'],
  ])('refuses %o rather than finding it quiet', async (args, code) => {
    const { argus } = await controlRoom(night());
    expect((await argus.call('what_changed', args)).code).toBe(code);
  });

  test('keeps the others when backends hang or fail, and falls back on live timestamps', async () => {
    const { argus, archiver, olog } = await controlRoom(night());
    archiver.service.fault = 'hang';
    olog.service.fault = 'garbage';
    const result = await argus.call('what_changed', { device_name: 'QF12', start: '-1h', timeout_s: 2 });
    expect(result.timeline).toMatchObject([
      { source: 'epics', kind: 'setpoint' },
      { source: 'alarm_logger', kind: 'alarm' },
    ]);
    expect(result.not_checked).toEqual([
      expect.stringMatching(/^archived/),
      expect.stringMatching(/^logbook/),
    ]);
  });

  test('a directory that hangs does not use up the time of a zone', async () => {
    const { argus, channelFinder } = await controlRoom(night());
    channelFinder.service.fault = 'hang';
    const result = await argus.call('what_changed', { zone: 'RING', timeout_s: 2 });
    expect(kinds(result)).toContain('commit');
    expect(result.not_checked).toContainEqual(expect.stringMatching(/^devices: No answer/));
  });

  test('names a present alarm whose onset nothing recorded', async () => {
    const { channelFinder, iocs } = night();
    const { argus } = await controlRoom({ channelFinder, iocs });
    const result = await argus.call('what_changed', { device_name: 'QF12' });
    expect(result.not_checked).toContainEqual(expect.stringMatching(/unknown time: SR:QF12:STATE_RB/));
  });

  test('with nothing configured, it does not claim that nothing changed', async () => {
    const { argus } = await controlRoom({});
    const result = await argus.call('what_changed');
    expect(result.summary).toMatch(/in what could be checked/);
    expect(result.not_checked.join()).toMatch(/ARCHIVER_BASE_URL.*LOGBOOK_BASE_URL.*KUBECONFIG/);
  });

  test.each([
    ['quads', 3 * MINUTE, /clock of quads is 3 min ahead/],
    ['linac', -3 * MINUTE, /clock of linac is 3 min behind/],
  ])('says when the clock of %s may have turned the order round', async (name, clockOffsetMs, warning) => {
    const spec = night();
    const scanned = { value: 5, timestamp: 'advancing', fields: { SCAN: '1 second' } };
    spec.iocs[1].records['SR:QF1:CURRENT_RB'] = scanned;
    spec.iocs.find((ioc) => ioc.name === name).clockOffsetMs = clockOffsetMs;
    spec.archiver.pvs['SR:QF1:CURRENT_RB'] = series([longAgo, 5], [minutesAgo(32), 5, tripped]);
    const { argus } = await controlRoom(spec);
    const result = await argus.call('what_changed', { start: '-40m' });
    expect(result.first.subject).toBe('SR:QF1:CURRENT_RB');
    expect(result.order_uncertain[0]).toMatch(warning);
    expect(result.order_uncertain[1]).toMatch(/QF12.*may have come before.*QF1:.*clocks disagree/);
  });

  test('does not order a restart and an alarm of the same second', async () => {
    const second = Math.floor(minutesAgo(10) / SECOND) * SECOND;
    const { argus } = await controlRoom({
      kubernetes: { iocs: [{ name: 'linac', pod: { startedAt: second + 900 } }] },
      alarmLogger: { alarms: [{ pv: 'SR:RF:AMP', at: second + 400 }] },
    });
    const result = await argus.call('what_changed');
    expect(result.order_uncertain).toEqual([expect.stringMatching(/only to the second/)]);
  });

  test('dates an alarm by its onset, and a second trip of a latched one by its own time', async () => {
    const raisedAt = minutesAgo(30);
    const rows = [
      { at: raisedAt + 5 * SECOND },
      { at: minutesAgo(20), currentSeverity: 'OK' },
      { at: minutesAgo(10) },
    ];
    const alarms = rows.map((row) => ({ pv: 'SR:RF:AMP', raisedAt, ...row }));
    const { argus } = await controlRoom({ alarmLogger: { alarms } });
    const { timeline } = await argus.call('what_changed');
    expect(timeline.map(({ time }) => Date.parse(time))).toEqual([raisedAt, rows[1].at, rows[2].at]);
  });

  test('on a large machine requests are bounded, and a flood hides no rare event', async () => {
    const devices = Array.from({ length: 1000 }, (_, index) => `Q${index}`);
    const channels = devices.flatMap((name, index) =>
      channelsOf(`ioc${index % 20}`, name, 'RING', ['CURRENT_SP']),
    );
    const records = Object.fromEntries(channels.map(({ name }) => [name, resting(1)]));
    records['SR:Q999:CURRENT_SP'] = { value: 2, timestamp: minutesAgo(3) };
    const { argus, archiver, kubernetes } = await controlRoom({
      channelFinder: { channels },
      iocs: [{ name: 'all', records }],
      archiver: { pvs: { 'SR:Q999:CURRENT_SP': series([longAgo, 1], [minutesAgo(3), 2]) } },
      alarmLogger: {
        alarms: devices.map((_, index) => ({ pv: 'SR:FLOW', at: minutesAgo(60) + index * SECOND })),
      },
      kubernetes: { iocs: [{ name: 'ioc7', pod: { startedAt: minutesAgo(2) } }] },
    });
    const raw = await argus.raw('what_changed', { timeout_s: 20 });
    const result = JSON.parse(raw.content[0].text);
    expect(result.timeline.slice(-2)).toMatchObject([
      { source: 'archiver', kind: 'setpoint' },
      { kind: 'restart' },
    ]);
    expect(result.truncated).toMatch(/^Left out: \d+ events \(\d+ alarm\)\. [^.]+\.$/);
    expect(result.not_checked.join()).toMatch(/200 of 1000 PVs/);
    expect(archiver.service.requestCount).toBeLessThan(450);
    expect(kubernetes.service.requestCount).toBeLessThan(15);
  });
});

describe('shift_report', () => {
  test('tells what happened and what is open, in a form that the logbook takes', async () => {
    const { argus, olog } = await controlRoom(night());
    const { title, text, still_open } = await argus.call('shift_report');
    expect(olog.entries).toHaveLength(2);
    expect(still_open).toContainEqual(expect.objectContaining({ cause: 'interlock' }));
    expect(text).toMatch(/## Still open.*QF12.*## What happened.*linac-0 started.*went from 10 to 14/s);
    expect(text.split(still_open[0].message)).toHaveLength(2);
    expect(text).toContain('!\\[x]');
    const entry = await argus.call('create_logbook_entry', { title, text, logbooks: ['operations'] });
    expect(entry.verified).toBe(true);
  });

  test('never calls a machine fine that it could not see', async () => {
    const { argus } = await controlRoom({});
    const { text } = await argus.call('shift_report');
    expect(text).toMatch(/Still open.*unknown.*## Not checked/is);
  });
});

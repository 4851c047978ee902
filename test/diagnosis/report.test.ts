import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { FAULTS, log } from '../../src/simulator/demo/faults.js';
import { measurement } from '../../src/simulator/demo/signals.js';
import { startRing } from './support.js';

const SECTIONS = ['live_pvs', 'history', 'pod', 'pod_logs', 'argocd', 'logbook', 'documentation'];

test('joins every backend into one report, with the verdict first', async () => {
  const { diagnose } = await startRing(FAULTS.interlock);
  const report = await diagnose({ timeout_s: 20 });

  expect(Object.keys(report).slice(0, 5)).toEqual([
    'status',
    'verdict',
    'findings',
    'timeline',
    'not_checked',
  ]);
  expect(SECTIONS.map((name) => report[name].status)).toEqual(SECTIONS.map(() => 'ok'));
  expect(report).toMatchObject({ degraded_providers: [], not_checked: [], pvs_total: null, note: null });
  expect(report.device).toMatchObject({
    name: 'QF12',
    pod_name: 'quads-arc1-0',
    argocd_app: 'ring-quads-arc1-ioc',
  });

  const [finding, ...others] = report.findings;
  expect(others).toEqual([]);
  expect(finding).toMatchObject({
    cause: 'interlock',
    severity: 'critical',
    confidence: 'high',
    scope: 'device',
  });
  const evidence = finding.evidence.join('\n');
  expect(evidence).toMatch(/WATER_FLOW_RB went first/);
  expect(evidence).toMatch(/41 days ago: .*strainer/);
  expect(evidence).toMatch(/Manual .*Cooling water interlock/);
  expect(finding.next_step).not.toMatch(/bypass|restart/i);

  const times = report.timeline.map(({ time }) => Date.parse(time));
  expect(times).toEqual(times.toSorted((a, b) => a - b));
  expect(report.timeline[0].subject).toBe('SR:QF12:WATER_FLOW_RB');
});

test('ties a crash loop to the sync just before it, and says that a restart will not help', async () => {
  const { diagnose } = await startRing(FAULTS.ioc_crash_loop);
  const { verdict, findings, timeline } = await diagnose();
  expect(verdict.summary).toBe(
    'QF12 is down, and restarting its IOC will not help. IOC quads-arc1 keeps crashing at boot, on an error in its configuration.',
  );
  expect(findings[0].evidence.join('\n')).toMatch(/undefined macros[\s\S]*synced to 4be7a1c93d02/);
  expect(findings[0].next_step).toMatch(/restart will not help/);
  expect(timeline.map(({ kind }) => kind)).toEqual(['sync', 'disconnect', 'restart']);
});

test('with only EPICS, the other sections are unconfigured', async () => {
  const { diagnose } = await startRing(undefined, ({ iocs }) => ({ iocs }));
  const report = await diagnose({ device_name: 'SR:QF12' });
  expect(report.verdict.health).toBe('healthy');
  expect(SECTIONS.map((name) => report[name].status)).toEqual(['ok', ...Array(6).fill('unconfigured')]);
  expect(report.degraded_providers).toEqual(SECTIONS.slice(1));
  expect(report.not_checked.join('\n')).toMatch(/ARCHIVER_BASE_URL/);
});

test('without EPICS, a running pod is no proof of health', async () => {
  const { diagnose } = await startRing(undefined, ({ iocs, ...rest }) => rest);
  const { verdict, live_pvs } = await diagnose();
  expect([verdict.health, live_pvs.status]).toEqual(['unknown', 'unconfigured']);
});

test('a name that nothing knows or answers to is unknown, not down', async () => {
  const { diagnose } = await startRing(undefined, ({ iocs }) => ({ iocs }));
  expect((await diagnose({ device_name: 'QF99' })).verdict.health).toBe('unknown');
});

test('a device that cannot be looked up is not said to be silent for no reason', async () => {
  const { diagnose, facility } = await startRing(undefined, ({ iocs, channelFinder }) => ({
    iocs,
    channelFinder,
  }));
  facility.channelFinder.service.fault = 'refuse';
  expect((await diagnose()).verdict).toMatchObject({
    health: 'unknown',
    summary: expect.stringMatching(/directory .* could not be read/),
  });
});

test('one slow step towards the setpoint is neither a fault nor health', async () => {
  const { diagnose, facility } = await startRing(
    ({ subject }) => Object.assign(subject.signals.readback.record, { value: 50 }),
    ({ iocs, channelFinder }) => ({ iocs, channelFinder }),
  );
  await diagnose();
  const report = diagnose();
  await sleep(500);
  facility.iocs.set('SR:QF12:CURRENT_RB', 50.5);
  expect(await report).toMatchObject({
    verdict: { health: 'unknown' },
    findings: [{ cause: 'not_following', severity: 'info' }],
  });
});

test('a PV that may not be read is unknown, not healthy', async () => {
  const { diagnose } = await startRing(({ subject }) => {
    subject.signals.readback.record.unreadable = true;
  });
  expect((await diagnose()).verdict).toMatchObject({
    health: 'unknown',
    summary: expect.stringMatching(/read access/),
  });
});

test('a huge device with a noisy log stays within 8 KB, and full detail gives the volumes', async () => {
  const { diagnose } = await startRing((ring) => {
    FAULTS.device_silent(ring);
    for (let index = 0; index < 150; index++) {
      ring.subject.signals[`extra${index}`] = measurement(
        `SR:QF12:A_VERY_LONG_SIGNAL_NAME_NUMBER_${index}_RB`,
        index,
      );
      log(ring, `error in channel c${index}: ${'é'.repeat(400)}`);
      ring.entries.push({ title: `QF12 ${'timeout '.repeat(100)}`, text: 'no reply '.repeat(500) });
    }
  });
  const brief = await diagnose();
  expect(Buffer.byteLength(JSON.stringify(brief))).toBeLessThanOrEqual(8000);
  expect(brief).toMatchObject({ pvs_total: 160, findings: [{ cause: 'device_silent' }] });
  expect(brief.live_pvs.data[0]).toMatchObject({ name: 'SR:QF12:CURRENT_RB', severity: 'INVALID' });

  const full = await diagnose({ detail: 'full' });
  expect(full.pod_logs.data.split('\n')).toHaveLength(200);
  expect([full.live_pvs.data.length, full.history.data.samples.length, full.logbook.data.length]).toEqual([
    30, 60, 20,
  ]);
});

test("takes the log from Loki when there is one, and the pod's own when it fails", async () => {
  const line = {
    at: Date.now(),
    namespace: 'ring',
    pod: 'quads-arc1-0',
    container: 'quads-arc1',
    line: 'No reply within 500 ms',
  };
  const { diagnose, facility } = await startRing(FAULTS.device_silent, (spec) => ({
    ...spec,
    loki: { lines: [line] },
  }));
  expect((await diagnose()).pod_logs).toMatchObject({
    provider: 'loki',
    data: [{ pod: 'quads-arc1-0', line: line.line }],
  });
  facility.loki.service.fault = 'refuse';
  expect((await diagnose()).findings[0].evidence.join()).toMatch(/No reply within 1000 ms.*60 times/);
});

test('a healthy device costs no deeper evidence', async () => {
  const { diagnose, facility } = await startRing();
  await diagnose();
  const { kubernetes, prometheus, channelFinder } = facility;
  for (const { service } of [kubernetes, channelFinder]) service.requests.length = 0;
  await diagnose();
  expect(kubernetes.service.requests.map(({ path }) => path.replace(/.*\/ring/, '')).sort()).toEqual([
    '/pods/quads-arc1-0',
    '/pods/quads-arc1-0/log',
  ]);
  expect([prometheus.service.requestCount, channelFinder.service.requests.length]).toEqual([0, 0]);
});

test('a change shows in the very next diagnosis', async () => {
  const { diagnose, facility } = await startRing();
  expect((await diagnose()).verdict.health).toBe('healthy');
  facility.iocs.set('SR:QF12:CURRENT_SP.DISP', 1);
  expect((await diagnose()).findings[0].cause).toBe('write_blocked');
});

test('device_status judges by PVs and pod alone', async () => {
  const { argus, facility } = await startRing(FAULTS.ioc_out_of_memory);
  const status = await argus.call('device_status', { device_name: 'qf12' });
  expect(status).toMatchObject({ verdict: { health: 'down' }, pod: { data: { restart_count: 7 } } });
  expect(status.not_checked.join()).toMatch(/Only diagnose_device/);
  expect(status.findings[0].cause).toBe('ioc_out_of_memory');
  expect(status.live_pvs.data[0]).toMatchObject({ value: null, status: 'disconnected' });
  expect([facility.archiver, facility.olog].map(({ service }) => service.requestCount)).toEqual([0, 0]);
});

test('offers the three prompts', async () => {
  const { argus } = await startRing(undefined, () => ({}));
  expect((await argus.client.listPrompts()).prompts).toHaveLength(3);
  const { messages } = await argus.client.getPrompt({ name: 'what_is_wrong', arguments: { device: 'QF12' } });
  expect(messages[0].content.text).toMatch(/QF12.*diagnose_device/);
});

import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { OTHER_SIGNATURES } from '../../bench/diagnosis/faults.js';
import { play } from '../../bench/diagnosis/scenario.js';
import { MINUTE } from '../../src/core/time.js';
import { FAULTS, onsetOf } from '../../src/simulator/demo/faults.js';
import { signalsOf } from '../../src/simulator/demo/model.js';
import { change } from '../../src/simulator/demo/signals.js';
import { startRing } from './support.js';

const scenario = (words) => OTHER_SIGNATURES.find(({ title }) => title.includes(words));
const withoutManuals = ({ documents, ...spec }) => spec;

test.concurrent.for([
  ['after several kills', 'kubernetes', 'unknown', /out of reach until 4 min ago/],
  ['back to old values', 'archiver', 'unknown', /may have lost its settings/],
  ['its readback has no period', 'archiver', 'down', /is hung/],
  ['ripple', 'archiver', 'healthy', /as far as can be told without its history\./],
  ['back to old values', 'kubernetes', 'healthy', /as far as can be told without its pod/],
])('"%s" without %s is %s', async ([words, removed, health, summary]) => {
  const { report } = await play(scenario(words), removed);
  expect(report.verdict).toEqual({ health, summary: expect.stringMatching(summary) });
});

test('with only EPICS, a verdict of health says all that it lacked', async () => {
  const { diagnose } = await startRing(undefined, ({ iocs }) => ({ iocs }));
  expect((await diagnose({ device_name: 'SR:QF12' })).verdict.summary).toBe(
    'SR:QF12 is healthy as far as can be told without its history, its pod, its deployment or a list of its PVs. SR:QF12:CURRENT_RB is 120 A.',
  );
});

test.for([
  ['channelFinder', FAULTS.motor_blocked, /a directory did not answer/],
  ['archiver', scenario('a script puts it back').stage, /archiver did not say whether SR:QF12:CURRENT_SP/],
  ['kubernetes', scenario('after a slow boot').stage, /Kubernetes did not say/],
])('a failing %s that would have mattered gives unknown', async ([backend, stage, summary]) => {
  const { diagnose, facility } = await startRing(stage, withoutManuals);
  facility[backend].service.fault = 'refuse';
  expect((await diagnose()).verdict).toEqual({ health: 'unknown', summary: expect.stringMatching(summary) });
});

test.for([
  ['archiver', 'its history'],
  ['kubernetes', 'its pod'],
])('a failing %s leaves a device at rest healthy, and the summary says so', async ([backend, part]) => {
  const { diagnose, facility } = await startRing(undefined, withoutManuals);
  facility[backend].service.fault = 'refuse';
  expect((await diagnose()).verdict).toEqual({
    health: 'healthy',
    summary: expect.stringContaining(`without ${part}`),
  });
});

test('an interlock that cannot be read is no proof of health', async () => {
  const { diagnose } = await startRing(({ subject }) => {
    subject.signals.interlock.record.unreadable = true;
  });
  expect((await diagnose()).verdict).toEqual({
    health: 'unknown',
    summary: expect.stringContaining('SR:QF12:WATER_ILK could not be read'),
  });
});

test('two faults that explain each other do not cancel out', async () => {
  const { diagnose } = await startRing(({ subject, now }) => {
    change(subject.signals.mode, now - MINUTE, 'Local');
    subject.signals.readback.record.fields.SIMM = 'YES';
  });
  const { verdict, findings } = await diagnose();
  expect(verdict.health).toBe('degraded');
  expect(findings).toMatchObject([
    { cause: 'frozen_reading', evidence: expect.arrayContaining(['SR:QF12:MODE_RB is Local']) },
  ]);
});

test('a workload scaled to zero is not hung, though something still serves its old values', async () => {
  const { diagnose } = await startRing((ring) => {
    Object.assign(ring.ioc.deployed, { stopped: true, convention: 'epics-containers' });
    for (const { record } of signalsOf(ring.ioc)) record.timestamp = onsetOf(ring);
  });
  expect((await diagnose()).findings.map(({ cause }) => cause)).toEqual(['frozen_reading']);
});

test('a search answered with an address where nothing listens is no hung IOC', async () => {
  // It claims every name for its own port, which has no TCP listener.
  const stale = createSocket('udp4', (search, sender) => {
    for (let at = 0; at < search.length; at += 16 + search.readUInt16BE(at + 2)) {
      if (search.readUInt16BE(at) !== 6) continue;
      const reply = Buffer.from('0006000800000000ffffffff00000000000d000000000000', 'hex');
      reply.writeUInt16BE(stale.address().port, 4);
      search.copy(reply, 12, at + 12, at + 16);
      stale.send(reply, sender.port, sender.address);
    }
  });
  await once(stale.bind(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void stale.close());
  const env = { EPICS_CA_ADDR_LIST: `127.0.0.1:${stale.address().port}` };
  const { diagnose } = await startRing(undefined, ({ channelFinder }) => ({ channelFinder }), undefined, env);
  expect((await diagnose()).findings).toMatchObject([
    {
      cause: 'ioc_not_answering',
      evidence: expect.arrayContaining([expect.stringMatching(/cannot be used/)]),
    },
  ]);
});

// Scenarios that look alarming, and must raise no warning.
import { DAY, HOUR, MINUTE, SECOND } from '../../src/core/time.js';
import { disconnect, FAULTS, log, restartAt, syncAt } from '../../src/simulator/demo/faults.js';
import { deliver, MAX_CURRENT } from '../../src/simulator/demo/magnet.js';
import { recordsOf, signalsOf } from '../../src/simulator/demo/model.js';
import { change, measurement, onChange } from '../../src/simulator/demo/signals.js';
import { moveSlit } from './faults.js';
import type { Scenario } from './scenario.js';

function benign(title: string, options: Partial<Scenario>, stage: Scenario['stage']): Scenario {
  return { title, causes: [], stage, ...options };
}

export const BENIGN: Scenario[] = [
  benign('a setpoint that has rested for weeks', {}, () => {}),
  benign('an on-change readback with a flat archive', { style: 'dashes' }, ({ subject, now }) => {
    const { readback } = subject.signals;
    Object.assign(readback.record, { timestamp: now - 20 * DAY, fields: { SCAN: 'I/O Intr', SIMM: 'NO' } });
    readback.archive = { samples: [{ time: now - 20 * DAY, value: 120 }] };
  }),
  benign(
    'static records, processed once at boot',
    { style: 'terse', without: ['archiver'] },
    ({ ioc, now }) => {
      for (const { record } of signalsOf(ioc))
        Object.assign(record, { timestamp: now - HOUR, fields: { ...record.fields, SCAN: 'Passive' } });
    },
  ),
  benign('a setpoint and a command never processed since boot', { style: 'suffixed' }, ({ subject }) => {
    for (const { record } of [subject.signals.setpoint, subject.signals.command]) {
      Object.assign(record, { value: 0, severity: 'INVALID', status: 'UDF', timestamp: null });
    }
  }),
  benign(
    'a ramp, seen live',
    {
      without: ['archiver'],
      tick: ({ subject }, records, count) => records.set(subject.signals.readback.pv, 120 + count * 0.2),
    },
    ({ subject, now }) => change(subject.signals.setpoint, now, 170),
  ),
  benign('a slow ramp, seen in the archive', { style: 'dashes' }, ({ subject, now }) => {
    change(subject.signals.setpoint, now - 5 * MINUTE, 190);
    for (let step = 1; step <= 30; step++)
      deliver(subject, now - 5 * MINUTE + (step - 1) * 10 * SECOND, 120 + step);
  }),
  benign('a motor on its way', { ask: 'SLT01' }, (stage) => moveSlit(stage, 20, { RBV: 7, DMOV: 0 })),
  benign('commanded off, with its setpoint kept', { style: 'suffixed' }, ({ subject, now }) => {
    change(subject.signals.command, now - 30 * MINUTE, 'Power Off');
    change(subject.signals.state, now - 30 * MINUTE, 'Power Off', { severity: 'MAJOR', status: 'STATE' });
    deliver(subject, now - 30 * MINUTE, 0);
  }),
  benign('a position monitor without beam', { ask: 'BPM03' }, ({ iocs, now }) => {
    const signals = { x: measurement('SR:BPM03:X_RB', 0.4), sum: measurement('SR:BPM03:SUM_RB', 5200) };
    change(signals.x, now - 40 * MINUTE, 0);
    change(signals.sum, now - 40 * MINUTE, 0, { severity: 'MINOR', status: 'LOW' });
    iocs.find(({ devgroup }) => devgroup === 'diag').devices.push({ name: 'BPM03', signals });
  }),
  benign('a screen on its limit switch', { ask: 'SCR02' }, (stage) =>
    moveSlit(stage, 25, { HLS: 1 }, { severity: 'MAJOR', status: 'HIGH' }, 'SCR02'),
  ),
  benign('old restarts on a stable pod', { style: 'terse' }, ({ ioc, now }) => {
    const lastTermination = { reason: 'OOMKilled', exitCode: 137, finishedAt: now - 9 * DAY };
    Object.assign(ioc.deployed.pod, { startedAt: now - 9 * DAY, restarts: 14, lastTermination });
  }),
  benign('a brief gap at a planned rollout', { style: 'dashes' }, (stage) => {
    const time = stage.now - 10 * MINUTE;
    syncAt(stage, time);
    restartAt(stage, time + 20 * SECOND);
    disconnect(signalsOf(stage.ioc), time, time + 30 * SECOND);
    change(stage.subject.signals.setpoint, time + 30 * SECOND, 120);
  }),
  benign('a change that waits for a manual sync', {}, ({ ioc }) => {
    ioc.deployed.application = { sync: 'OutOfSync', autoSync: false };
  }),
  benign('harmless boot warnings, and no save file at a first boot', { style: 'suffixed' }, (stage) =>
    restartAt(stage, stage.now - 5 * MINUTE, [
      'cas WARNING: Configured TCP port was unavailable.',
      'CA client library is unable to contact CA repeater after 50 tries.',
      "save_restore: Can't open save file '/autosave/settings.sav'",
      'Total connection failures: 0',
    ]),
  ),
  benign('link errors that returned to normal', { style: 'terse' }, (stage) =>
    log(
      stage,
      "Can't connect to ts-arc1:4001",
      'No reply within 1000 ms',
      'queueRequest status returned to normal',
    ),
  ),
  benign('alarming words in the configuration echo', {}, (stage) =>
    log(
      stage,
      '  - name: INTERLOCK',
      '    desc: error on ring buffer full or write access denied for SR:QF12:CURRENT_SP',
    ),
  ),
  benign('a standing MINOR alarm', { style: 'dashes' }, ({ subject, now }) =>
    change(subject.signals.temperature, now - 6 * DAY, 46, { severity: 'MINOR', status: 'HIGH' }),
  ),
  benign('a gateway beside the IOC', {}, ({ subject, strays }) => {
    strays.push({ name: 'gateway', records: recordsOf({ devices: [subject] }) });
  }),
  benign('a PV that was never archived', { style: 'suffixed' }, ({ subject }) => {
    subject.signals.readback.archive = undefined;
  }),
  benign('an unsigned readback behind a polarity switch', {}, ({ subject, now }) => {
    change(subject.signals.setpoint, now - 2 * DAY, -120);
    const polarity = onChange('SR:QF12:POLARITY', 'bi', { value: 'NEG', choices: ['POS', 'NEG'] });
    Object.assign(subject.signals, { polarity });
  }),
  benign('running at its drive limit for days', { style: 'terse' }, ({ subject, now }) => {
    change(subject.signals.setpoint, now - 2 * DAY, MAX_CURRENT);
    deliver(subject, now - 2 * DAY, MAX_CURRENT);
  }),
  benign("the neighbour's trouble", { ask: 'QF11' }, FAULTS.device_silent),
  benign('set to zero by hand, well after a restart', { style: 'terse' }, (stage) => {
    restartAt(stage, stage.now - 40 * MINUTE);
    change(stage.subject.signals.setpoint, stage.now - 15 * MINUTE, 0);
    deliver(stage.subject, stage.now - 15 * MINUTE, 0);
  }),
];
